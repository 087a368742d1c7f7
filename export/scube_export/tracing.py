"""From PyTorch's networks and checkpoints to the parts of an ONNX file."""

import logging
import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import onnx
import torch
from torch import nn

from scube_export.onnx_files import OPSET

ANY_LENGTH = torch.export.Dim.DYNAMIC


def to_onnx(
    network: nn.Module,
    examples: Sequence[Any],
    dynamic: Sequence[Any],
    inputs: Sequence[str],
    outputs: Sequence[str],
) -> onnx.ModelProto:
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            network.eval(),
            tuple(examples),
            input_names=inputs,
            output_names=outputs,
            dynamic_shapes=tuple(dynamic),
            opset_version=OPSET,
            verbose=False,
        )
    assert program is not None
    model = program.model_proto
    graph = model.graph
    # The exporter's stack traces would publish this machine's paths.
    for item in [graph, *graph.node, *graph.input, *graph.output, *graph.initializer]:
        del item.metadata_props[:]
    return model


def provenance(checkpoint: Mapping[str, Any]) -> dict[str, Any]:
    settings = dict(checkpoint["settings"])
    trained = {"steps_done": checkpoint["step"], "validation": checkpoint["metric"]}
    return {"kind": settings.pop("kind"), "provenance": settings | trained}

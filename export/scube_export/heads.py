"""Writes a head that reads the scorer trunk's features. Needs no torch."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray

import scube
from scube.files import write_bytes
from scube.testing import sample_picture
from scube_export.onnx_files import chain
from scube_export.verify import verified


def write_head(
    head: onnx.ModelProto,
    source: Callable[[NDArray[np.float32]], NDArray[np.floating]],
    trunk: scube.OnnxScorer,
    output: Path,
    metadata: Mapping[str, Any],
    *,
    standalone: bool = True,
) -> None:
    """A standalone file carries its own copy of the trunk, so no later release can break it."""
    images = np.stack([sample_picture(120, 160, number) for number in range(3)])
    features = trunk.features(list(images))
    outputs = [head.graph.output[0].name]
    inputs: dict[str, NDArray[Any]]
    if standalone:
        whole = onnx.shape_inference.infer_shapes(
            onnx.load_from_string(trunk.model.path.read_bytes())
        )
        body = onnx.utils.Extractor(whole).extract_model(["images"], ["features"])
        model, inputs = chain([body, head], outputs), {"images": images}
    else:
        model, inputs = chain([head], outputs), {"features": features}
        metadata = {**metadata, "trunk": trunk.identity}
    write_bytes(output, verified(model, metadata, [(inputs, [source(features)])]))

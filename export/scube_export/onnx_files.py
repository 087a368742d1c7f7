"""Parsing, joining and saving ONNX models with scube's metadata."""

import hashlib
import json
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import compose, helper, inliner, numpy_helper

import scube
from scube.files import write_bytes
from scube.runtime.sessions import METADATA_KEY, MODEL_FORMAT
from scube_export.operators import OPERATORS

OPSET = 18
"""Older releases of onnxruntime lack CUDA kernels for later versions of Resize and Pad."""
IR_VERSION = 9
PIXEL_CONTRACT = "upright sRGB, uint8, height × width × 3, any size"
CODE_LICENCE = "MIT"
"""For a graph that learned nothing."""
LEARNED_LICENCE = "MIT; the data that it learned from keeps its own terms (see scube's model card)"
"""For the trained models that scube ships."""
UNSTATED_LICENCE = "not stated by its maker; the parts that came with scube keep their own terms"

_SMALLEST_PACKED = 1024


def parse_graph(source: str, **weights: NDArray[Any]) -> onnx.ModelProto:
    """A model from ONNX's text syntax, with `weights` as further named constants.

    The source may call the operators of `operators.py`.
    """
    imports = f'opset_import: ["" : {OPSET}, "scube" : 1]'
    library = re.sub(r"^(?=\w+ \()", f'<domain: "scube", {imports}>', OPERATORS, flags=re.M)
    model = onnx.parser.parse_model(f"<ir_version: {IR_VERSION}, {imports}>{source}{library}")
    model.graph.initializer.extend(
        numpy_helper.from_array(values, name) for name, values in weights.items()
    )
    model = inliner.inline_local_functions(model)
    del model.functions[:], model.opset_import[1:]
    return model


def chain(models: Sequence[onnx.ModelProto], outputs: Sequence[str]) -> onnx.ModelProto:
    """One model in which each input is fed by the earlier output, or input, of the same name."""
    nodes, weights = [], []
    inputs: dict[str, onnx.ValueInfoProto] = {}
    produced: dict[str, onnx.ValueInfoProto] = {}
    for index, model in enumerate(models):
        graph = model.graph
        public = {value.name for value in [*graph.input, *graph.output]}
        prefix = f"{index}/"
        renamed = compose.add_prefix_graph(graph, prefix)
        restored = {prefix + name: name for name in public}
        for node in renamed.node:
            node.input[:] = [restored.get(name, name) for name in node.input]
            node.output[:] = [restored.get(name, name) for name in node.output]
        for weight in renamed.initializer:
            weight.name = restored.get(weight.name, weight.name)
        nodes += renamed.node
        weights += renamed.initializer
        inputs |= {value.name: value for value in graph.input if value.name not in produced}
        produced |= {value.name: value for value in graph.output}
    graph = helper.make_graph(
        nodes, "scube", list(inputs.values()), [produced[name] for name in outputs], weights
    )
    opsets = [helper.make_opsetid("", OPSET)]
    return helper.make_model(graph, ir_version=IR_VERSION, opset_imports=opsets)


def halve_weights(model: onnx.ModelProto) -> None:
    """Store large weights as fp16. They are widened at load time, so all arithmetic stays fp32."""
    for weight, values in _large_weights(model):
        name = weight.name
        weight.CopyFrom(numpy_helper.from_array(values.astype(np.float16), f"{name}/fp16"))
        model.graph.node.insert(0, _widen(weight.name, name))


def quarter_weights(model: onnx.ModelProto, smallest: int = _SMALLEST_PACKED) -> None:
    """Store matrices and kernels of `smallest` values or more as int8, with a scale for each row.

    They are widened at load time. Call `halve_weights` afterwards for the rest.
    """
    graph = model.graph
    for weight, values in _large_weights(model):
        if values.ndim < 2 or values.size < smallest:
            continue
        name = weight.name
        scale = np.abs(values).max(tuple(range(1, values.ndim)), keepdims=True) / 127 + 1e-12
        levels = np.round(values / scale).astype(np.int8)
        weight.CopyFrom(numpy_helper.from_array(levels, f"{name}/int8"))
        graph.initializer.append(numpy_helper.from_array(scale, f"{name}/scale"))
        # onnxruntime folds a Cast and a Mul at load time, but would dequantize at every run.
        graph.node.insert(0, helper.make_node("Mul", [f"{name}/levels", f"{name}/scale"], [name]))
        graph.node.insert(0, _widen(weight.name, f"{name}/levels"))


def _large_weights(model: onnx.ModelProto) -> list[tuple[onnx.TensorProto, NDArray[Any]]]:
    """Leaves out the scales of int8 weights, which are too small for fp16."""
    weights = [each for each in model.graph.initializer if not each.name.endswith("/scale")]
    return [
        (weight, values)
        for weight, values in zip(weights, map(numpy_helper.to_array, weights), strict=True)
        if values.dtype == np.float32 and values.size >= _SMALLEST_PACKED
    ]


def _widen(stored: str, name: str) -> onnx.NodeProto:
    return helper.make_node("Cast", [stored], [name], to=onnx.TensorProto.FLOAT)


def save_model(model: onnx.ModelProto, path: Path, metadata: Mapping[str, Any]) -> None:
    write_bytes(path, stamped(model, metadata))


def stamped(model: onnx.ModelProto, metadata: Mapping[str, Any]) -> bytes:
    """The model's bytes, with the format version, the pixel contract and an id of its graph.

    `metadata` gives its `kind`, and should give its `licence`.
    """
    onnx.checker.check_model(model)
    record = {
        "format": MODEL_FORMAT,
        "pixels": PIXEL_CONTRACT,
        "id": hashlib.sha256(model.graph.SerializeToString()).hexdigest()[:16],
        "licence": UNSTATED_LICENCE,
        **metadata,
    }
    helper.set_model_props(model, {METADATA_KEY: json.dumps(record)})
    model.producer_name, model.producer_version = "scube", scube.__version__
    return model.SerializeToString()

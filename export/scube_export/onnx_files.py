"""Parsing, joining and saving ONNX models with scube's metadata."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import compose, helper, numpy_helper

import scube
from scube.files import write_bytes
from scube.runtime.sessions import METADATA_KEY, MODEL_FORMAT

OPSET = 20
IR_VERSION = 9
PIXEL_CONTRACT = "upright sRGB, uint8, height × width × 3, any size"

_SMALLEST_HALVED = 1024


def parse_graph(source: str, **weights: NDArray[Any]) -> onnx.ModelProto:
    """A model from ONNX's text syntax, with `weights` as further named constants."""
    header = f'<ir_version: {IR_VERSION}, opset_import: ["" : {OPSET}]>'
    model = onnx.parser.parse_model(header + source)
    model.graph.initializer.extend(
        numpy_helper.from_array(values, name) for name, values in weights.items()
    )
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
    for weight in model.graph.initializer:
        values = numpy_helper.to_array(weight)
        if values.dtype == np.float32 and values.size >= _SMALLEST_HALVED:
            name = weight.name
            weight.CopyFrom(numpy_helper.from_array(values.astype(np.float16), f"{name}/fp16"))
            cast = helper.make_node("Cast", [weight.name], [name], to=onnx.TensorProto.FLOAT)
            model.graph.node.insert(0, cast)


def quarter_weights(model: onnx.ModelProto) -> None:
    """Store the weights that `halve_weights` made as int8, with a scale for each channel."""
    graph = model.graph
    halved = {weight.name: weight for weight in graph.initializer if weight.name.endswith("/fp16")}
    for cast in [node for node in graph.node if halved.keys() & node.input]:
        weight, name = halved[cast.input[0]], cast.output[0]
        values = numpy_helper.to_array(weight).astype(np.float32)
        scale = np.abs(values).max(tuple(range(1, values.ndim)), keepdims=True) / 127 + 1e-12
        levels = np.round(values / scale).astype(np.int8)
        weight.CopyFrom(numpy_helper.from_array(levels, f"{name}/int8"))
        graph.initializer.append(numpy_helper.from_array(scale, f"{name}/scale"))
        # onnxruntime folds a Cast and a Mul at load time, but would dequantize at every run.
        widen = [
            helper.make_node("Cast", [weight.name], [f"{name}/levels"], to=onnx.TensorProto.FLOAT),
            helper.make_node("Mul", [f"{name}/levels", f"{name}/scale"], [name]),
        ]
        graph.node.remove(cast)
        for position, node in enumerate(widen):
            graph.node.insert(position, node)


def save_model(model: onnx.ModelProto, path: Path, metadata: Mapping[str, Any]) -> None:
    write_bytes(path, stamped(model, metadata))


def stamped(model: onnx.ModelProto, metadata: Mapping[str, Any]) -> bytes:
    """The model's bytes, with the format version, the pixel contract and an id of its graph."""
    onnx.checker.check_model(model)
    record = {
        "format": MODEL_FORMAT,
        "pixels": PIXEL_CONTRACT,
        "id": hashlib.sha256(model.graph.SerializeToString()).hexdigest()[:16],
        **metadata,
    }
    helper.set_model_props(model, {METADATA_KEY: json.dumps(record)})
    model.producer_name, model.producer_version = "scube", scube.__version__
    return model.SerializeToString()

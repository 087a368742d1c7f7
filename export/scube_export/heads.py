"""Writes the kernel heads that read a scorer's features. Needs no torch."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx

import scube
import scube_plugins
from scube.files import write_bytes
from scube.testing import sample_picture
from scube_export.onnx_files import chain, halve_weights, parse_graph, quarter_weights
from scube_export.verify import verified
from scube_training.fit.kernel_head import GAMMA, Fitted, KernelHead

_KERNEL_HEAD = """
kernel_head (float[N,D] features) => (float[N,K] values)
<int64[1] last = {1}>
{
    centred = Sub(features, centre)
    points = Div(centred, spread)
    main = Gemm<transB=1>(points, components)
    own = ReduceSumSquare(main, last)
    theirs = ReduceSumSquare<keepdims=0>(landmarks, last)
    partial = Gemm<alpha=-2.0, transB=1>(main, landmarks, theirs)
    distances = Add(partial, own)
    exponents = Mul(distances, minus_gamma)
    kernel = Exp(exponents)
    curved = MatMul(kernel, weights)
    factors = Gemm(points, slopes, curved)
    values = Gemm(factors, mixing, bias)
}
"""
_AS_SCORES = """
as_scores (float[N,K] values) => (float[N] scores)
<int64[1] last = {1}, float zero = {0.0}, float one = {1.0}>
{
    single = Squeeze(values, last)
    scores = Clip(single, zero, one)
}
"""
_AS_FORECASTS = """
as_forecasts (float[N,K] values) => (float[N,S] gains, float[N,S] strengths, float[N,S] passes)
<float zero = {0.0}, float one = {1.0}, float weakest = {0.05}>
{
    gains, levels, chances = Split<axis=1, num_outputs=3>(values)
    strengths = Clip(levels, weakest, one)
    passes = Clip(chances, zero, one)
}
"""
_SMALLEST_INT8 = 250_000


def head_graph(head: KernelHead, kind: str) -> onnx.ModelProto:
    """From `features` to a scorer's outputs or a selector's."""
    names = ("centre", "components", "landmarks", "weights", "slopes", "mixing", "bias")
    constants = {name: getattr(head, name) for name in names}
    constants |= {"spread": 1 / head.scale, "minus_gamma": -GAMMA}
    graph = parse_graph(_KERNEL_HEAD, **{k: np.asarray(v, "f") for k, v in constants.items()})
    ending = parse_graph(_AS_SCORES if kind == "scorer" else _AS_FORECASTS)
    return chain([graph, ending], _outputs(ending))


def small_head_graph(head: KernelHead, kind: str) -> onnx.ModelProto:
    """At a third of the size, for the wheel."""
    graph = head_graph(head, kind)
    quarter_weights(graph, _SMALLEST_INT8)
    halve_weights(graph)
    return graph


def write_head(fitted: Fitted, output: Path, *, standalone: bool = True) -> None:
    """A standalone file carries its own copy of the trunk, so no later release can break it."""
    trunk, kind = fitted.trunk, fitted.metadata["kind"]
    features = trunk.features(list(_samples()))
    values = fitted.head(features)
    if kind == "scorer":
        expected = [values[:, 0].clip(0, 1)]
    else:
        gains, strengths, passes = np.split(values, 3, 1)
        expected = [gains, strengths.clip(0.05, 1), passes.clip(0, 1)]
    if standalone:
        _write_with_trunk(head_graph(fitted.head, kind), trunk, fitted.metadata, expected, output)
    else:
        metadata = {**fitted.metadata, "trunk": trunk.identity}
        graph = small_head_graph(fitted.head, kind)
        write_bytes(output, verified(graph, metadata, [({"features": features}, expected)]))


def export_selector(source: Path, output: Path, standalone: bool, licence: str | None) -> None:
    """`source` is a selector's head, which reads the built-in scorer's features."""
    trunk, head = scube_plugins.trunk(), scube.load_model(source).expect("selector")
    metadata = {key: each for key, each in head.metadata.items() if key != "id"}
    metadata |= {"licence": licence} if licence else {}
    if metadata["trunk"] != trunk.identity:
        raise scube.ModelError(f"{source} was fitted on another scorer's features; fit it again")
    inputs = {"features": trunk.features(list(_samples()))}
    graph, expected = onnx.load_from_string(source.read_bytes()), head.run(**inputs)
    if standalone:
        del metadata["trunk"]
        _write_with_trunk(graph, trunk, metadata, expected, output)
    else:
        write_bytes(output, verified(graph, metadata, [(inputs, expected)]))


def _write_with_trunk(
    head: onnx.ModelProto,
    trunk: scube.OnnxScorer,
    metadata: Mapping[str, Any],
    expected: Sequence[np.ndarray],
    output: Path,
) -> None:
    whole = onnx.shape_inference.infer_shapes(onnx.load_from_string(trunk.model.path.read_bytes()))
    body = onnx.utils.Extractor(whole).extract_model(["images"], ["features"])
    model = chain([body, head], _outputs(head))
    write_bytes(output, verified(model, metadata, [({"images": _samples()}, expected)]))


def _outputs(model: onnx.ModelProto) -> list[str]:
    return [each.name for each in model.graph.output]


def _samples() -> np.ndarray:
    return np.stack([sample_picture(120, 160, number) for number in range(3)])

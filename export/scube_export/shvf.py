"""The attention paper's predictor as ONNX. Needs no torch."""

from pathlib import Path

import numpy as np

from scube.files import write_bytes
from scube_export.onnx_files import halve_weights, parse_graph
from scube_export.verify import verified
from scube_training.fit.shvf import Shvf

_GRAPH = """
svr (float[N,D] histograms) => (float[N] scores)
<int64[1] last = {2}, float zero = {0}, float one = {1}>
{
    bins = Unsqueeze(histograms, last)
    differences = Sub(bins, knots)
    excess = Relu(differences)
    minima = Sub(bins, excess)
    rows = Flatten(minima)
    weighted = MatMul(rows, weights)
    values = Add(weighted, bias)
    scores = Clip(values, zero, one)
}
"""


def export_shvf(fitted: Shvf, output: Path, **terms: str) -> None:
    bias = np.array(fitted.bias, np.float32)
    graph = parse_graph(_GRAPH, knots=fitted.knots, weights=fitted.weights.ravel(), bias=bias)
    halve_weights(graph)
    histograms, scores = fitted.examples
    case = {"histograms": histograms}, [scores.clip(0, 1)]
    metadata = {"kind": "shvf", "scorer": "shvf", **fitted.metadata, **terms}
    write_bytes(output, verified(graph, metadata, [case]))

"""Fits the attention paper's predictor."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

import scube
from scube.files import write_bytes
from scube.progress import progress
from scube_export.onnx_files import parse_graph
from scube_export.verify import verified
from scube_plugins.attention.segmentation import Labels, checked_labels, object_saliency, segment
from scube_plugins.attention.shvf import spatial_histogram
from scube_training.datasets import read_rated
from scube_training.fit.svr import fit_svr, intersection_kernel

_MAX_EXAMPLES = 6000
"""An SVR's cost grows with the square of its examples."""

# ONNX's own SVM operator has no histogram-intersection kernel.
_GRAPH = """
svr (float[N,D] histograms) => (float[N] scores)
<int64[1] middle = {1}, int64[1] last = {2}, float zero = {0}, float one = {1}>
{
    rows = Unsqueeze(histograms, middle)
    minima = Min(rows, support)
    kernel = ReduceSum<keepdims=0>(minima, last)
    weighted = MatMul(kernel, weights)
    values = Add(weighted, bias)
    scores = Clip(values, zero, one)
}
"""


def labels_for(path: Path, photo: scube.Photo, folder: Path | None) -> Labels:
    """The PNG label map of the same name in `folder`, or an automatic segmentation."""
    frame = photo.frames[0]
    if folder is None:
        return segment(frame.proxy)
    return checked_labels(folder / f"{path.stem}.png", frame.pixels.shape)


def fit_shvf(
    data: Sequence[Path],
    output: Path,
    saliency: str | scube.SaliencyModel = "learned",
    histogram: str = "joint",
    labels: Path | None = None,
) -> None:
    sets = [read_rated(source).only("train", "validation") for source in data]
    paths = [path for each in sets for path in each.paths]
    scores = np.concatenate([each.scores for each in sets])
    if len(paths) < 6:
        raise scube.InputError("too few rated pictures to cross-validate an SVR on")
    chosen = np.random.default_rng(0).permutation(len(paths))[:_MAX_EXAMPLES]
    model = scube.Pipeline(saliency=saliency).saliency_model

    def describe(path: Path) -> NDArray[np.float32]:
        photo = scube.read_image(path)
        objects = labels_for(path, photo, labels)
        return spatial_histogram(
            object_saliency(model.map(photo.frames[0].proxy), objects), histogram
        )

    histograms = np.stack([describe(paths[index]) for index in progress(chosen, "Histograms")])
    kernel = intersection_kernel(histograms)
    svr = fit_svr(kernel, scores[chosen])
    graph = parse_graph(
        _GRAPH,
        support=histograms[svr.support_],
        weights=svr.dual_coef_[0].astype(np.float32),
        bias=np.array(svr.intercept_[0], np.float32),
    )
    metadata = {
        "kind": "shvf",
        "scorer": "shvf",
        "saliency": model.name,
        "histogram": histogram,
        "provenance": {
            "sets": {each.name: len(each.paths) for each in sets},
            "C": svr.C,
            "epsilon": svr.epsilon,
        },
    }
    case = {"histograms": histograms[:8]}, [svr.predict(kernel[:8]).clip(0, 1)]
    write_bytes(output, verified(graph, metadata, [case]))

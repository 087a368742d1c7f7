"""Fits the attention paper's predictor."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

import scube
from scube.progress import progress
from scube_plugins.attention.segmentation import Labels, checked_labels
from scube_plugins.attention.shvf import describe
from scube_training.datasets import pooled, read_rated
from scube_training.fit.svr import fit_svr, intersection_kernel

_MAX_EXAMPLES = 6000
"""An SVR's cost grows with the square of its examples."""
_KNOTS = np.geomspace(1 / 1200, 1 / 25, 4, dtype=np.float32)
"""The few values that a training histogram's bins are rounded to."""


@dataclass(frozen=True)
class Shvf:
    """An intersection-kernel SVR is a sum over the bins, so it needs no support vectors.

    A score is `bias` plus the sum of `weights[bin, k] * min(histogram[bin], knots[k])`.
    """

    knots: NDArray[np.float32]
    weights: NDArray[np.float32]
    bias: float
    metadata: dict[str, Any]
    examples: tuple[NDArray[np.float32], NDArray[np.float64]]
    """Some histograms, and the SVR's own scores for them."""


def read_outlines(path: Path, photo: scube.Photo, folder: Path) -> Labels:
    """The PNG label map in `folder` that has the photo's name."""
    return checked_labels(folder / f"{path.stem}.png", photo.frames[0].pixels.shape)


def fit_shvf(
    data: Sequence[Path],
    saliency: str | scube.SaliencyModel = "learned",
    histogram: str = "joint",
    labels: Path | None = None,
) -> Shvf:
    sets = [read_rated(source).distinct().only("train", "validation") for source in data]
    paths, scores, _ = pooled(sets)
    if len(paths) < 6:
        raise scube.InputError("too few rated pictures to cross-validate an SVR on")
    chosen = np.random.default_rng(0).permutation(len(paths))[:_MAX_EXAMPLES]
    model = scube.Pipeline(saliency=saliency).saliency_model

    def rounded_histogram(path: Path) -> NDArray[np.float32]:
        photo = scube.read_image(path)
        image = photo.frames[0].proxy
        outlines = None if labels is None else read_outlines(path, photo, labels)
        exact = describe(image, model.map(image), outlines, histogram)
        return _KNOTS[np.digitize(exact, np.sqrt(_KNOTS[1:] * _KNOTS[:-1]))] * (exact > 0)

    histograms = np.stack([rounded_histogram(paths[i]) for i in progress(chosen, "Histograms")])
    kernel = intersection_kernel(histograms)
    scale = kernel.diagonal().mean()
    svr = fit_svr(kernel / scale, scores[chosen])
    support, shares = histograms[svr.support_], (svr.dual_coef_[0] / scale).astype(np.float32)
    metadata = {
        "saliency": model.name,
        "histogram": histogram,
        "objects": "ImageNet",
        "provenance": {
            "sets": {each.name: len(each.paths) for each in sets},
            "C": svr.C,
            "epsilon": svr.epsilon,
        },
    }
    weights = np.stack([shares @ (support == knot) for knot in _KNOTS], 1)
    examples = histograms[:8], svr.predict(kernel[:8] / scale)
    return Shvf(_KNOTS, weights, svr.intercept_[0], metadata, examples)

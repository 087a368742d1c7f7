"""Fits the head of the `siglip` scorer."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

import scube
from scube_plugins.siglip import REPOSITORY
from scube_training.calibration import calibrate
from scube_training.datasets import RatedSet, pooled
from scube_training.features import FrozenFeatures
from scube_training.fit.kernel_head import KernelHead
from scube_training.metrics import spearman

SIDE = 224


def siglip_features(cache: Path, bfloat16: bool = False) -> FrozenFeatures:
    return FrozenFeatures(f"{REPOSITORY}@{SIDE}", cache, bfloat16=bfloat16)


def fit_siglip(
    sets: Sequence[RatedSet], source: FrozenFeatures
) -> tuple[KernelHead, dict[str, Any]]:
    """The head and its metadata, with each set's ρ on photos left out one at a time."""
    sets = [each.distinct().only("train", "validation") for each in sets]
    paths, human, membership = pooled(sets)
    layers = source.layers(map(scube.read_pixels, paths), len(paths))
    widths = [layer.shape[1] for layer in layers]
    head = KernelHead.fit(np.hstack(layers), human[:, None], layers=widths, sets=membership)
    unseen = head.left_one_out[:, 0]
    correlations = {
        each.name: round(spearman(unseen[membership == index], each.scores), 4)
        for index, each in enumerate(sets)
    }
    return head, {
        "kind": "scorer",
        "layers": widths,
        "calibration": calibrate(unseen, human, membership),
        "provenance": {"backbone": REPOSITORY, "ratings": len(paths), "validation": correlations},
    }

"""A scorer from a user's own ratings."""

from pathlib import Path

import scube
import scube_plugins
from scube_export.heads import write_head
from scube_training.datasets import read_rated
from scube_training.fit.kernel_head import KernelHead
from scube_training.metrics import spearman
from scube_training.trunk import trunk_features

_FEWEST_RATINGS = 5


def fit_scorer(ratings: Path, output: Path) -> float:
    """Write a standalone ONNX scorer, and return its ρ on photos left out one at a time."""
    rated = read_rated(ratings)
    if len(rated.paths) < _FEWEST_RATINGS:
        raise scube.InputError(f"{ratings}: a scorer needs {_FEWEST_RATINGS} ratings or more")
    trunk = scube_plugins.trunk()
    head = KernelHead.fit(
        trunk_features(trunk, rated.paths),
        rated.scores[:, None],
        trunk.model.metadata["colour_features"],
    )
    correlation = spearman(head.left_one_out, rated.scores)
    provenance = {"ratings": len(rated.paths), "validation": round(correlation, 4)}
    metadata = {"kind": "scorer", "provenance": provenance}
    write_head(head.to_onnx(as_scores=True), head.scores, trunk, output, metadata)
    return correlation

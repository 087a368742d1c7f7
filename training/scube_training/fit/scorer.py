"""A scorer from a user's own ratings."""

from pathlib import Path

import numpy as np

import scube
from scube_training.calibration import calibrate
from scube_training.datasets import read_rated
from scube_training.fit.kernel_head import Fitted
from scube_training.metrics import spearman
from scube_training.trunk import fit_on_trunk, trunk_features

_FEWEST_PHOTOS = 5


def fit_scorer(ratings: Path, trunk: scube.OnnxScorer) -> Fitted:
    """Its provenance holds its ρ on photos left out one at a time, each with all its ratings."""
    rated = read_rated(ratings).distinct()
    if len(rated.paths) < _FEWEST_PHOTOS:
        raise scube.InputError(
            f"{ratings}: a scorer needs {_FEWEST_PHOTOS} different photos or more"
        )
    head = fit_on_trunk(trunk, trunk_features(trunk, rated.paths), rated.scores[:, None])
    unseen = head.left_one_out[:, 0].clip(0, 1)
    metadata = {
        "kind": "scorer",
        "calibration": calibrate(unseen, rated.scores, np.zeros(len(unseen), int)),
        "provenance": {
            "ratings": len(rated.paths),
            "validation": round(spearman(unseen, rated.scores), 4),
        },
    }
    return Fitted(head, trunk, metadata)

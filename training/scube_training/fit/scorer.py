"""A scorer from a user's own ratings."""

from pathlib import Path

import numpy as np
from sklearn.model_selection import GroupKFold

import scube
from scube_training.calibration import calibrate
from scube_training.datasets import read_rated
from scube_training.fit.kernel_head import Fitted
from scube_training.metrics import spearman
from scube_training.trunk import fit_on_trunk, trunk_features

_FEWEST_PHOTOS = 5
_FOLDS = 5


def fit_scorer(ratings: Path, trunk: scube.OnnxScorer) -> Fitted:
    """Its provenance holds its ρ on left-out photos, each left out with all its ratings."""
    rated = read_rated(ratings).distinct()
    if len(rated.paths) < _FEWEST_PHOTOS:
        raise scube.InputError(
            f"{ratings}: a scorer needs {_FEWEST_PHOTOS} different photos or more"
        )
    features, targets = trunk_features(trunk, rated.paths), rated.scores[:, None]
    head = fit_on_trunk(trunk, features, targets)
    unseen = head.left_one_out.copy()
    # Files of one name, such as a study's two versions of a photo, would give each other away.
    names = [path.stem for path in rated.paths]
    count = len(set(names)) if len(set(names)) >= _FOLDS else len(names)
    if count < len(names):
        for rest, held in GroupKFold(_FOLDS).split(features, groups=names):
            without = fit_on_trunk(trunk, features[rest], targets[rest])
            # Leaving out high scores lowers the others' mean, which alone would make ρ negative.
            unseen[held] = without(features[held]) - without.bias + head.bias
    unseen = unseen[:, 0].clip(0, 1)
    metadata = {
        "kind": "scorer",
        "calibration": calibrate(unseen, rated.scores, np.zeros(len(unseen), int)),
        "provenance": {"ratings": count, "validation": round(spearman(unseen, rated.scores), 4)},
    }
    return Fitted(head, trunk, metadata)

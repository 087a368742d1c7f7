"""What a scorer's numbers mean, from pictures that it didn't learn from. Needs no torch."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, special

from scube_training.fit.kernel_head import Matrix

_PAIRS = 200_000


def calibrate(
    predicted: Matrix, human: Matrix, sets: NDArray[np.int_], unrated: Matrix | None = None
) -> dict[str, Any]:
    """A scorer's `calibration` metadata. The scores of `unrated` photos count in the percentiles.

    `chance_scale` is the s for which sigmoid((a − b) / s) best predicts which of two pictures from
    one set people scored higher.
    """
    first, second = np.random.default_rng(0).integers(len(human), size=(2, _PAIRS))
    wins = (sets[first] == sets[second]) & (human[first] > human[second])
    leads = (predicted[first] - predicted[second])[wins].astype(float)
    best = optimize.minimize_scalar(
        lambda log_scale: -special.log_expit(leads / np.exp(log_scale)).sum(), bounds=(-6, 3)
    )
    scores = predicted if unrated is None else np.append(predicted, unrated)
    return {
        "percentiles": np.percentile(scores.astype(float), range(101)).round(4).tolist(),
        "chance_scale": round(float(np.exp(best.x)), 4),
    }

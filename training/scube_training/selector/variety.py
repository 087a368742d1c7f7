"""Keeps any one seed from taking over a user's library."""

import numpy as np
from numpy.typing import NDArray

from scube.search.trials import DEFAULT_TOP

_STEP = 5e-5
_MOST = 0.03
_WORTH_CHANGING = 0.5
"""Of the mean best gain. Photos that gain less are mostly left alone, so they don't count."""


def handicaps(
    predicted: NDArray[np.float32], merits: NDArray[np.float32], share: float
) -> NDArray[np.float32]:
    """What to take off each seed's predictions, so that it wins at most `share` of the photos.

    `merits` are what the search chooses by, or NaN. A seed gives way only where another is nearly
    as good: no handicap is over `_MOST`.
    """
    likely = np.where(np.isfinite(merits), merits, predicted)
    changed = likely.max(1) >= _WORTH_CHANGING * likely.max(1).clip(0).mean()
    predicted, likely = predicted[changed], likely[changed]
    steps = np.zeros(merits.shape[1], int)
    while True:
        shortlists = np.argsort(steps * _STEP - predicted, 1)[:, :DEFAULT_TOP]
        best = np.take_along_axis(likely, shortlists, 1).argmax(1)
        wins = np.bincount(shortlists[np.arange(len(best)), best], minlength=len(steps))
        if not (over := (wins > share * len(best)) & (steps < _MOST / _STEP)).any():
            return (steps * _STEP).astype(np.float32)
        steps += over

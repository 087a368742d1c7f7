"""Differences between versions, with intervals that treat players and photos as two samples.

Every array has one entry for each pair of a player and a photo that they saw. An estimate carries
each entry's influence on it, so that a function of several estimates gets its interval alike.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri, stdtrit

from scube import InputError
from scube_study.design import Integers

Floats = NDArray[np.float64]

_SWEEPS = 20


class Interval(NamedTuple):
    """A value and its 95% interval."""

    value: float
    low: float
    high: float


class Estimate(NamedTuple):
    value: float
    influence: Floats


def mean(values: Floats) -> Estimate:
    """Of the entries that aren't NaN."""
    value = float(np.nanmean(values))
    return Estimate(value, np.nan_to_num(values - value) / np.isfinite(values).sum())


def difference(values: Floats, edited: Integers, player: Integers, photo: Integers) -> Estimate:
    """Edited minus original, by least squares with a level for each player and each photo.

    The levels keep it fair when dropped players and trials have spoiled the counterbalance.
    """
    known = np.isfinite(values)
    groups = (player[known], photo[known])
    x, y = _centred(edited[known].astype(float), groups), _centred(values[known], groups)
    if x @ x < 1:
        raise InputError("too few photos were seen in both versions; more players are needed")
    value = float(x @ y / (x @ x))
    influence = np.zeros(len(values))
    influence[known] = x * (y - value * x) / (x @ x)
    return Estimate(value, influence)


def probit_difference(level: Estimate, change: Estimate) -> Estimate:
    """The change in a rate's z score, by the delta method."""
    limit = 0.5 / len(level.influence)  # a rate of 0 or 1 has no z score
    rates = np.clip(level.value + np.array([-0.5, 0.5]) * change.value, limit, 1 - limit)
    before, after = probit_slope(rates)
    influence = (after - before) * level.influence + (after + before) / 2 * change.influence
    return Estimate(float(ndtri(rates[1]) - ndtri(rates[0])), influence)


def probit_slope(rate: Floats | float) -> Floats:
    return np.sqrt(2 * np.pi) * np.exp(ndtri(rate) ** 2 / 2)


def interval(estimate: Estimate, player: Integers, photo: Integers) -> Interval:
    """Clustered both ways: the variance between photos, plus what players add to trial noise."""
    (by_photo, photos), (by_player, players) = (
        _between(estimate.influence, group) for group in (photo, player)
    )
    added = max(by_player - float(estimate.influence @ estimate.influence), 0.0)
    variance = by_photo + added
    if variance == 0:
        return Interval(estimate.value, estimate.value, estimate.value)
    # Satterthwaite's degrees of freedom.
    freedom = variance**2 / (by_photo**2 / (photos - 1) + added**2 / (players - 1))
    reach = float(stdtrit(freedom, 0.975) * np.sqrt(variance))
    return Interval(estimate.value, estimate.value - reach, estimate.value + reach)


def _between(influence: Floats, group: Integers) -> tuple[float, int]:
    count = max(int(np.sum(np.bincount(group, np.abs(influence)) > 1e-12)), 2)
    totals = np.bincount(group, influence)
    return float(totals @ totals) * count / (count - 1), count


def _centred(values: Floats, groups: tuple[Integers, Integers]) -> Floats:
    sizes = [np.maximum(np.bincount(group), 1) for group in groups]
    for _ in range(_SWEEPS):
        for group, size in zip(groups, sizes, strict=True):
            values = values - (np.bincount(group, values) / size)[group]
    return values

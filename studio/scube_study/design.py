"""Counterbalanced sequences for the game.

A picture is numbered `2 * photo + version`, where version 1 is the edit. The timings, lags and
proportions are those of Goetschalckx's MemoryGame; docs/study.md gives the sources.
"""

import math

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.int64]

SHOW_MS, GAP_MS = 600, 800
TARGET_LAGS, VIGILANCE_LAGS = (35, 140), (1, 4)
TARGETS, VIGILANCE, FILLERS = 60, 19, 57
PRACTICE = (0, 1, 2, 1, 3, 4, 0, 5, 4)
"""Every sequence opens with these trials, of photos that the game itself never shows."""
FEWEST_PHOTOS, FEWEST_TARGETS = 60, 12

_FEWEST_ORDERS = 100


def write_sequences(tested: NDArray[np.bool_], edits: bool, rng: np.random.Generator) -> Integers:
    """One row of pictures for each game. Only `tested` photos become targets, equally often.

    With `edits`, half of each kind of trial is edited, and rows come in twins: the same order
    with the opposite versions.
    """
    shuffled = rng.permutation(len(tested))
    practice, pool = np.split(shuffled[np.argsort(tested[shuffled])], [max(PRACTICE) + 1])
    candidates = pool[tested[pool]]
    full = TARGETS + VIGILANCE + FILLERS
    shown = min(len(pool), full)
    targets = min(len(candidates), round(TARGETS * shown / full)) // 2 * 2
    vigilance = round(VIGILANCE * shown / full)
    fillers = shown - targets - vigilance
    cycle = len(candidates) // math.gcd(len(candidates), targets)

    rows, uses = [], np.zeros(len(candidates))
    for _ in range(cycle * math.ceil(_FEWEST_ORDERS / cycle)):
        due = rng.permutation(np.argsort(uses + rng.random(len(uses)))[:targets])
        uses[due] += 1
        others = rng.choice(np.setdiff1d(pool, candidates[due]), shown - targets, replace=False)
        photos = np.concatenate([practice, candidates[due], others])
        order = np.concatenate([PRACTICE, len(practice) + _order(targets, vigilance, fillers, rng)])
        kinds = (len(practice), targets, vigilance, fillers)
        edited = np.concatenate([rng.permutation(count) % 2 for count in kinds])
        rows += [(2 * photos + each)[order] for each in ([edited, 1 - edited] if edits else [0])]
    return np.array(rows)


def lags_of(sequences: Integers) -> Integers:
    """For each first showing, how many trials later its repeat comes. It is 0 for other trials."""
    order = np.argsort(sequences, axis=1, kind="stable")
    repeats = np.diff(np.take_along_axis(sequences, order, axis=1)) == 0
    lags = np.zeros_like(sequences)
    np.put_along_axis(lags, order[:, :-1], np.diff(order) * repeats, axis=1)
    return lags


def repeats_of(lags: Integers) -> NDArray[np.bool_]:
    """Which trials are second showings."""
    rows, firsts = np.nonzero(lags)
    repeats = np.zeros(lags.shape, bool)
    repeats[rows, firsts + lags[rows, firsts]] = True
    return repeats


def _order(targets: int, vigilance: int, fillers: int, rng: np.random.Generator) -> Integers:
    """Each trial's item. Items are numbered with targets first, then vigilance, then fillers."""
    length = 2 * (targets + vigilance) + fillers
    while True:
        order = np.full(length, -1)
        # Vigilance repeats are spread over the game. Targets lean early, which leaves fillers for
        # the end, where nearly every trial would otherwise be a repeat.
        spread = (np.arange(vigilance) + rng.random(vigilance)) / vigilance
        early = rng.triangular(0, 0, 1, targets)
        wishes = [(targets + item, at, VIGILANCE_LAGS) for item, at in enumerate(spread)]
        wishes += [(item, at, TARGET_LAGS) for item, at in enumerate(early)]
        for item, at, (shortest, longest) in wishes:
            free = np.flatnonzero(order < 0)
            first = free[np.abs(free - at * length).argmin()]
            partners = free[(abs(free - first) >= shortest) & (abs(free - first) <= longest)]
            if not len(partners):
                break
            order[[first, partners[rng.integers(len(partners))]]] = item
        else:
            order[order < 0] = targets + vigilance + np.arange(fillers)
            return order

"""How many players a study needs, if they behave as the simulated ones do."""

import numpy as np
from scipy.special import ndtri, stdtrit

from scube import InputError
from scube_study import design
from scube_study.intervals import probit_slope
from scube_study.simulation import (
    EFFECT_SPREAD,
    FALSE_ALARM_RATE,
    HIT_RATE,
    LARGEST_EFFECT,
    MOST_PLAYERS,
)
from scube_study.study import Study

POWER = 0.8


def check_effect(effect: float) -> None:
    if not 0 < abs(effect) <= LARGEST_EFFECT:
        raise InputError(f"an effect is a change in hit rate, such as 0.05, up to {LARGEST_EFFECT}")


def players_needed(study: Study, effect: float = 0.05) -> int | None:
    """The attentive players that find this change in hit rate four times in five.

    It is None when the study has too few photos for any number to do. The verdict needs d-prime
    to move as well as the hit rate, and d-prime is the noisier, so the sum is worked for that.
    """
    check_effect(effect)
    if not study.has_edits:
        raise InputError(f"{study.folder} has no edits, so it has no effect to find")
    games, photos = len(study.sequences), study.tested.sum()
    targets = (study.lags >= design.TARGET_LAGS[0]).sum() / games
    firsts = (study.tested[study.sequences // 2] & ~study.repeats).sum() / games
    noise = sum(
        4 * rate * (1 - rate) * probit_slope(rate) ** 2 / trials
        for rate, trials in [(HIT_RATE + effect / 2, targets), (FALSE_ALARM_RATE, firsts)]
    )
    players = np.arange(4, MOST_PLAYERS, 2)
    error = np.sqrt((noise + EFFECT_SPREAD**2) / players + EFFECT_SPREAD**2 / photos)
    freedom = np.minimum(players, photos) - 1
    reach = error * (stdtrit(freedom, 0.975) + stdtrit(freedom, POWER))
    enough = players[reach <= abs(ndtri(HIT_RATE + effect) - ndtri(HIT_RATE))]
    return int(enough[0]) if len(enough) else None

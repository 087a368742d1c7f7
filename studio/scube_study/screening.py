"""Which players and trials count."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from scube_study import design
from scube_study.design import Integers
from scube_study.intervals import Floats
from scube_study.store import Answers
from scube_study.study import Study

LEAST_VIGILANCE, MOST_FALSE_ALARMS, MOST_SPOILED = 0.6, 0.4, 0.2
TOLERANCE_MS, LONGEST_PAUSE_MS = 100, 60_000
KEPT = "kept"
RULE = (
    f"A player counts who finished with at most {MOST_SPOILED:.0%} of trials spoiled, caught at "
    f"least {LEAST_VIGILANCE:.0%} of the vigilance repeats, and pressed on at most "
    f"{MOST_FALSE_ALARMS:.0%} of new pictures."
)


@dataclass(frozen=True, eq=False)
class Sightings:
    """One entry for each tested photo that a kept player saw. A press is 1; NaN doesn't count."""

    player: Integers
    picture: Integers
    false_alarm: Floats
    hit: Floats


@dataclass(frozen=True, eq=False)
class Screening:
    """`status`, `vigilance` and `false_alarms` have one entry for each player."""

    status: NDArray[np.str_]
    vigilance: Floats
    false_alarms: Floats
    sightings: Sightings


def screen(study: Study, answers: Answers) -> Screening:
    game = np.s_[:, len(design.PRACTICE) :]
    pictures, lags, repeats = (
        each[answers.sequences][game] for each in (study.sequences, study.lags, study.repeats)
    )
    onset = answers.onset_ms[game]
    sound = ((answers.focused == 1) & (abs(answers.shown_ms - study.show_ms) <= TOLERANCE_MS))[game]
    pressed = np.where(sound, np.isfinite(answers.pressed_ms[game]), np.nan)

    # What happened at a picture's repeat is filed under its first showing.
    later = np.arange(lags.shape[1]) + lags
    pause = np.take_along_axis(onset, later, 1) - onset - lags * (study.show_ms + study.gap_ms)
    fair = sound & (lags > 0) & (pause <= LONGEST_PAUSE_MS)
    caught = np.where(fair, np.take_along_axis(pressed, later, 1), np.nan)
    target = lags >= design.TARGET_LAGS[0]

    vigilance = _share(np.where(target, np.nan, caught))
    false_alarms = _share(np.where(repeats, np.nan, pressed))
    faults = {
        "unfinished": ~answers.finished,
        "too many spoiled trials": (~sound).mean(axis=1) > MOST_SPOILED,
        "missed vigilance repeats": ~(vigilance >= LEAST_VIGILANCE),
        "too many false alarms": false_alarms > MOST_FALSE_ALARMS,
    }
    status = np.select(list(faults.values()), list(faults), KEPT)
    used = (status == KEPT)[:, None] & ~repeats & study.tested[pictures // 2]
    hits = np.where(target, caught, np.nan)
    sightings = Sightings(np.nonzero(used)[0], pictures[used], pressed[used], hits[used])
    return Screening(status, vigilance, false_alarms, sightings)


def _share(presses: Floats) -> Floats:
    with np.errstate(invalid="ignore"):
        return np.nansum(presses, axis=1) / np.isfinite(presses).sum(axis=1)

"""Made-up players, from a signal-detection model. Its figures are assumptions, not findings."""

from contextlib import closing

import numpy as np
from scipy.special import ndtri

from scube import InputError
from scube_study import design
from scube_study.store import Answers, Store
from scube_study.study import Folder, Study

HIT_RATE, FALSE_ALARM_RATE, VIGILANCE_RATE = 0.65, 0.08, 0.97
# Standard deviations, in units of d-prime. Each applies to players, and again to photos.
MEMORY_SPREAD, READINESS_SPREAD, EFFECT_SPREAD = 0.4, 0.25, 0.12
LARGEST_EFFECT, MOST_PLAYERS = 0.3, 10_000


def simulate(
    study: Folder,
    *,
    effect: float = 0,
    players: int = 50,
    bias: float = 0,
    inattentive: float = 0,
    random_seed: int | None = None,
) -> None:
    """Replace the study's made-up players. People's answers are not touched.

    `effect` is the rise in hit rate that comes of better memory. `bias` is a further rise that
    comes only of pressing more readily on edits, whether they are repeats or not. `inattentive`
    is the share of players who press at random.
    """
    opened = Study.open(study)
    answers = play(opened, players, np.random.default_rng(random_seed), effect, bias, inattentive)
    with closing(Store(opened, simulated=True)) as store:
        store.replace_all(answers)


def play(
    study: Study,
    players: int,
    rng: np.random.Generator,
    effect: float = 0,
    bias: float = 0,
    inattentive: float = 0,
) -> Answers:
    """Both the players and the photos' qualities are drawn afresh."""
    if not 1 <= players <= MOST_PLAYERS or not 0 <= inattentive <= 1:
        raise InputError(f"players must be from 1 to {MOST_PLAYERS}, and inattentive from 0 to 1")
    if not abs(effect) + abs(bias) <= LARGEST_EFFECT:
        raise InputError(
            f"effect and bias are changes in hit rate: {LARGEST_EFFECT} at most in all"
        )
    if (effect or bias) and not study.has_edits:
        raise InputError(f"{study.folder} has no edits to plant an effect in; leave it at 0")
    sequences = np.arange(players) % len(study.sequences)
    photos, edited = np.divmod(study.sequences[sequences], 2)
    lags, repeats = study.lags[sequences], study.repeats[sequences]
    soon = design.repeats_of(lags * (lags <= design.VIGILANCE_LAGS[1]))

    def varied(spread: float) -> np.ndarray:
        by_photo = rng.normal(0, spread, len(study.photos))
        return rng.normal(0, spread, (players, 1)) + by_photo[photos]

    # The spreads flatten the average rates; scaling by them gives just the rates asked for.
    new_scale = np.sqrt(1 + 2 * READINESS_SPREAD**2)
    old_scale = np.sqrt(new_scale**2 + 2 * MEMORY_SPREAD**2 + EFFECT_SPREAD**2 / 2)
    plain, better, bolder = old_scale * ndtri(HIT_RATE + np.array([0, effect, effect + bias]))
    remembered = np.where(edited, better, plain) + (edited - 0.5) * varied(EFFECT_SPREAD)
    evidence = np.select(
        [soon, repeats],
        [new_scale * ndtri(VIGILANCE_RATE), remembered + varied(MEMORY_SPREAD)],
        new_scale * ndtri(FALSE_ALARM_RATE),
    )
    evidence += varied(READINESS_SPREAD) + edited * (bolder - better)
    careless = rng.permutation(players)[: round(inattentive * players)]
    evidence[careless] = rng.normal(0, 1, (len(careless), 1))
    pressed = evidence > rng.normal(size=evidence.shape)

    each = np.ones(pressed.shape)
    return Answers(
        [f"simulated-{number + 1}" for number in range(players)],
        ["SIMULATED"] * players,
        sequences,
        onset_ms=each * np.arange(study.trials, dtype=float) * (study.show_ms + study.gap_ms),
        shown_ms=each * study.show_ms,
        gap_ms=each * study.gap_ms,
        pressed_ms=np.where(pressed, study.show_ms, np.nan),
        focused=each,
    )

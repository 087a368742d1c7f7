"""What the answers show."""

from collections import Counter
from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple

import numpy as np
from scipy.stats import spearmanr

from scube import InputError
from scube_study import intervals
from scube_study.intervals import Estimate, Floats, Interval
from scube_study.screening import KEPT, Screening, Sightings
from scube_study.store import Answers
from scube_study.study import Study

FEWEST_PLAYERS = 4
_SPLITS = 25


class Changes(NamedTuple):
    """Edited minus original."""

    hit_rate: Interval
    false_alarms: Interval
    d_prime: Interval

    @property
    def verdict(self) -> str:
        """Hits can move with mere readiness to press, so d-prime has to move with them."""
        hits, false_alarms, d_prime = (int(each.low > 0) - int(each.high < 0) for each in self)
        if hits and hits == false_alarms:
            # d-prime allows for a change in readiness only as far as its model holds.
            also = f", with a {'higher' if d_prime > 0 else 'lower'} d-prime" if d_prime else ""
            return f"pressed {'more' if hits > 0 else 'less'} often{also}"
        if hits and hits == d_prime:
            return "remembered better" if hits > 0 else "remembered worse"
        return "no clear change"


@dataclass(frozen=True)
class Report:
    """Figures that a study can't give, for want of edits or of data, are None."""

    simulated: bool
    players: int
    dropped: dict[str, int]
    """How many players were dropped, by reason."""
    photos: int
    hit_rate: float
    false_alarm_rate: float
    changes: Changes | None
    consistency: float | None
    """Spearman's ρ between pictures' hit rates in two halves of the players, over 25 splits."""
    score_match: float | None
    """ρ between pictures' predicted scores and their hit rates."""
    predicted_gain: float | None
    gain_match: float | None
    """ρ between photos' predicted gains and their changes in hit rate."""
    timing_error_ms: dict[str, float]
    """The median, 95th percentile and largest error in how long a picture was shown."""
    files: dict[str, str] = field(default_factory=dict)

    def as_record(self) -> dict[str, Any]:
        """What `--json` prints."""
        record = asdict(self)
        names = ("effect", "low", "high", "false_alarms", "d_prime", "verdict")
        if not (changes := record.pop("changes")):
            return dict.fromkeys(names) | record
        others = (changes.false_alarms._asdict(), changes.d_prime._asdict(), changes.verdict)
        return dict(zip(names, (*changes.hit_rate, *others), strict=True)) | record


def report(study: Study, answers: Answers, screening: Screening, simulated: bool) -> Report:
    counts, seen = Counter(screening.status.tolist()), screening.sightings
    players = counts.pop(KEPT, 0)
    if players < FEWEST_PLAYERS:
        raise InputError(
            f"{players} of {len(screening.status)} {'simulated ' * simulated}players count so far, "
            f"and an analysis needs {FEWEST_PLAYERS}; add players, or rehearse with --simulated"
        )
    hit_rates, predicted = rates(study, seen, seen.hit), predictions(study)
    gains, predicted_gains = np.diff(hit_rates), np.diff(predicted)
    errors = np.abs(answers.shown_ms[screening.status == KEPT] - study.show_ms)
    percentiles = np.nanpercentile(errors, [50, 95, 100]).tolist()
    changed = changes(seen) if study.has_edits else None
    return Report(
        simulated,
        players,
        dropped=dict(counts),
        photos=int(np.isfinite(hit_rates).any(axis=1).sum()),
        hit_rate=float(np.nanmean(seen.hit)),
        false_alarm_rate=float(np.nanmean(seen.false_alarm)),
        changes=changed,
        consistency=_consistency(study, seen),
        score_match=_rho(predicted, hit_rates),
        predicted_gain=float(predicted_gains[np.isfinite(gains)].mean()) if changed else None,
        gain_match=_rho(predicted_gains, gains),
        timing_error_ms=dict(zip(("median", "p95", "largest"), percentiles, strict=True)),
    )


def changes(seen: Sightings) -> Changes:
    photo, edited = np.divmod(seen.picture, 2)
    hits, false_alarms = (
        intervals.difference(each, edited, seen.player, photo)
        for each in (seen.hit, seen.false_alarm)
    )
    old = intervals.probit_difference(intervals.mean(seen.hit), hits)
    new = intervals.probit_difference(intervals.mean(seen.false_alarm), false_alarms)
    d_prime = Estimate(old.value - new.value, old.influence - new.influence)
    estimates = (hits, false_alarms, d_prime)
    return Changes(*(intervals.interval(each, seen.player, photo) for each in estimates))


def totals(study: Study, seen: Sightings, values: Floats) -> Floats:
    """Photos × 2: the sum for each original and edit."""
    sums = np.bincount(seen.picture, np.nan_to_num(values), 2 * len(study.photos))
    return sums.astype(float).reshape(-1, 2)


def rates(study: Study, seen: Sightings, presses: Floats) -> Floats:
    """Photos × 2: the share of presses, or NaN for a picture that nobody was asked about."""
    with np.errstate(invalid="ignore"):
        return totals(study, seen, presses) / totals(study, seen, np.isfinite(presses) * 1.0)


def predictions(study: Study) -> Floats:
    """Photos × 2: the scorer's scores."""
    return np.array([[*each.predicted, np.nan][:2] for each in study.photos])


def _consistency(study: Study, seen: Sightings) -> float | None:
    rng, players, found = np.random.default_rng(0), np.unique(seen.player), []
    for _ in range(_SPLITS):
        half = np.isin(seen.player, rng.permutation(players)[::2])
        halves = [rates(study, seen, np.where(each, seen.hit, np.nan)) for each in (half, ~half)]
        if (rho := _rho(*halves)) is not None:
            found.append(rho)
    return float(np.mean(found)) if found else None


def _rho(first: Floats, second: Floats) -> float | None:
    both = np.isfinite(first + second)
    if both.sum() < 3 or not np.ptp(first[both]) or not np.ptp(second[both]):
        return None
    return float(spearmanr(first[both], second[both]).statistic)

"""Which seeds get tried, and the rule by which one of them is accepted."""

import heapq
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain

from scube.images.photo import Frame
from scube.interfaces import Forecast
from scube.search.trials import Search, Trial
from scube.seeds.seed import Seed

SHORTLIST = 6
"""More seeds than this with no forecast are screened, and this many are then tried in full."""
HOPE_FACTOR, HOPE_SLACK = 2, 0.005
"""A seed's best gain is taken to be at most this multiple of its screened gain, plus this."""

UNFAMILIAR = "it is unlike the photos that the scorer knows, so its score can't be trusted"
NONE_PASSES = "every seed changes it too much"
NONE_GAINS = "no seed gains enough"
NONE_LIKELY = "none of the most promising seeds gains enough"


@dataclass(frozen=True)
class Plan:
    seeds: Sequence[Seed]
    forecasts: Mapping[str, Forecast]
    top: int
    trusted: bool = True
    """False under settings that the forecasts weren't made for. They then only order the seeds."""
    exhaustive: bool = False


@dataclass(frozen=True)
class Choice:
    winner: Trial | None = None
    """With the figures of `frame`, the full-size picture."""
    frame: Frame | None = None
    alternatives: Sequence[Trial] = ()
    reason: str | None = None


def choose(search: Search, plan: Plan, min_gain: float | None) -> Choice:
    """The edit of most merit whose full-size picture passes the fidelity floor and gains enough."""
    if min_gain is None and search.before.familiar is False:
        return Choice(reason=UNFAMILIAR)
    margin = search.objective.margin(search.canvas.scene) if min_gain is None else min_gain
    known = [seed for seed in plan.seeds if seed.name in plan.forecasts]
    known.sort(key=lambda seed: -plan.forecasts[seed.name].expected)
    strengths = {s: f for s in known if plan.trusted and (f := plan.forecasts[s.name].strength)}
    unknown = [seed for seed in plan.seeds if seed.name not in plan.forecasts]
    few = len(plan.seeds) if plan.exhaustive else max(plan.top, SHORTLIST)

    batch, waiting = _shortlist(search, unknown, few, margin)
    batch, untried = known[: plan.top] + batch, known[plan.top :]
    best: list[Trial] = []
    any_passed, too_strong = False, None
    while batch:
        passed = (trial for trial in search.trials(batch, strengths) if trial.strength)
        best = heapq.nlargest(
            plan.top, chain(best, passed), key=lambda each: (each.gain > margin, each.merit)
        )
        any_passed = any_passed or bool(best)
        while best and best[0].gain > margin:
            final, frame = search.at_full_size(best.pop(0))
            # Taste has had its say: its estimates are too rough to be worth another render.
            if final.fidelity < search.floor:
                too_strong = too_strong or final
            elif final.gain > margin:
                return Choice(final, frame, best)
        # Only trusted forecasts can tell that the seeds which they put last would gain less.
        if untried and not plan.trusted:
            batch, more = _shortlist(search, untried, few, margin)
            waiting, untried = waiting + more, []
        elif untried and not any_passed:
            # The next in line are as bold as those that failed, so it samples the whole ranking.
            batch = untried[:: math.ceil(len(untried) / few)]
            untried = [seed for seed in untried if seed not in batch]
        else:
            batch, waiting = waiting[:few], waiting[few:]
    if too_strong and (found := search.weakened(too_strong)) and found[0].gain > margin:
        return Choice(*found, best)
    reason = NONE_LIKELY if untried else NONE_GAINS if any_passed else NONE_PASSES
    return Choice(alternatives=best, reason=reason)


def _shortlist(
    search: Search, seeds: list[Seed], few: int, margin: float
) -> tuple[list[Seed], list[Seed]]:
    """The seeds to try now, and those of the rest that might still gain enough, best first."""
    if len(seeds) <= few:
        return seeds, []
    ranked = sorted(search.screen(seeds), key=lambda each: -each.merit)
    hopeful = [t for t in ranked[few:] if HOPE_FACTOR * max(t.gain, 0) + HOPE_SLACK > margin]
    return [trial.seed for trial in ranked[:few]], [trial.seed for trial in hopeful]

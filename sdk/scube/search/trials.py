"""Tries seeds on the proxy, and finds each one's best strength that passes the floors."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import batched

from scube.images.photo import Frame
from scube.interfaces import Assessment, Pixels
from scube.plugins.plugin import Plugin
from scube.render.canvas import Canvas, Draft
from scube.runtime.parallel import side_by_side
from scube.scene import Picture
from scube.search.objective import Objective
from scube.search.taste import Taste
from scube.seeds.seed import Seed

DEFAULT_TOP = 3
DEFAULT_MIN_FIDELITY = 0.6

FIRST_STRENGTH = 0.8
TRIES = 3
NEAR_FLOOR = 0.04
"""A try that lands this close above the fidelity floor ends its seed's search."""
LOSS_EXPONENT = 0.7
"""Strength grows about as this power of the content lost."""
APPEAL_AIM = 0.8
"""A try that loses too much appeal is followed by one that aims at this share of the limit."""
WEAKER = 0.75
"""The share of its strength that is left to an edit which failed the floor at full size."""
FAINTEST = 0.3
"""A weaker painting is a few dabs in the corners, so taste allows it only under a raised floor."""
RESERVE = 0.04
"""Taste stays this far above a floor up to the default: at it, paint drowns a landscape."""

_SEEDS_PER_BATCH = 8


@dataclass(frozen=True)
class Trial:
    """One entry of the gap table (equation 2). Strength 0 means that no try passed the floors."""

    seed: Seed
    strength: float
    score: float
    gain: float
    fidelity: float
    appeal: float | None = None
    """The change in predicted appeal, where it was measured."""
    merit: float = 0
    """What edits are chosen by: the gain, plus the worth of the change in appeal."""
    draft: Draft | None = field(default=None, repr=False)


class Search:
    def __init__(
        self,
        canvas: Canvas,
        objective: Objective,
        fidelity: Plugin,
        floor: float = 0,
        taste: Taste | None = None,
    ) -> None:
        self.canvas, self.objective, self.fidelity = canvas, objective, fidelity
        self.floor, self.taste = floor, taste
        self.before: Assessment = objective.assess([canvas.scene])[0]

    def trials(
        self, seeds: Sequence[Seed], forecast: Mapping[Seed, float] | None = None
    ) -> Iterator[Trial]:
        """Each seed's best try. One with a `forecast` strength stops at the first that passes."""
        forecast = forecast or {}
        if seeds and (lead := seeds[0]) in forecast:
            (trial,), seeds = self._try_together([lead], forecast), seeds[1:]
            yield trial
            # A forecast that was too bold for this photo is likely so for the other seeds too.
            share = trial.strength / self._allowed(lead, forecast[lead]) or 1
            forecast = {seed: strength * share for seed, strength in forecast.items()}
        for batch in batched(seeds, _SEEDS_PER_BATCH):
            yield from self._try_together(batch, forecast)

    def screen(self, seeds: Sequence[Seed]) -> Iterator[Trial]:
        """One cheap look at each seed: one strength, and no floor."""
        for batch in batched(seeds, _SEEDS_PER_BATCH):
            drawn = _drawn([partial(self.canvas.drafts(seed), FIRST_STRENGTH) for seed in batch])
            previews = [self.canvas.preview(each) for each in drawn]
            yield from self.measure(dict.fromkeys(batch, FIRST_STRENGTH), previews, fidelity=False)

    def measure(
        self, strengths: Mapping[Seed, float], proxies: Sequence[Pixels], fidelity: bool = True
    ) -> list[Trial]:
        """The figures of each seed's edited proxy."""
        scene, edits = self.canvas.scene, [Picture(each) for each in proxies]
        scores = [each.score for each in self.objective.assess(edits)]
        kept = self.fidelity.compare(scene, edits) if fidelity else [1.0] * len(edits)
        appeals = self.taste.changes(scene, edits) if self.taste else [None] * len(edits)
        trials = []
        for seed, score, share, appeal in zip(strengths, scores, kept, appeals, strict=True):
            gain = self.objective.gain(self.before.score, score)
            taste = self._taste_for(seed)
            merit = gain + (taste.weight * (appeal or 0) if taste else 0)
            trials.append(Trial(seed, strengths[seed], score, gain, share, appeal, merit))
        return trials

    def at_full_size(self, trial: Trial) -> tuple[Trial, Frame]:
        """The full-size picture, with its own figures."""
        frame = self.canvas.render(trial.seed, trial.strength, trial.draft)
        return self.measure({trial.seed: trial.strength}, [frame.proxy])[0], frame

    def weakened(self, trial: Trial) -> tuple[Trial, Frame] | None:
        """The same for a lower strength that passes the fidelity floor, if one is soon found."""
        for _ in range(1, TRIES):
            strength = self._allowed(trial.seed, trial.strength * WEAKER)
            if strength == trial.strength:
                break
            trial, frame = self.at_full_size(replace(trial, strength=strength, draft=None))
            if trial.fidelity >= self.floor:
                return trial, frame
        return None

    def _passes(self, trial: Trial) -> bool:
        return trial.fidelity >= self._floor_for(trial.seed) and self._appeal_spent(trial) <= 1

    def _try_together(self, seeds: Sequence[Seed], forecast: Mapping[Seed, float]) -> list[Trial]:
        drafts = {seed: self.canvas.drafts(seed) for seed in seeds}
        passed: dict[Seed, list[Trial]] = {seed: [] for seed in seeds}
        pending = {seed: self._allowed(seed, forecast.get(seed, FIRST_STRENGTH)) for seed in seeds}
        for count in range(1, TRIES + 1):
            if not pending:
                break
            tries, pending = pending, {}
            drawn = _drawn([partial(drafts[seed], strength) for seed, strength in tries.items()])
            trials = self.measure(tries, [self.canvas.preview(each) for each in drawn])
            for trial, draft in zip(trials, drawn, strict=True):
                if self._passes(trial):
                    passed[trial.seed].append(replace(trial, draft=draft))
                    if trial.seed in forecast:
                        continue
                if (strength := self._next_strength(trial, count)) != trial.strength:
                    pending[trial.seed] = strength
        return [
            max(
                trials, key=lambda each: each.merit, default=Trial(seed, 0, self.before.score, 0, 1)
            )
            for seed, trials in passed.items()
        ]

    def _next_strength(self, trial: Trial, count: int) -> float:
        """The strength that should land just inside the nearer floor."""
        floor, passes = self._floor_for(trial.seed), self._passes(trial)
        if passes and trial.fidelity < floor + NEAR_FLOOR:
            return trial.strength
        allowed = max(1 - floor - NEAR_FLOOR / 2, (1 - floor) / 2)
        room = min(
            allowed / max(1 - trial.fidelity, 1e-3),
            APPEAL_AIM / max(self._appeal_spent(trial), 1e-3),
        )
        # Each try that fails backs off harder, so that the last one passes.
        factor = max(room, 1) ** LOSS_EXPONENT if passes else room**count
        return self._allowed(trial.seed, trial.strength * factor)

    def _allowed(self, seed: Seed, strength: float) -> float:
        """The nearest whole percentage that the seed may have."""
        is_held = self._taste_for(seed) and self.floor <= DEFAULT_MIN_FIDELITY
        return max(FAINTEST if is_held else 0.01, int(min(1, strength) * 100 + 0.5) / 100)

    def _floor_for(self, seed: Seed) -> float:
        reserve = RESERVE if self._taste_for(seed) else 0
        return max(self.floor, min(self.floor, DEFAULT_MIN_FIDELITY) + reserve)

    def _appeal_spent(self, trial: Trial) -> float:
        """The appeal that it loses, as a share of what it may."""
        taste = self._taste_for(trial.seed)
        return -(trial.appeal or 0) / taste.most_lost if taste else 0

    def _taste_for(self, seed: Seed) -> Taste | None:
        return self.taste if self.taste and self.taste.governs(seed) else None


def _drawn(tries: Sequence[Callable[[], Draft]]) -> list[Draft]:
    """The first goes alone, as it also does the work on the photo that the others share."""
    return [tries[0](), *side_by_side(lambda draw: draw(), tries[1:])]

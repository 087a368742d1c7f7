"""Tries seeds on the proxy, and finds each one's best strength above the fidelity floor."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from scube.interfaces import Pixels
from scube.plugins.plugin import Plugin
from scube.render.canvas import Canvas
from scube.search.objective import Objective
from scube.seeds.seed import Seed

DEFAULT_TOP = 3
DEFAULT_MIN_FIDELITY = 0.6

FIRST_STRENGTH = 0.8
TRIES = 3
NEAR_FLOOR = 0.04
"""A try that lands this close above the floor ends its seed's search."""
LOSS_EXPONENT = 0.7
"""Strength grows about as this power of the content lost."""

_SEEDS_PER_BATCH = 8


@dataclass(frozen=True)
class Trial:
    """One entry of the gap table (equation 2). Strength 0 means that no try kept the content."""

    seed: Seed
    strength: float
    score: float
    gain: float
    fidelity: float
    styled: Pixels | None = field(default=None, repr=False)


def next_strength(strength: float, fidelity: float, floor: float, tries: int) -> float | None:
    """The strength that should land just above the floor, or None when this one will do."""
    if fidelity >= floor and (strength == 1 or fidelity < floor + NEAR_FLOOR):
        return None
    allowed = max(1 - floor - NEAR_FLOOR / 2, (1 - floor) / 2)
    # Each try that falls under the floor backs off harder, so that the last one lands above it.
    exponent = LOSS_EXPONENT if fidelity >= floor else tries
    scale = (allowed / max(1 - fidelity, 1e-3)) ** exponent
    proposed = int(min(1, strength * scale) * 100 + 0.5) / 100
    return proposed if proposed not in (0, strength) else None


@dataclass(frozen=True)
class Search:
    canvas: Canvas
    objective: Objective
    fidelity: Plugin
    floor: float

    @cached_property
    def score_before(self) -> float:
        return self.objective.score([self.canvas.frame.proxy])[0]

    def measure(self, edits: Sequence[Pixels]) -> list[tuple[float, float]]:
        """Each edited proxy's score and fidelity."""
        fidelities = self.fidelity.fidelity(self.canvas.frame.proxy, edits)
        return list(zip(self.objective.score(edits), fidelities, strict=True))

    def trials(self, seeds: Sequence[Seed]) -> Iterator[Trial]:
        """Each seed's best try. A seed is stylized once; its strengths are blends."""
        for start in range(0, len(seeds), _SEEDS_PER_BATCH):
            yield from self._try_together(seeds[start : start + _SEEDS_PER_BATCH])

    def _try_together(self, seeds: Sequence[Seed]) -> list[Trial]:
        styled = {seed: self.canvas.stylize(seed) for seed in seeds}
        passed: dict[Seed, list[Trial]] = {seed: [] for seed in seeds}
        pending = dict.fromkeys(seeds, FIRST_STRENGTH)
        for count in range(1, TRIES + 1):
            if not pending:
                break
            tries, pending = pending, {}
            edits = [self.canvas.preview(styled[seed], tries[seed]) for seed in tries]
            for seed, (score, fidelity) in zip(tries, self.measure(edits), strict=True):
                if fidelity >= self.floor:
                    gain = self.objective.gain(self.score_before, score)
                    passed[seed].append(
                        Trial(seed, tries[seed], score, gain, fidelity, styled[seed])
                    )
                if strength := next_strength(tries[seed], fidelity, self.floor, count):
                    pending[seed] = strength
        return [
            max(trials, key=lambda each: each.gain, default=Trial(seed, 0, self.score_before, 0, 1))
            for seed, trials in passed.items()
        ]

"""What a Pipeline optimises: one scorer or a weighted mix, to be raised or lowered."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from scube.errors import InputError, unknown_name
from scube.interfaces import Pixels
from scube.plugins.choosing import choose_plugin
from scube.plugins.plugin import Plugin
from scube.plugins.registry import Registry

_GOALS = {"raise": 1, "lower": -1}
LEAST_GAIN = 0.001
"""A smaller gain is rounding noise."""


@dataclass(frozen=True)
class Objective:
    terms: tuple[tuple[Plugin, float], ...]
    """Scorers, with weights whose sizes add up to 1."""
    direction: int

    @classmethod
    def choose(cls, scorer: Any, goal: str, registry: Registry) -> "Objective":
        if goal not in _GOALS:
            raise unknown_name("goal", str(goal), _GOALS)
        weights = dict(scorer) if isinstance(scorer, Mapping) else None
        pairs = [(scorer, 1.0)] if weights is None else list(weights.items())
        numeric = all(isinstance(weight, Real) for _, weight in pairs)
        total = sum(abs(weight) for _, weight in pairs) if numeric else math.nan
        if not 0 < total < math.inf:
            raise InputError("scorers' weights must be numbers, and not all zero")
        terms = tuple((choose_plugin("scorer", each, registry), w / total) for each, w in pairs)
        return cls(terms, _GOALS[goal])

    @property
    def identity(self) -> str:
        terms = [f"{weight * self.direction:+.4g} {each.identity}" for each, weight in self.terms]
        return " ".join(sorted(terms))

    def score(self, images: Sequence[Pixels]) -> list[float]:
        """The weighted mean, in which a negative weight counts one minus that score."""
        parts = [
            weight * np.array(scorer.score(images)) - min(weight, 0)
            for scorer, weight in self.terms
        ]
        return np.sum(parts, axis=0).clip(0, 1).tolist()

    def gain(self, before: float, after: float) -> float:
        return (after - before) * self.direction

    def margin(self, score: float) -> float:
        """A scorer's own margin applies only when it alone is being raised."""
        (scorer, weight), *_ = self.terms
        if weight * self.direction == 1 and hasattr(scorer.instance, "margin"):
            return max(float(scorer.call("margin", score)), LEAST_GAIN)
        return LEAST_GAIN

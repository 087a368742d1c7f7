"""What a Pipeline optimises: one scorer or a weighted mix, to be raised or lowered."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any

from scube.errors import InputError, unknown_name
from scube.interfaces import Assessment, HasMargin, Pixels
from scube.plugins.capabilities import offers
from scube.plugins.choosing import choose_plugin
from scube.plugins.plugin import Plugin
from scube.plugins.registry import Registry
from scube.scene import Picture

_GOALS = {"raise": 1, "lower": -1}
LEAST_GAIN = 0.001
"""A smaller gain is rounding noise."""


@dataclass(frozen=True)
class Objective:
    terms: tuple[tuple[Plugin, float], ...]
    """Scorers, with weights whose sizes add up to 1."""
    direction: int

    @classmethod
    def choose(cls, scorer: Any, goal: str, registry: Registry) -> Objective:
        if goal not in _GOALS:
            raise unknown_name("goal", str(goal), _GOALS)
        pairs = list(scorer.items()) if isinstance(scorer, Mapping) else [(scorer, 1.0)]
        numeric = all(isinstance(weight, Real) for _, weight in pairs)
        total = sum(abs(weight) for _, weight in pairs) if numeric else math.nan
        if not 0 < total < math.inf:
            raise InputError("scorers' weights must be numbers, and not all zero")
        terms = [(choose_plugin("scorer", each, registry), w / total) for each, w in pairs]
        return cls(tuple(term for term in terms if term[1]), _GOALS[goal])

    @property
    def identity(self) -> str:
        """What Selectors and gap tables record. A scorer with no identity goes by its name."""
        terms = [f"{weight * self.direction:+.4g} {each.identity}" for each, weight in self.terms]
        return " ".join(sorted(terms))

    @property
    def is_identified(self) -> bool:
        """False if a scorer could have changed while `identity` stayed the same."""
        return all(scorer.declared_identity for scorer, _ in self.terms)

    @property
    def only_scorer(self) -> Plugin | None:
        """The scorer, if the objective's scores are simply its scores."""
        scorer, weight = self.terms[0]
        return scorer if weight == 1 else None

    def score(self, images: Sequence[Pixels]) -> list[float]:
        return [each.score for each in self.assess([Picture(image) for image in images])]

    def assess(self, pictures: Sequence[Picture]) -> list[Assessment]:
        """A mix is the weighted mean, in which a negative weight counts one minus that score."""
        if self.only_scorer:
            return self.only_scorer.assess(pictures)
        mixed = []
        for parts in zip(*(scorer.assess(pictures) for scorer, _ in self.terms), strict=True):
            pairs = zip(parts, self.terms, strict=True)
            score = sum(weight * part.score - min(weight, 0) for part, (_, weight) in pairs)
            familiar = [part.familiar for part in parts if part.familiar is not None]
            mixed.append(Assessment(min(max(score, 0), 1), all(familiar) if familiar else None))
        return mixed

    def gain(self, before: float, after: float) -> float:
        return (after - before) * self.direction

    def margin(self, picture: Picture) -> float:
        """Each scorer that is being raised asks for its own margin, by its weight."""
        margins = [
            abs(weight) * scorer.margin(scorer.assess([picture])[0].score)
            for scorer, weight in self.terms
            if weight * self.direction > 0 and offers(scorer.instance, HasMargin)
        ]
        return max(sum(margins), LEAST_GAIN)

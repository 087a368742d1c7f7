"""Lets how good an edit looks count in the search, beside its gain."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from scube.plugins.plugin import Plugin
from scube.scene import Picture
from scube.seeds.seed import Seed


@dataclass(frozen=True)
class Taste:
    judge: Plugin
    """The scorer that predicts appeal."""
    governs: Callable[[Seed], bool]
    """Whether a seed is held to it. The others' appeal is only reported."""
    weight: float
    """The gain that one point of appeal is worth in the choice."""
    most_lost: float
    """The largest drop in appeal that an edit may cause."""

    def changes(self, original: Picture, edits: Sequence[Picture]) -> list[float]:
        before, *after = (each.appeal or 0 for each in self.judge.assess([original, *edits]))
        return [each - before for each in after]

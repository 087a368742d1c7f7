"""All that the scorer learns from: human scores, and the teachers' labels for other pictures."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

import scube
from scube.runtime.cpus import usable_cpus
from scube_training.scorer.lessons import Lessons, Stream, rows_of, squares
from scube_training.scorer.panel import Distillation, Panel
from scube_training.scorer.variants import EDITS_PER_PHOTO, Crops, Edits
from scube_training.splits import balanced_odds

_SHARES = {"rated": 1, "crops": 3, "edits": 4}
"""Of a batch's pictures."""
_RATED_ODDS = 0.3
_LOT = {"cpu": 128, "cuda": 1024}


class Course:
    """The `rated` lessons, with their `pictures` in their own shapes."""

    def __init__(self, rated: Lessons, pictures: Sequence[scube.Pixels]) -> None:
        self.rated, self.pictures = rated, list(pictures)
        self._streams: dict[str, Stream] = {}
        self._odds = torch.from_numpy(balanced_odds(rated["sets"].numpy()))

    def distil(
        self,
        photos: Sequence[scube.Pixels],
        plan: Distillation,
        appeal: Path | None,
        cache: Path,
        device: str,
    ) -> None:
        """Adds the unrated `photos`, crops and edits, and the teachers' labels for them all."""
        sets, side = self.rated["sets"].numpy(), self.rated["pictures"].shape[2]
        unrated = squares(photos, side) if photos else self.rated["pictures"][:0]
        panel = Panel(self.rated, unrated, plan, appeal, cache, device)
        self.rated |= rows_of(panel.labels, slice(len(sets)))
        self.pictures += photos

        # On a CPU, the cores are better spent on the networks.
        spare = 0 if device == "cpu" else usable_cpus() - 1
        lot = _LOT.get(device, _LOT["cpu"])
        groups = np.pad(sets, (0, len(photos)), constant_values=sets.max() + 1)
        crops = Crops(self.pictures, balanced_odds(groups), side)
        count = len(self.pictures) + plan.crops
        self._streams["crops"] = Stream(crops, count, 1, panel, lot, spare // 4)
        if plan.stylized:
            odds = _worth_editing(panel.labels["scores"][:, 0].cpu().numpy(), len(sets))
            edits, count = Edits(self.pictures, odds, side), -(-plan.stylized // EDITS_PER_PHOTO)
            members, workers = 1 + EDITS_PER_PHOTO, spare - spare // 4
            self._streams["edits"] = Stream(edits, count, members, panel, lot, workers)

    def advance(self, done: float) -> None:
        """`done` is the share of the run that is over."""
        for stream in self._streams.values():
            stream.advance(done)

    @property
    def lessons(self) -> dict[str, Lessons]:
        """Those that can be drawn now, by their kind."""
        return {"rated": self.rated} | {kind: each.held for kind, each in self._streams.items()}

    def draw(self, lessons: dict[str, Lessons], pictures: int) -> list[Lessons]:
        """A batch of about that many pictures, in a part for each kind."""
        parts, whole = [], sum(_SHARES[kind] for kind in lessons)
        for kind, some in lessons.items():
            families, members = some["scores"].shape
            count = max(1, pictures * _SHARES[kind] // whole // members)
            odds = self._odds if kind == "rated" else torch.ones(families)
            parts.append(rows_of(some, torch.multinomial(odds, count, replacement=True)))
        return parts


def _worth_editing(scores: np.ndarray, rated: int) -> np.ndarray:
    """Low scores are drawn more often: those are the photos that get changed."""
    odds = 1 / (1 + np.argsort(np.argsort(scores)) / len(scores))
    odds[:rated] *= _RATED_ODDS
    return odds / odds.sum()

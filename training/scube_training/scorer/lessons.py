"""Labelled pictures, and streams of them that are too long to hold."""

from collections.abc import Callable, Iterator, Sequence
from itertools import batched
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from torch import Tensor
from torch.utils.data import DataLoader, Dataset

import scube
from scube.progress import progress
from scube_training.datasets import RatedSet, pooled
from scube_training.features import squash

Lessons = dict[str, Tensor]
"""Each row is a family: one picture, or an original and then its edits.

`pictures` are uint8 squares, as families × members × side × side × 3. Each has one of the `scores`,
and may have an `appeal` and the content judge's `tokens`. A family may have the `embeddings` of its
first picture under the teachers, and the number of its rated set among `sets`.
"""

_MOST_PIXELS = 400**2
_MOST_HELD = 32_768
_FAMILIES_PER_JOB = 8


def read_pictures(paths: Sequence[Path]) -> list[scube.Pixels]:
    """Small enough to hold them all in memory."""
    pictures = []
    for path in progress(paths, "Reading"):
        image = Image.fromarray(scube.read_pixels(path))
        is_large = image.width * image.height > _MOST_PIXELS
        pictures.append(np.asarray(image.reduce(2) if is_large else image))
    return pictures


def squares(pictures: Sequence[scube.Pixels], side: int) -> Tensor:
    """Each picture as a family of one."""
    return torch.from_numpy(np.stack([squash(each, side) for each in pictures]))[:, None]


def rated_lessons(sets: Sequence[RatedSet], side: int) -> tuple[Lessons, list[scube.Pixels]]:
    """The lessons, and their pictures in their own shapes."""
    paths, scores, membership = pooled(sets)
    pictures = read_pictures(paths)
    labels = {"scores": torch.from_numpy(scores)[:, None], "sets": torch.from_numpy(membership)}
    return {"pictures": squares(pictures, side), **labels}, pictures


def rows_of(lessons: Lessons, rows: Tensor | slice) -> Lessons:
    return {name: each[rows] for name, each in lessons.items()}


class Stream:
    """Makes and labels `count` families of `members` in the course of a run, and holds the latest.

    What it holds depends only on how far the run has come, so a resumed run gets the same lessons.
    `lot` pictures are labelled at a time, and `workers` are processes.
    """

    def __init__(
        self,
        source: Dataset[np.ndarray],
        count: int,
        members: int,
        label: Callable[[Sequence[Tensor]], Lessons],
        lot: int,
        workers: int,
    ) -> None:
        self.held: Lessons = {}
        self._source, self._count, self._label, self._workers = source, count, label, workers
        self._lot = max(lot // members // _FAMILIES_PER_JOB, 1) * _FAMILIES_PER_JOB
        self._room = min(count, max(_MOST_HELD // members // self._lot, 1) * self._lot)
        self._made = 0
        self._lots: Iterator[Sequence[Tensor]] | None = None

    def advance(self, done: float) -> None:
        """`done` is the share of the run that is over."""
        wanted = self._room + int(done * (self._count - self._room))
        if self._lots is None:
            self._made = (wanted - self._room) // self._lot * self._lot
            self._lots = self._families_from(self._made)
        for start in progress(range(self._made, wanted, self._lot), "Labelling"):
            lessons = self._label(next(self._lots))
            self._made += len(lessons["scores"])
            for name, each in lessons.items():
                if name not in self.held:
                    self.held[name] = each.new_empty(self._room, *each.shape[1:])
                self.held[name][start % self._room :][: len(each)] = each

    def _families_from(self, start: int) -> Iterator[Sequence[Tensor]]:
        jobs, workers = self._lot // _FAMILIES_PER_JOB, self._workers
        loader = DataLoader(
            self._source,
            _FAMILIES_PER_JOB,
            sampler=range(start, self._count),
            num_workers=workers,
            pin_memory=workers > 0,
            # Two lots ahead, so that the workers don't wait while one is labelled.
            prefetch_factor=2 * jobs // workers + 1 if workers else None,
        )
        return batched(loader, jobs)

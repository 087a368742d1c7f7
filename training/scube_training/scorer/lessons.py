"""What the scorer learns from: human scores, and the teacher's labels for other pictures."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

import scube
from scube.progress import progress
from scube_training.datasets import RatedSet
from scube_training.features import CONTENT_JUDGE, FrozenFeatures, content_kept, squash
from scube_training.scorer.teacher import Teacher

_STORED_SIZE = 224
_RATED_ODDS = 0.3
_HUMAN_SHARE = 0.5
"""Of a rated picture's target. The teacher's part takes out some of the observers' noise."""


@dataclass(frozen=True)
class Lessons:
    """The rated pictures come first, then the other photos, then the stylized ones."""

    pictures: list[scube.Pixels]
    scores: Tensor
    sets: Tensor
    """For each rated picture, the index of its set."""
    embeddings: Tensor | None = None
    """The teachers' features, for all but the stylized pictures."""
    pairs: Tensor | None = None
    """The indices of originals and of their stylized versions: N × 2."""
    content_kept: Tensor | None = None


def human_lessons(sets: Sequence[RatedSet]) -> Lessons:
    paths = [path for each in sets for path in each.paths]
    pictures = [squash(scube.read_pixels(p), _STORED_SIZE) for p in progress(paths, "Reading")]
    scores = torch.from_numpy(np.concatenate([each.scores for each in sets]))
    return Lessons(pictures, scores, torch.from_numpy(_membership(sets)))


def distilled_lessons(
    sets: Sequence[RatedSet],
    photos: Sequence[Path],
    teachers: Sequence[str],
    edit_teachers: Sequence[str],
    stylized: int,
    cache: Path,
    device: str,
) -> Lessons:
    """`teachers` score the plain photos. `edit_teachers` say what stylizing adds to a score."""
    rated = [path for each in sets for path in each.paths]
    human, membership = np.concatenate([each.scores for each in sets]), _membership(sets)
    pictures = [scube.read_pixels(path) for path in progress([*rated, *photos], "Reading")]

    def describe(
        networks: Sequence[str], some: Sequence[scube.Pixels]
    ) -> list[NDArray[np.float32]]:
        return [FrozenFeatures(name, cache, device)(some, len(some)) for name in networks]

    features = describe(teachers, pictures)
    teacher = Teacher([matrix[: len(rated)] for matrix in features], human, membership)
    scores = teacher(features)
    scores[: len(rated)] = _HUMAN_SHARE * human + (1 - _HUMAN_SHARE) * teacher.left_one_out

    pairs = kept = None
    if stylized:
        # Low scores are drawn more often: those are the photos that get changed.
        odds = 1 / (1 + np.argsort(np.argsort(scores)) / len(scores))
        odds[: len(rated)] *= _RATED_ODDS
        chosen = np.random.default_rng(0).choice(len(odds), -(-stylized // 2), p=odds / odds.sum())
        indices, pipeline = np.repeat(chosen, 2)[:stylized], scube.Pipeline()
        originals = [pictures[index] for index in indices]
        edits = [
            _random_edit(photo, pipeline, np.random.default_rng(number))
            for number, photo in enumerate(progress(originals, "Stylizing"))
        ]
        judge = Teacher(describe(edit_teachers, pictures[: len(rated)]), human, membership)
        gaps = judge(describe(edit_teachers, edits)) - judge(describe(edit_teachers, originals))
        tokens = [describe([CONTENT_JUDGE], side)[0] for side in (originals, edits)]
        kept = torch.from_numpy(content_kept(*tokens))
        pairs = torch.from_numpy(np.stack([indices, len(pictures) + np.arange(stylized)], 1))
        pictures, scores = pictures + edits, np.concatenate([scores, scores[indices] + gaps])
    return Lessons(
        [squash(picture, _STORED_SIZE) for picture in pictures],
        torch.from_numpy(scores),
        torch.from_numpy(membership),
        torch.from_numpy(np.hstack(teacher.standardised(features))).float(),
        pairs,
        kept,
    )


def _membership(sets: Sequence[RatedSet]) -> NDArray[np.int_]:
    return np.repeat(np.arange(len(sets)), [len(each.paths) for each in sets])


def _random_edit(
    photo: scube.Pixels, pipeline: scube.Pipeline, generator: np.random.Generator
) -> scube.Pixels:
    seed = pipeline.seeds[generator.integers(len(pipeline.seeds))]
    strength = min(1.0, generator.uniform(0.35, 1.3))
    keep_colours = generator.random() < 0.06
    return np.asarray(pipeline.stylize(photo, seed, strength, keep_colours=keep_colours))

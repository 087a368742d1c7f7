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
from scube_training.features import CONTENT_JUDGE, FrozenFeatures, squash
from scube_training.scorer.teacher import Teacher
from scube_training.scorer.variants import EDITS_PER_PHOTO, random_crops, random_edits

_STORED_SIZE = 224
_RATED_ODDS = 0.3
_HUMAN_SHARE = 0.35
"""Of a rated picture's target. The teacher's part takes out some of the observers' noise."""


@dataclass(frozen=True)
class Lessons:
    """The rated pictures come first, then the other photos and the crops, then the edits."""

    pictures: list[scube.Pixels]
    scores: Tensor
    sets: Tensor
    """For each rated picture, the index of its set."""
    embeddings: Tensor | None = None
    """The teachers' features, for all but the edits."""
    families: Tensor | None = None
    """In each row, the index of an original and then those of its edits."""
    tokens: Tensor | None = None
    """The content judge's features, for each entry of `families`."""


@dataclass(frozen=True, kw_only=True)
class Distillation:
    teachers: tuple[str, ...] = ()
    """They score the plain photos."""
    edit_teachers: tuple[str, ...] = ()
    """They say what an edit adds to a score. By default, the teachers do."""
    crops: int = 0
    stylized: int = 0
    """How many edits get labelled. Any at all also trains the fidelity head."""
    bfloat16: bool = False


def human_lessons(sets: Sequence[RatedSet]) -> Lessons:
    paths = [path for each in sets for path in each.paths]
    pictures = [squash(scube.read_pixels(p), _STORED_SIZE) for p in progress(paths, "Reading")]
    scores = torch.from_numpy(np.concatenate([each.scores for each in sets]))
    return Lessons(pictures, scores, torch.from_numpy(_membership(sets)))


def distilled_lessons(
    sets: Sequence[RatedSet], photos: Sequence[Path], plan: Distillation, cache: Path, device: str
) -> Lessons:
    rated = [path for each in sets for path in each.paths]
    human, membership = np.concatenate([each.scores for each in sets]), _membership(sets)
    whole = [scube.read_pixels(path) for path in progress([*rated, *photos], "Reading")]
    groups = np.pad(membership, (0, len(photos)), constant_values=len(sets))
    pictures = whole + random_crops(whole, groups, plan.crops)

    def describe(network: str, some: Sequence[scube.Pixels]) -> NDArray[np.float32]:
        return FrozenFeatures(network, cache, device, bfloat16=plan.bfloat16)(some, len(some))

    features = [describe(network, pictures) for network in plan.teachers]
    teacher = Teacher([matrix[: len(rated)] for matrix in features], human, membership)
    scores = teacher(features)
    scores[: len(rated)] = _HUMAN_SHARE * human + (1 - _HUMAN_SHARE) * teacher.left_one_out

    families = tokens = None
    if plan.stylized:
        chosen = _worth_editing(scores[: len(whole)], len(rated), plan.stylized)
        originals = [whole[index] for index in chosen]
        edits = random_edits(originals)

        def by_family(network: str) -> NDArray[np.float32]:
            rows = describe(network, [*originals, *edits])
            edited = rows[len(chosen) :].reshape(len(chosen), EDITS_PER_PHOTO, -1)
            return np.concatenate([rows[: len(chosen), None], edited], 1)

        # One network's view of an edit is largely noise, so each has an equal and separate say.
        gaps = []
        for network in plan.edit_teachers or plan.teachers:
            judge = Teacher([describe(network, whole[: len(rated)])], human, membership)
            judged = np.stack([judge([rows]) for rows in by_family(network).swapaxes(0, 1)], 1)
            gaps.append(judged[:, 1:] - judged[:, :1])
        numbers = len(pictures) + np.arange(len(edits)).reshape(len(chosen), -1)
        families = torch.from_numpy(np.column_stack([chosen, numbers]))
        tokens = torch.from_numpy(by_family(CONTENT_JUDGE))
        scores = np.append(scores, scores[chosen, None] + np.mean(gaps, 0))
        pictures += edits
    return Lessons(
        [squash(picture, _STORED_SIZE) for picture in pictures],
        torch.from_numpy(scores),
        torch.from_numpy(membership),
        torch.from_numpy(np.hstack(teacher.standardised(features))).float(),
        families,
        tokens,
    )


def _membership(sets: Sequence[RatedSet]) -> NDArray[np.int_]:
    return np.repeat(np.arange(len(sets)), [len(each.paths) for each in sets])


def _worth_editing(scores: NDArray[np.float32], rated: int, edits: int) -> NDArray[np.int_]:
    """Low scores are drawn more often: those are the photos that get changed."""
    odds = 1 / (1 + np.argsort(np.argsort(scores)) / len(scores))
    odds[:rated] *= _RATED_ODDS
    count = -(-edits // EDITS_PER_PHOTO)
    return np.random.default_rng(0).choice(len(odds), count, count > len(odds), odds / odds.sum())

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
    stylized: int,
    pipeline: scube.Pipeline,
    cache: Path,
    device: str,
) -> Lessons:
    rated = [path for each in sets for path in each.paths]
    pictures = [scube.read_pixels(path) for path in progress([*rated, *photos], "Reading")]
    generator = np.random.default_rng(0)
    # Unrated photos come first, so that the pairs bring new content as well as new styles.
    order = [len(rated) + generator.permutation(len(photos))[: stylized * 3 // 4]]
    order.append(generator.permutation(len(rated)))
    originals = np.resize(np.concatenate(order), stylized)
    pictures += [
        _random_edit(pictures[index], pipeline, np.random.default_rng(number))
        for number, index in enumerate(progress(originals, "Stylizing"))
    ]
    pairs = np.stack([originals, np.arange(len(pictures) - stylized, len(pictures))], 1)

    features = [FrozenFeatures(name, cache, device)(pictures, len(pictures)) for name in teachers]
    human, membership = np.concatenate([each.scores for each in sets]), _membership(sets)
    teacher = Teacher([matrix[: len(rated)] for matrix in features], human, membership)
    scores = teacher(features)
    gaps = scores[pairs[:, 1]] - scores[pairs[:, 0]]
    own_game = _HUMAN_SHARE * human + (1 - _HUMAN_SHARE) * teacher.left_one_out
    scores[: len(rated)] = own_game - teacher.offsets[membership]
    scores[pairs[:, 1]] = scores[pairs[:, 0]] + gaps

    kept = None
    if stylized:
        judge = FrozenFeatures(CONTENT_JUDGE, cache, device)
        tokens = [judge((pictures[index] for index in side), stylized) for side in pairs.T]
        kept = torch.from_numpy(content_kept(*tokens))
    return Lessons(
        [squash(picture, _STORED_SIZE) for picture in pictures],
        torch.from_numpy(scores),
        torch.from_numpy(membership),
        torch.from_numpy(np.hstack(teacher.standardised(features))).float(),
        torch.from_numpy(pairs) if stylized else None,
        kept,
    )


def _membership(sets: Sequence[RatedSet]) -> NDArray[np.int_]:
    return np.repeat(np.arange(len(sets)), [len(each.paths) for each in sets])


def _random_edit(
    photo: scube.Pixels, pipeline: scube.Pipeline, generator: np.random.Generator
) -> scube.Pixels:
    seed = pipeline.seeds[generator.integers(len(pipeline.seeds))]
    strength = min(1.0, generator.uniform(0.3, 1.15))
    keep_colours = generator.random() < 0.06
    return np.asarray(pipeline.stylize(photo, seed, strength, keep_colours=keep_colours))

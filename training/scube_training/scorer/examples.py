"""What the scorer learns from: human scores, and the teachers' labels for other pictures."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image
from sklearn.utils.extmath import randomized_svd
from torch import Tensor

import scube
from scube.progress import progress
from scube_training.appeal import AppealJudge
from scube_training.backbones import CLIP
from scube_training.datasets import RatedSet, pooled
from scube_training.features import CONTENT_JUDGE, FrozenFeatures
from scube_training.scorer.teacher import Teacher
from scube_training.scorer.variants import EDITS_PER_PHOTO, random_crops, random_edits

_MOST_PIXELS = 400**2
_EMBEDDING_WIDTH = 384
_RATED_ODDS = 0.3
_HUMAN_SHARE = 0.35
"""Of a rated picture's target. The teacher's part takes out some of the observers' noise."""


@dataclass(frozen=True)
class Examples:
    """The rated pictures come first, then the other photos and the crops, then the edits."""

    pictures: list[scube.Pixels]
    scores: Tensor
    sets: Tensor
    """For each rated picture, the index of its set."""
    embeddings: Tensor | None = None
    """The main components of the teachers' features, for all but the edits."""
    appeal: Tensor | None = None
    families: Tensor | None = None
    """In each row, the index of an original and then those of its edits."""
    tokens: Tensor | None = None
    """The content judge's features, for each entry of `families`."""

    @property
    def photos(self) -> int:
        """How many of the pictures are not edits."""
        return len(self.sets if self.embeddings is None else self.embeddings)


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


def read_pictures(paths: Sequence[Path]) -> list[scube.Pixels]:
    """Small enough to hold them all in memory."""
    pictures = []
    for path in progress(paths, "Reading"):
        image = Image.fromarray(scube.read_pixels(path))
        is_large = image.width * image.height > _MOST_PIXELS
        pictures.append(np.asarray(image.reduce(2) if is_large else image))
    return pictures


def rated_examples(sets: Sequence[RatedSet]) -> Examples:
    paths, scores, membership = pooled(sets)
    return Examples(read_pictures(paths), torch.from_numpy(scores), torch.from_numpy(membership))


def distilled_examples(
    rated: Examples,
    photos: Sequence[scube.Pixels],
    plan: Distillation,
    appeal_weights: Path | None,
    cache: Path,
    device: str,
) -> Examples:
    def layers(network: str, some: Sequence[scube.Pixels]) -> list[NDArray[np.float32]]:
        frozen = FrozenFeatures(network, cache, device, bfloat16=plan.bfloat16)
        return frozen.layers(some, len(some))

    appeal_judge = appeal_weights and AppealJudge(appeal_weights)
    human, sets, pictures = rated.scores.numpy(), rated.sets.numpy(), [*rated.pictures, *photos]
    groups = np.pad(sets, (0, len(photos)), constant_values=sets.max() + 1)
    pictures += random_crops(pictures, groups, plan.crops)
    features = [layer for network in plan.teachers for layer in layers(network, pictures)]
    teacher = Teacher([layer[: len(human)] for layer in features], human, sets)
    scores = teacher(features)
    scores[: len(human)] += _HUMAN_SHARE * teacher.surprises - teacher.own_pull
    components, sizes, _ = randomized_svd(
        teacher.points(features), _EMBEDDING_WIDTH, random_state=0
    )
    examples = replace(rated, embeddings=torch.from_numpy(components * sizes))

    if plan.stylized:
        chosen = _worth_editing(scores[: len(groups)], len(human), plan.stylized)
        edits = random_edits([pictures[index] for index in chosen])
        numbers = len(pictures) + np.arange(len(edits)).reshape(len(chosen), -1)
        families, pictures = np.column_stack([chosen, numbers]), pictures + edits
        members = [pictures[index] for index in families.flat]
        # One network's view of an edit is largely noise, so each has an equal and separate say.
        judged = np.mean(
            [
                Teacher(layers(network, rated.pictures), human, sets)(layers(network, members))
                for network in plan.edit_teachers or plan.teachers
            ],
            axis=0,
        ).reshape(families.shape)
        scores = np.append(scores, scores[chosen, None] + judged[:, 1:] - judged[:, :1])
        tokens = torch.from_numpy(layers(CONTENT_JUDGE, members)[0]).unflatten(0, families.shape)
        examples = replace(examples, families=torch.from_numpy(families), tokens=tokens)
    appeal = torch.from_numpy(appeal_judge(layers(CLIP, pictures)[0])) if appeal_judge else None
    return replace(examples, pictures=pictures, scores=torch.from_numpy(scores), appeal=appeal)


def _worth_editing(scores: NDArray[np.float32], rated: int, edits: int) -> NDArray[np.int_]:
    """Low scores are drawn more often: those are the photos that get changed."""
    odds = 1 / (1 + np.argsort(np.argsort(scores)) / len(scores))
    odds[:rated] *= _RATED_ODDS
    # An order that doesn't depend on the count, so that a larger run reuses a smaller one's cache.
    order = np.argsort(np.random.default_rng(0).exponential(1 / odds))
    return np.resize(order, -(-edits // EDITS_PER_PHOTO))

"""Trains the scorer on human scores, and optionally distils a teacher into it."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from io import BytesIO
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from torch import Tensor, nn
from torch.nn import functional

import scube
from scube_training.backbones import freeze_start
from scube_training.datasets import RatedSet
from scube_training.metrics import spearman
from scube_training.runs import Schedule, batched, load_checkpoint, torch_device, train
from scube_training.scorer.fidelity import FidelityHead
from scube_training.scorer.lessons import Distillation, Lessons, distilled_lessons, human_lessons
from scube_training.scorer.network import ScorerNetwork
from scube_training.splits import balanced_odds

_RATED_PER_STEP = 8
_OTHERS_PER_STEP = 12
_FAMILIES_PER_STEP = 4
_GAP_WEIGHT = 10
_SCORE_SPREAD = 0.1
_CORRELATION_NOISE = 0.03
_FILTERS = (Image.Resampling.BILINEAR, Image.Resampling.BILINEAR, Image.Resampling.BICUBIC)


@dataclass(frozen=True, kw_only=True)
class ScorerSettings(Distillation):
    backbone: str = "mobilenetv3_large_100.ra_in1k"
    size: int = 192
    pretrained: bool = True
    frozen_share: float = 0.33
    learning_rate: float = 3e-4


class Student(nn.Module):
    """The scorer with the parts that only training needs."""

    def __init__(self, settings: ScorerSettings, lessons: Lessons) -> None:
        super().__init__()
        embedding_width, token_width = (
            1 if each is None else each.shape[-1] for each in (lessons.embeddings, lessons.tokens)
        )
        self.scorer = ScorerNetwork(settings.backbone, settings.size, settings.pretrained)
        self.fidelity = FidelityHead(self.scorer.width, token_width)
        self.embed = nn.Linear(self.scorer.width, embedding_width)
        self.offsets = nn.Parameter(torch.zeros(len(lessons.sets.unique())))


def train_scorer(
    sets: Sequence[RatedSet],
    run: Path,
    schedule: Schedule,
    settings: ScorerSettings,
    *,
    photos: Sequence[Path] = (),
    start: Path | None = None,
    cache: Path | None = None,
    device: str = "auto",
) -> float | None:
    """Returns the best validation ρ, averaged over the sets. Test pictures are never read.

    `start` is an earlier run, whose weights this one goes on from.
    """
    device = torch_device(device)
    earlier = start and load_checkpoint(start, "scorer")
    if earlier and earlier["settings"]["backbone"] != settings.backbone:
        raise scube.InputError(f"{start} needs --backbone {earlier['settings']['backbone']}")
    training = [each.only("train") for each in sets]
    validation = [each.only("validation") for each in sets]
    for each, held in zip(training, validation, strict=True):
        if len(held.paths) < 2 or not each.paths:
            raise scube.InputError(f"{each.name}: too few pictures to validate on; rate 60 or more")
    if settings.teachers:
        lessons = distilled_lessons(training, photos, settings, cache or run / "features", device)
    elif photos or settings.crops or settings.stylized:
        raise scube.InputError("--photos, --crops and --stylized need a --teacher to label them")
    else:
        lessons = human_lessons(training)
    held_out = [human_lessons([each]) for each in validation]

    torch.manual_seed(schedule.random_seed)
    student = Student(settings, lessons)
    if earlier:
        # Other teachers or rated sets give the training-only parts other sizes.
        shapes = {name: each.shape for name, each in student.state_dict().items()}
        weights = earlier["weights"]
        fitting = {name: each for name, each in weights.items() if each.shape == shapes[name]}
        student.load_state_dict(fitting, strict=False)
    student.to(device).to(memory_format=torch.channels_last)
    freeze_start(student.scorer.backbone, settings.frozen_share)
    heads = [p for name, p in student.named_parameters() if "scorer.backbone." not in name]
    optimizer = torch.optim.AdamW(
        [
            {"params": student.scorer.backbone.parameters(), "lr": settings.learning_rate},
            {"params": heads, "lr": 1e-3},
        ],
        weight_decay=0.02,
        fused=True,
    )

    def validate() -> float:
        correlations = []
        for each in held_out:
            views = [_plain_view(picture, settings.size) for picture in each.pictures]
            scores = [student.scorer(_batch(some, device))[0] for some in batched(views, 32)]
            correlations.append(spearman(torch.cat(scores).cpu().numpy(), each.scores.numpy()))
        return float(np.mean(correlations))

    record = {
        "kind": "scorer",
        **asdict(settings),
        "sets": {each.name: len(each.paths) for each in training},
        "photos": len(photos),
        "earlier_steps": earlier["step"] if earlier else None,
    }
    return train(
        student,
        optimizer,
        lambda: _loss(student, lessons, settings.size, device),
        replace(schedule, tolerance=_CORRELATION_NOISE),
        run,
        record,
        validate,
    )


def _loss(student: Student, lessons: Lessons, size: int, device: str) -> Tensor:
    odds = torch.from_numpy(balanced_odds(lessons.sets.numpy()))
    rated = torch.multinomial(odds, _RATED_PER_STEP, replacement=True)
    groups = list(rated[:, None])
    plain = len(odds) if lessons.embeddings is None else len(lessons.embeddings)
    if plain > len(odds):
        groups += list(torch.randint(len(odds), plain, (_OTHERS_PER_STEP, 1)))
    if lessons.families is not None:
        families = torch.randint(len(lessons.families), (_FAMILIES_PER_STEP,))
        groups += list(lessons.families[families])
    views = [
        view for group in groups for view in _views([lessons.pictures[i] for i in group], size)
    ]
    indices = torch.cat(groups)
    scores, features = student.scorer(_batch(views, device))

    offsets = (student.offsets - student.offsets.mean())[lessons.sets[rated]]
    errors = scores - lessons.scores[indices].to(device)
    errors = (errors + functional.pad(offsets, (0, len(views) - len(rated)))) / _SCORE_SPREAD
    loss = errors.square().mean()
    if lessons.embeddings is not None:
        # Matching the teachers' features teaches far more from each picture than one score does.
        embedded = student.embed(features[indices < plain, : student.scorer.width])
        similarity = functional.cosine_similarity(
            embedded, lessons.embeddings[indices[indices < plain]].to(device)
        )
        loss = loss + 3 * (1 - similarity).mean()
    if lessons.tokens is not None:
        tokens = lessons.tokens[families].to(device)
        shape = tokens.shape[:2]
        last = slice(-shape.numel(), None)
        loss = loss + student.fidelity.loss(features[last].unflatten(0, shape), tokens)
        # A search compares one photo's edits, whose scores differ far less than photos' do.
        loss = loss + _GAP_WEIGHT * errors[last].view(shape).var(1).mean()
    return loss


def _views(pictures: list[scube.Pixels], size: int) -> list[scube.Pixels]:
    """One random crop, mirror, filter and JPEG quality for all: none should move a score."""
    left, top, right, bottom, mirror, filter_, jpeg = torch.rand(7).tolist()
    side = len(pictures[0])
    trim = 0.13 * side
    box = (left**2 * trim, top**2 * trim, side - right**2 * trim, side - bottom**2 * trim)
    views = []
    for picture in pictures:
        image = Image.fromarray(picture)
        if jpeg < 0.25:
            image.save(buffer := BytesIO(), "JPEG", quality=int(96 - jpeg * 100))
            image = Image.open(buffer)
        view = np.asarray(image.resize((size, size), _FILTERS[int(filter_ * len(_FILTERS))], box))
        views.append(view[:, ::-1] if mirror < 0.5 else view)
    return views


def _plain_view(picture: scube.Pixels, size: int) -> scube.Pixels:
    return np.asarray(Image.fromarray(picture).resize((size, size), Image.Resampling.BILINEAR))


def _batch(views: list[scube.Pixels], device: str) -> Tensor:
    return torch.from_numpy(np.stack(views)).to(device).permute(0, 3, 1, 2) / 255

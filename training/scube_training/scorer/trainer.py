"""Trains the scorer on human scores, and optionally distils teachers into it.

The heads are fitted on frozen features, and then everything is trained together.
"""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

import scube
from scube.progress import progress
from scube_training.backbones import freeze_start
from scube_training.calibration import calibrate
from scube_training.datasets import RatedSet, pooled
from scube_training.features import DEFAULT_SIZE
from scube_training.metrics import spearman
from scube_training.runs import CHECKPOINT, Schedule, finish, load_checkpoint, torch_device, train
from scube_training.scorer.course import Course
from scube_training.scorer.familiarity import fit_familiarity
from scube_training.scorer.lessons import Lessons, rated_lessons, read_pictures
from scube_training.scorer.network import ScorerNetwork
from scube_training.scorer.panel import Distillation
from scube_training.scorer.student import Student
from scube_training.scorer.trained import backbone_weights
from scube_training.scorer.views import plain_features, random_views
from scube_training.splits import photo_groups, split_of

_FROZEN_ON_CPU = 0.33
"""The share of the backbone's layers that don't learn there, to save time."""
_HEAD_BATCH = 256
_HEAD_RATE = 4e-4
_HEAD_DECAY = 0.3
_HEAD_EPOCHS = 10
_HEAD_STEPS = (120, 1200)
_DROPOUT_WEANED_AT = 100_000
"""With that many crops and edits, the heads need half of their dropout."""
_MOST_FAMILIAR = 1600
_CORRELATION_NOISE = 0.03


@dataclass(frozen=True, kw_only=True)
class ScorerSettings(Distillation):
    backbone: str = "mobilenetv3_large_100.ra_in1k"
    size: int = 192
    pretrained: bool = True
    batch: int = 32
    learning_rate: float = 2e-3
    """The backbone's peak rate, as a share of each layer's typical weight."""


def train_scorer(
    sets: Sequence[RatedSet],
    run: Path,
    schedule: Schedule,
    settings: ScorerSettings,
    *,
    photos: Sequence[Path] = (),
    appeal: Path | None = None,
    start: Path | None = None,
    cache: Path | None = None,
    device: str = "auto",
) -> float:
    """Returns the validation ρ, averaged over the sets. It never learns from a test picture.

    `appeal` holds LAION's weights. `start` is a run or an ONNX scorer, whose backbone is taken.
    """
    device = torch_device(device)
    earlier = backbone_weights(start, settings.backbone) if start else {}
    if not settings.teachers and (photos or appeal or settings.crops or settings.stylized):
        raise scube.InputError("--photos, --appeal, --crops and --stylized need a --teacher")
    sets = [each.distinct() for each in sets]
    training, validation = ([each.only(s) for each in sets] for s in ("train", "validation"))
    for each, held in zip(training, validation, strict=True):
        if len(held.paths) < 2 or not each.paths:
            raise scube.InputError(f"{each.name}: too few photos to validate on; rate 60 or more")
    photos = _unrated(photos, sets)
    learned, unseen = ([p for p in photos if split_of(p) == s] for s in ("train", "validation"))
    course = Course(*rated_lessons(training, max(settings.size, DEFAULT_SIZE)))
    if settings.teachers:
        course.distil(read_pictures(learned), settings, appeal, cache or run / "features", device)
    record = {
        "kind": "scorer",
        **asdict(settings),
        "sets": {each.name: len(each.paths) for each in training},
        "photos": len(learned),
        "start": start and start.name,
        "appeal": appeal is not None,
    }
    paths, human, membership = pooled(validation)
    held_out = _HeldOut(read_pictures([*paths, *unseen]), human, membership)
    return _learn(course, held_out, run, schedule, settings, record, earlier, device)


@dataclass(frozen=True)
class _HeldOut:
    pictures: list[scube.Pixels]
    """The rated ones come first."""
    human: np.ndarray
    sets: np.ndarray

    @torch.no_grad()
    def scores(self, scorer: ScorerNetwork) -> list[np.ndarray]:
        """Of the rated pictures, and of the others."""
        points = scorer.standardised(plain_features(scorer, self.pictures))
        return np.split(scorer.judged(points)[0].cpu().numpy(), [len(self.human)])

    def correlation(self, scorer: ScorerNetwork) -> float:
        scores, members = self.scores(scorer)[0], (self.sets == each for each in set(self.sets))
        return float(np.mean([spearman(scores[rows], self.human[rows]) for rows in members]))

    def calibration(self, scorer: ScorerNetwork) -> dict[str, Any]:
        rated, unrated = self.scores(scorer)
        return calibrate(rated, self.human, self.sets, unrated)


def _learn(
    course: Course,
    held_out: _HeldOut,
    run: Path,
    schedule: Schedule,
    settings: ScorerSettings,
    record: dict[str, Any],
    earlier: dict[str, Tensor],
    device: str,
) -> float:
    is_resumed = (run / CHECKPOINT).exists()
    steps_done = load_checkpoint(run, "scorer")["step"] if is_resumed else 0
    course.advance(steps_done / max(schedule.steps, 1))
    torch.manual_seed(schedule.random_seed)
    scorer = ScorerNetwork(settings.backbone, settings.size, settings.pretrained)
    scorer.backbone.load_state_dict(earlier, strict=False)
    freeze_start(scorer.backbone, _FROZEN_ON_CPU if device == "cpu" else 0)
    student = Student(scorer, course.lessons.values())
    student.to(device).to(memory_format=torch.channels_last)
    for module in student.modules():
        if isinstance(module, nn.Dropout):
            module.p /= 1 + (settings.crops + settings.stylized) / _DROPOUT_WEANED_AT
    optimizer = _optimizer(student, settings)
    autocast = partial(torch.autocast, device, torch.bfloat16, settings.bfloat16)

    def loss() -> Tensor:
        batch = _on(device, course.draw(course.lessons, settings.batch))
        views = [random_views(each["pictures"].flatten(0, 1), settings.size) for each in batch]
        with autocast():
            features = scorer.features(torch.cat(views).to(memory_format=torch.channels_last))
        return student.loss(features, batch)

    if not is_resumed:
        with autocast():
            described = {kind: _described(scorer, some) for kind, some in course.lessons.items()}
        _fit_heads(student, course, described, device)
    schedule = replace(schedule, tolerance=_CORRELATION_NOISE)
    validate = partial(held_out.correlation, scorer)
    train(student, optimizer, loss, schedule, run, record, validate, course.advance)

    torch.manual_seed(schedule.random_seed)
    known = [course.pictures[n] for n in torch.randperm(len(course.pictures))[:_MOST_FAMILIAR]]
    if edits := course.lessons.get("edits"):
        known += list(edits["pictures"][:_MOST_FAMILIAR, -1].cpu().numpy())
    with autocast():
        fit_familiarity(scorer, known)
    metric, calibration = validate(), held_out.calibration(scorer)
    finish(run, weights=student.state_dict(), metric=metric, calibration=calibration)
    return metric


def _optimizer(student: Student, settings: ScorerSettings) -> torch.optim.Optimizer:
    # With batch norm folded in, layers' weights differ a hundredfold in size.
    by_size: dict[float, list[Tensor]] = {}
    for each in student.scorer.backbone.parameters():
        typical = each.detach().square().mean().sqrt().clamp(0.02)
        by_size.setdefault(2 ** float(typical.log2().round()), []).append(each)
    groups = [{"params": some, "lr": settings.learning_rate * s} for s, some in by_size.items()]
    head_rate = _HEAD_RATE * (settings.batch / 2 / _HEAD_BATCH) ** 0.25
    groups.append({"params": student.head_parameters(), "lr": head_rate})
    return torch.optim.AdamW(groups, weight_decay=0.02, fused=True)


def _on(device: str, batch: Sequence[Lessons]) -> list[Lessons]:
    return [{name: each.to(device) for name, each in part.items()} for part in batch]


@torch.no_grad()
def _described(scorer: ScorerNetwork, lessons: Lessons) -> Lessons:
    """With `features` in place of the pictures."""
    labels, device = dict(lessons), scorer.centre.device
    pictures = labels.pop("pictures").flatten(0, 1).split(32 if device.type == "cpu" else 512)
    views = (random_views(each.to(device), scorer.size) for each in progress(pictures, "Features"))
    features = torch.cat([scorer.features(each) for each in views])
    return labels | {"features": features.unflatten(0, labels["scores"].shape)}


def _fit_heads(student: Student, course: Course, lessons: dict[str, Lessons], device: str) -> None:
    """Train all but the backbone, on features that are computed once."""
    features = torch.cat([some["features"].flatten(0, 1) for some in lessons.values()])
    student.scorer.standardise_on(features)
    steps = int(np.clip(_HEAD_EPOCHS * len(features) // _HEAD_BATCH, *_HEAD_STEPS))
    optimizer = torch.optim.AdamW(student.head_parameters(), weight_decay=_HEAD_DECAY, fused=True)
    rates = torch.optim.lr_scheduler.OneCycleLR(optimizer, _HEAD_RATE, steps, pct_start=0.1)
    student.train()
    for _ in progress(range(steps), "Training heads"):
        batch = _on(device, course.draw(lessons, _HEAD_BATCH))
        optimizer.zero_grad()
        student.loss(
            torch.cat([each["features"].flatten(0, 1) for each in batch]), batch
        ).backward()
        optimizer.step()
        rates.step()
    student.eval()


def _unrated(photos: Sequence[Path], sets: Sequence[RatedSet]) -> list[Path]:
    """One file for each photo that no set has under any name."""
    if not photos:
        return []
    rated = pooled(sets)[0]
    firsts = np.unique(photo_groups([*rated, *photos]), return_index=True)[1] - len(rated)
    return [photos[index] for index in sorted(firsts[firsts >= 0].tolist())]

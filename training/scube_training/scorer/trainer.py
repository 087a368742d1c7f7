"""Trains the scorer on human scores, and optionally distils teachers into it.

The heads are fitted on frozen features, and then everything is trained together.
"""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

import scube
from scube.progress import progress
from scube_training.backbones import freeze_start
from scube_training.calibration import calibrate
from scube_training.datasets import RatedSet, pooled
from scube_training.metrics import spearman
from scube_training.runs import CHECKPOINT, Schedule, finish, torch_device, train
from scube_training.scorer.examples import (
    Distillation,
    Examples,
    distilled_examples,
    rated_examples,
    read_pictures,
)
from scube_training.scorer.familiarity import fit_familiarity
from scube_training.scorer.network import ScorerNetwork
from scube_training.scorer.student import Batch, Student
from scube_training.scorer.trained import backbone_weights
from scube_training.scorer.views import plain_features, random_views, view_features
from scube_training.splits import photo_groups, split_of

_BATCH = Batch(rated=6, photos=8, families=4)
_HEAD_BATCH = Batch(rated=64, photos=48, families=24)
_HEAD_RATE = 4e-4
_HEAD_DECAY = 0.3
_HEAD_EPOCHS = 10
_FEWEST_HEAD_STEPS = 120
_MOST_FAMILIAR = 3200
_CORRELATION_NOISE = 0.03


@dataclass(frozen=True, kw_only=True)
class ScorerSettings(Distillation):
    backbone: str = "mobilenetv3_large_100.ra_in1k"
    size: int = 192
    pretrained: bool = True
    frozen_share: float = 0.33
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
    examples = rated_examples(training)
    if settings.teachers:
        cache = cache or run / "features"
        examples = distilled_examples(
            examples, read_pictures(learned), settings, appeal, cache, device
        )
    held_out = rated_examples(validation)
    held_out = replace(held_out, pictures=held_out.pictures + read_pictures(unseen))
    record = {
        "sets": {each.name: len(each.paths) for each in training},
        "photos": len(learned),
        "start": start and start.name,
    }
    return learn(examples, held_out, run, schedule, settings, record, earlier, device)


def learn(
    examples: Examples,
    held_out: Examples,
    run: Path,
    schedule: Schedule,
    settings: ScorerSettings,
    record: dict[str, Any],
    earlier: dict[str, Tensor],
    device: str,
) -> float:
    torch.manual_seed(schedule.random_seed)
    scorer = ScorerNetwork(settings.backbone, settings.size, settings.pretrained)
    student = Student(scorer, examples).to(device).to(memory_format=torch.channels_last)
    scorer.backbone.load_state_dict(earlier, strict=False)
    freeze_start(scorer.backbone, settings.frozen_share)
    # With batch norm folded in, layers' weights differ a hundredfold in size.
    groups = [
        {"params": [each], "lr": settings.learning_rate * _typical(each)}
        for each in scorer.backbone.parameters()
    ]
    groups.append({"params": student.head_parameters(), "lr": _HEAD_RATE / 2})
    optimizer = torch.optim.AdamW(groups, weight_decay=0.02, fused=True)

    def describe(groups: list[Tensor]) -> Tensor:
        pictures = [[examples.pictures[index] for index in group] for group in groups]
        views = [view for group in pictures for view in random_views(group, settings.size)]
        with torch.autocast(device, torch.bfloat16, settings.bfloat16):
            return view_features(scorer, views)

    @torch.no_grad()
    def held_out_scores() -> np.ndarray:
        points = scorer.standardised(plain_features(scorer, held_out.pictures))
        return scorer.judged(points)[0].cpu().numpy()

    human, sets = held_out.scores.numpy(), held_out.sets.numpy()

    def validate() -> float:
        scores = held_out_scores()[: len(human)]
        return float(np.mean([spearman(scores[sets == s], human[sets == s]) for s in set(sets)]))

    record = {"kind": "scorer", **asdict(settings), **record, "appeal": examples.appeal is not None}
    schedule = replace(schedule, tolerance=_CORRELATION_NOISE)
    if not (run / CHECKPOINT).exists():
        _fit_heads(student, settings)
    train(
        student, optimizer, lambda: student.loss(describe, _BATCH), schedule, run, record, validate
    )

    known = torch.randperm(len(examples.pictures))[:_MOST_FAMILIAR].tolist()
    with torch.autocast(device, torch.bfloat16, settings.bfloat16):
        fit_familiarity(scorer, [examples.pictures[index] for index in known])
    scores, correlation = held_out_scores(), validate()
    calibration = calibrate(scores[: len(human)], human, sets, scores[len(human) :])
    finish(run, weights=student.state_dict(), metric=correlation, calibration=calibration)
    return correlation


def _fit_heads(student: Student, settings: ScorerSettings) -> None:
    """Train all but the backbone, on features that are computed once."""
    pictures = progress(student.examples.pictures, "Features")
    with torch.autocast(student.offsets.device.type, torch.bfloat16, settings.bfloat16):
        features = plain_features(student.scorer, pictures)
    student.scorer.standardise_on(features)
    steps = max(_HEAD_EPOCHS * len(features) // sum(_HEAD_BATCH), _FEWEST_HEAD_STEPS)
    optimizer = torch.optim.AdamW(student.head_parameters(), weight_decay=_HEAD_DECAY, fused=True)
    rates = torch.optim.lr_scheduler.OneCycleLR(optimizer, _HEAD_RATE, steps, pct_start=0.1)
    student.train()
    for _ in progress(range(steps), "Training heads"):
        optimizer.zero_grad()
        student.loss(lambda groups: features[torch.cat(groups)], _HEAD_BATCH).backward()
        optimizer.step()
        rates.step()
    student.eval()


def _typical(weights: Tensor) -> float:
    return max(float(weights.detach().square().mean().sqrt()), 0.02)


def _unrated(photos: Sequence[Path], sets: Sequence[RatedSet]) -> list[Path]:
    """One file for each photo that no set has under any name."""
    if not photos:
        return []
    rated = pooled(sets)[0]
    firsts = np.unique(photo_groups([*rated, *photos]), return_index=True)[1] - len(rated)
    return [photos[index] for index in sorted(firsts[firsts >= 0])]

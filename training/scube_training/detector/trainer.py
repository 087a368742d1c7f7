"""Trains the detector on labelled photos and on text that it draws itself."""

from collections.abc import Iterator, Sequence
from itertools import count
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional
from torch.utils.data import DataLoader, Dataset

from scube import InputError
from scube_training.datasets import find_photos
from scube_training.detector.collages import Batch, Collages
from scube_training.detector.labels import read_labelled
from scube_training.detector.lettering import Lettering, find_fonts
from scube_training.detector.network import BACKBONE, DetectorNetwork
from scube_training.runs import Schedule, torch_device, train
from scube_training.splits import split_of

SIDES = (128, 160, 224, 384)
"""Small pictures are cheap, but without large ones the network sees text all over a proxy."""
PIXELS_IN_A_BATCH = 24 * 160**2

_MISS_COST = 1.3
"""A missed face turns scarlet, while a false find only keeps a patch's colour."""
_MOST_TEXT_BLOCKS = 2500


def train_detector(
    photos: Sequence[Path],
    labels: Path,
    empty: Sequence[Path],
    fonts: Sequence[Path],
    run: Path,
    schedule: Schedule,
    pretrained: bool = True,
    device: str = "auto",
) -> float | None:
    """Returns the best validation overlap: the mean Dice coefficient of the three maps."""
    device = torch_device(device)
    paths = find_photos(photos)
    labelled, held_out = (
        read_labelled([path for path in paths if split_of(path) == split], labels)
        for split in ("train", "validation")
    )
    if not labelled or not held_out:
        raise InputError("too few labelled photos to train and validate on; give at least 50")
    blocks = min(_MOST_TEXT_BLOCKS, 2 * schedule.steps)
    lettering = Lettering(find_fonts(fonts), blocks, schedule.random_seed)
    collages = Collages(labelled, read_labelled(find_photos(empty, "train"), None), lettering)
    torch.manual_seed(schedule.random_seed)
    checks = Collages(held_out, [], lettering).batch(min(256, 4 * len(held_out)), max(SIDES))
    network = DetectorNetwork(pretrained).to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    network.stages[0].requires_grad_(not pretrained)

    def judge(pictures: Tensor, yes: Tensor, no: Tensor) -> tuple[Tensor, Tensor]:
        """The cross-entropy and the mean Dice coefficient."""
        logits = network.logits(pictures.to(device, memory_format=torch.channels_last))
        yes, no = yes.to(device), no.to(device)
        missed, false = functional.softplus(-logits), functional.softplus(logits)
        found, wrong, wanted = (
            each.sum((0, 2, 3)) for each in (logits.sigmoid() * yes, logits.sigmoid() * no, yes)
        )
        overlap = (2 * found + 1) / (found + wrong + wanted + 1)
        return (_MISS_COST * yes * missed + no * false).mean(), overlap.mean()

    batches = _batches(collages)

    def loss() -> Tensor:
        entropy, overlap = judge(*next(batches))
        return 4 * entropy - overlap

    record = {"kind": "detector", "backbone": BACKBONE, "pictures": len(labelled)}
    decoder = [p for name, p in network.named_parameters() if not name.startswith("stages")]
    groups = [{"params": network.stages.parameters(), "lr": 1.2e-3}, {"params": decoder}]
    optimizer = torch.optim.AdamW(groups, 6e-3, weight_decay=0.03, fused=True)
    return train(network, optimizer, loss, schedule, run, record, lambda: float(judge(*checks)[1]))


class _SeededBatches(Dataset[Batch]):
    def __init__(self, collages: Collages) -> None:
        self._collages, self._sides, self._pixels = collages, SIDES, PIXELS_IN_A_BATCH

    def __getitem__(self, seed: int) -> Batch:
        torch.manual_seed(seed)
        side = self._sides[seed % len(self._sides)]
        return self._collages.batch(self._pixels // side**2, side)


def _batches(collages: Collages) -> Iterator[Batch]:
    """Made ahead in another process. Each follows from its step's seed, so a run can resume."""
    seeds = count(torch.initial_seed())
    yield from DataLoader(_SeededBatches(collages), None, sampler=seeds, num_workers=1)

"""Trains the Selector on a gap table."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

import scube
import scube_plugins
from scube.files import write_bytes
from scube.seeds.seed import npy_bytes
from scube_training.metrics import average_gaps
from scube_training.runs import Schedule, torch_device, train
from scube_training.selector.network import GAP_SCALE, SelectorNetwork, masked_loss
from scube_training.selector.table import GapTable
from scube_training.selector.variety import handicaps
from scube_training.splits import split_of
from scube_training.trunk import trunk_features

HANDICAPS = "handicaps.npy"

_BATCH = 128
_RANKING_WEIGHT = 12


def train_selector(
    table: Path, run: Path, schedule: Schedule, device: str = "auto", max_share: float = 1
) -> float:
    """Returns the best validation MSE. No seed should win more than `max_share` of the photos."""
    gaps = GapTable(table).read()
    validation = np.array([split_of(path) == "validation" for path in gaps.paths])
    if validation.all() or not validation.any():
        raise scube.InputError(f"{table} has too few photos to validate on; add more")
    trunk = scube_plugins.trunk()
    record = {
        "trunk": trunk.identity,
        "table": gaps.selector_metadata,
        "photos": len(gaps.paths),
        "entries": int(np.isfinite(gaps.gains).sum()),
    }
    features = trunk_features(trunk, gaps.paths)
    network, error = learn_gaps(features, gaps.gains, validation, run, schedule, record, device)
    predicted = network(torch.from_numpy(features)).detach().numpy()
    write_bytes(run / HANDICAPS, npy_bytes(handicaps(predicted, gaps.gains, max_share)))
    return error


def learn_gaps(
    features: NDArray[np.float32],
    gains: NDArray[np.float32],
    validation: NDArray[np.bool_],
    run: Path,
    schedule: Schedule,
    record: Mapping[str, Any],
    device: str = "auto",
) -> tuple[SelectorNetwork, float]:
    """Minimise equation 4 on the rows outside `validation`, stopping early on those in it."""
    device = torch_device(device)
    inputs, targets, held_inputs, held_targets = (
        torch.from_numpy(values[rows]).to(device)
        for rows in (~validation, validation)
        for values in (features, gains)
    )
    torch.manual_seed(schedule.random_seed)
    network = SelectorNetwork(features.shape[1], gains.shape[1]).to(device)
    with torch.no_grad():
        spread = inputs.std(0, correction=0)
        network.centre[:], network.spread[:] = inputs.mean(0), spread + 0.1 * spread.mean() + 1e-6
        network.per_seed.bias[:] = torch.from_numpy(_shrunk_means(gains[~validation])) / GAP_SCALE

    def loss() -> Tensor:
        rows = torch.randint(len(inputs), (_BATCH,))
        return _objective(network(inputs[rows]), targets[rows]) / GAP_SCALE**2

    def validate() -> float:
        return -float(_objective(network(held_inputs), held_targets))

    optimizer = torch.optim.AdamW(network.parameters(), 1e-3, weight_decay=0.3)
    train(network, optimizer, loss, schedule, run, {"kind": "selector", **record}, validate)
    with torch.no_grad():
        error = float(masked_loss(network(held_inputs), held_targets))
    return network.cpu(), error


def _objective(predicted: Tensor, gaps: Tensor) -> Tensor:
    """Equation 4, plus the same loss with each photo's mean error removed.

    Most of a gap depends on the photo alone, and that part says nothing about which seed to pick.
    """
    known = gaps.isfinite()
    errors = (predicted - gaps.nan_to_num()) * known
    mean_error = errors.sum(1, keepdim=True) / known.sum(1, keepdim=True).clamp(min=1)
    ranking = masked_loss(predicted - mean_error, gaps)
    return masked_loss(predicted, gaps) + _RANKING_WEIGHT * ranking


def _shrunk_means(gains: NDArray[np.float32]) -> NDArray[np.floating]:
    """Each seed's mean gap, drawn towards the overall mean where it has few entries."""
    counts = np.isfinite(gains).sum(0)
    overall = np.nansum(gains) / max(counts.sum(), 1)
    return overall + (average_gaps(gains) - overall) * counts / (counts + 20)

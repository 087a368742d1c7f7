"""The training loop that every trainer shares: seeded, resumable, with early stopping."""

import copy
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from scube import DeviceError, InputError, ModelError
from scube.files import atomic_write
from scube.progress import progress

CHECKPOINT = "checkpoint.pt"


def torch_device(device: str) -> str:
    if device == "auto":
        return "cuda" if torch.cuda.is_available() else "cpu"
    if device == "cuda" and not torch.cuda.is_available():
        raise DeviceError("PyTorch finds no CUDA device; use --device cpu")
    return device


@dataclass(frozen=True, kw_only=True)
class Schedule:
    steps: int
    check_every: int
    """Steps between checkpoints, and between validations."""
    patience: int = 5
    """Validations without a new best after which training stops."""
    tolerance: float = 0
    """A later checkpoint this close to the best replaces it: small validation sets are noisy."""
    random_seed: int = 0


def load_checkpoint(run: Path, kind: str) -> dict[str, Any]:
    """A run's `weights` (the best so far), its `settings` and its validation `metric`."""
    if not (run / CHECKPOINT).is_file():
        raise InputError(f"{run}: no {CHECKPOINT} here; give the folder that `scube train` wrote")
    checkpoint = _load(run)
    if checkpoint["settings"]["kind"] != kind:
        raise ModelError(f"{run} holds a {checkpoint['settings']['kind']}, not a {kind}")
    return checkpoint | checkpoint.get("finished", {})


def finish(run: Path, **results: Any) -> None:
    """Store what a trainer made after `train`. It overrides the checkpoint's entries on loading."""
    _save(run, _load(run) | {"finished": results})


def train(
    network: nn.Module,
    optimizer: torch.optim.Optimizer,
    loss: Callable[[], Tensor],
    schedule: Schedule,
    run: Path,
    settings: Mapping[str, Any],
    validate: Callable[[], float] | None = None,
    prepare: Callable[[float], None] = lambda done: None,
) -> float | None:
    """Minimise `loss`, leave `network` with its best weights, and return their validation metric.

    `loss` draws its batch with torch's generator, which is reseeded at every step: a resumed run
    repeats an unbroken one exactly. A higher `validate` is better. Before each step, `prepare`
    is told the share of the steps that are done.
    """
    settings = {**settings, "steps": schedule.steps, "random_seed": schedule.random_seed}
    state: dict[str, Any] = {"settings": settings, "step": 0, "best": -math.inf, "stale": 0}
    peak_rates = [group["lr"] for group in optimizer.param_groups]
    if (run / CHECKPOINT).exists():
        state = _load(run)
        if changed := [key for key in settings if state["settings"].get(key) != settings[key]]:
            raise InputError(f"{run} was started with other {', '.join(changed)}; use a new folder")
        network.load_state_dict(state["latest"])
        optimizer.load_state_dict(state["optimizer"])

    if not schedule.steps:
        now = network.eval().state_dict()
        _save(run, state | {"weights": now, "latest": now, "optimizer": optimizer.state_dict()})
        return None

    for step in progress(range(state["step"], schedule.steps), f"Training {settings['kind']}"):
        if state["stale"] >= schedule.patience:
            break
        prepare(step / schedule.steps)
        torch.manual_seed(schedule.random_seed * 1_000_003 + step)
        for group, peak in zip(optimizer.param_groups, peak_rates, strict=True):
            group["lr"] = peak * _warm_cosine((step + 1) / (schedule.steps + 1))
        network.train()
        optimizer.zero_grad()
        loss().backward()
        nn.utils.clip_grad_norm_(network.parameters(), 5.0, error_if_nonfinite=True)
        optimizer.step()
        if (step + 1) % schedule.check_every and step + 1 < schedule.steps:
            continue

        network.eval()
        with torch.no_grad():
            metric = validate() if validate else None
        latest = copy.deepcopy(network.state_dict())
        if metric is None or metric > state["best"] - schedule.tolerance:
            state.update(weights=latest, metric=metric, stale=0)
            state["best"] = max(state["best"], -math.inf if metric is None else metric)
        else:
            state["stale"] += 1
        state.update(step=step + 1, latest=latest, optimizer=optimizer.state_dict())
        _save(run, state)

    network.load_state_dict(state["weights"])
    network.eval()
    return state["metric"]


def _load(run: Path) -> dict[str, Any]:
    return torch.load(run / CHECKPOINT, map_location="cpu", weights_only=True)


def _save(run: Path, state: Mapping[str, Any]) -> None:
    with atomic_write(run / CHECKPOINT, overwrite=True) as file:
        torch.save(state, file)


def _warm_cosine(done: float) -> float:
    return min(done / 0.03, 1) * (0.02 + 0.98 * (1 + math.cos(math.pi * done)) / 2)

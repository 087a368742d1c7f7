"""The networks in a scorer's checkpoint, frozen."""

from collections.abc import Mapping
from typing import Any

from torch import Tensor

from scube import InputError
from scube_training.scorer.fidelity import FidelityHead
from scube_training.scorer.network import ScorerNetwork


def scorer_in(checkpoint: Mapping[str, Any]) -> ScorerNetwork:
    network = ScorerNetwork(checkpoint["settings"]["backbone"], checkpoint["settings"]["size"])
    network.load_state_dict(_part(checkpoint["weights"], "scorer."))
    return network.requires_grad_(False).eval()


def fidelity_in(checkpoint: Mapping[str, Any]) -> FidelityHead:
    if not checkpoint["settings"]["stylized"]:
        raise InputError("this scorer's run has no fidelity head; train with --stylized")
    weights = _part(checkpoint["weights"], "fidelity.")
    head = FidelityHead(len(weights["weights"]), len(weights["token.bias"]))
    head.load_state_dict(weights)
    return head.requires_grad_(False).eval()


def _part(weights: dict[str, Tensor], prefix: str) -> dict[str, Tensor]:
    return {
        key.removeprefix(prefix): each for key, each in weights.items() if key.startswith(prefix)
    }

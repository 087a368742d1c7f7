"""Trained weights, from a scorer's run or from an exported scorer."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import onnx
import torch
from torch import Tensor, nn

import scube
from scube_training.runs import load_checkpoint
from scube_training.scorer.fidelity import FidelityHead
from scube_training.scorer.network import ScorerNetwork


def scorer_in(checkpoint: Mapping[str, Any]) -> ScorerNetwork:
    network = ScorerNetwork(checkpoint["settings"]["backbone"], checkpoint["settings"]["size"])
    network.load_state_dict(_part(checkpoint["weights"], "scorer."))
    return network.requires_grad_(False).eval()


def fidelity_in(checkpoint: Mapping[str, Any]) -> nn.Module:
    """From an original's features and its edits' to each edit's content kept."""
    if not checkpoint["settings"]["stylized"]:
        raise scube.InputError("this scorer's run has no fidelity head; train with --stylized")
    weights = _part(checkpoint["weights"], "fidelity.")
    head = FidelityHead(len(weights["weights"]), len(weights["token.bias"]))
    head.load_state_dict(weights)
    return _OnFeatures(scorer_in(checkpoint), head).requires_grad_(False).eval()


class _OnFeatures(nn.Module):
    def __init__(self, scorer: ScorerNetwork, head: FidelityHead) -> None:
        super().__init__()
        self.scorer, self.head = scorer, head

    def forward(self, original: Tensor, features: Tensor) -> Tensor:
        return self.head(self.scorer.standardised(original), self.scorer.standardised(features))


def backbone_weights(source: Path, backbone: str) -> dict[str, Tensor]:
    """From a run's folder or an ONNX scorer, which must have been built on `backbone`."""
    if source.is_file():
        settings = scube.OnnxScorer(source).model.metadata.get("provenance", {})
        weights = _exported_weights(source)
    else:
        checkpoint = load_checkpoint(source, "scorer")
        settings, weights = checkpoint["settings"], _part(checkpoint["weights"], "scorer.")
    if settings.get("backbone") != backbone:
        raise scube.InputError(
            f"{source} has the backbone {settings.get('backbone')}, not {backbone}"
        )
    return _part(weights, "backbone.")


def _exported_weights(path: Path) -> dict[str, Tensor]:
    """An export keeps PyTorch's names, as in `1/NAME/fp16`. An int8 weight has a `NAME/scale`."""
    weights: dict[str, Tensor] = {}
    for each in onnx.load_from_string(path.read_bytes()).graph.initializer:
        parts = [part for part in each.name.split("/") if not part.isdigit()]
        name = parts[0].removeprefix("scorer.").replace("weight_bias", "bias")
        weights[name] = (
            weights.get(name, 1) * torch.tensor(onnx.numpy_helper.to_array(each)).float()
        )
    return weights


def _part(weights: dict[str, Tensor], prefix: str) -> dict[str, Tensor]:
    return {
        key.removeprefix(prefix): each for key, each in weights.items() if key.startswith(prefix)
    }

"""From a scorer's run to the scorer and its fidelity head."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

import scube
from scube.files import write_bytes
from scube.testing import sample_picture
from scube_export.compact import compact_model
from scube_export.onnx_files import halve_weights, quarter_weights
from scube_export.tracing import ANY_LENGTH, provenance, to_onnx
from scube_export.verify import verified
from scube_export.wrappers import squash
from scube_training.runs import load_checkpoint
from scube_training.scorer.network import COLOUR_FEATURES, OUTPUTS, ScorerNetwork
from scube_training.scorer.trained import fidelity_in, scorer_in

_SMALLEST_INT8 = 30_000


def export_scorer(run: Path, output: Path, fidelity: Path | None = None, **rules: Any) -> None:
    """`rules` are further metadata: the `margin`, the `taste` and the `licence`."""
    checkpoint = load_checkpoint(run, "scorer")
    if "calibration" not in checkpoint:
        raise scube.InputError(f"{run} is unfinished; run its `scube train scorer` command again")
    knows_appeal = checkpoint["settings"]["appeal"]
    if "taste" in rules and not knows_appeal:
        raise scube.InputError("this scorer's run has no appeal head; train with --appeal")
    network, head = scorer_in(checkpoint), fidelity and fidelity_in(checkpoint)
    metadata = provenance(checkpoint) | {"calibration": checkpoint["calibration"]} | rules
    outputs = [name for name in OUTPUTS if name != "appeal" or knows_appeal]
    write_bytes(output, scorer_model(network, metadata, outputs))
    if fidelity and head:
        write_bytes(fidelity, _fidelity_model(head, scube.OnnxScorer(output)))


def scorer_model(
    network: ScorerNetwork, metadata: Mapping[str, Any], outputs: Sequence[str] = OUTPUTS[:2]
) -> bytes:
    layout = {"kind": "scorer", "layers": network.layers, "colour_features": COLOUR_FEATURES}
    wrapper, chosen = squash(network.size, network.size), _Chosen(network, outputs)
    return compact_model(wrapper, chosen, outputs, {**metadata, **layout}, _SMALLEST_INT8)


class _Chosen(nn.Module):
    """The network with only some of its outputs."""

    def __init__(self, network: ScorerNetwork, outputs: Sequence[str]) -> None:
        super().__init__()
        self.scorer, self.outputs = network, outputs

    def forward(self, pixels: Tensor) -> list[Tensor]:
        named = dict(zip(OUTPUTS, self.scorer(pixels), strict=True))
        return [named[name] for name in self.outputs]


def _fidelity_model(head: nn.Module, trunk: scube.OnnxScorer) -> bytes:
    features = torch.from_numpy(trunk.features([sample_picture(64, 96, n) for n in range(4)]))
    example = {"original": features[:1], "features": features[1:]}
    model = to_onnx(head, [*example.values()], [None, {0: ANY_LENGTH}], [*example], ["fidelity"])
    quarter_weights(model, _SMALLEST_INT8)
    halve_weights(model)
    case = {name: value.numpy() for name, value in example.items()}, [head(**example).detach()]
    licence = trunk.model.metadata["licence"]
    return verified(
        model, {"kind": "fidelity", "trunk": trunk.identity, "licence": licence}, [case]
    )

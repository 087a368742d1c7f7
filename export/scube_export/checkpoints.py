"""From a training run to ONNX, always checked against PyTorch."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import nn

import scube
import scube_plugins
from scube.files import write_bytes
from scube.testing import sample_picture
from scube_export import wrappers
from scube_export.heads import write_head
from scube_export.onnx_files import chain, halve_weights
from scube_export.tracing import ANY_LENGTH, as_planes, provenance, to_onnx
from scube_export.verify import verified
from scube_training.runs import load_checkpoint
from scube_training.saliency.network import HEIGHT, WIDTH, SaliencyNetwork
from scube_training.scorer.fidelity import FidelityHead
from scube_training.scorer.network import COLOUR_FEATURES, ScorerNetwork
from scube_training.scorer.trained import fidelity_in, scorer_in
from scube_training.selector.network import GAP_SCALE, SelectorNetwork
from scube_training.selector.trainer import HANDICAPS


def export_scorer(
    run: Path,
    output: Path,
    margin: Sequence[tuple[float, float]] = (),
    fidelity: Path | None = None,
) -> None:
    """`margin` pairs scores with the gain that a photo with that score needs to be changed."""
    checkpoint = load_checkpoint(run, "scorer")
    network, head = scorer_in(checkpoint), fidelity and fidelity_in(checkpoint)
    metadata = provenance(checkpoint)
    if margin:
        metadata["margin"] = list(zip(*sorted(margin), strict=True))
    write_bytes(output, scorer_model(network, metadata))
    if fidelity and head:
        _export_fidelity(head, scube.OnnxScorer(output), fidelity)


def scorer_model(network: ScorerNetwork, metadata: Mapping[str, Any]) -> bytes:
    metadata = {**metadata, "kind": "scorer", "colour_features": COLOUR_FEATURES}
    return _image_model(network, (network.size, network.size), ["scores", "features"], metadata)


def export_saliency(run: Path, output: Path) -> None:
    checkpoint = load_checkpoint(run, "saliency")
    settings = checkpoint["settings"]
    network = SaliencyNetwork(settings["backbone"])
    network.load_state_dict(checkpoint["weights"])
    outputs = ["saliency", "subject"]
    write_bytes(output, _image_model(network, (HEIGHT, WIDTH), outputs, provenance(checkpoint)))


def export_selector(run: Path, output: Path, standalone: bool = True) -> None:
    trunk = scube_plugins.trunk()
    checkpoint = load_checkpoint(run, "selector")
    metadata = provenance(checkpoint)
    if metadata["provenance"].pop("trunk") != trunk.identity:
        raise scube.ModelError(f"{run} was trained on another scorer's features; train it again")
    metadata |= metadata["provenance"].pop("table")
    weights = checkpoint["weights"]
    network = SelectorNetwork(len(weights["centre"]), len(metadata["fingerprints"]))
    if (run / HANDICAPS).exists():
        weights["per_seed.bias"] -= torch.from_numpy(np.load(run / HANDICAPS)) / GAP_SCALE
    network.load_state_dict(weights)
    example = weights["centre"].repeat(2, 1)
    head = to_onnx(network, [example], [{0: ANY_LENGTH}], ["features"], ["gains"])
    halve_weights(head)

    @torch.no_grad()
    def source(features: np.ndarray) -> np.ndarray:
        return network(torch.from_numpy(features)).numpy()

    write_head(head, source, trunk, output, metadata, standalone=standalone)


def _export_fidelity(head: FidelityHead, trunk: scube.OnnxScorer, output: Path) -> None:
    features = torch.from_numpy(trunk.features([sample_picture(64, 96, n) for n in range(4)]))
    example = {"original": features[:1], "features": features[1:]}
    model = to_onnx(head, [*example.values()], [None, {0: ANY_LENGTH}], [*example], ["fidelity"])
    halve_weights(model)
    case = {name: value.numpy() for name, value in example.items()}, [head(**example).detach()]
    write_bytes(output, verified(model, {"kind": "fidelity", "trunk": trunk.identity}, [case]))


def _image_model(
    network: nn.Module, size: tuple[int, int], outputs: list[str], metadata: Mapping[str, Any]
) -> bytes:
    images = np.stack([sample_picture(*size, number) for number in range(3)])
    with torch.no_grad():
        expected = network.eval()(as_planes(images))
    core = to_onnx(network, [as_planes(images[:2])], [{0: ANY_LENGTH}], ["pixels"], outputs)
    halve_weights(core)
    model = chain([wrappers.squash(*size), core], outputs)
    return verified(model, metadata, [({"images": images}, expected)])

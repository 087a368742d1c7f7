"""From a training run to ONNX, always checked against PyTorch."""

import logging
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import onnx
import torch
from torch import Tensor, nn

import scube
import scube_plugins
from scube.files import write_bytes
from scube.packs import write_seeds
from scube.testing import sample_picture
from scube_export import wrappers
from scube_export.heads import write_head
from scube_export.onnx_files import OPSET, chain, halve_weights
from scube_export.verify import Case, verified
from scube_plugins.stylizers.painter import painter_parameters
from scube_training.runs import load_checkpoint
from scube_training.saliency.network import HEIGHT, WIDTH, SaliencyNetwork
from scube_training.scorer.network import COLOUR_FEATURES, FidelityHead, ScorerNetwork
from scube_training.selector.network import SelectorNetwork
from scube_training.stylizer.network import LAYER_VECTOR_SIZE, STYLE_PARTS, Painter
from scube_training.stylizer.trainer import SeededPainter

_ANY = torch.export.Dim.DYNAMIC


def export_scorer(
    run: Path,
    output: Path,
    margin: Sequence[tuple[float, float]] = (),
    fidelity: Path | None = None,
) -> None:
    """`margin` pairs scores with the gain that a photo with that score needs to be changed."""
    checkpoint = load_checkpoint(run, "scorer")
    settings = checkpoint["settings"]
    if fidelity and not settings["stylized"]:
        raise scube.InputError(f"{run} has no fidelity head; train with --stylized")
    network = ScorerNetwork(settings["backbone"], settings["size"])
    network.load_state_dict(_part(checkpoint, "scorer."))
    metadata = _provenance(checkpoint)
    if margin:
        metadata["margin"] = list(zip(*sorted(margin), strict=True))
    write_bytes(output, scorer_model(network, settings["size"], metadata))
    if fidelity:
        head = FidelityHead(network.width)
        head.load_state_dict(_part(checkpoint, "fidelity."))
        _export_fidelity(head, scube.OnnxScorer(output), fidelity)


def scorer_model(network: ScorerNetwork, size: int, metadata: Mapping[str, Any]) -> bytes:
    metadata = {**metadata, "kind": "scorer", "colour_features": COLOUR_FEATURES}
    return _image_model(network, (size, size), ["scores", "features"], metadata)


def export_saliency(run: Path, output: Path) -> None:
    checkpoint = load_checkpoint(run, "saliency")
    settings = checkpoint["settings"]
    network = SaliencyNetwork(settings["backbone"])
    network.load_state_dict(checkpoint["weights"])
    outputs = ["saliency", "subject"]
    write_bytes(output, _image_model(network, (HEIGHT, WIDTH), outputs, _provenance(checkpoint)))


def export_selector(run: Path, output: Path, standalone: bool = True) -> None:
    trunk = scube_plugins.trunk()
    checkpoint = load_checkpoint(run, "selector")
    metadata = _provenance(checkpoint)
    provenance = metadata["provenance"]
    if provenance.pop("trunk") != trunk.identity:
        raise scube.ModelError(f"{run} was trained on another scorer's features; train it again")
    metadata |= provenance.pop("table")
    weights = checkpoint["weights"]
    network = SelectorNetwork(len(weights["centre"]), len(metadata["fingerprints"]))
    network.load_state_dict(weights)
    example = {"features": weights["centre"].repeat(2, 1)}
    head = _to_onnx(network, example, [{0: _ANY}], ["gains"])

    @torch.no_grad()
    def source(features: np.ndarray) -> np.ndarray:
        return network(torch.from_numpy(features)).numpy()

    write_head(head, source, trunk, output, metadata, standalone=standalone)


def export_stylizer(run: Path, pack: Path) -> None:
    """Writes a seed pack: the painter, and one seed for each painting."""
    checkpoint = load_checkpoint(run, "stylizer")
    metadata = _provenance(checkpoint)
    seeds = metadata["provenance"].pop("seeds")
    network = SeededPainter(torch.zeros(len(seeds), sum(STYLE_PARTS)))
    network.load_state_dict(checkpoint["weights"])
    styles = network.styles(range(len(seeds))).detach()
    metadata["average_layers"] = styles[:, -LAYER_VECTOR_SIZE:].mean(0).tolist()
    with TemporaryDirectory() as folder:
        model = Path(folder, "painter.onnx")
        model.write_bytes(_painter_model(network.painter, styles, metadata))
        made = [
            scube.Seed(seed.pop("name"), "painter", painter_parameters(model, style), credit=seed)
            for seed, style in zip(seeds, styles.numpy(), strict=True)
        ]
        write_seeds(pack, made, overwrite=True)


def _painter_model(painter: Painter, styles: Tensor, metadata: Mapping[str, Any]) -> bytes:
    example = {"photo": torch.rand(1, 3, 96, 128), "styles": styles[:1]}
    height, width = (8 * torch.export.Dim(name, min=2, max=512) for name in ("rows", "columns"))
    core = _to_onnx(painter, example, [{2: height, 3: width}, None], ["painted"])
    cases: list[Case] = []
    for size, style in (((288, 512), styles[0]), ((440, 336), styles[-1])):
        image = sample_picture(*size)
        with torch.no_grad():
            painted = painter(_pixels(image[None]), style[None])[0].permute(1, 2, 0)
        cases.append(({"image": image, "style": style.numpy()}, [painted.clamp(0, 1) * 255]))
    return verified(chain(wrappers.around_painter(core), ["styled"]), metadata, cases)


def _export_fidelity(head: FidelityHead, trunk: scube.OnnxScorer, output: Path) -> None:
    features = torch.from_numpy(trunk.features([sample_picture(64, 96, n) for n in range(4)]))
    example = {"original": features[:1], "features": features[1:]}
    model = _to_onnx(head, example, [None, {0: _ANY}], ["fidelity"])
    case = {name: value.numpy() for name, value in example.items()}, [head(**example).detach()]
    write_bytes(output, verified(model, {"kind": "fidelity", "trunk": trunk.identity}, [case]))


def _image_model(
    network: nn.Module, size: tuple[int, int], outputs: list[str], metadata: Mapping[str, Any]
) -> bytes:
    images = np.stack([sample_picture(*size, number) for number in range(3)])
    with torch.no_grad():
        expected = network.eval()(_pixels(images))
    core = _to_onnx(network, {"pixels": _pixels(images[:2])}, [{0: _ANY}], outputs)
    halve_weights(core)
    model = chain([wrappers.squash(*size), core], outputs)
    return verified(model, metadata, [({"images": images}, expected)])


def _to_onnx(
    network: nn.Module, inputs: Mapping[str, Tensor], dynamic: list[Any], outputs: list[str]
) -> onnx.ModelProto:
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            network.eval(),
            tuple(inputs.values()),
            input_names=list(inputs),
            output_names=outputs,
            dynamic_shapes=dynamic,
            opset_version=OPSET,
            verbose=False,
        )
    assert program is not None
    model = program.model_proto
    graph = model.graph
    # The exporter's stack traces would publish this machine's paths.
    for item in [graph, *graph.node, *graph.input, *graph.output, *graph.initializer]:
        del item.metadata_props[:]
    return model


def _part(checkpoint: Mapping[str, Any], prefix: str) -> dict[str, Tensor]:
    weights = checkpoint["weights"].items()
    return {name.removeprefix(prefix): value for name, value in weights if name.startswith(prefix)}


def _provenance(checkpoint: Mapping[str, Any]) -> dict[str, Any]:
    settings = dict(checkpoint["settings"])
    trained = {"steps_done": checkpoint["step"], "validation": checkpoint["metric"]}
    return {"kind": settings.pop("kind"), "provenance": settings | trained}


def _pixels(images: np.ndarray) -> Tensor:
    return torch.from_numpy(images).permute(0, 3, 1, 2).contiguous() / 255

"""From a stylizer's training run to a seed pack, checked against PyTorch."""

from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import onnx
import torch
from torch import Tensor, nn

import scube
from scube.render.compositing import LONGEST_SIDE, SIZE_MULTIPLE
from scube.seeds.packs import write_seeds
from scube.testing import sample_picture
from scube_export import wrappers
from scube_export.onnx_files import chain, quarter_weights, stamped
from scube_export.tracing import as_planes, provenance, to_onnx
from scube_export.verify import Case, verified
from scube_plugins.locations import MODELS
from scube_plugins.stylizers.painter import style_file
from scube_training.runs import load_checkpoint
from scube_training.stylizer.network import LAYER_VECTOR_SIZE, STYLE_PARTS, Painter
from scube_training.stylizer.survey import Survey, survey
from scube_training.stylizer.trainer import SeededPainter

_MAPS = ["saliency", "subject"]
_ON_AN_EDGE = 0.001
"""The share of pixels that rounding may put into the next stroke."""
_ROWS, _COLUMNS = (
    torch.export.Dim(name, min=2, max=LONGEST_SIDE // SIZE_MULTIPLE) for name in ("rows", "columns")
)


class _Surveyor(nn.Module):
    forward = staticmethod(survey)


@torch.no_grad()
def export_stylizer(run: Path, pack: Path) -> None:
    """Writes the survey, the painter, and one seed for each painting."""
    checkpoint = load_checkpoint(run, "stylizer")
    metadata = provenance(checkpoint)
    seeds = metadata["provenance"].pop("seeds")
    network = SeededPainter(torch.zeros(len(seeds), sum(STYLE_PARTS)))
    network.load_state_dict(checkpoint["weights"])
    styles = network.styles(range(len(seeds)))
    metadata["average_layers"] = styles[:, -LAYER_VECTOR_SIZE:].mean(0).tolist()
    with TemporaryDirectory() as folder:
        files = {name: Path(folder, f"{name}.onnx") for name in ("survey", "model")}
        attention = _copy_attention(Path(folder, "attention.onnx"))
        files["survey"].write_bytes(_survey_model(attention))
        surveyor = scube.OnnxModel(files["survey"])
        model = _painter_model(network.painter, styles, surveyor, attention, metadata)
        files["model"].write_bytes(model)
        made = [
            scube.Seed(seed.pop("name"), "painter", files | style_file(style), credit=seed)
            for seed, style in zip(seeds, styles.numpy(), strict=True)
        ]
        write_seeds(pack, made, overwrite=True)


def _copy_attention(path: Path) -> scube.OnnxModel:
    """The survey holds a small copy of the saliency model, so that a pack outlives that one."""
    model = onnx.load(MODELS / "saliency.onnx")
    quarter_weights(model)
    onnx.save(model, path)
    return scube.OnnxModel(path)


def _survey_inputs(image: scube.Pixels, attention: scube.OnnxModel) -> list[Tensor]:
    return [as_planes(image[None]), *map(torch.from_numpy, attention.run(images=image[None]))]


def _sized(multiple: int) -> dict[int, Any]:
    return {2: multiple * _ROWS, 3: multiple * _COLUMNS}


def _survey_model(attention: scube.OnnxModel) -> bytes:
    example = _survey_inputs(sample_picture(96, 128), attention)
    dynamic = [_sized(SIZE_MULTIPLE), None, None]
    core = to_onnx(_Surveyor(), example, dynamic, ["photo", *_MAPS], Survey._fields)
    outputs = ["original", "photo", *Survey._fields]
    return stamped(
        chain([wrappers.to_working_size(), onnx.load(attention.path), core], outputs),
        {"kind": "survey"},
    )


def _painter_model(
    painter: Painter,
    styles: Tensor,
    surveyor: scube.OnnxModel,
    attention: scube.OnnxModel,
    metadata: Mapping[str, Any],
) -> bytes:
    """Its cases are fed by the exported survey, so they check that too."""
    example = survey(*_survey_inputs(sample_picture(96, 128), attention))
    height = example.light.shape[2]
    sizes = Survey._make(_sized(SIZE_MULTIPLE * planes.shape[2] // height) for planes in example)
    names = [*Survey._fields, "styles"]
    core = to_onnx(painter, [example, styles[:1]], [sizes, None], names, ["painted"])
    cases: list[Case] = []
    for size, style in (((288, 512), styles[0]), ((440, 336), styles[-1])):
        image = sample_picture(*size)
        painted = painter(survey(*_survey_inputs(image, attention)), style[None])[0].permute(
            1, 2, 0
        )
        inputs = surveyor.outputs(image=image) | {"style": style.numpy()}
        cases.append((inputs, [painted.clamp(0, 1) * 255]))
    return verified(chain(wrappers.around_painter(core), ["styled"]), metadata, cases, _ON_AN_EDGE)

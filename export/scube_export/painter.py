"""From a stylizer's training run to a seed pack, checked against PyTorch."""

from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import onnx
import torch
from torch import nn

import scube
from scube.seeds.packs import write_seeds
from scube.testing import sample_picture
from scube_export import painter_graphs
from scube_export.onnx_files import CODE_LICENCE, LEARNED_LICENCE, chain
from scube_export.tracing import provenance, to_onnx
from scube_export.verify import Case, verified
from scube_training.runs import load_checkpoint
from scube_training.stylizer.brushwork import BLOCK
from scube_training.stylizer.network import paint
from scube_training.stylizer.photos import as_planes, sketch_inputs
from scube_training.stylizer.sketch import MAPS, Sketch, Sketcher
from scube_training.stylizer.trainer import tile_path

_ROWS, _COLUMNS, _RULER = (torch.export.Dim(name, min=2, max=512) for name in ("R", "C", "n"))


class _Painter(nn.Module):
    forward = staticmethod(paint)


def export_stylizer(run: Path, pack: Path) -> None:
    """Writes the painter's four models, and one seed for each painting."""
    checkpoint = load_checkpoint(run, "stylizer")
    metadata = provenance(checkpoint)
    seeds = metadata["provenance"].pop("seeds")
    sketcher = Sketcher()
    sketcher.load_state_dict(checkpoint["weights"])
    tiles = [tile_path(run, seed["name"]) for seed in seeds]
    with TemporaryDirectory() as folder:
        files = {}
        for name, content in _models(sketcher, scube.read_pixels(tiles[0]), metadata).items():
            files[name] = Path(folder, f"{name}.onnx")
            files[name].write_bytes(content)
        made = [
            scube.Seed(
                seed["name"], "painter", files | {"tile": tile}, tuple(seed["tags"]), seed["credit"]
            )
            for seed, tile in zip(seeds, tiles, strict=True)
        ]
        write_seeds(pack, made, overwrite=True)


@torch.no_grad()
def _models(
    sketcher: Sketcher, tile: scube.Pixels, metadata: Mapping[str, Any]
) -> dict[str, bytes]:
    amounts, strength = torch.tensor([1.0, 0.9, 1.1]), torch.tensor(0.8)
    constants = {"tile": tile, "amounts": amounts.numpy(), "strength": strength.numpy()}
    sketch_cases: list[Case] = []
    paint_cases: list[Case] = []
    for height, width in ((203, 290), (296, 504)):
        scene = scube.Pipeline().analyse(sample_picture(height, width))
        photo, maps, ruler = sketch_inputs(scene)
        sketch = sketcher(photo, maps, ruler)
        seen = {name: getattr(scene, name) for name in ("image", *MAPS)}
        sketch_cases.append((seen, [*sketch, ruler]))
        arguments = (sketch, as_planes(tile), ruler, amounts, strength)
        painted, cover = (each[..., :height, :width] for each in paint(*arguments))
        known = {name: each.contiguous().numpy() for name, each in sketch._asdict().items()}
        inputs = known | constants | {"image": scene.image, "ruler": ruler.numpy()}
        paint_cases.append((inputs, [painted[0].permute(1, 2, 0).clamp(0, 1) * 255, cover]))

    def sizes(planes: torch.Tensor) -> dict[int, Any] | None:
        if planes.ndim < 4:
            return None
        per_block = BLOCK * planes.shape[2] // photo.shape[2]
        return {2: per_block * _ROWS, 3: per_block * _COLUMNS}

    by_ruler, fields = {0: _RULER}, Sketch._fields
    sketch_core = to_onnx(
        sketcher,
        [photo, maps, ruler],
        [sizes(photo), sizes(maps), by_ruler],
        ["photo", "maps", "ruler"],
        fields,
    )
    paint_core = to_onnx(
        _Painter(),
        arguments,
        [Sketch._make(map(sizes, sketch)), None, by_ruler, None, None],
        [*fields, "tile_planes", "ruler", "amounts", "strength"],
        ["painted", "padded_cover"],
    )

    def untrained(model: onnx.ModelProto, cases: list[Case]) -> bytes:
        return verified(model, {"kind": "pixels", "licence": CODE_LICENCE}, cases)

    whole_sketch = chain(painter_graphs.around_sketch(sketch_core), [*fields, "ruler"])
    return {
        "sketch": verified(whole_sketch, {**metadata, "licence": LEARNED_LICENCE}, sketch_cases),
        "paint": untrained(
            chain(painter_graphs.around_paint(paint_core), ["styled", "covered"]), paint_cases
        ),
        "prime": untrained(painter_graphs.prime(), []),
        "strip": untrained(painter_graphs.strip(), []),
    }

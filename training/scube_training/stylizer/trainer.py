"""Trains the painter's learned part on a perceptual loss, and makes a tile of each painting."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional

import scube
from scube.files import write_bytes
from scube.progress import progress
from scube_plugins.stylizers.tile import make_tile
from scube_training.paintings import Painting
from scube_training.runs import Schedule, torch_device, train
from scube_training.splits import sample
from scube_training.stylizer.brushwork import BLOCK
from scube_training.stylizer.loss_network import LossNetwork
from scube_training.stylizer.losses import perceptual_loss
from scube_training.stylizer.network import paint
from scube_training.stylizer.photos import as_planes, random_crops, sketch_inputs
from scube_training.stylizer.sketch import Sketch, Sketcher

_PHOTOS = 300
_PICTURES_PER_STEP = 2
_CROP = 128
_STRENGTH, _OPACITY = 0.9, 0.68
"""The loss sees the paint this thin, so that a photo which can take more of it can get it."""


@dataclass(frozen=True, kw_only=True)
class StylizerSettings:
    alpha: float = 2.0
    """The paper's α: the weight of the style loss against the content loss."""
    loss_network: str = "vgg16.tv_in1k"
    pretrained: bool = True
    device: str = "auto"


def tile_path(run: Path, name: str) -> Path:
    return run / "tiles" / f"{name}.webp"


def train_stylizer(
    paintings: Sequence[Painting],
    photos: Sequence[Path],
    run: Path,
    schedule: Schedule,
    settings: StylizerSettings,
) -> Sketcher:
    device, pipeline = torch_device(settings.device), scube.Pipeline()
    for painting in progress(paintings, "Tiles"):
        if not (path := tile_path(run, painting.name)).exists():
            write_bytes(path, make_tile(painting.path))
    tiles = [scube.read_pixels(tile_path(run, painting.name)) for painting in paintings]
    scenes = [pipeline.analyse(path) for path in sample(photos, _PHOTOS)]
    torch.manual_seed(schedule.random_seed)
    sketcher, judge = Sketcher().to(device), style_judge(tiles, settings)

    def one_picture() -> Tensor:
        scene = scenes[int(torch.randint(len(scenes), ()))]
        tile = tiles[int(torch.randint(len(tiles), ()))]
        photo, maps, ruler = (each.to(device) for each in sketch_inputs(scene))
        return judge(sketcher(photo, maps, ruler), tile, ruler, ruler.new_ones(3))

    record = {
        "kind": "stylizer",
        "alpha": settings.alpha,
        "loss_network": settings.loss_network,
        "photos": len(scenes),
        "seeds": [
            {"name": painting.name, "tags": list(painting.tags), "credit": painting.credit}
            for painting in paintings
        ],
    }
    train(
        sketcher,
        torch.optim.Adam(sketcher.parameters(), 6e-3),
        lambda: torch.stack([one_picture() for _ in range(_PICTURES_PER_STEP)]).mean(),
        schedule,
        run,
        record,
    )
    return sketcher.cpu()


def style_judge(
    tiles: Sequence[scube.Pixels], settings: StylizerSettings
) -> Callable[[Sketch, scube.Pixels, Tensor, Tensor], Tensor]:
    """A function that paints a sketch with a tile, a ruler and amounts, and returns the loss."""
    samples = [tiles[index] for index in torch.randint(len(tiles), (12,))]
    calibration = torch.cat([random_crops([as_planes(each)], 96)[0] for each in samples])
    network = LossNetwork(settings.loss_network, calibration, settings.pretrained)
    network.to(torch_device(settings.device))

    def judge(sketch: Sketch, pixels: scube.Pixels, ruler: Tensor, amounts: Tensor) -> Tensor:
        tile = as_planes(pixels).to(ruler.device)
        painted, _ = paint(sketch, tile, ruler, amounts, ruler.new_tensor(_STRENGTH))
        thinned = sketch.pixels.lerp(painted.clamp(0, 1), _OPACITY)
        crops = random_crops([thinned, sketch.pixels], _CROP)
        at_scale = functional.interpolate(tile, len(ruler) * BLOCK, mode="bilinear")
        style = random_crops([at_scale], _CROP + 32)[0]
        return perceptual_loss(network, crops[0], crops[1], style, settings.alpha)

    return judge

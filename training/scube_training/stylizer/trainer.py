"""Trains the painter and a style vector for each painting, or refines one seed."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from scube.progress import progress
from scube.render.compositing import SIZE_MULTIPLE
from scube_plugins.stylizers.painter import read_painting
from scube_plugins.stylizers.palette import vivid
from scube_plugins.stylizers.strokes import painting_vector
from scube_training.paintings import Painting
from scube_training.runs import Schedule, torch_device, train
from scube_training.stylizer import losses
from scube_training.stylizer.colourways import set_apart
from scube_training.stylizer.finish import Finish
from scube_training.stylizer.loss_network import LossNetwork
from scube_training.stylizer.network import LAYER_VECTOR_SIZE, STYLE_PARTS, Painter
from scube_training.stylizer.photos import (
    at_side,
    crop_survey,
    gathered,
    random_crop,
    read_surveys,
    sample_colours,
)

_PAINTING_SIDE = 448
_TARGET_POINTS = 3072
_SEEDS_PER_STEP = 4
_CROPS_PER_SEED = 3


@dataclass(frozen=True, kw_only=True)
class StylizerSettings:
    alpha: float = 1.5
    """The paper's α: the weight of the style loss against the content loss."""
    crop: int = 96
    loss_network: str = "vgg16.tv_in1k"
    pretrained: bool = True
    device: str = "auto"


class SeededPainter(nn.Module):
    """The painter with its seeds. Each seed is a parameter, so Adam moves only the ones in use."""

    def __init__(self, styles: Tensor) -> None:
        super().__init__()
        self.painter = Painter()
        palettes, weights, biases, brushes, layers = styles.split(STYLE_PARTS, 1)
        self.palettes = nn.Buffer(palettes.clone())
        self.logits = nn.ParameterList(row.clone() for row in torch.cat([weights, biases], 1))
        self.brushes = nn.Buffer(brushes.clone())
        self.layers = nn.ParameterList(row.clone() for row in layers)

    def styles(self, seeds: Sequence[int]) -> Tensor:
        parts = (self.palettes, self.logits, self.brushes, self.layers)
        return torch.stack([torch.cat([part[seed] for part in parts]) for seed in seeds])


def train_stylizer(
    paintings: Sequence[Painting],
    photos: Sequence[Path],
    run: Path,
    schedule: Schedule,
    settings: StylizerSettings,
    start: tuple[Painter, Tensor] | None = None,
) -> SeededPainter:
    """With `start`, a trained painter and the seeds' vectors, only the vectors are refined."""
    device = torch_device(settings.device)
    torch.manual_seed(schedule.random_seed)
    pictures = [read_painting(painting.path) for painting in paintings]
    untrained = torch.from_numpy(np.stack([painting_vector(picture) for picture in pictures]))
    contents = read_surveys(photos)
    styles = nn.functional.pad(untrained, (0, LAYER_VECTOR_SIZE))
    network = SeededPainter(start[1] if start else set_apart(styles, sample_colours(contents)))
    if start:
        network.painter = start[0].requires_grad_(False)
    network.to(device).painter.to(memory_format=torch.channels_last)

    canvases = [at_side(vivid(picture), _PAINTING_SIDE) for picture in pictures]
    samples = [canvases[index] for index in torch.randint(len(canvases), (24,))]
    calibration = torch.stack([random_crop(canvas, settings.crop) for canvas in samples])
    vgg = LossNetwork(settings.loss_network, calibration, settings.pretrained).to(device)
    targets = [
        [
            losses.sample(cloud, _TARGET_POINTS)
            for cloud in losses.feature_clouds(vgg, canvas[None].to(device), 1)
        ]
        for canvas in progress(canvases, "Reading paintings")
    ]

    def loss() -> Tensor:
        seeds = torch.randperm(len(paintings))[:_SEEDS_PER_STEP].tolist()
        picks = torch.randint(len(contents), (len(seeds) * _CROPS_PER_SEED,))
        crops = gathered([crop_survey(contents[pick], settings.crop) for pick in picks], device)
        styles = network.styles(seeds).repeat_interleave(_CROPS_PER_SEED, 0)
        # A seed learns its painting without the finish, which it would otherwise undo.
        painted = network.painter(crops, styles, Finish())
        # A random shift keeps the painter from locking onto the loss network's pooling grid.
        shifted = random_crop(painted, settings.crop - SIZE_MULTIPLE)
        wanted = [torch.cat(layer) for layer in zip(*(targets[s] for s in seeds), strict=True)]
        style = losses.style_loss(losses.feature_clouds(vgg, shifted, len(seeds)), wanted)
        return settings.alpha * style + losses.content_loss(painted, crops.light)

    optimizer = torch.optim.Adam(
        [
            {"params": network.painter.parameters(), "lr": 2.5e-3},
            {"params": network.logits.parameters(), "lr": 1e-2},
            {"params": network.layers.parameters(), "lr": 3e-2},
        ],
        betas=(0.8, 0.99),
    )
    record = {
        "kind": "stylizer",
        "alpha": settings.alpha,
        "crop": settings.crop,
        "loss_network": settings.loss_network,
        "photos": len(contents),
        "seeds": [{"name": painting.name, **painting.credit} for painting in paintings],
    }
    train(network, optimizer, loss, schedule, run, record)
    return network.cpu()

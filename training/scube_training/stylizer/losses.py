"""What the painter is asked for: the painting's statistics, and the photo's content."""

import torch
from torch import Tensor
from torch.nn import functional

from scube_training.stylizer.loss_network import LossNetwork
from scube_training.stylizer.planes import blur, luma

_SAMPLES = 768
_DIRECTIONS = 48
_LAYER_WEIGHTS = (0.7, 0.4, 1.0, 1.3, 1.0)
"""Pixels, then relu1_1 to relu4_1."""


def feature_clouds(network: LossNetwork, pictures: Tensor, groups: int) -> list[Tensor]:
    """For the pixels and each layer: groups × points × channels, pooled over a group's pictures.

    Pooling lets a crop of sky stay calm while a busier crop supplies the painting's strokes.
    """
    layers = [pictures, *network(pictures)]
    # The outermost features see the padding, not the picture.
    inner = [layer[..., 1:-1, 1:-1].permute(0, 2, 3, 1) for layer in layers]
    return [layer.reshape(groups, -1, layer.shape[-1]) for layer in inner]


def sample(cloud: Tensor, points: int) -> Tensor:
    return cloud[:, torch.randint(cloud.shape[1], (points,))]


def style_loss(clouds: list[Tensor], targets: list[Tensor]) -> Tensor:
    """The sliced Wasserstein distance of each layer, in units of the painting's own spread."""
    total = clouds[0].new_zeros(())
    for weight, cloud, target in zip(_LAYER_WEIGHTS, clouds, targets, strict=True):
        if cloud.shape[1] > _SAMPLES:
            cloud = sample(cloud, _SAMPLES)
        channels = cloud.shape[-1]
        # Directions drawn from the painting's own features find its motifs; random ones rarely do.
        directions = sample(target, min(_DIRECTIONS, 4 * channels))
        directions = functional.normalize(directions - sample(target, directions.shape[1]), dim=-1)
        ours = (directions @ cloud.transpose(1, 2)).sort(-1).values
        theirs = (directions @ sample(target, cloud.shape[1]).transpose(1, 2)).sort(-1).values
        spread = theirs.std(-1).mean(-1) + 1e-3
        total = total + weight * ((ours - theirs).abs().mean((1, 2)) / spread).mean()
    return total


def content_loss(painted: Tensor, photo_luma: Tensor) -> Tensor:
    """Keep the photo's shapes and light, and add no grain where it is flat."""
    ours, theirs = luma(painted), photo_luma
    total = _grain(painted, photo_luma) * 6 + (painted - painted.clamp(0, 1)).abs().mean() * 4
    for _ in range(3):
        ours, theirs = functional.avg_pool2d(ours, 2), functional.avg_pool2d(theirs, 2)
        total = total + (1 - _correlation(ours - blur(ours, 3), theirs - blur(theirs, 3))) * 0.4
    return total + (ours - theirs).square().mean() * 12


def _correlation(first: Tensor, second: Tensor) -> Tensor:
    first, second = first.flatten(1), second.flatten(1)
    calm = 1e-5  # two flat crops agree
    energy = (first.square().mean(1) + calm) * (second.square().mean(1) + calm)
    return (((first * second).mean(1) + calm) / energy.sqrt()).mean()


def _grain(painted: Tensor, photo_luma: Tensor) -> Tensor:
    """Total variation, weighted by how flat the photo is there."""
    activity = blur((photo_luma - blur(photo_luma, 5)).abs(), 7)
    flatness = torch.exp(-activity / 0.006)[..., 1:, 1:]
    variation = painted.diff(dim=2)[..., 1:].abs() + painted.diff(dim=3)[..., 1:, :].abs()
    return (variation * flatness).mean()

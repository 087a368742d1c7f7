"""Texture synthesis: turns a tile of noise into a seamless tile of a painting's strokes."""

import torch
from torch import Tensor
from torch.nn import functional

from scube_plugins.stylizers.strokes import TILE
from scube_training.stylizer.loss_network import LossNetwork
from scube_training.stylizer.losses import feature_clouds, style_loss


def synthesise_tile(vgg: LossNetwork, relief: Tensor, start: Tensor, steps: int) -> Tensor:
    """A flattened tile whose features are distributed like those of the painting's `relief`."""

    def clouds(strokes: Tensor) -> list[Tensor]:
        return feature_clouds(vgg, (0.5 + 0.12 * strokes).expand(1, 3, -1, -1), 1)

    target = clouds(relief)
    # Optimising a pyramid lets whole strokes form in tens of steps, not hundreds.
    levels = [start.new_zeros(1, 1, TILE >> level, TILE >> level) for level in range(3)]
    optimizer = torch.optim.Adam([level.requires_grad_() for level in levels], betas=(0.8, 0.95))

    def tile() -> Tensor:
        total = levels[-1]
        for level in reversed(levels[:-1]):
            wrapped = functional.pad(total, [2] * 4, "circular")
            doubled = functional.interpolate(wrapped, scale_factor=2, mode="bicubic")
            total = level * 0.6 + doubled[..., 4:-4, 4:-4]
        # The loss network's pooling can't see a checkerboard, so a blur rules one out.
        total = functional.pad(total + start.view(TILE, TILE) * 0.6, [1, 0, 1, 0], "circular")
        return functional.avg_pool2d(total, 2, stride=1)[0, 0]

    for step in range(steps):
        optimizer.param_groups[0]["lr"] = 0.3 * (1 - step / steps)
        optimizer.zero_grad()
        shift = torch.randint(TILE, (2,)).tolist()  # moves the seam, so that none forms
        style_loss(clouds(tile().roll(shift, (0, 1))), target).backward()
        optimizer.step()
    return tile().detach().flatten()

"""Photos and tiles as the painter's tensors."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

import scube
from scube.render.compositing import WORKING_SIDE
from scube_training.stylizer.brushwork import BLOCK, TILE_BLOCKS
from scube_training.stylizer.sketch import MAPS

SMALLEST_SIDE = 2 * BLOCK
RULER_RANGE = (TILE_BLOCKS // 2, 2 * TILE_BLOCKS)
SIDE_PER_BLOCK = WORKING_SIDE / TILE_BLOCKS


def as_planes(pixels: scube.Pixels) -> Tensor:
    return torch.tensor(pixels).permute(2, 0, 1)[None].contiguous() / 255


def sketch_inputs(scene: scube.Scene) -> tuple[Tensor, Tensor, Tensor]:
    """The photo and its maps, padded to whole blocks, and the ruler.

    The tile grows with the picture, so strokes have one size relative to it.
    """
    height, width, _ = scene.image.shape
    right, below = (max(-side % BLOCK, SMALLEST_SIDE - side) for side in (width, height))
    maps = torch.tensor(np.stack([getattr(scene, name) for name in MAPS]))[None]
    photo, maps = (
        functional.pad(each, (0, right, 0, below), "replicate")
        for each in (as_planes(scene.image), maps)
    )
    blocks = np.clip(int((height * width) ** 0.5 / SIDE_PER_BLOCK + 0.5), *RULER_RANGE)
    return photo, maps, torch.arange(1.0, blocks + 1)


def random_crops(pictures: list[Tensor], side: int) -> list[Tensor]:
    """The same random square of each. It also keeps strokes off the loss network's own grid."""
    top, left = (int(torch.randint(max(each - side, 0) + 1, ())) for each in pictures[0].shape[2:])
    return [each[..., top : top + side, left : left + side] for each in pictures]

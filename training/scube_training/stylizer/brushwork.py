"""Covers a photo with pieces of a seed's tile, each where its colour and direction fit.

The seamless tile is laid over the photo at many offsets, plain and transposed. Each block takes
the offset that fits best over its wide neighbourhood, so pieces are large and have free shapes.
"""

from collections.abc import Callable
from functools import reduce
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from scube_training.stylizer.planes import (
    edge_products,
    enlarged,
    length,
    mixed,
    shrunk,
    smooth,
    summed,
    to_rgb,
    to_ycc,
)

BLOCK = 16
"""The side of the squares that choose an offset, in pixels."""
TILE_BLOCKS = 20
"""The tile's side in blocks, on a picture of the working size."""

_OFFSETS = 24
_HABIT = 0.013
"""The lead of the first offset over the last. Without it, one piece recurs all along a sky."""
_COLOUR_WEIGHTS = (0.13, 0.45, 0.45)
_DIRECTION_WEIGHT = 0.025
_NEIGHBOURHOOD = 4.0
_RELIEF = 0.68
"""The share of the marks' light and shade that is kept."""
_TINT = 0.074
"""The mean chroma that a tile's marks are raised towards."""
_POPULARITY = 0.55
"""The share of a piece's mean fit that is taken off, so that no one motif is used everywhere."""


class Brushwork(NamedTuple):
    marks: Tensor
    """The tile without its broad colours, in RGB."""
    colours: Tensor
    """Each block's broad colour, in YCbCr."""
    direction: Tensor
    merit: Tensor
    """High for blocks with visible strokes and no large shape."""


def direction_of(products: Tensor) -> Tensor:
    return products[:, :2] / (products[:, 2:] + 5e-5)


def read_brushwork(tile: Tensor, scale: Tensor, motifs: Tensor, gains: Tensor) -> Brushwork:
    """Faint strokes are strengthened and harsh ones tamed.

    `motifs` scales the larger shapes, and `gains` the marks' Y, Cb and Cr.
    """
    half = to_ycc(shrunk(tile, 2))
    small = shrunk(half, 2)
    broad = smooth(small, 3.5 * scale, wrap=True)
    shapes = smooth(small, 0.9 * scale, wrap=True)
    products = shrunk(edge_products(half[:, :1]), 2)
    energies = torch.cat([products, length(shapes - broad).square()], 1)
    energies = smooth(energies, 1.6 * scale, wrap=True)
    fine, bold = (energies[:, 2:] + 1e-6).sqrt().split(1, 1)

    boost = (0.085 / (fine.mean() + 0.005)).clamp(1.0, 2.2)
    fine_gain = boost / (1 + (fine * boost / 0.17).square()).sqrt()
    bold_gain = 0.85 * motifs * boost / (1 + (bold * boost / 0.075).square()).sqrt()
    rest = (shapes - broad) * bold_gain - shapes * fine_gain
    # Colour that varies costs a picture less of its content than light that varies.
    tints = length((small * fine_gain + rest)[:, 1:]).mean()
    vivid = (_TINT / tints).clamp(1.0, 2.2)[None]
    weighted = (torch.cat([vivid * 0 + _RELIEF, vivid, vivid]) * gains)[:, None, None]
    # One matrix does in RGB what `weighted` does in YCbCr, which saves converting the whole tile.
    identity = torch.eye(3, device=tile.device)[None, :, :, None]
    tinting = to_rgb(to_ycc(identity) * weighted)[0, :, :, 0]
    marks = mixed(tinting, tile) * enlarged(fine_gain, 4) + enlarged(to_rgb(rest * weighted), 4)

    excess = (bold * bold - 1.2 * (bold * bold).mean()).relu()
    merit = 0.008 * (fine / fine.mean()).clamp(0.0, 1.1) - excess
    step = BLOCK // 4
    direction = direction_of(shrunk(energies, step))
    return Brushwork(marks, shrunk(broad, step), direction, shrunk(merit, step))


def offset_table(like: Tensor, side: Tensor) -> Tensor:
    """1×offsets×rows×columns: which of the tile's blocks each offset puts on each of the photo's.

    `side` is the tile's, in blocks. The transposed tile's blocks follow the plain one's.
    """
    numbers = torch.arange(_OFFSETS, device=like.device).float()[:, None, None]

    def along(count: int, step: float) -> Tensor:
        places = torch.arange(count, device=like.device) + (numbers * step * side).floor()
        return places - ((places + 0.5) / side).floor() * side

    # These two steps spread any number of points evenly over a square.
    rows, columns = along(like.shape[2], 0.754878), along(like.shape[3], 0.56984)
    view = numbers - (numbers / 2).floor() * 2
    return ((view * side + rows.transpose(1, 2)) * side + columns)[None]


def lay_brushwork(
    brushwork: Brushwork, colours: Tensor, direction: Tensor, offsets: Tensor, scale: Tensor
) -> tuple[Tensor, Tensor]:
    """The marks at the photo's size, and the broad colour that each block's piece had."""
    weights = colours.new_tensor(_COLOUR_WEIGHTS)[:, None, None]
    bias = brushwork.merit - (weights * brushwork.colours.square()).sum(1, keepdim=True)
    plain = torch.cat([brushwork.colours, brushwork.direction, bias], 1)
    turned = plain.transpose(2, 3) * plain.new_tensor([1, 1, 1, -1, 1, 1])[:, None, None]
    pieces = torch.cat([plain.flatten(2), turned.flatten(2)], 2)[0].T
    wanted = [2 * weights * colours, _DIRECTION_WEIGHT * direction, colours[:, :1] * 0 + 1]
    wishes = torch.cat(wanted, 1)
    wishes = wishes - _POPULARITY * wishes.mean((2, 3), keepdim=True)
    fits = (functional.embedding(offsets.long(), pieces) * wishes.permute(0, 2, 3, 1)).sum(4)
    habit = _HABIT * torch.linspace(1, 0, _OFFSETS, device=fits.device)[:, None, None] ** 2
    best = (smooth(fits, _NEIGHBOURHOOD * scale) + 0.08 * fits + habit).argmax(1, keepdim=True)

    # A block blends the pieces chosen at its four corners, which mostly agree.
    padded = functional.pad(best.float(), (0, 1, 0, 1), "replicate")
    halves = (slice(None, -1), slice(1, None))
    corners = torch.cat([padded[..., rows, columns] for rows in halves for columns in halves], 1)
    chosen = offsets.gather(1, corners.long())[0].long()
    broad = functional.embedding(chosen, pieces[:, :3]).mean(0).permute(2, 0, 1)[None]
    return _blend(brushwork.marks, chosen), broad


def _blend(marks: Tensor, chosen: Tensor) -> Tensor:
    """Where pieces meet, the bolder mark lies on top, so the join follows the strokes."""
    height = (summed(marks * marks) + 1e-6).sqrt()
    height = height / height.mean() + 0.5
    colours, boldness = _in_blocks(marks), _in_blocks(height * height * height)
    inward = ((torch.arange(BLOCK, device=marks.device) + 0.5) / BLOCK).square()
    sides = [inward.flip(0), inward]
    windows = [(down[:, None] * across).flatten() for down in sides for across in sides]
    shares = [boldness(each) * window for each, window in zip(chosen, windows, strict=True)]
    unit = 1 / reduce(torch.add, shares)
    pieces = (colours(each) * (share * unit) for each, share in zip(chosen, shares, strict=True))
    laid = reduce(torch.add, pieces).unflatten(3, (BLOCK, BLOCK)).transpose(2, 3)
    return laid.flatten(3, 4).flatten(1, 2)[None]


def _in_blocks(planes: Tensor) -> Callable[[Tensor], Tensor]:
    """A look-up from rows × columns of block numbers to C × rows × columns × their pixels."""
    blocks = planes[0].unflatten(2, (-1, BLOCK)).unflatten(1, (-1, BLOCK)).transpose(2, 3)
    turned = planes[0].transpose(1, 2).unflatten(2, (-1, BLOCK)).unflatten(1, (-1, BLOCK))
    both = torch.cat([blocks, turned.transpose(2, 3)], 1).flatten(3).flatten(1, 2)
    return lambda numbers: both.index_select(1, numbers.flatten()).unflatten(1, numbers.shape)

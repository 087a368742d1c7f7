"""What the painter works out once for a photo, whichever seeds are then tried on it."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from scube_training.stylizer.brushwork import BLOCK, TILE_BLOCKS, direction_of, offset_table
from scube_training.stylizer.colours import colour_groups, group_means, snapped
from scube_training.stylizer.planes import (
    edge_products,
    enlarged,
    length,
    luma,
    mixed,
    ramp,
    shrunk,
    smooth,
    summed,
    to_rgb,
    to_ycc,
)

MAPS = ("subject", "faces", "skin", "text")
"""The Scene's maps that a sketch reads, in this order."""

_CUES = 5
_USUAL_AMOUNT = 1.35
"""Of paint, at α = 2."""
_SHARPENING = 0.8
_THICK = 1.4
"""How much of a seed's marks a place takes where the paint hides the photo."""
_LEVEL = (-0.45, 0)
"""Where the photo has no direction, strokes lie level, as a painter's do in a sky or on water."""


class Sketch(NamedTuple):
    """Pictures are 1×C×H×W. Colours are in YCbCr unless stated."""

    pixels: Tensor
    """The photo, in RGB."""
    groups: Tensor
    """Each pixel's share in each group of colours, at half size."""
    centres: Tensor
    areas: Tensor
    recolouring: Tensor
    """How much of a seed's colour each place takes, at half size."""
    finish: Tensor
    """The change in light and saturation that every seed makes, at half size."""
    sharpening: Tensor
    """The fine part of that change in light."""
    texturing: Tensor
    """How much of a seed's marks each place takes."""
    cover: Tensor
    """How far paint replaces the photo's own detail."""
    order: Tensor
    """How soon paint reaches each place as the strength rises: calm, outer places come first."""
    underpaint: Tensor
    """From the photo to the ground that the marks lie on, in RGB."""
    block_colours: Tensor
    direction: Tensor
    offsets: Tensor


class Sketcher(nn.Module):
    """The learned part says how much colour and how much paint each place can take.

    It only scales what the Scene allows, so no α puts paint on a face or a word.
    """

    def __init__(self) -> None:
        super().__init__()
        self.cues = nn.Conv2d(_CUES, 16, 1)
        self.amounts = nn.Conv2d(16, 2, 1)
        for parameter in self.amounts.parameters():
            nn.init.zeros_(parameter)

    def forward(self, photo: Tensor, maps: Tensor, ruler: Tensor) -> Sketch:
        """`photo`'s sides are multiples of a block. `ruler` counts the tile's blocks from 1."""
        scale = ruler[-1] / TILE_BLOCKS
        half = to_ycc(shrunk(photo, 2))
        light, groups = half[:, :1], colour_groups(half)
        subject, faces, skin, text = shrunk(maps, 2).split(1, 1)
        spared = _spared(faces, skin, text, groups, scale)
        focus = ramp(snapped(subject, groups, 2.2 * scale), 0.3, 0.7)
        radius = _radius(light)
        outer = radius * radius / 2 * (1 - focus)

        products = shrunk(edge_products(light), 2)
        busy = ramp((smooth(products[:, 2:], 1.5 * scale) + 1e-6).sqrt(), 0.03, 0.22)
        small = shrunk(torch.cat([focus, light, summed(half[:, 1:].abs())], 1), 2)
        cues = torch.cat([small, busy, busy * small[:, :1]], 1)
        learned = 2 * self.amounts(self.cues(cues * 2 - 1).tanh()).sigmoid()
        calm = 0.2 + 0.8 * (1 - busy).square()
        colour_amount, paint_amount, calm = enlarged(torch.cat([learned, calm], 1), 2).split(1, 1)

        # A colour that is mostly the subject's stays everywhere, which leaves no halo around it.
        taken = (spared + focus).clamp(0.0, 1.0)
        means = group_means(groups, torch.cat([half, focus, spared, taken], 1))
        free_groups = (1 - 0.7 * ramp(means[:, 3], 0.35, 0.8)) * (1 - ramp(means[:, 4], 0.2, 0.6))
        by_group = torch.stack([free_groups, ramp(means[:, 5], 0.25, 0.6)])
        free, shared = mixed(by_group, groups).split(1, 1)
        near = _around(spared, 1.6 * scale)
        # Near a person, such a colour is likely hair, a hand or a sleeve that the maps missed.
        bodily = shared * ramp(_around((faces + skin).clamp(0.0, 1.0), 9 * scale), 0.02, 0.12)
        allowed = (1 - spared) * (1 - bodily) * ramp(light, 0.01, 0.18) * ramp(light, 0.99, 0.9)
        surround = allowed * (1 - focus)
        ground, sunken = _ground(half, surround, scale)
        remote = ramp(radius - 0.25 * _around(taken, 4 * scale), 0.4, 0.85)
        hidden = remote * surround * sunken * free * paint_amount.clamp(0.0, 1.0)
        # Elsewhere, marks go where the photo says least, so what it shows stays legible.
        glaze = allowed * calm * (0.62 + 1.4 * outer) * (1 - 0.93 * focus)
        marks = (glaze + (_THICK - glaze).relu() * hidden) * paint_amount
        room = smooth(shrunk(glaze, 4), 2 * scale)
        room = enlarged((room / (room.mean() + 1e-3) - 1).clamp(-1.0, 0.6), 4)
        order = radius + 0.25 * room + 0.5 * (paint_amount - _USUAL_AMOUNT)
        cover = allowed * (1 - 0.9 * focus) * paint_amount.clamp(0.0, 1.0)
        crispness = (_SHARPENING * (1 - remote) + 0.5 * focus) * (1 - 0.7 * spared)

        halves = (marks, cover, hidden, order, crispness)
        marks, cover, hidden, order, crispness = (enlarged(each, 2) for each in halves)
        sharpening = crispness * _sharpening(luma(photo), scale)
        direction = direction_of(smooth(shrunk(products, BLOCK // 4), 1.0 * scale))
        return Sketch(
            pixels=photo,
            groups=groups,
            centres=means[:, :3],
            areas=groups.flatten(2)[0].mean(1),
            recolouring=allowed * free * (1.2 - 0.8 * focus) * ramp(near, 0.9, 0.1) * colour_amount,
            finish=_finish(half, focus, outer) * (1 - spared),
            sharpening=sharpening,
            texturing=marks,
            cover=cover,
            order=order,
            underpaint=(enlarged(to_rgb(ground), 8) - photo) * hidden,
            block_colours=shrunk(half, BLOCK // 2),
            direction=direction + direction.new_tensor(_LEVEL)[:, None, None],
            offsets=offset_table(direction, ruler[-1]),
        )


def _around(plane: Tensor, sigma: Tensor) -> Tensor:
    """A wide blur, made at a quarter of the size."""
    return enlarged(smooth(shrunk(plane, 4), sigma), 4)


def _spared(faces: Tensor, skin: Tensor, text: Tensor, groups: Tensor, scale: Tensor) -> Tensor:
    """What is surely a face or a word, and the doubtful parts that share its colours.

    A detector's maps are generous, and sparing all of them would leave an unpainted halo.
    """
    likely = ramp(faces + skin + text, 0.15, 0.5)
    alike = ramp(snapped(likely, groups, 2.2 * scale), 0.35, 0.7)
    sure = ramp(faces, 0.45, 0.75) + ramp(text, 0.55, 0.85)
    return (sure + likely * alike).clamp(0.0, 1.0)


def _sharpening(light: Tensor, scale: Tensor) -> Tensor:
    """Strong edges are sharpened least, or they would get a halo."""
    once = functional.avg_pool2d(shrunk(light, 2), 3, 1, 1, count_include_pad=False)
    twice = functional.avg_pool2d(once, 3, 1, 1, count_include_pad=False)
    detail = light - enlarged(once + (twice - once) * ramp(scale, 0.6, 1), 2)
    return detail / (1 + 7 * detail.abs())


def _ground(colours: Tensor, surround: Tensor, scale: Tensor) -> tuple[Tensor, Tensor]:
    """The surround's broad colours at a quarter of the size, and how far each pixel sinks in them.

    Clutter does. A shape that stands out, such as a tree against the sky, would leave a smear.
    """
    weights = surround + 0.02
    sums = smooth(shrunk(torch.cat([colours * weights, weights], 1), 4), 1.25 * scale)
    ground = sums[:, :3] / sums[:, 3:]
    excess = smooth(shrunk(colours, 2) - enlarged(ground, 2), 0.45 * scale)
    contrast = length(excess * excess.new_tensor([1, 1.5, 1.5])[:, None, None])
    return ground, enlarged(ramp(smooth(contrast, 0.4 * scale), 0.22, 0.085), 2)


def _radius(like: Tensor) -> Tensor:
    """0 at the centre, and 1 in the middle of each side."""
    down, across = (torch.arange(side, device=like.device).float() for side in like.shape[2:])
    squares = (2 * down[:, None] / down[-1] - 1).square() + (2 * across / across[-1] - 1).square()
    return squares.sqrt()


def _finish(colours: Tensor, focus: Tensor, outer: Tensor) -> Tensor:
    """Opens up a dark or flat photo, and lifts the subject. Black and white stay in place."""
    light, chroma = colours.split([1, 2], 1)
    mean = light.mean()
    exposure = (1.0 * (0.48 - mean)).clamp(-0.15, 0.25) + 0.08
    lift = exposure + 0.28 * focus - 0.55 * outer + 0.4 * (light - mean)
    return torch.cat([light * (1 - light) * lift, (0.46 + 0.12 * focus) * chroma], 1)

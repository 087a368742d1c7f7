"""What the painter works out once for a photo, whichever seeds are then tried on it."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from scube_training.stylizer.brushwork import BLOCK, TILE_BLOCKS, direction_of, offset_table
from scube_training.stylizer.colours import colour_groups, group_means, snapped
from scube_training.stylizer.planes import edge_products, enlarged, ramp, shrunk, smooth, to_ycc

MAPS = ("subject", "faces", "skin", "text")
"""The Scene's maps that a sketch reads, in this order."""

_CUES = 5


class Sketch(NamedTuple):
    """Pictures are 1×C×H×W in YCbCr."""

    colours: Tensor
    groups: Tensor
    """Each pixel's share in each group of colours, at half size."""
    centres: Tensor
    areas: Tensor
    recolouring: Tensor
    """How much of a seed's colour each place takes, at half size."""
    texturing: Tensor
    """How much of its marks, for each channel."""
    cover: Tensor
    """How far paint replaces the photo's own detail."""
    to_dark: Tensor
    """From the photo to the darker of the two tones around each pixel."""
    to_light: Tensor
    """From the darker tone to the lighter."""
    tone: Tensor
    """Where the pixel lies between the two, from 0 to 1."""
    finish: Tensor
    """The change in light and saturation that every seed makes."""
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
        colours = to_ycc(photo)
        half = shrunk(colours, 2)
        light, fine_light = half[:, :1], colours[:, :1]
        groups = colour_groups(half)
        subject, faces, skin, text = shrunk(maps, 2).split(1, 1)
        spared = _spared(faces, skin, text, groups, scale)
        focus = ramp(snapped(subject, groups, 2.2 * scale), 0.3, 0.7)

        products = shrunk(edge_products(light), 2)
        busy = ramp((smooth(products[:, 2:], 1.5 * scale) + 1e-6).sqrt(), 0.03, 0.25)
        small = shrunk(torch.cat([focus, light, half[:, 1:].abs().sum(1, keepdim=True)], 1), 2)
        cues = torch.cat([small, busy, busy * small[:, :1]], 1)
        learned = enlarged(2 * self.amounts(self.cues(cues * 2 - 1).tanh()).sigmoid(), 2)
        colour_amount, paint_amount = learned.split(1, 1)

        # A colour that is mostly the subject's stays everywhere, which leaves no halo around it.
        means = group_means(groups, torch.cat([half, focus, spared], 1))
        free_groups = (1 - 0.7 * ramp(means[:, 3], 0.35, 0.8)) * (1 - ramp(means[:, 4], 0.2, 0.6))
        free = (free_groups[None] @ groups.flatten(2)).unflatten(2, half.shape[2:])
        near = enlarged(smooth(shrunk(spared, 4), 1.6 * scale), 4)
        allowed = (1 - spared) * ramp(light, 0.01, 0.18) * ramp(light, 0.99, 0.9)
        marks = allowed * (1 - 0.7 * enlarged(busy, 2)) * (1 - 0.88 * focus) * paint_amount
        cover = allowed * (1 - 0.85 * focus) * paint_amount.clamp(0.0, 1.0)
        marks, cover, full_focus, spared = enlarged(
            torch.cat([marks, cover, focus, spared], 1), 2
        ).split(1, 1)
        # Colour that varies costs a picture less of its content than light that varies.
        colour_marks = marks * (1 - full_focus) * 1.7

        dark, span = _two_tones(half, scale)
        tone = (fine_light - dark[:, :1] - span[:, :1] / 2) / (span[:, :1].relu() + 0.01)
        return Sketch(
            colours=colours,
            groups=groups,
            centres=means[:, :3],
            areas=groups.mean((0, 2, 3)),
            recolouring=allowed * free * (1 - 0.6 * focus) * ramp(near, 0.9, 0.1) * colour_amount,
            texturing=torch.cat([marks * 0.85, colour_marks, colour_marks], 1),
            cover=cover,
            to_dark=dark - colours,
            to_light=span,
            tone=0.5 + 1.3 * tone.clamp(-1.5, 1.5),
            finish=_finish(colours, dark + span / 2, full_focus, spared),
            block_colours=shrunk(half, BLOCK // 2),
            direction=direction_of(smooth(shrunk(products, BLOCK // 4), 1.0 * scale)),
            offsets=offset_table(shrunk(products, BLOCK // 4), ruler[-1]),
        )


def _spared(faces: Tensor, skin: Tensor, text: Tensor, groups: Tensor, scale: Tensor) -> Tensor:
    """What is surely a face or a word, and the doubtful parts that share its colours.

    A detector's maps are generous, and sparing all of them would leave an unpainted halo.
    """
    likely = ramp(faces + skin + text, 0.15, 0.5)
    alike = ramp(snapped(likely, groups, 2.2 * scale), 0.35, 0.7)
    sure = ramp(faces, 0.45, 0.75) + ramp(text, 0.55, 0.85)
    return (sure + likely * alike).clamp(0.0, 1.0)


def _two_tones(half: Tensor, scale: Tensor) -> tuple[Tensor, Tensor]:
    """The mean darker colour around each pixel, and the step from it to the mean lighter one.

    Snapping to these flattens detail and sharpens edges, and can't overshoot into a halo.
    """

    def nearby(planes: Tensor) -> Tensor:
        once = functional.avg_pool2d(planes, 3, 1, 1, count_include_pad=False)
        twice = functional.avg_pool2d(once, 3, 1, 1, count_include_pad=False)
        return once + (twice - once) * ramp(scale, 0.6, 1)

    mean = nearby(half)
    is_light = ((half[:, :1] - mean[:, :1]) * 60).sigmoid().clamp(0.01, 0.99)
    lights, share = nearby(torch.cat([half * is_light, is_light], 1)).split([3, 1], 1)
    dark = (mean - lights) / (1 - share)
    return enlarged(dark, 2), enlarged(lights / share - dark, 2)


def _finish(colours: Tensor, soft: Tensor, focus: Tensor, spared: Tensor) -> Tensor:
    """Opens up a dark or flat photo, and lifts the subject. Black and white stay in place."""
    light, chroma = colours.split([1, 2], 1)
    mean = light.mean()
    down, across = (torch.arange(side, device=light.device).float() for side in light.shape[2:])
    corners = (down[:, None] / down[-1] - 0.5).square() + (across / across[-1] - 0.5).square()
    exposure = (0.8 * (0.5 - mean)).clamp(-0.05, 0.2) + 0.08
    lift = exposure + 0.1 * focus - 0.6 * corners * (1 - focus) + 0.6 * (light - mean)
    change = light * (1 - light) * lift + 0.15 * focus * (light - soft[:, :1])
    return torch.cat([change, 0.3 * chroma], 1) * (1 - spared)

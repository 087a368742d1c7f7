"""What the painter needs to know of a photo. It is worked out once, and serves every seed."""

import math
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from scube_plugins.stylizers.palette import CHROMA_SPREAD_FLOOR, LUMA_SPREAD_FLOOR
from scube_training.stylizer.planes import blur, enlarged, halved, mix, positions, to_ycc

_SKIN_AXES = ((-0.56, 0.83), (0.83, 0.56))
"""In Cb and Cr: along skin's hue, and across it."""
_CAST_REMOVED = (1, 0.85, 0.85)
_EDGE_NOISE = (2e-3, 4e-4, 4e-4)
_GAZE_PULL, _SUBJECT_PULL = 0.65, 0.85
_DIRECTIONS = 8
_SKY_FREEDOM = 0.38
_FAINT_CAST = 0.07


class Survey(NamedTuple):
    """N×C×H×W planes. The first five have the photo's size, and the rest half of it."""

    light: Tensor
    chroma: Tensor
    detail: Tensor
    """The light, less its blur."""
    colours: Tensor
    """Luma and chroma, standardised over the whole photo, with faint texture smoothed away."""
    direction: Tensor
    """The cosine and sine of the way that the contours run."""
    broad_colours: Tensor
    """`colours`, blurred. A stroke takes the one at its middle."""
    forms: Tensor
    """The share by which the light exceeds its surroundings'."""
    outlines: Tensor
    """1 on the dark side of an edge."""
    freedom: Tensor
    """How far strokes may stray from the photo's colours: 0 on skin and where it is blank."""
    texture: Tensor
    """0 on a clear sky and on skin, where a bristle's mark would look like a fault."""
    focus: Tensor
    """1 on the subject, falling to 0 where nobody looks."""
    skin: Tensor
    bareness: Tensor
    """1 where the photo is pure black or white, which no palette should change."""
    whiteness: Tensor

    def by_focus(self, amount: tuple[float, float]) -> Tensor:
        """From the first amount on the surround, to the second on the subject."""
        return amount[0] + (amount[1] - amount[0]) * self.focus


def survey(photo: Tensor, saliency: Tensor, subject: Tensor) -> Survey:
    """`photo`: N×3×H×W in [0, 1], H and W multiples of 8. The maps are N×h×w, of any size."""
    ycc = to_ycc(photo)
    half = halved(ycc)
    coarse = halved(half, 2)
    soft = blur(half[:, :1], 3)
    gaze, outline = (
        functional.interpolate(each[:, None], coarse.shape[2:], mode="bilinear")
        for each in (saliency, subject)
    )
    gaze = blur(blur(gaze.sqrt(), 3), 5)
    gaze = gaze / (gaze.amax((2, 3), keepdim=True) + 1e-3)
    outline = ((_snapped(outline, coarse, half) - 0.15) / 0.6).clamp(0, 1)
    # The less there is of a subject, the more the middle stands in for one.
    centre_pull = (0.75 - 3 * outline.mean((2, 3), keepdim=True)).clamp(min=0.45)
    attention = enlarged(1 - (1 - centre_pull * _centre(gaze)) * (1 - _GAZE_PULL * gaze), 4)
    # Sand and wood have skin's colour too, but are seldom looked at.
    looked_at = torch.maximum(outline, enlarged((gaze * 2.5 - 0.25).clamp(0, 1), 4))
    skin = enlarged(_skin_coloured(halved(half), halved(outline))) * looked_at
    focus = 1 - (1 - attention) * (1 - _SUBJECT_PULL * outline)
    centre, spread = _statistics(coarse)
    broad = blur((half - centre) / spread, 3)
    busy, shaded = _busy(half[:, :1] - soft), _shaded(coarse)
    bareness = _bare(soft)
    open_to_strokes = (1 - skin) * (1 - bareness)
    texture = enlarged(busy, 4) * open_to_strokes
    surroundings = enlarged(blur(blur(halved(soft), 3), 5))
    return Survey(
        light=ycc[:, :1],
        chroma=ycc[:, 1:],
        detail=ycc[:, :1] - enlarged(soft),
        colours=_simplified((ycc - centre) / spread, broad, focus),
        direction=_direction(broad),
        broad_colours=broad,
        forms=((soft - surroundings) / (surroundings + 0.1)).clamp(-0.6, 0.6),
        outlines=((blur(soft, 5) - soft) * 16 - 0.15).relu().tanh() * texture,
        freedom=enlarged(torch.maximum(busy, _SKY_FREEDOM * shaded), 4) * open_to_strokes,
        texture=texture,
        focus=focus,
        skin=skin,
        bareness=bareness,
        whiteness=torch.exp(-((1 - soft) / 0.25).square()),
    )


def _statistics(ycc: Tensor) -> tuple[Tensor, Tensor]:
    """What to subtract, and what to divide by. Most of a colour cast goes."""
    mean = ycc.mean((2, 3), keepdim=True)
    variance = (ycc - mean).square().mean((2, 3), keepdim=True)
    luma_spread = variance[:, :1].sqrt() + LUMA_SPREAD_FLOOR
    chroma_spread = variance[:, 1:].mean(1, keepdim=True).sqrt() + CHROMA_SPREAD_FLOOR
    centre = mean * ycc.new_tensor(_CAST_REMOVED).view(3, 1, 1)
    return centre, torch.cat([luma_spread, chroma_spread, chroma_spread], 1)


def _simplified(colours: Tensor, broad: Tensor, focus: Tensor) -> Tensor:
    """Faint texture takes its mean, so a palette gives it one colour and not a mottle."""
    variance = blur((halved(colours) - broad).square().sum(1, keepdim=True), 3)
    faint = 0.4 - 0.3 * focus
    flatness = 0.8 * faint / (variance + faint)
    return colours * enlarged(1 - flatness) + enlarged(broad * flatness)


def _snapped(outline: Tensor, coarse: Tensor, half: Tensor) -> Tensor:
    """A guided filter (He, Sun and Tang) that moves a coarse outline onto the photo's edges."""
    mean, outline_mean = blur(coarse, 5), blur(outline, 5)
    cross = blur(coarse * outline, 5) - mean * outline_mean
    noise = torch.diag(coarse.new_tensor(_EDGE_NOISE))[..., None, None]
    a, b, c = (
        blur(coarse * coarse[:, [row]], 5) - mean * mean[:, [row]] + noise[row] for row in range(3)
    )
    # Cramer's rule: ONNX has no solver.
    cofactors = [torch.linalg.cross(*pair, dim=1) for pair in ((b, c), (c, a), (a, b))]
    slopes = torch.cat([_dot(each, cross) for each in cofactors], 1) / _dot(cofactors[0], a)
    offset = outline_mean - _dot(slopes, mean)
    return _dot(enlarged(blur(slopes, 3), 4), half) + enlarged(blur(offset, 3), 4)


def _dot(first: Tensor, second: Tensor) -> Tensor:
    return (first * second).sum(1, keepdim=True)


def _centre(planes: Tensor) -> Tensor:
    """1 in the middle, falling to nearly 0 in the corners."""
    y, x = ((each + 0.5) / (each + 0.5).mean((2, 3)) - 1 for each in positions(planes))
    return torch.exp(-(x.square() + y.square()) * 1.1)


def _busy(detail: Tensor) -> Tensor:
    """At a quarter of `detail`'s size: 0 on a clear sky."""
    # The calmest neighbour decides, so that strokes don't spill from an outline into the sky.
    calmest = -_dilated(-halved(detail.abs(), 2), 3)
    return 1 - torch.exp(-(blur(calmest, 3) / 0.0045).square())


def _shaded(coarse: Tensor) -> Tensor:
    """0 where nothing changes for a long way around, as on a backdrop or a page."""
    across, down = _slopes(coarse)
    return 1 - torch.exp(-blur(_dot(across, across) + _dot(down, down), 5) / 0.003**2)


def _slopes(planes: Tensor) -> tuple[Tensor, Tensor]:
    padded = functional.pad(planes, [1] * 4, "replicate")
    across = padded[..., 1:-1, 2:] - padded[..., 1:-1, :-2]
    return across, padded[..., 2:, 1:-1] - padded[..., :-2, 1:-1]


def _skin_coloured(ycc: Tensor, subject: Tensor) -> Tensor:
    """Skin of every tone has one hue, and a like chroma once that is divided by its luma."""
    relative = ycc[:, 1:] / (ycc[:, :1].abs() + 0.08)
    along, across = mix(ycc.new_tensor(_SKIN_AXES), relative).chunk(2, 1)
    in_range = ((along - 0.015) / 0.04).clamp(0, 1) * ((0.55 - along) / 0.15).clamp(0, 1)
    likeness = in_range * torch.exp(-(across / (0.04 + 0.35 * along.abs())).square())
    # Dark skin may show no colour at all, under cool light or in a graded photo.
    colourless = torch.exp(-_dot(relative, relative) / 0.06**2)
    likeness = torch.maximum(likeness, colourless * ((0.42 - ycc[:, :1]) / 0.15).clamp(0, 1))
    likeness = torch.maximum(likeness, subject * _in_coloured_light(relative, 1 - subject))
    # Highlights and shadows on a face count as skin too: a mask with holes leaves blotches.
    return (blur(_closed(blur(likeness, 3), 7), 3) * 1.4).clamp(max=1)


def _in_coloured_light(chroma: Tensor, surround: Tensor) -> Tensor:
    """1 where a place shares the surround's strong cast. Under such light, skin has any hue."""
    weights = surround / (surround.sum((2, 3), keepdim=True) + 1)
    cast = (chroma * weights).sum((2, 3), keepdim=True)
    strength = _dot(cast, cast).sqrt() + 1e-6
    shared = _dot(chroma, cast) / strength
    return ((torch.minimum(shared, strength) - _FAINT_CAST) / _FAINT_CAST).clamp(0, 1)


def _bare(light: Tensor) -> Tensor:
    """Print counts as part of its white page, so that it gets no halo."""
    white = torch.exp(-((1 - light) / 0.03).square())
    is_page = (white.mean((2, 3), keepdim=True) * 10 - 2.2).clamp(0, 1)
    page = enlarged(blur(_closed(halved(white, 2), 15), 3) * is_page * 1.5, 4).clamp(max=1)
    return torch.maximum(torch.exp(-(light / 0.07).square()) + white, page)


def _closed(mask: Tensor, size: int) -> Tensor:
    """With its holes filled."""
    return -_dilated(-_dilated(mask, size), size)


def _dilated(planes: Tensor, size: int) -> Tensor:
    """Each place's largest neighbour."""
    return functional.max_pool2d(planes, size, stride=1, padding=size // 2)


def _direction(broad: Tensor) -> Tensor:
    """From the structure tensor. Each of the few directions has its own unbroken run of strokes."""
    across, down = _slopes(broad)
    doubled = torch.cat([_dot(down, down) - _dot(across, across), -2 * _dot(across, down)], 1)
    doubled = halved(doubled / (_dot(doubled, doubled) + 1e-6) ** 0.25, 2)
    near = blur(doubled, 3)
    # Where the photo has no direction, strokes take that of the nearest contour, or lie level.
    cos, sin = enlarged(near + blur(blur(near, 7), 7), 8).chunk(2, 1)
    step = math.pi / _DIRECTIONS
    angle = (torch.atan2(sin, cos + 0.01) / (2 * step)).round() * step
    return torch.cat([angle.cos(), angle.sin()], 1)

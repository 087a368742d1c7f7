"""What the painter needs to know of a photo. It is worked out once, and serves every seed."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from scube_plugins.stylizers.palette import CHROMA_SPREAD_FLOOR, LUMA_SPREAD_FLOOR
from scube_plugins.stylizers.strokes import TILE
from scube_training.stylizer.planes import blur, enlarged, halved, mix, positions, to_ycc

FINER = 3
"""A look-up in a tile this much finer is as smooth as a bilinear one, and far faster."""

_SKIN_AXES = ((-0.56, 0.83), (0.83, 0.56))
"""In Cb and Cr: along skin's hue, and across it."""
_CAST_REMOVED = (1, 0.85, 0.85)
_EDGE_NOISE = (2e-3, 4e-4, 4e-4)
_GAZE_PULL, _SUBJECT_PULL = 0.65, 0.85


class Survey(NamedTuple):
    """N×C×H×W planes. The first five have the photo's size, and the rest half of it."""

    light: Tensor
    chroma: Tensor
    detail: Tensor
    """The light, less its blur."""
    colours: Tensor
    """Luma and chroma, standardised over the whole photo, with faint texture smoothed away."""
    places: Tensor
    """Each pixel's index into a seed's tile of strokes, once that is `FINER`."""
    forms: Tensor
    """The blurred light, less a much wider blur."""
    outlines: Tensor
    """1 on the dark side of an edge."""
    freedom: Tensor
    """0 on a clear sky and on skin, where a stroke would look like a fault."""
    focus: Tensor
    """1 on the subject, falling to 0 where nobody looks."""
    skin: Tensor
    darkness: Tensor
    """1 where the photo is black."""
    whiteness: Tensor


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
    skin = enlarged(_skin_coloured(halved(half))) * looked_at
    freedom = enlarged(_busy(half[:, :1] - soft), 4) * (1 - skin)
    focus = 1 - (1 - attention) * (1 - _SUBJECT_PULL * outline)
    centre, spread = _statistics(coarse)
    return Survey(
        light=ycc[:, :1],
        chroma=ycc[:, 1:],
        detail=ycc[:, :1] - enlarged(soft),
        colours=_simplified((ycc - centre) / spread, (half - centre) / spread, focus),
        places=_places((coarse - centre) / spread),
        forms=soft - enlarged(blur(blur(coarse[:, :1], 3), 3), 4),
        outlines=((blur(soft, 5) - soft) * 16 - 0.15).relu().tanh() * freedom,
        freedom=freedom,
        focus=focus,
        skin=skin,
        darkness=torch.exp(-(soft / 0.07).square()),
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


def _simplified(colours: Tensor, half: Tensor, focus: Tensor) -> Tensor:
    """Flat regions take their mean, so a palette gives them one colour and not a mottle."""
    mean = blur(half, 5)
    variance = blur((half - mean).square().sum(1, keepdim=True), 3)
    faint = 1.5 - 1.2 * focus
    flatness = 0.85 * faint / (variance + faint)
    return colours * enlarged(1 - flatness) + enlarged(mean * flatness)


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
    calmest = -functional.max_pool2d(-halved(detail.abs(), 2), 3, stride=1, padding=1)
    return 1 - torch.exp(-(blur(calmest, 3) / 0.0045).square())


def _skin_coloured(ycc: Tensor) -> Tensor:
    """Skin of every tone has one hue, and a like chroma once that is divided by its luma."""
    relative = ycc[:, 1:] / (ycc[:, :1].abs() + 0.08)
    along, across = mix(ycc.new_tensor(_SKIN_AXES), relative).chunk(2, 1)
    in_range = ((along - 0.015) / 0.04).clamp(0, 1) * ((0.55 - along) / 0.15).clamp(0, 1)
    likeness = in_range * torch.exp(-(across / (0.04 + 0.35 * along.abs())).square())
    # Dark skin may show no colour at all, under cool light or in a graded photo.
    colourless = torch.exp(-_dot(relative, relative) / 0.06**2)
    likeness = torch.maximum(likeness, colourless * ((0.42 - ycc[:, :1]) / 0.15).clamp(0, 1))
    # Highlights and shadows on a face count as skin too: a mask with holes leaves blotches.
    return (blur(blur(likeness, 3), 3) * 1.6).clamp(max=1)


def _places(coarse: Tensor) -> Tensor:
    """The tile is repeated over the picture, and displaced by its broad colours."""
    shapes = blur(blur(coarse, 3), 3)
    shift = shapes[:, :1] * 7 + shapes[:, 1:] * 4
    # The slow waves keep the repeats from lining up.
    rows, columns = positions(shift)
    waves = torch.cat(torch.broadcast_tensors(torch.sin(rows / 9), torch.sin(columns / 11)), 1)
    shift = enlarged((shift + 7 * waves) / TILE, 8)
    rows, columns = positions(shift)
    x, y = shift[:, :1] + columns / TILE, shift[:, 1:] + rows / TILE
    side = TILE * FINER
    x, y = (((turn - turn.floor()) * (side - 0.01)).floor() for turn in (x, y))
    return (y * side + x).long()

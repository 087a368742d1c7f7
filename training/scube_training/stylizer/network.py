"""The painter: a small U-Net that bends a photo's light, and a palette that repaints it.

A seed is a style vector: a palette, a seamless tile of strokes, and a scale and shift for each
layer's channels. The tile is warped along the photo's shapes and fades on skin and sky. There is
no instance norm, so a training crop behaves as it does in the whole picture, and a flat sky's
noise is never scaled up.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from scube_plugins.stylizers.palette import (
    CHROMA_SPREAD_FLOOR,
    COLOURS,
    LUMA_SPREAD_FLOOR,
    RGB_TO_YCC,
)
from scube_plugins.stylizers.strokes import TILE

_WIDTHS = (32, 32, 16)
_HEAD_INPUTS, _HEAD_OUTPUTS = 16, 4
_LAYER_SIZES = [*(2 * width for width in _WIDTHS), _HEAD_INPUTS * _HEAD_OUTPUTS]
LAYER_VECTOR_SIZE = sum(_LAYER_SIZES)
STYLE_PARTS = (COLOURS * 3, COLOURS * 3, COLOURS, TILE * TILE, LAYER_VECTOR_SIZE)
"""Palette, logit weights, logit bias, tile, layers."""

_LUMA_KEPT = 0.45
"""The share of the photo's own luma in the result, which keeps its contrast under any palette."""
_SATURATION = 1.2
_RELIEF = 0.1
_FINER = 3
_SKIN_SPARED = 0.8
_SKIN_AXES = ((-0.56, 0.83), (0.83, 0.56))
"""In Cb and Cr: along skin's hue, and across it."""

# The finish sets the middle off from its surround, which scorers reward more than any palette.
_SOFTEST, _SHARPEST = -0.7, 1.1
_DIMMEST, _BRIGHTEST = 0.55, 1.2
_OUTLINE = 0.25


def _mix(matrix: Tensor, features: Tensor) -> Tensor:
    """A 1×1 convolution, which may have its own weights for each picture of the batch."""
    return (matrix @ features.flatten(2)).unflatten(2, features.shape[2:])


def _halved(picture: Tensor, times: int = 1) -> Tensor:
    """Average pooling, as the resize that onnxruntime runs several times faster."""
    for _ in range(times):
        size = [length // 2 for length in picture.shape[2:]]
        picture = functional.interpolate(picture, size, mode="bilinear")
    return picture


def luma(pixels: Tensor) -> Tensor:
    return _mix(pixels.new_tensor(RGB_TO_YCC[:1]), pixels)


def standardise(photo: Tensor) -> Tensor:
    """Luma and chroma, centred and scaled over each whole picture. Most of a colour cast goes."""
    to_ycc = photo.new_tensor(RGB_TO_YCC)
    coarse = _mix(to_ycc, _halved(photo, 2)).flatten(2)
    mean = coarse.mean(2, keepdim=True)
    variance = (coarse - mean).square().mean(2, keepdim=True)
    luma_spread = variance[:, :1].sqrt() + LUMA_SPREAD_FLOOR
    chroma_spread = variance[:, 1:].mean(1, keepdim=True).sqrt() + CHROMA_SPREAD_FLOOR
    spread = torch.cat([luma_spread, chroma_spread, chroma_spread], 1)
    centre = mean * photo.new_tensor([[1], [0.85], [0.85]])
    return _mix(to_ycc / spread, photo) - (centre / spread)[..., None]


def blur(picture: Tensor, size: int) -> Tensor:
    """A box blur that keeps the picture's size."""
    channels = picture.shape[1]
    padded = functional.pad(picture, [size // 2] * 4, "replicate")
    return functional.conv2d(
        padded, picture.new_full((channels, 1, size, size), size**-2), groups=channels
    )


def _conv(inputs: int, outputs: int, stride: int = 1) -> nn.Conv2d:
    # An even kernel keeps a strided layer centred; replicated edges leave no frame.
    conv = nn.Conv2d(inputs, outputs, 2 + stride, stride, padding=1, padding_mode="replicate")
    nn.init.kaiming_normal_(conv.weight)
    return conv


def _enlarged(features: Tensor, factor: int = 2) -> Tensor:
    return functional.interpolate(features, scale_factor=factor, mode="bilinear")


def _modulated(features: Tensor, vector: Tensor) -> Tensor:
    scale, shift = vector[..., None, None].chunk(2, 1)
    return (features * (1 + scale) + shift).relu()


def _softmax_mix(palette: Tensor, logits: Tensor) -> Tensor:
    """Spelt out, because onnxruntime's Softmax over channels takes ten times as long."""
    odds = torch.exp(logits - logits.detach().amax(1, keepdim=True))
    sums = _mix(torch.cat([palette, torch.ones_like(palette[:, :1])], 1), odds)
    return sums[:, :3] / sums[:, 3:]


def _focus(picture: Tensor) -> Tensor:
    """1 in the middle, falling to nearly 0 in the corners."""
    y, x = ((each + 0.5) / (each + 0.5).mean((2, 3)) - 1 for each in _positions(picture))
    return torch.exp(-(x.square() + y.square()) * 1.1)


def _survey(half: Tensor, detail: Tensor) -> tuple[Tensor, Tensor]:
    """At an eighth of the size: how busy the photo is (0 on a clear sky), and where it has skin."""
    # The calmest neighbour decides, so that strokes don't spill from an outline into the sky.
    calmest = -functional.max_pool2d(-_halved(detail.abs(), 2), 3, stride=1, padding=1)
    busy = 1 - torch.exp(-(blur(calmest, 3) / 0.0045).square())
    # Skin of every tone has one hue, and a like chroma once that is divided by its luma.
    colours = _mix(half.new_tensor(RGB_TO_YCC), _halved(half, 2))
    relative = colours[:, 1:] / (colours[:, :1].abs() + 0.08)
    along, across = _mix(half.new_tensor(_SKIN_AXES), relative).chunk(2, 1)
    in_range = ((along - 0.025) / 0.05).clamp(0, 1) * ((0.45 - along) / 0.15).clamp(0, 1)
    return busy, blur(in_range * torch.exp(-(across / (0.03 + 0.25 * along.abs())).square()), 3)


def _laid_along_shapes(tile: Tensor, colours: Tensor) -> Tensor:
    """The tile, repeated over the picture and displaced by its broad colours."""
    shapes = blur(blur(_halved(colours, 3), 3), 3)
    shift = shapes[:, :1] * 7 + shapes[:, 1:] * 4
    # The slow waves keep the repeats from lining up.
    rows, columns = _positions(shift)
    waves = torch.cat(torch.broadcast_tensors(torch.sin(rows / 9), torch.sin(columns / 11)), 1)
    shift = _enlarged((shift + 7 * waves) / TILE, 8)
    rows, columns = _positions(shift)
    x, y = shift[:, :1] + columns / TILE, shift[:, 1:] + rows / TILE
    # A look-up in a finer tile is as smooth as a bilinear one, and far faster.
    fine = _enlarged(functional.pad(tile, [1] * 4, "circular"), _FINER)
    fine = fine[..., _FINER:-_FINER, _FINER:-_FINER].flatten(2)
    side = TILE * _FINER
    x, y = (((turn - turn.floor()) * (side - 0.01)).floor() for turn in (x, y))
    return fine.gather(2, (y * side + x).long().flatten(2)).view(x.shape)


def _positions(picture: Tensor) -> tuple[Tensor, Tensor]:
    rows, columns = (
        torch.arange(length, device=picture.device, dtype=picture.dtype)
        for length in picture.shape[2:]
    )
    return rows.view(1, 1, -1, 1), columns.view(1, 1, 1, -1)


class Painter(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.to_half = _conv(3, 16, stride=2)
        self.to_quarter = _conv(16, 32, stride=2)
        self.quarter = _conv(32, 32)
        self.from_quarter = nn.Conv2d(32, 16, 1)
        self.half_size = _conv(16, 16)
        self.head = nn.Parameter(torch.randn(_HEAD_OUTPUTS, _HEAD_INPUTS) * 0.02)

    def forward(self, photo: Tensor, style: Tensor) -> Tensor:
        """`photo`: N×3×H×W in [0, 1], H and W multiples of 8. The result may overshoot [0, 1]."""
        return self.paint(photo, standardise(photo), style, finished=True)

    def paint(
        self, photo: Tensor, colours: Tensor, style: Tensor, finished: bool = False
    ) -> Tensor:
        """`colours` is standardised over the whole picture, even when `photo` is a crop of it.

        The finish depends on the place in the picture, so crops are trained without it.
        """
        palette, weights, bias, tile, layers = style.split(STYLE_PARTS, 1)
        half, photo_luma = _halved(photo), luma(photo)
        half_luma = luma(half)
        broad_luma = blur(half_luma, 3)
        busy, skin = _survey(half, half_luma - broad_luma)
        freedom = _enlarged(busy * (1 - 0.85 * skin), 4)
        bend, vividness, ink, gate = self._respond(colours, layers).chunk(_HEAD_OUTPUTS, 1)
        strokes = _laid_along_shapes(torch.tanh(tile.view(-1, 1, TILE, TILE) / 2) * 2, colours)
        strokes = strokes * _enlarged((0.7 + 0.6 * gate.sigmoid()) * freedom)

        # The network may shift luma but only scale chroma: free chroma turns into blotches.
        # Strokes shift luma too, so that colours meet along their edges.
        bent_luma = colours[:, :1] + _enlarged(0.6 * bend.tanh() * freedom) + 0.2 * strokes
        chroma = colours[:, 1:] * _enlarged(1.2 + 0.5 * vividness.tanh() * freedom)
        inputs = torch.cat([bent_luma, chroma, torch.ones_like(strokes)], 1)
        logits = _mix(torch.cat([weights.view(-1, COLOURS, 3), bias[..., None]], 2), inputs)
        palette = palette.view(-1, COLOURS, 3).transpose(1, 2)
        palette_luma = palette.new_tensor(RGB_TO_YCC[:1]) @ palette
        palette = (palette - palette_luma) * _SATURATION + (1 - _LUMA_KEPT) * palette_luma

        ink = 0.12 * ink.tanh() * freedom
        light = _LUMA_KEPT * photo_luma + _RELIEF * strokes
        if finished:
            focus = _focus(busy)
            sharpening = _SOFTEST + (_SHARPEST - _SOFTEST) * _enlarged(focus, 4)
            outlines = ((blur(broad_luma, 5) - broad_luma) * 16 - 0.15).relu().tanh() * freedom
            ink = ink - _OUTLINE * outlines * _enlarged(focus, 4) - sharpening * broad_luma
            light = light + _enlarged(sharpening) * photo_luma
        painted = _softmax_mix(palette, logits) + (light + _enlarged(ink))
        painted = painted + (photo - painted) * _enlarged(_SKIN_SPARED * skin * (1 - 0.6 * busy), 8)
        return (
            painted * _enlarged(_DIMMEST + (_BRIGHTEST - _DIMMEST) * focus, 8)
            if finished
            else painted
        )

    def _respond(self, colours: Tensor, vector: Tensor) -> Tensor:
        *layers, head = vector.split(_LAYER_SIZES, 1)
        half = self.to_half(colours).relu()
        quarter = _modulated(self.to_quarter(half), layers[0])
        quarter = quarter + _modulated(self.quarter(quarter), layers[1])
        half = _modulated(self.half_size(half + _enlarged(self.from_quarter(quarter))), layers[2])
        return _mix(self.head + 0.2 * head.view(-1, _HEAD_OUTPUTS, _HEAD_INPUTS), half)

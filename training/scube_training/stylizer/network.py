"""The painter: a small U-Net that bends a photo's light, and a palette that repaints it.

A seed is a style vector: a palette, a seamless tile of strokes, and a scale and shift for each
layer's channels. There is no instance norm, so a training crop behaves as it does in the whole
picture, and a flat sky's noise is never scaled up.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from scube_plugins.stylizers.palette import COLOURS, RGB_TO_YCC
from scube_plugins.stylizers.strokes import TILE
from scube_training.stylizer.finish import FINISH, Amount, Finish
from scube_training.stylizer.planes import enlarged, halved, mix, to_rgb
from scube_training.stylizer.survey import FINER, Survey

_WIDTHS = (32, 32, 16)
_HEAD_INPUTS, _HEAD_OUTPUTS = 16, 4
_LAYER_SIZES = [*(2 * width for width in _WIDTHS), _HEAD_INPUTS * _HEAD_OUTPUTS]
LAYER_VECTOR_SIZE = sum(_LAYER_SIZES)
STYLE_PARTS = (COLOURS * 3, COLOURS * 3, COLOURS, TILE * TILE, LAYER_VECTOR_SIZE)
"""Palette, logit weights, logit bias, tile, layers."""

_LUMA_KEPT = 0.22
"""The share of the photo's own luma in the result, which keeps its detail under any palette."""
_BEND, _INK = 0.3, 0.06
"""The most that the network may move the palette's input, and the result's light."""
_RELIEF = 0.09
_STROKE_BEND = 0.35
_BOLDNESS = (1.1, 0.55)
_SKIN_SPARED = 0.8


class Painter(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.to_half = _conv(3, 16, stride=2)
        self.to_quarter = _conv(16, 32, stride=2)
        self.quarter = _conv(32, 32)
        self.from_quarter = nn.Conv2d(32, 16, 1)
        self.half_size = _conv(16, 16)
        self.head = nn.Parameter(torch.randn(_HEAD_OUTPUTS, _HEAD_INPUTS) * 0.02)

    def forward(self, photo: Survey, style: Tensor, finish: Finish = FINISH) -> Tensor:
        """N×3×H×W, which may overshoot [0, 1]."""

        def by_focus(amount: Amount) -> Tensor:
            return amount[0] + (amount[1] - amount[0]) * photo.focus

        palette, weights, bias, tile, layers = style.split(STYLE_PARTS, 1)
        bend, vividness, ink, gate = self._respond(photo.colours, layers).chunk(_HEAD_OUTPUTS, 1)
        boldness = (0.7 + 0.6 * gate.sigmoid()) * by_focus(_BOLDNESS) * photo.freedom
        strokes = _laid(tile, photo.places) * enlarged(boldness)

        # The network may shift luma but only scale chroma: free chroma turns into blotches.
        # Strokes shift luma too, so that colours meet along their edges.
        shift = enlarged(_BEND * bend.tanh() * photo.freedom + by_focus(finish.lift))
        crispness = 1 + by_focus(finish.crispness) * photo.freedom
        vividness = 1.2 + 0.5 * vividness.tanh() * photo.freedom
        constant = enlarged(crispness)
        inputs = [
            (photo.colours[:, :1] + shift + _STROKE_BEND * strokes) * constant,
            photo.colours[:, 1:] * enlarged(vividness * crispness),
            constant,
        ]
        logits = torch.cat([weights.view(-1, COLOURS, 3), bias[..., None]], 2)
        paint_light, paint_chroma = _from_palette(palette, mix(logits, torch.cat(inputs, 1)))

        # Skin keeps its colour and black stays black, under any palette.
        painted = (1 - _SKIN_SPARED * photo.skin) * (1 - 0.9 * photo.darkness)
        gentleness = 1 - 0.6 * photo.skin
        ink = _INK * ink.tanh() * photo.freedom - by_focus(finish.outlines) * photo.outlines
        light = (
            photo.light
            + (paint_light - photo.light) * enlarged((1 - _LUMA_KEPT) * painted)
            + _RELIEF * strokes
            + enlarged(ink + by_focus(finish.clarity) * photo.forms * painted)
            + photo.detail * enlarged(by_focus(finish.sharpening) * gentleness)
        )
        tint = 1 - finish.even_tint * photo.skin * (1 - halved(photo.light))
        chroma = paint_chroma * enlarged(painted * tint * by_focus(finish.saturation))
        chroma = chroma + photo.chroma * enlarged(1 - painted)
        # A dimmed white is a dull grey, and a lifted one is clipped.
        exposure = (by_focus(finish.exposure) - 1) * gentleness * (1 - 0.6 * photo.whiteness)
        return to_rgb(light, chroma) * enlarged(1 + exposure)

    def _respond(self, colours: Tensor, vector: Tensor) -> Tensor:
        *layers, head = vector.split(_LAYER_SIZES, 1)
        half = self.to_half(colours).relu()
        quarter = _modulated(self.to_quarter(half), layers[0])
        quarter = quarter + _modulated(self.quarter(quarter), layers[1])
        half = _modulated(self.half_size(half + enlarged(self.from_quarter(quarter))), layers[2])
        return mix(self.head + 0.2 * head.view(-1, _HEAD_OUTPUTS, _HEAD_INPUTS), half)


def _conv(inputs: int, outputs: int, stride: int = 1) -> nn.Conv2d:
    # An even kernel keeps a strided layer centred; replicated edges leave no frame.
    conv = nn.Conv2d(inputs, outputs, 2 + stride, stride, padding=1, padding_mode="replicate")
    nn.init.kaiming_normal_(conv.weight)
    return conv


def _modulated(features: Tensor, vector: Tensor) -> Tensor:
    scale, shift = vector[..., None, None].chunk(2, 1)
    return (features * (1 + scale) + shift).relu()


def _laid(tile: Tensor, places: Tensor) -> Tensor:
    tile = torch.tanh(tile.view(-1, 1, TILE, TILE) / 2) * 2
    fine = enlarged(functional.pad(tile, [1] * 4, "circular"), FINER)
    fine = fine[..., FINER:-FINER, FINER:-FINER].flatten(2)
    return fine.gather(2, places.flatten(2)).view(places.shape)


def _from_palette(palette: Tensor, logits: Tensor) -> tuple[Tensor, Tensor]:
    """Luma and chroma, by a softmax. onnxruntime's own is ten times slower over channels."""
    palette = palette.new_tensor(RGB_TO_YCC) @ palette.view(-1, COLOURS, 3).transpose(1, 2)
    odds = torch.exp(logits - logits.detach().amax(1, keepdim=True))
    sums = mix(torch.cat([palette, torch.ones_like(palette[:, :1])], 1), odds)
    light, chroma, total = sums.split([1, 2, 1], 1)
    return light / total, chroma / total

"""The painter: strokes, a small U-Net that bends a photo's light, and a palette that repaints it.

A seed is a style vector: a palette, a brush, and a scale and shift for each layer's channels. There
is no instance norm, so a training crop behaves as it does in the whole picture, and a flat sky's
noise is never scaled up.
"""

import torch
from torch import Tensor, nn

from scube_plugins.stylizers.palette import COLOURS, RGB_TO_YCC
from scube_plugins.stylizers.strokes import Brush
from scube_training.stylizer.brushwork import Brushwork
from scube_training.stylizer.finish import FINISH, Finish
from scube_training.stylizer.planes import enlarged, halved, luma, mix, to_rgb
from scube_training.stylizer.survey import Survey

_WIDTHS = (32, 32, 16)
_HEAD_INPUTS, _HEAD_OUTPUTS = 16, 4
_LAYER_SIZES = [*(2 * width for width in _WIDTHS), _HEAD_INPUTS * _HEAD_OUTPUTS]
LAYER_VECTOR_SIZE = sum(_LAYER_SIZES)
STYLE_PARTS = (COLOURS * 3, COLOURS * 3, COLOURS, len(Brush._fields), LAYER_VECTOR_SIZE)
"""Palette, logit weights, logit bias, brush, layers."""

_LUMA_KEPT = 0.22
"""The share of the photo's own luma in the result, which keeps its detail under any palette."""
_BEND, _INK = 0.25, 0.08
"""The most that the network may move the palette's input, and the result's light."""
_VIVIDNESS = 1.7
_BOLDNESS = (1.35, 0.7)
_OUTLINES = 0.45
_SKIN_SPARED = 0.8


class Painter(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.brushwork = Brushwork()
        self.to_half = _conv(3, 16, stride=2)
        self.to_quarter = _conv(16, 32, stride=2)
        self.quarter = _conv(32, 32)
        self.from_quarter = nn.Conv2d(32, 16, 1)
        self.half_size = _conv(16, 16)
        self.head = nn.Parameter(torch.randn(_HEAD_OUTPUTS, _HEAD_INPUTS) * 0.02)

    def forward(self, photo: Survey, style: Tensor, finish: Finish = FINISH) -> Tensor:
        """N×3×H×W, which may overshoot [0, 1]."""
        palette, weights, bias, numbers, layers = style.split(STYLE_PARTS, 1)
        brush = Brush(*numbers[..., None, None].split(1, 1))
        bend, vividness, ink, gate = self._respond(photo.colours, layers).chunk(_HEAD_OUTPUTS, 1)
        boldness = (0.8 + 0.4 * gate.sigmoid()) * photo.by_focus(_BOLDNESS)
        colours, marks = self.brushwork(photo, brush, boldness)

        # The network may shift luma but only scale chroma: free chroma turns into blotches.
        shift = enlarged(_BEND * bend.tanh() * photo.texture + photo.by_focus(finish.lift))
        vividness = enlarged(_VIVIDNESS + 0.4 * vividness.tanh() * photo.texture)
        inputs = [colours[:, :1] + shift, colours[:, 1:] * vividness, torch.ones_like(shift)]
        weights = torch.cat([weights.view(-1, COLOURS, 3), bias[..., None]], 2) * finish.crispness
        palette = _saturated(palette, finish.saturation)
        logits = mix(weights, torch.cat(inputs, 1))
        paint_light, paint_chroma = _from_palette(palette, logits, photo.colours[:, :1])

        # Skin keeps its colour, and black and white stay as they are, under any palette.
        painted = (1 - _SKIN_SPARED * photo.skin) * (1 - 0.9 * photo.bareness)
        coat, gentleness = enlarged(painted), 1 - 0.6 * photo.skin
        light = (
            photo.light
            + (paint_light - photo.light) * (1 - _LUMA_KEPT) * coat
            + photo.detail * enlarged(photo.by_focus(finish.sharpening) * gentleness)
        )
        tint = 1 - finish.even_tint * photo.skin * (1 - halved(photo.light))
        chroma = paint_chroma * enlarged(painted * tint) + photo.chroma * (1 - coat)

        # Shade multiplies: added to a pure colour, it would be clipped away.
        shade = (
            # A dimmed white is a dull grey, and a lifted one is clipped.
            (photo.by_focus(finish.exposure) - 1) * gentleness * (1 - photo.whiteness)
            + photo.by_focus(finish.shading) * photo.forms * painted
            + _INK * ink.tanh() * photo.texture
            - _OUTLINES * brush.outline.relu() * photo.outlines
        )
        return to_rgb(light, chroma) * (enlarged(1 + shade) + marks)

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


def _saturated(palette: Tensor, saturation: float) -> Tensor:
    """N×3×colours. Colours stay in range, and so does every blend of them."""
    colours = palette.view(-1, COLOURS, 3).transpose(1, 2)
    grey = luma(colours)
    return (grey + (colours - grey) * saturation).clamp(0.02, 0.98)


def _from_palette(palette: Tensor, logits: Tensor, light: Tensor) -> list[Tensor]:
    """Luma and chroma, by a softmax. onnxruntime's own is ten times slower over channels."""
    glare = palette.amax(1, keepdim=True)
    entries = torch.cat(
        [palette.new_tensor(RGB_TO_YCC) @ palette, glare, torch.ones_like(glare)], 1
    )
    odds = torch.exp(logits - logits.detach().amax(1, keepdim=True))
    paint, glare, total = mix(entries, odds).split([3, 1, 1], 1)
    # A strong colour is dimmed where the standardised light is low, so shadows stay shadows.
    depth = ((0.95 + 0.38 * light).clamp(min=0.25) * total / glare).clamp(max=1).sqrt()
    return (paint * (depth / total)).split([1, 2], 1)

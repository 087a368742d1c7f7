"""The photographic seeds: tone, colour and local contrast, with no strokes."""

import numpy as np
from numpy.typing import NDArray

import scube
from scube_plugins.locations import MODELS
from scube_plugins.stylizers.network import NetworkStylizer

_LUMA = np.array([0.299, 0.587, 0.114])
_NEUTRAL = (0, 0, 0)

# Cubic polynomials, highest power first. All but the first leave black and white in place.
_IDENTITY = np.array([0, 0, 1, 0])
_S_CURVE = np.array([-2, 3, -1, 0])
_SHADOWS = np.array([6.75, -13.5, 6.75, 0])
_HIGHLIGHTS = np.array([-6.75, 6.75, 0, 0])


class GradeStylizer(NetworkStylizer):
    """Parameters: `saturation`, `contrast`, `sharpening`, `clarity`, `vignette`, and the RGB
    lifts `shadows` and `highlights`.
    """

    def models(self, seed: scube.Seed) -> list[scube.OnnxModel]:
        return [scube.load_model(MODELS / "grade.onnx")]

    def style(self, seed: scube.Seed) -> NDArray[np.float32]:
        setting = seed.parameters.get
        saturation = setting("saturation", 1)
        mixing = saturation * np.eye(3) + (1 - saturation) * _LUMA
        curves = (
            (_IDENTITY + setting("contrast", 0) * _S_CURVE)[:, None]
            + np.outer(_SHADOWS, setting("shadows", _NEUTRAL))
            + np.outer(_HIGHLIGHTS, setting("highlights", _NEUTRAL))
        )
        amounts = [setting(name, 0) for name in ("sharpening", "clarity", "vignette")]
        return np.concatenate([mixing.ravel(), curves.ravel(), amounts]).astype(np.float32)

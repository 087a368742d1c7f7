"""The photographic seeds: tone, colour, local contrast and focus that follow the subject."""

from pathlib import Path
from typing import ClassVar

import numpy as np

import scube
from scube_plugins.locations import MODELS

_LUMA = np.array([0.299, 0.587, 0.114])
_NEUTRAL = (0, 0, 0)
_EMPHASIS = ("lift", "calm", "spare")

# Cubic polynomials, highest power first. All but the first leave black and white in place.
_IDENTITY = np.array([0, 0, 1, 0])
_S_CURVE = np.array([-2, 3, -1, 0])
_SHADOWS = np.array([6.75, -13.5, 6.75, 0])
_HIGHLIGHTS = np.array([-6.75, 6.75, 0, 0])


class GradeStylizer(scube.GraphStylizer):
    identity = "grade 1"
    parameters: ClassVar = {
        "saturation": scube.Parameter(1, -10, 10),
        **dict.fromkeys(
            ("contrast", "sharpening", "clarity", "vignette"), scube.Parameter(0, -10, 10)
        ),
        **dict.fromkeys(("shadows", "highlights"), scube.Parameter(_NEUTRAL, -1, 1)),
        "lift": scube.Parameter(0, 0, 3),
        **dict.fromkeys(("calm", "spare", "defocus"), scube.Parameter(0, 0, 1)),
    }

    def graphs(self, seed: scube.Seed) -> scube.Graphs:
        setting = seed.parameters
        saturation = setting["saturation"]
        mixing = saturation * np.eye(3) + (1 - saturation) * _LUMA
        curves = (
            (_IDENTITY + setting["contrast"] * _S_CURVE)[:, None]
            + np.outer(_SHADOWS, setting["shadows"])
            + np.outer(_HIGHLIGHTS, setting["highlights"])
        )
        amounts = [setting[name] for name in ("sharpening", "clarity", "vignette")]
        style = np.concatenate([mixing.ravel(), curves.ravel(), amounts])
        emphasis = [setting[name] for name in _EMPHASIS]
        constants = {"style": style, "emphasis": emphasis, "defocus": setting["defocus"]}
        if setting["defocus"]:
            models, enlarge = _files("grade", "emphasis", "lens"), _files("lens_guide", "upscale")
            return scube.Graphs(models, constants, enlarge)
        if any(emphasis):
            return scube.Graphs(_files("grade", "emphasis"), constants)
        return scube.Graphs(_files("grade"), {"style": style})  # the photo needs no analysis


def _files(*names: str) -> list[Path]:
    return [MODELS / f"{name}.onnx" for name in names]

"""Seeds made from paintings."""

from pathlib import Path
from typing import IO

import numpy as np
from numpy.typing import NDArray

import scube
from scube.seeds.seed import npy_bytes
from scube_plugins.locations import MODELS
from scube_plugins.stylizers.network import NetworkStylizer

_LARGEST = 1024


class PainterStylizer(NetworkStylizer):
    """A seed has a `style`, and its own `model` and `survey`, so it outlives any release's."""

    def models(self, seed: scube.Seed) -> list[scube.OnnxModel]:
        model = scube.load_model(seed.file("model")).expect("stylizer")
        if "survey" not in seed.parameters:
            return [model]
        return [scube.load_model(seed.file("survey")).expect("survey"), model]

    def style(self, seed: scube.Seed) -> NDArray[np.float32]:
        return seed.array("style")

    def seed_parameters(self, painting: Path | IO[bytes]) -> dict[str, Path | bytes]:
        """An instant seed: the painting's palette and strokes, with the average trained layers."""
        from scube_plugins.stylizers.strokes import painting_vector

        built_in = scube.load_pack(MODELS / "painting")[0]
        layers = self.models(built_in)[-1].metadata["average_layers"]
        style = np.concatenate([painting_vector(read_painting(painting)), layers])
        return {**built_in.parameters, **style_file(style)}


def read_painting(source: Path | IO[bytes]) -> scube.Pixels:
    """A logo's transparent surround takes its visible colours, so that it adds none of its own."""
    frame = scube.read_image(source).reduced(_LARGEST).frames[0]
    if frame.alpha is None or not (shown := frame.alpha > 127).any():
        return frame.visible
    pixels = frame.pixels.copy()
    fill = np.resize(pixels[shown], (np.count_nonzero(~shown), 3))
    pixels[~shown] = fill
    return pixels


def style_file(style: NDArray[np.floating]) -> dict[str, Path | bytes]:
    return {"style": npy_bytes(style.astype(np.float16))}

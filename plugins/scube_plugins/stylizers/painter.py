"""Seeds made from paintings."""

from pathlib import Path
from typing import IO

import numpy as np
from numpy.typing import NDArray

import scube
from scube.seed import npy_bytes
from scube_plugins.locations import MODELS
from scube_plugins.stylizers.network import NetworkStylizer

_LARGEST = 1024


class PainterStylizer(NetworkStylizer):
    """A seed has a `style` vector and its own `model`, so it outlives any release's network."""

    def model(self, seed: scube.Seed) -> scube.OnnxModel:
        return scube.load_model(seed.file("model")).expect("stylizer")

    def style(self, seed: scube.Seed) -> NDArray[np.float32]:
        return seed.array("style")

    def seed_parameters(self, painting: Path | IO[bytes]) -> dict[str, Path | bytes]:
        """An instant seed: the painting's palette and strokes, with the average trained layers."""
        from scube_plugins.stylizers.strokes import painting_vector

        model = self.model(scube.load_pack(MODELS / "painting")[0])
        style = [painting_vector(read_painting(painting)), model.metadata["average_layers"]]
        return painter_parameters(model.path, np.concatenate(style))


def read_painting(source: Path | IO[bytes]) -> scube.Pixels:
    """A logo's transparent surround takes its visible colours, so that it adds none of its own."""
    frame = scube.read_image(source).reduced(_LARGEST).frames[0]
    if frame.alpha is None or not (shown := frame.alpha > 127).any():
        return frame.visible
    pixels = frame.pixels.copy()
    fill = np.resize(pixels[shown], (np.count_nonzero(~shown), 3))
    pixels[~shown] = fill
    return pixels


def painter_parameters(model: Path, style: NDArray[np.floating]) -> dict[str, Path | bytes]:
    return {"model": model, "style": npy_bytes(style.astype(np.float16))}

"""Seeds made from paintings."""

from pathlib import Path
from typing import IO

import numpy as np
from numpy.typing import NDArray

import scube
from scube_plugins.locations import MODELS

_LARGEST = 1024


class PainterStylizer(scube.GraphStylizer):
    """A seed has a `style`, and its own `model` and `survey`, so it outlives any release's."""

    identity = "painter 1"
    parameters = dict.fromkeys(("survey", "model", "style"), scube.Parameter())

    def graphs(self, seed: scube.Seed) -> scube.Graphs:
        models = [seed.file("survey")] if "survey" in seed.parameters else []
        return scube.Graphs([*models, seed.file("model")], {"style": seed.array("style")})

    def accepts(self, source: Path | IO[bytes]) -> bool:
        return True

    def make_seed(self, source: Path | IO[bytes], name: str) -> scube.Seed:
        """An instant seed: the painting's palette and strokes, with the average trained layers."""
        from scube_plugins.stylizers.strokes import painting_vector

        built_in = scube.load_pack(MODELS / "painting")[0]
        layers = scube.load_model(built_in.file("model")).metadata["average_layers"]
        style = np.concatenate([painting_vector(read_painting(source)), layers])
        return scube.Seed(name, "painter", {**built_in.parameters, **style_file(style)})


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
    return {"style": scube.npy_bytes(style.astype(np.float16))}

"""A whole scorer plugin. Choose it with `--scorer colourfulness`."""

from collections.abc import Callable, Sequence

import numpy as np

import scube


class Colourfulness:
    """How far the pixels are from grey, on average."""

    def score(self, images: Sequence[scube.Pixels]) -> list[float]:
        return [float(np.ptp(image[::2, ::2], axis=2).mean()) / 255 for image in images]


@scube.hookimpl
def register_scorers(register: Callable[[str, Callable[[], object]], None]) -> None:
    register("colourfulness", Colourfulness)

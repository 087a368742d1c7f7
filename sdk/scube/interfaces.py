"""The plugin interfaces. Each has one required method; docs/plugins.md lists optional members.

Plugins may be called from several threads at once, and must not change the arrays they get.
"""

from collections.abc import Mapping, Sequence
from typing import Protocol, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from scube.seeds.seed import Seed

Pixels = NDArray[np.uint8]
"""An upright sRGB picture: height × width × 3."""


@runtime_checkable
class Scorer(Protocol):
    """S-cube's M (section 3.3)."""

    def score(self, images: Sequence[Pixels]) -> ArrayLike:
        """A number in [0, 1] for each image."""


@runtime_checkable
class Stylizer(Protocol):
    """S-cube's Synthesizer (equation 1)."""

    def stylize(self, image: Pixels, seed: Seed) -> Pixels:
        """The image at the same size, at full strength."""


@runtime_checkable
class Selector(Protocol):
    """S-cube's R (section 3.5)."""

    def predict(self, image: Pixels, seeds: Sequence[Seed]) -> Mapping[str, float]:
        """The expected gain of each seed that it knows, by name. The others get tried."""


@runtime_checkable
class SaliencyModel(Protocol):
    def saliency(self, image: Pixels) -> NDArray[np.floating]:
        """Where people look: a map in [0, 1], at any resolution."""


@runtime_checkable
class FidelityModel(Protocol):
    """Enforces the fidelity floor under every Scorer."""

    def fidelity(self, original: Pixels, edits: Sequence[Pixels]) -> ArrayLike:
        """For each edit, how much of the original's content it keeps, in [0, 1]."""

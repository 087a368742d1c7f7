"""What plugins are. Each kind has one required method; all else is an optional capability.

Each protocol has one member, by which the SDK finds it, so a plugin inherits from none.

Plugins may be called from several threads at once, and must not change the arrays they get.
"""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, NamedTuple, Protocol, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from scube.seeds.seed import Seed

if TYPE_CHECKING:
    from scube.render.graphs import Graphs
    from scube.scene import Picture, Scene
    from scube.seeds.parameters import Parameter

Pixels = NDArray[np.uint8]
"""An upright sRGB picture: height × width × 3."""
Map = NDArray[np.float32]
"""Height × width, in [0, 1]."""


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
class Detector(Protocol):
    def detect(self, image: Pixels) -> Mapping[str, NDArray[np.floating]]:
        """Maps in [0, 1], at any resolution, of any of `faces`, `skin` and `text`."""


@runtime_checkable
class FidelityModel(Protocol):
    """Enforces the fidelity floor under every Scorer."""

    def fidelity(self, original: Pixels, edits: Sequence[Pixels]) -> ArrayLike:
        """For each edit, how much of the original's content it keeps, in [0, 1]."""


# Any plugin


class Identified(Protocol):
    @property
    def identity(self) -> str:
        """Changes whenever its results do. Without one, no earlier work is reused."""


class Portable(Protocol):
    def portable(self) -> Mapping[str, Any]:
        """Its entry in a bundle's manifest: JSON values, and OnnxModels that become files."""


# Stylizers


class Painted(NamedTuple):
    """A styled proxy that can bring itself to full size."""

    image: Pixels
    enlarge: Callable[[Pixels], Pixels] | None = None
    """From the full photo to the full picture. Without it, the SDK enlarges the change."""


Look = Pixels | Painted | Callable[[float], Pixels | Painted]
"""A seed on one photo: its picture at full strength, or a function that renders each strength."""


class Prepares(Protocol):
    def prepare(self, scene: Scene) -> Callable[[Seed], Look]:
        """Called once for a photo. What it returns is used in place of `stylize`."""


class HasParameters(Protocol):
    parameters: Mapping[str, Parameter]
    """All that a seed may set. Seeds are checked against it, and arrive with its defaults."""


class HasSeeds(Protocol):
    seeds: Sequence[Seed]
    """The seeds of `Pipeline(stylizer=this_object)`."""


class FullSize(Protocol):
    full_size: bool
    """True if the winner is rendered from the whole photo, not enlarged from the proxy."""


class MakesSeeds(Protocol):
    def make_seed(self, source: Path | IO[bytes], name: str) -> Seed:
        """A seed from a user's file."""


class AcceptsSources(Protocol):
    def accepts(self, source: Path | IO[bytes]) -> bool:
        """Whether `make_seed` should get this file when the user names no stylizer."""


class RefinesSeeds(Protocol):
    def refine(self, seed: Seed, photos: Sequence[Path]) -> Seed:
        """The seed, tuned on a user's photos."""


class HasGraphs(Protocol):
    def graphs(self, seed: Seed) -> Graphs:
        """The seed as ONNX models, which lets it into a bundle."""


# Scorers


class Assessment(NamedTuple):
    """A score, and how far to trust it. What a scorer can't tell is None."""

    score: float
    familiar: bool | None = None
    """False for a picture unlike those that the scorer learned from, such as a chart."""
    percentile: float | None = None
    """The share of ordinary photos that score lower, from 0 to 100."""
    appeal: float | None = None
    """How good it is predicted to look, from 1 to 10."""


class Assesses(Protocol):
    def assess(self, pictures: Sequence[Picture]) -> Sequence[Assessment]:
        """Used in place of `score`."""


class HasMargin(Protocol):
    def margin(self, score: float) -> float:
        """The gain that a photo with this score needs before it is changed."""


class Calibrated(Protocol):
    def chance(self, score: float, other: float) -> float | None:
        """The chance that people put a picture with `score` above one with `other`."""


# Selectors


class Forecast(NamedTuple):
    """What a Selector expects of a seed under the default settings."""

    gain: float
    """If it passes the floors."""
    strength: float | None = None
    """Its best strength. With this, a seed is tried again only if it fails a floor."""
    passes: float = 1.0
    """The chance that it passes the floors."""

    @property
    def expected(self) -> float:
        """What seeds are ranked by."""
        return min(self.gain, self.gain * self.passes)


class Forecasts(Protocol):
    def forecast(self, scene: Scene, seeds: Sequence[Seed]) -> Mapping[str, Forecast]:
        """Used in place of `predict`."""


class Fitted(Protocol):
    @property
    def objective(self) -> str:
        """It applies only where this equals `pipeline.objective.identity`."""


class Exhaustive(Protocol):
    exhaustive: bool
    """True if every seed that it doesn't know is tried in full, with no screening."""


# Saliency and fidelity models


class Outlines(Protocol):
    def subject(self, image: Pixels) -> NDArray[np.floating]:
        """A map of what people look at, used in place of the saliency map's peaks."""


class MapsTogether(Protocol):
    def maps(self, image: Pixels) -> Mapping[str, NDArray[np.floating]]:
        """`saliency` and `subject` from one pass, used in place of those two methods."""


class Compares(Protocol):
    def compare(self, original: Picture, edits: Sequence[Picture]) -> ArrayLike:
        """Used in place of `fidelity`, so that it can share a scorer's pass."""

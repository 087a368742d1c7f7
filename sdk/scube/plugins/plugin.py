"""Calls into a plugin and checks what comes back, so that every fault names its plugin."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scube.errors import PluginError, ScubeError, one_line
from scube.interfaces import Pixels
from scube.seeds.seed import Seed

METHODS = {
    "scorer": "score",
    "stylizer": "stylize",
    "selector": "predict",
    "saliency": "saliency",
    "fidelity": "fidelity",
}
"""Each kind's required method."""

_ROUNDING = 1e-4


@dataclass(frozen=True)
class Plugin:
    kind: str
    name: str
    instance: Any

    def __post_init__(self) -> None:
        if isinstance(self.instance, type):
            raise self._fault("is a class; give an instance of it")
        if not callable(getattr(self.instance, METHODS[self.kind], None)):
            raise self._fault(f"has no {METHODS[self.kind]}() method")

    @property
    def identity(self) -> str:
        """What Selectors and gap tables record. A model's changes when it is retrained."""
        return str(getattr(self.instance, "identity", self.name))

    def score(self, images: Sequence[Pixels]) -> list[float]:
        return self._shares(self.call("score", list(images)), (len(images),)).tolist()

    def fidelity(self, original: Pixels, edits: Sequence[Pixels]) -> list[float]:
        return self._shares(self.call("fidelity", original, list(edits)), (len(edits),)).tolist()

    def stylize(self, image: Pixels, seed: Seed) -> Pixels:
        styled = np.asarray(self.call("stylize", image.copy(), seed))
        if styled.dtype != np.uint8 or styled.shape != image.shape:
            raise self._fault(
                f"returned {styled.dtype} {styled.shape} for seed {seed.name!r}; "
                f"expected uint8 {image.shape}"
            )
        return styled

    def predict(self, image: Pixels, seeds: Sequence[Seed]) -> dict[str, float]:
        names = [seed.name for seed in seeds]
        gains = self.call("predict", image, list(seeds))
        if isinstance(gains, Mapping):
            by_name = {getattr(key, "name", key): gain for key, gain in gains.items()}
            names = [name for name in names if name in by_name]
            gains = [by_name[name] for name in names]
        return dict(zip(names, self._finite(gains, (len(names),)).tolist(), strict=True))

    def map(self, image: Pixels, method: str = "saliency") -> NDArray[np.float32]:
        values = self._shares(self.call(method, image), None)
        if values.ndim != 2 or values.size == 0:
            raise self._fault(f"returned shape {values.shape}; expected height × width")
        return values.astype(np.float32)

    def call(self, method: str, *arguments: Any) -> Any:
        try:
            return getattr(self.instance, method)(*arguments)
        except (ScubeError, MemoryError):
            raise
        except Exception as error:
            raise self._fault(f"raised {type(error).__name__}: {one_line(error)}") from error

    def _finite(self, returned: Any, shape: tuple[int, ...] | None) -> NDArray[np.float64]:
        try:
            values = np.asarray(returned, np.float64)
        except (TypeError, ValueError, RuntimeError):
            raise self._fault(f"returned a {type(returned).__name__}; expected numbers") from None
        if shape is not None and values.shape != shape:
            raise self._fault(f"returned shape {values.shape}; expected {shape}")
        if not np.isfinite(values).all():
            raise self._fault("returned NaN or infinity")
        return values

    def _shares(self, returned: Any, shape: tuple[int, ...] | None) -> NDArray[np.float64]:
        values = self._finite(returned, shape)
        if (outside := values[(values < -_ROUNDING) | (values > 1 + _ROUNDING)]).size:
            raise self._fault(f"returned {outside[0]:g}; expected numbers from 0 to 1")
        return values.clip(0, 1)

    def _fault(self, what: str) -> PluginError:
        return PluginError(f"{self.kind} {self.name!r} {what}")

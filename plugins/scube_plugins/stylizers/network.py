"""What the painter and the grades share: ONNX networks, and a style vector for each seed."""

import threading
from abc import ABC, abstractmethod
from typing import Any

import numpy as np
from numpy.typing import NDArray

import scube
from scube.seeds.seed import file_digest

_latest = threading.local()


class NetworkStylizer(ABC):
    @abstractmethod
    def models(self, seed: scube.Seed) -> list[scube.OnnxModel]:
        """The last takes `style` and returns the styled image. One before it surveys `image`."""

    @abstractmethod
    def style(self, seed: scube.Seed) -> NDArray[np.float32]: ...

    def stylize(self, image: scube.Pixels, seed: scube.Seed, **settings: Any) -> scube.Pixels:
        """`settings` are further inputs of the survey."""
        *survey, model = self.models(seed)
        inputs = _surveyed(survey[0], image, settings) if survey else {"image": image}
        return model.run(**inputs, style=self.style(seed))[0]


def _surveyed(
    survey: scube.OnnxModel, image: scube.Pixels, settings: dict[str, Any]
) -> dict[str, NDArray[Any]]:
    """A search tries its seeds on one picture after another, so each thread keeps its latest."""
    key = file_digest(survey.path), settings, image.shape, image.tobytes()
    if getattr(_latest, "key", None) != key:
        _latest.outputs, _latest.key = survey.outputs(image=image, **settings), key
    return _latest.outputs

"""What the painter and the grades share: one ONNX network, and a style vector for each seed."""

from abc import ABC, abstractmethod

import numpy as np
from numpy.typing import NDArray

import scube


class NetworkStylizer(ABC):
    @abstractmethod
    def model(self, seed: scube.Seed) -> scube.OnnxModel:
        """Takes `image` and `style`, and returns the styled image."""

    @abstractmethod
    def style(self, seed: scube.Seed) -> NDArray[np.float32]: ...

    def stylize(self, image: scube.Pixels, seed: scube.Seed) -> scube.Pixels:
        return self.model(seed).run(image=image, style=self.style(seed))[0]

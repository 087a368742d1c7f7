"""The Selectors that S-cube is measured against."""

import os
from collections.abc import Mapping, Sequence

import scube
from scube_plugins.locations import MODELS


class AverageSelector(scube.OnnxSelector):
    """The paper's baseline (equation 5): each seed's mean gap, whatever the photo.

    Every selector file records the means of the table that it was fitted on.
    """

    def __init__(self, path: str | os.PathLike[str] = MODELS / "selector.onnx") -> None:
        super().__init__(path)

    def predict(self, image: scube.Pixels, seeds: Sequence[scube.Seed]) -> Mapping[str, float]:
        return self.by_name(self.model.metadata["average_gains"], seeds)


class ExhaustiveSelector:
    """Knows no seed, so the Pipeline tries them all."""

    def predict(self, image: scube.Pixels, seeds: Sequence[scube.Seed]) -> Mapping[str, float]:
        return {}

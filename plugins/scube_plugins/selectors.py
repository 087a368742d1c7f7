"""The Selectors that S-cube is measured against."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

import scube
from scube_plugins.locations import MODELS


class AverageSelector(scube.OnnxSelector):
    """The paper's baseline (equation 5): each seed's mean gap, whatever the photo.

    Every selector file records the means of the table that it was fitted on.
    """

    def __init__(self, path: str | os.PathLike[str] = MODELS / "selector.onnx") -> None:
        super().__init__(path)

    @property
    def identity(self) -> str:
        return f"average {super().identity}"

    def predict(self, image: scube.Pixels, seeds: Sequence[scube.Seed]) -> Mapping[str, float]:
        return self.by_name(self.model.metadata["average_gains"], seeds)

    def portable(self) -> Mapping[str, Any]:
        metadata = self.model.metadata
        return {"fingerprints": metadata["fingerprints"], "gains": metadata["average_gains"]}


class ExhaustiveSelector:
    """Knows no seed, so the Pipeline tries them all, each in full."""

    identity = "exhaustive"
    exhaustive = True

    def predict(self, image: scube.Pixels, seeds: Sequence[scube.Seed]) -> Mapping[str, float]:
        return {}

    def portable(self) -> Mapping[str, Any]:
        return {"exhaustive": True}

"""Plugins made from the ONNX files that `scube export` and `scube fit` write."""

import os
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scube.errors import ModelError
from scube.interfaces import Assessment, Forecast, Map, Pixels
from scube.runtime.sessions import OnnxModel, load_model
from scube.scene import Picture, Scene
from scube.seeds.seed import Seed

FAMILIAR_FROM = 0.5

_Outputs = dict[str, NDArray[np.float32]]


class _FromFile:
    kind: str

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._path = Path(path).absolute()

    @cached_property
    def model(self) -> OnnxModel:
        return load_model(self._path).expect(self.kind)

    @property
    def identity(self) -> str:
        return self.model.metadata["id"]

    def outputs(self, pictures: Sequence[Picture]) -> list[_Outputs]:
        """One pass for each picture, which every plugin that reads this model then shares."""
        fresh = [each for each in pictures if self.model not in each.known]
        for _, same_size in groupby(fresh, key=lambda each: each.image.shape):
            batch = list(same_size)
            named = self.model.outputs(images=np.stack([each.image for each in batch]))
            for picture, *values in zip(batch, *named.values(), strict=True):
                picture.known[self.model] = dict(zip(named, values, strict=True))
        return [each.known[self.model] for each in pictures]


class OnnxScorer(_FromFile):
    kind = "scorer"

    @property
    def taste(self) -> Mapping[str, float] | None:
        """The `weight` of a point of appeal in the choice, and the `most_lost` of it."""
        return self.model.metadata.get("taste")

    def score(self, images: Sequence[Pixels]) -> NDArray[np.float32]:
        return self._column(images, "scores")

    def features(self, images: Sequence[Pixels]) -> NDArray[np.float32]:
        """The trunk's description of each image, for heads to read."""
        return self._column(images, "features")

    def assess(self, pictures: Sequence[Picture]) -> list[Assessment]:
        return [
            Assessment(
                float(each["scores"]),
                bool(each["familiarity"] >= FAMILIAR_FROM) if "familiarity" in each else None,
                self.percentile(float(each["scores"])),
                float(each["appeal"]) if "appeal" in each else None,
            )
            for each in self.outputs(pictures)
        ]

    def margin(self, score: float) -> float:
        return float(np.interp(score, *self.model.metadata.get("margin", ([0], [0]))))

    def percentile(self, score: float) -> float | None:
        scores = self.model.metadata.get("calibration", {}).get("percentiles")
        return float(np.interp(score, scores, np.linspace(0, 100, len(scores)))) if scores else None

    def chance(self, score: float, other: float) -> float | None:
        scale = self.model.metadata.get("calibration", {}).get("chance_scale")
        return float(0.5 + np.tanh((score - other) / scale / 2) / 2) if scale else None

    def portable(self) -> Mapping[str, Any]:
        return {"model": self.model, "calibration": self.model.metadata.get("calibration")}

    def _column(self, images: Sequence[Pixels], name: str) -> NDArray[np.float32]:
        outputs = self.outputs([Picture(each) for each in images])
        return np.array([each[name] for each in outputs], np.float32)


class _Head(_FromFile):
    """A model that may read the features of the scorer that it ships with."""

    def __init__(self, path: str | os.PathLike[str], trunk: OnnxScorer | None = None) -> None:
        super().__init__(path)
        self.trunk = trunk

    def _models(self) -> dict[str, OnnxModel | None]:
        trunk = self._trunk.model if "trunk" in self.model.metadata else None
        return {"model": self.model, "trunk": trunk}

    @property
    def _trunk(self) -> OnnxScorer:
        if self.trunk is None or self.trunk.identity != self.model.metadata["trunk"]:
            raise ModelError(f"{self.model.path} works only with the scorer that it was built on")
        return self.trunk

    def _features(self, pictures: Sequence[Picture]) -> NDArray[np.float32]:
        return np.stack([each["features"] for each in self._trunk.outputs(pictures)])


class OnnxFidelity(_Head):
    kind = "fidelity"

    def fidelity(self, original: Pixels, edits: Sequence[Pixels]) -> NDArray[np.float32]:
        return self.compare(Picture(original), [Picture(each) for each in edits])

    def compare(self, original: Picture, edits: Sequence[Picture]) -> NDArray[np.float32]:
        features = self._features([original, *edits])
        return self.model.run(original=features[:1], features=features[1:])[0]

    def portable(self) -> Mapping[str, Any]:
        return self._models()


class OnnxSelector(_Head):
    kind = "selector"

    @property
    def objective(self) -> str:
        """The scorer and goal that it was fitted for."""
        return self.model.metadata["objective"]

    def predict(self, image: Pixels, seeds: Sequence[Seed]) -> Mapping[str, float]:
        return {name: each.expected for name, each in self.forecast(Scene.of(image), seeds).items()}

    def forecast(self, scene: Scene, seeds: Sequence[Seed]) -> Mapping[str, Forecast]:
        def value(name: str) -> NDArray[Any]:
            if name == "features":
                return self._features([scene])
            return scene.image[None] if name == "images" else scene.map(name)

        inputs = {name: value(name) for name in self.model.inputs}
        rows = {name: each[0] for name, each in self.model.outputs(**inputs).items()}
        count = len(rows["gains"])
        strengths = rows["strengths"].clip(0, 1).tolist() if "strengths" in rows else [None] * count
        passes = rows.get("passes", np.ones(count)).tolist()
        forecasts = map(Forecast, rows["gains"].tolist(), strengths, passes, strict=True)
        return self.by_name(list(forecasts), seeds)

    def by_name(self, values: Sequence[Any], seeds: Sequence[Seed]) -> dict[str, Any]:
        """`values`, one for each seed that it was fitted for, as far as they are among `seeds`."""
        known = dict(zip(self.model.metadata["fingerprints"], values, strict=True))
        return {seed.name: known[seed.identity] for seed in seeds if seed.identity in known}

    def portable(self) -> Mapping[str, Any]:
        return {**self._models(), "fingerprints": self.model.metadata["fingerprints"]}


class OnnxSaliency(_FromFile):
    kind = "saliency"

    def saliency(self, image: Pixels) -> Map:
        return self.maps(image)["saliency"]

    def subject(self, image: Pixels) -> Map:
        return self.maps(image)["subject"]

    def maps(self, image: Pixels) -> Mapping[str, Map]:
        return self.outputs([Picture(image)])[0]

    def portable(self) -> Mapping[str, Any]:
        return {"model": self.model}


class OnnxDetector(_FromFile):
    kind = "detector"

    def detect(self, image: Pixels) -> Mapping[str, Map]:
        return self.outputs([Picture(image)])[0]

    def portable(self) -> Mapping[str, Any]:
        return {"model": self.model}

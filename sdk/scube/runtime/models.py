"""Plugins made from the ONNX files that `scube export` and `scube fit` write."""

import os
import weakref
from collections.abc import Mapping, Sequence
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from scube.errors import ModelError
from scube.interfaces import Pixels
from scube.runtime.sessions import OnnxModel, load_model
from scube.seeds.seed import Seed

_Outputs = dict[str, NDArray[np.float32]]

_passes: dict[tuple[int, OnnxModel], _Outputs] = {}


def _run_once(model: OnnxModel, images: Sequence[Pixels], output: str) -> NDArray[np.float32]:
    """One output for each image. Score, fidelity and selection share a single trunk pass.

    A pass is remembered only for a read-only array, and only while that array lives.
    """
    found = {id(image): _passes.get((id(image), model)) for image in images}
    fresh = [image for image in images if found[id(image)] is None]
    for _, same_size in groupby(fresh, key=np.shape):
        batch = list(same_size)
        named = model.outputs(images=np.stack(batch))
        for image, *values in zip(batch, *named.values(), strict=True):
            found[id(image)] = outputs = dict(zip(named, values, strict=True))
            if not image.flags.writeable:
                _passes[id(image), model] = outputs
                weakref.finalize(image, _passes.pop, (id(image), model), None)
    return np.array([(found[id(image)] or {})[output] for image in images], np.float32)


class _FromFile:
    kind: str

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._model = load_model(path)

    @property
    def model(self) -> OnnxModel:
        return self._model.expect(self.kind)

    @property
    def identity(self) -> str:
        return self.model.metadata["id"]


class OnnxScorer(_FromFile):
    kind = "scorer"

    def score(self, images: Sequence[Pixels]) -> NDArray[np.float32]:
        return _run_once(self.model, images, "scores")

    def features(self, images: Sequence[Pixels]) -> NDArray[np.float32]:
        """The trunk's description of each image, for heads to read."""
        return _run_once(self.model, images, "features")

    def margin(self, score: float) -> float:
        """The predicted gain that a photo with this score needs before it is changed."""
        return float(np.interp(score, *self.model.metadata.get("margin", ([0], [0]))))


class _Head(_FromFile):
    """A model that reads the features of the scorer that it ships with."""

    def __init__(self, path: str | os.PathLike[str], trunk: OnnxScorer | None = None) -> None:
        super().__init__(path)
        self.trunk = trunk

    def _features(self, images: Sequence[Pixels]) -> NDArray[np.float32]:
        if self.trunk is None or self.trunk.identity != self.model.metadata["trunk"]:
            raise ModelError(f"{self.model.path} works only with the scorer that it was built on")
        return self.trunk.features(images)


class OnnxFidelity(_Head):
    kind = "fidelity"

    def fidelity(self, original: Pixels, edits: Sequence[Pixels]) -> NDArray[np.float32]:
        features = self._features([original, *edits])
        return self.model.run(original=features[:1], features=features[1:])[0]


class OnnxSelector(_Head):
    kind = "selector"

    @property
    def objective(self) -> str:
        """The scorer and goal that it was fitted for."""
        return self.model.metadata["objective"]

    def predict(self, image: Pixels, seeds: Sequence[Seed]) -> Mapping[str, float]:
        if "trunk" in self.model.metadata:
            gains = self.model.run(features=self._features([image]))[0]
        else:
            gains = self.model.run(images=image[None])[0]
        return self.by_name(gains[0].tolist(), seeds)

    def by_name(self, values: Sequence[float], seeds: Sequence[Seed]) -> dict[str, float]:
        """`values`, one for each seed that it was fitted for, as far as they are among `seeds`."""
        known = dict(zip(self.model.metadata["fingerprints"], values, strict=True))
        return {seed.name: known[seed.fingerprint] for seed in seeds if seed.fingerprint in known}


class OnnxSaliency(_FromFile):
    kind = "saliency"

    def saliency(self, image: Pixels) -> NDArray[np.float32]:
        return _run_once(self.model, [image], "saliency")[0]

    def subject(self, image: Pixels) -> NDArray[np.float32]:
        """The outline of what people look at."""
        return _run_once(self.model, [image], "subject")[0]

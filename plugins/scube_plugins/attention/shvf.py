"""The attention paper's predictor: spatial histograms of visual features (SHVF), and an SVR."""

import os
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

import scube
from scube.errors import unknown_name
from scube.plugins.choosing import choose_plugin
from scube_plugins.attention.segmentation import Labels, checked_labels, object_saliency, segment
from scube_plugins.locations import MODELS

HISTOGRAMS = ("global", "local", "joint")

_LEVELS = 16


def quadrants(values: np.ndarray) -> list[np.ndarray]:
    return [cell for half in np.array_split(values, 2) for cell in np.array_split(half, 2, 1)]


def spatial_histogram(object_map: NDArray[np.float32], kind: str) -> NDArray[np.float32]:
    """Saliency levels over the whole map (global), its four quadrants (local), or both (joint).

    Each cell's histogram sums to 1, and so does their concatenation.
    """
    if kind not in HISTOGRAMS:
        raise unknown_name("histogram", kind, HISTOGRAMS)
    levels = np.clip(object_map * _LEVELS, 0, _LEVELS - 1).astype(int)
    cells = [levels] * (kind != "local") + quadrants(levels) * (kind != "global")
    shares = [np.bincount(cell.ravel(), minlength=_LEVELS) / max(cell.size, 1) for cell in cells]
    return (np.concatenate(shares) / len(cells)).astype(np.float32)


class ShvfScorer:
    """`saliency` is needed only if the model was fitted with one that isn't registered."""

    def __init__(
        self,
        path: str | os.PathLike[str] = MODELS / "shvf.onnx",
        saliency: scube.SaliencyModel | None = None,
    ) -> None:
        self.model = scube.load_model(path).expect("shvf")
        self.identity = self.model.metadata["id"]
        choice = saliency or self.model.metadata["saliency"]
        self._saliency = choose_plugin("saliency", choice, scube.default_registry())

    def score(
        self, images: Sequence[scube.Pixels], labels: Sequence[Labels] | None = None
    ) -> NDArray[np.float32]:
        """`labels` outlines each image's objects. Without it, they are segmented automatically."""
        histograms = []
        for index, image in enumerate(images):
            objects = checked_labels(labels[index], image.shape) if labels else segment(image)
            object_map = object_saliency(self._saliency.map(image), objects)
            histograms.append(spatial_histogram(object_map, self.model.metadata["histogram"]))
        return self.model.run(histograms=np.stack(histograms))[0]

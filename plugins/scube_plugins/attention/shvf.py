"""The attention paper's predictor: an SVR on histograms of objects and the attention they get."""

import os
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

import scube
from scube_plugins.attention.histograms import class_histogram, spatial_histogram
from scube_plugins.attention.maps import Map
from scube_plugins.attention.objects import CLASSES, name_objects
from scube_plugins.attention.segmentation import Labels, checked_labels, object_saliency, segment
from scube_plugins.locations import MODELS


def describe(
    image: scube.Pixels, saliency: Map, outlines: Labels | None, kind: str
) -> NDArray[np.float32]:
    """What the SVR reads. With `outlines`, attention is spread evenly over each object."""
    attention = saliency if outlines is None else object_saliency(saliency, outlines)
    return class_histogram(name_objects(image), CLASSES, attention, kind)


def _describe_unnamed(
    image: scube.Pixels, saliency: Map, outlines: Labels | None, kind: str
) -> NDArray[np.float32]:
    """What a model reads whose metadata names no `objects`."""
    outlines = segment(image) if outlines is None else outlines
    return spatial_histogram(object_saliency(saliency, outlines), kind)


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
        self._saliency = scube.Pipeline(saliency=choice).saliency_model
        self._describe = describe if "objects" in self.model.metadata else _describe_unnamed

    def score(
        self, images: Sequence[scube.Pixels], labels: Sequence[Labels] | None = None
    ) -> NDArray[np.float32]:
        """`labels` outlines each image's objects, with a number for each."""
        histograms, kind = [], self.model.metadata["histogram"]
        for index, image in enumerate(images):
            outlines = checked_labels(labels[index], image.shape) if labels else None
            histograms.append(self._describe(image, self._saliency.map(image), outlines, kind))
        return self.model.run(histograms=np.stack(histograms))[0]

"""The features that the attention paper compares, as histograms."""

from collections import defaultdict

import cv2
import numpy as np
from numpy.typing import NDArray

import scube
from scube.progress import progress
from scube_plugins.attention.histograms import (
    HISTOGRAMS,
    class_histogram,
    quadrants,
    spatial_histogram,
)
from scube_plugins.attention.maps import favouring_centre
from scube_plugins.attention.objects import CLASSES, name_objects
from scube_plugins.attention.segmentation import Labels, object_saliency
from scube_training.evaluation.observers import ObserverData

SALIENCY_MODELS = ("itti", "cross-layer", "learned")
APPEARANCE = "Colour and HOG"
NAMED = "Named objects"

_ORIENTATIONS = 9
_CENTRE = favouring_centre(np.ones((32, 32), np.float32), 0.18)
"""The same map for every picture: a control that tells attention from mere position."""


def describe(data: ObserverData) -> dict[str, NDArray[np.float32]]:
    """One matrix for each method, with a row for each picture."""
    models = {name: scube.Pipeline(saliency=name).saliency_model for name in SALIENCY_MODELS}
    rows: dict[str, list[np.ndarray]] = defaultdict(list)
    for picture, labels in progress(data.labelled_pictures(), "Features", len(data.pictures)):
        maps = {name: model.map(picture) for name, model in models.items()}
        classes = name_objects(picture)
        for name, attention in {"no attention": None, "centre": _CENTRE, **maps}.items():
            rows[f"{NAMED}, {name}"].append(class_histogram(classes, CLASSES, attention, "joint"))
        for name, attention in maps.items():
            object_map = object_saliency(attention, labels)
            for kind in HISTOGRAMS:
                rows[f"SHVF {kind}, {name}"].append(spatial_histogram(object_map, kind))
        for name, values in object_features(labels, classed=data.classes is not None).items():
            rows[name].append(values)
        rows[APPEARANCE].append(appearance(picture))
    if data.categories:
        numbers = np.unique(data.categories, return_inverse=True)[1]
        rows["Scene category"] = list(np.eye(numbers.max() + 1)[numbers])
    return {name: _stacked(values) for name, values in rows.items()}


def object_features(labels: Labels, classed: bool) -> dict[str, np.ndarray]:
    """Counts, areas and spatial histograms: by class, or else by the objects' size."""
    if not classed:
        # An unlabelled segment's "class" is its area, in octaves.
        objects = np.unique(labels, return_inverse=True)[1].reshape(labels.shape)
        octaves = np.log2(labels.size / np.bincount(objects.ravel())).astype(int)
        counts, labels = np.bincount(octaves), octaves[objects]
    else:
        present, labels = np.unique(labels), labels.astype(int)
        counts = np.zeros(labels.max() + 1, np.intp)
        counts[present.astype(int)] = [
            cv2.connectedComponents((labels == each).astype(np.uint8))[0] - 1 for each in present
        ]
    cells = [labels, *quadrants(labels)]
    areas = np.array(
        [np.bincount(c.ravel(), minlength=len(counts)) / max(c.size, 1) for c in cells]
    )
    suffix = "" if classed else ", unlabelled"
    return {
        f"Object counts{suffix}": counts,
        f"Object areas{suffix}": areas[0],
        f"Object spatial histograms{suffix}": areas.T.ravel(),
    }


def appearance(picture: scube.Pixels) -> np.ndarray:
    """A 4×4×4 colour histogram, and histograms of oriented gradients on a 4×4 grid."""
    small = cv2.resize(picture, (128, 128), interpolation=cv2.INTER_AREA)
    colours = np.bincount((small // 64 @ [16, 4, 1]).ravel(), minlength=64)
    y, x = np.gradient(small.mean(2))
    bins = (np.arctan2(y, x) % np.pi / np.pi * _ORIENTATIONS).astype(int) % _ORIENTATIONS
    cells = np.arange(128)[:, None] // 32 * 4 + np.arange(128) // 32
    gradients = np.bincount(
        (cells * _ORIENTATIONS + bins).ravel(), np.hypot(x, y).ravel(), 16 * _ORIENTATIONS
    )
    return np.concatenate([colours / colours.sum(), gradients / (gradients.sum() + 1e-9)])


def _stacked(rows: list[np.ndarray]) -> NDArray[np.float32]:
    """Rows end at their own highest class, so shorter ones are padded."""
    width = max(map(len, rows))
    return np.array([np.pad(row, (0, width - len(row))) for row in rows], np.float32)

"""Label maps: a user's own, or an automatic stand-in for outlines drawn by people."""

import os
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

import scube
from scube_plugins.attention.maps import fitted, resized

Labels = NDArray[np.integer]

_SIDE = 64
_COLOURS = 8
_POSITION_WEIGHT = 25


def segment(image: scube.Pixels) -> Labels:
    """Connected regions of like colour, at the picture's size."""
    lab = cv2.cvtColor(cv2.medianBlur(fitted(image, _SIDE), 5), cv2.COLOR_RGB2Lab)
    positions = np.indices(lab.shape[:2]).transpose(1, 2, 0) * _POSITION_WEIGHT / _SIDE
    points = np.dstack([lab / [2, 1, 1], positions]).reshape(-1, 5).astype(np.float32)
    # Starting from bands of lightness makes k-means repeatable without OpenCV's global generator.
    start = (points[:, 0].argsort(kind="stable").argsort() * _COLOURS // len(points)).astype(
        np.int32
    )
    stop = (cv2.TERM_CRITERIA_MAX_ITER, 10, 0.0)
    clusters = cv2.kmeans(points, _COLOURS, start[:, None], stop, 1, cv2.KMEANS_USE_INITIAL_LABELS)[
        1
    ]
    clusters = cv2.medianBlur(clusters.reshape(lab.shape[:2]).astype(np.uint8), 3)
    labels = np.zeros(clusters.shape, np.int32)
    for cluster in range(_COLOURS):
        _, parts = cv2.connectedComponents((clusters == cluster).astype(np.uint8))
        labels[parts > 0] = parts[parts > 0] + labels.max()
    return np.asarray(cv2.resize(labels, image.shape[1::-1], interpolation=cv2.INTER_NEAREST), int)


def checked_labels(source: Labels | str | os.PathLike[str], shape: tuple[int, ...]) -> Labels:
    """A label map as an array or a grey or palette picture: one whole number for each pixel."""
    name = "the label map" if isinstance(source, np.ndarray) else str(source)
    if isinstance(source, np.ndarray):
        labels = source
    else:
        try:
            with Image.open(Path(source), formats=["PNG", "TIFF", "GIF", "BMP"]) as image:
                labels = np.asarray(image)
        except OSError as error:
            raise scube.InputError(f"{name}: not a PNG, TIFF, GIF or BMP label map") from error
    if labels.ndim != 2 or labels.dtype.kind not in "biu":
        raise scube.InputError(
            f"{name} must hold one whole number for each pixel; got {labels.dtype} {labels.shape}"
        )
    if labels.shape != shape[:2]:
        raise scube.InputError(
            f"{name} is {labels.shape[1]}×{labels.shape[0]} but the photo is {shape[1]}×{shape[0]}"
        )
    return labels


def object_saliency(saliency: NDArray[np.float32], labels: Labels) -> NDArray[np.float32]:
    """The attention paper's object-saliency map: each object replaced by its mean saliency."""
    objects = np.unique(labels, return_inverse=True)[1].reshape(labels.shape)
    totals = np.bincount(objects.ravel(), resized(saliency, labels.shape).ravel())
    return (totals / np.bincount(objects.ravel())).astype(np.float32)[objects]

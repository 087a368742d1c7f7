"""The attention paper's spatial histograms of visual features (SHVF), by our reading.

Each covers the whole picture (global), its four quadrants (local), or both (joint).
"""

import numpy as np
from numpy.typing import NDArray

import scube
from scube_plugins.attention.maps import Map, resized

HISTOGRAMS = ("global", "local", "joint")
ATTENTION_LEVELS = (0.08, 0.3)
"""Of the saliency's peak: glanced at, and looked at."""

_LEVELS = 16


def quadrants(values: np.ndarray) -> list[np.ndarray]:
    return [cell for half in np.array_split(values, 2) for cell in np.array_split(half, 2, 1)]


def spatial_histogram(object_map: Map, kind: str) -> NDArray[np.float32]:
    """The share of each level of saliency, whatever the objects are. It sums to 1."""
    levels = np.clip(object_map * _LEVELS, 0, _LEVELS - 1).astype(int)
    return _shares(levels, _LEVELS, kind).ravel()


def class_histogram(
    classes: NDArray[np.integer], count: int, attention: Map | None, kind: str
) -> NDArray[np.float32]:
    """The area of each of `count` classes, then the part of it above each of ATTENTION_LEVELS.

    `classes` is height × width × guesses. Without `attention`, only the areas are given.
    """
    layers = [classes]
    if attention is not None:
        attention = resized(attention, classes.shape)[..., None]
        layers += [np.where(attention > level, classes, count) for level in ATTENTION_LEVELS]
    return np.concatenate([_shares(each, count + 1, kind)[:, :count].ravel() for each in layers])


def _shares(bins: NDArray[np.integer], count: int, kind: str) -> NDArray[np.float32]:
    if kind not in HISTOGRAMS:
        raise scube.unknown_name("histogram", kind, HISTOGRAMS)
    cells = [bins] * (kind != "local") + quadrants(bins) * (kind != "global")
    shares = [np.bincount(cell.ravel(), minlength=count) / max(cell.size, 1) for cell in cells]
    return (np.array(shares) / len(cells)).astype(np.float32)

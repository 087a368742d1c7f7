"""Small operations that the classical models share."""

import cv2
import numpy as np
from numpy.typing import NDArray

Map = NDArray[np.float32]

_FLAT = 1e-4


def resized(values: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    shrinking = shape[0] * shape[1] < values.shape[0] * values.shape[1]
    interpolation = cv2.INTER_AREA if shrinking else cv2.INTER_LINEAR
    return cv2.resize(values, (shape[1], shape[0]), interpolation=interpolation)


def fitted(values: np.ndarray, longest: int, shortest: int = 8) -> np.ndarray:
    """Scaled so that the longer side is `longest`."""
    scale = longest / max(values.shape[:2])
    return resized(values, tuple(max(shortest, round(side * scale)) for side in values.shape[:2]))


def blurred(values: Map, share: float) -> Map:
    """A Gaussian whose σ is `share` of the longer side."""
    return np.asarray(cv2.GaussianBlur(values, (0, 0), share * max(values.shape[:2])), np.float32)


def stretched(values: Map) -> Map:
    """Stretched to [0, 1]. A flat map becomes zeros."""
    extent = np.ptp(values)
    return (values - values.min()) / extent if extent > _FLAT else np.zeros_like(values)


def favouring_centre(values: Map, reach: float) -> Map:
    """People look at the middle first. `reach` is the σ of that prior, as a share of each side."""
    rows, columns = (np.exp(-((np.linspace(-0.5, 0.5, n) / reach) ** 2) / 2) for n in values.shape)
    return values * np.outer(rows, columns).astype(np.float32)

"""Turns a rough map of the subject into an outline that follows the photo's edges."""

import numpy as np
from numpy.typing import NDArray

from scube.interfaces import Map, Pixels
from scube.render.compositing import resize_map

_EDGE_RADIUS = 10


def outline(proxy: Pixels, rough: Map) -> Map:
    snapped = _snap_to_edges(np.clip((resize_map(rough, proxy.shape) - 0.2) / 0.35, 0, 1), proxy)
    return np.clip((snapped - 0.2) / 0.65, 0, 1)


def _snap_to_edges(mask: NDArray[np.float32], proxy: Pixels) -> NDArray[np.float32]:
    """A guided filter (He, Sun and Tang) with the colour photo as its guide, solved coarsely."""
    height, width = mask.shape
    coarse = (-(-height // _EDGE_RADIUS), -(-width // _EDGE_RADIUS))

    def local_mean(values: NDArray[np.float32]) -> NDArray[np.float32]:
        return resize_map(np.ascontiguousarray(values), coarse)

    colours = np.ascontiguousarray(proxy.transpose(2, 0, 1)) / np.float32(255)
    mean = np.stack([local_mean(channel) for channel in colours], -1)
    moments = np.stack([local_mean(a * b) for a in colours for b in colours], -1)
    covariance = moments.reshape(*coarse, 3, 3) - mean[..., None] * mean[..., None, :]
    mask_mean = local_mean(mask)
    cross = np.stack([local_mean(channel * mask) for channel in colours], -1)
    cross -= mean * mask_mean[..., None]
    slopes = np.linalg.solve(covariance + np.eye(3) * 5e-4, cross[..., None])[..., 0]
    offset = mask_mean - (slopes * mean).sum(-1)
    terms = zip([*slopes.transpose(2, 0, 1), offset], [*colours, 1], strict=True)
    return np.sum([resize_map(t.astype(np.float32), mask.shape) * by for t, by in terms], axis=0)

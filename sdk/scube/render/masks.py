"""Draws the regions that an edit spares into one mask."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from scube.render.compositing import resize_map
from scube.render.regions import Box, Mask, Region
from scube.scene import Scene

RAMPS = {
    "subject": (0, 1 / 0.9),
    "faces": (0.2, 0.5),
    "skin": (0.2, 0.5),
    "text": (0.2, 0.5),
}
"""Each map's values at which none, and all, of the photo is kept. The subject keeps 90%."""


def draw_mask(
    regions: Sequence[Region], scene: Scene, window: Box, shape: tuple[int, ...]
) -> NDArray[np.uint8]:
    """255 where the photo stays. `scene` shows the `window` of the photo that the regions fit."""
    mask, size = np.zeros(shape[:2], np.uint8), (shape[1], shape[0])
    kept = [
        np.interp(scene.map(name), RAMPS[name], (0, 255)).astype(np.uint8)
        for name in regions
        if isinstance(name, str)
    ]
    if kept:
        np.maximum(mask, resize_map(np.maximum.reduce(kept), shape), out=mask)
    for region in regions:
        if isinstance(region, Box):
            mask[region.within(window, size).slices] = 255
        elif isinstance(region, Mask):
            np.maximum(mask, region.within(window, size).values, out=mask)
    return mask

"""Which regions of a photo raise or lower its score, for any Scorer."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFilter

from scube.images.photo import Photo
from scube.interfaces import Pixels
from scube.render import compositing, drawing
from scube.runtime.sessions import Runtime
from scube.search.objective import Objective

_GRID = 7
_REACH = 1.1
"""The radius of each hidden patch, in grid cells."""


@dataclass(frozen=True, eq=False)
class Explanation:
    """Both maps have the proxy's size."""

    photo: Photo = field(repr=False)
    score: float
    saliency: NDArray[np.float32] = field(repr=False)
    _objective: Objective = field(repr=False)
    _runtime: Runtime = field(repr=False)

    @cached_property
    def influence(self) -> NDArray[np.float32]:
        """How far the score falls when a region is hidden. Negative regions hold it down."""
        with self._runtime.active():
            return _occlude(self.photo.frames[0].proxy, self._objective)

    @property
    def attention_image(self) -> Image.Image:
        return drawing.heat_overlay(self._backdrop, self.saliency)

    @property
    def influence_image(self) -> Image.Image:
        return drawing.signed_overlay(self._backdrop, self.influence)

    @property
    def image(self) -> Image.Image:
        """The photo beside both overlays."""
        return drawing.contact_sheet(
            [
                (self._backdrop, f"Score {self.score:.3f}"),
                (self.attention_image, "Where people look"),
                (self.influence_image, "Orange raises the score, blue lowers it"),
            ]
        )

    @property
    def _backdrop(self) -> Image.Image:
        return Image.fromarray(self.photo.reduced(1280).frames[0].visible)


def _occlude(proxy: Pixels, objective: Objective) -> NDArray[np.float32]:
    """Occlusion: fade one soft patch at a time to a featureless grey haze, and score again."""
    height, width, _ = proxy.shape
    haze = Image.fromarray(proxy).filter(ImageFilter.GaussianBlur(max(height, width) / 6))
    featureless = np.asarray(haze) // 2 + np.uint8(64)
    rows, columns = (
        np.clip(2 * (_REACH - np.abs(offsets)), 0, 1).astype(np.float32)
        for offsets in (
            (np.arange(length) + 0.5) * _GRID / length - np.arange(_GRID)[:, None] - 0.5
            for length in (height, width)
        )
    )
    (before,) = objective.score([proxy])
    drops = np.empty((_GRID, _GRID), np.float32)
    for index, row in enumerate(rows):
        masks = [(np.outer(row, column) * 255).astype(np.uint8) for column in columns]
        hidden = [compositing.protect(proxy, featureless, mask) for mask in masks]
        drops[index] = before - np.array(objective.score(hidden))
    return np.array(Image.fromarray(drops).resize((width, height), Image.Resampling.BICUBIC))

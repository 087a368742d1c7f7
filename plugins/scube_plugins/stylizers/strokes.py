"""A first guess at a painting's strokes, from its spectrum. Needs no training."""

import math

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFilter

from scube_plugins.stylizers.palette import palette_vector

TILE = 128
"""The side of a seed's seamless tile of strokes, in the painter's working pixels."""

_CANVAS_SIDE = 640
_STROKE_RADIUS = 6
_FAINT = 0.01


def painting_vector(painting: NDArray[np.uint8]) -> NDArray[np.float32]:
    """The start of a style vector: the palette, then the tile."""
    return np.concatenate([palette_vector(painting), _noise_like(relief(painting)).ravel()])


def relief(painting: NDArray[np.uint8]) -> NDArray[np.float32]:
    """The painting's light and dark strokes without its shapes, with a spread of at most 1."""
    height, width, _ = painting.shape
    scale = _CANVAS_SIDE / math.sqrt(height * width)
    size = np.clip([round(width * scale), round(height * scale)], TILE, 4 * _CANVAS_SIDE)
    grey = Image.fromarray(painting).convert("L").resize(tuple(size), Image.Resampling.LANCZOS)
    fine, shapes = (
        np.asarray(grey.filter(ImageFilter.GaussianBlur(radius)), np.float32) / 255
        for radius in (0.8, _STROKE_RADIUS)
    )
    strokes = fine - shapes
    # A flat brand colour has no strokes, and must get none.
    return strokes / (strokes.std() + _FAINT)


def _noise_like(strokes: NDArray[np.float32]) -> NDArray[np.float32]:
    """Seamless noise with the size, direction and strength of `strokes`."""
    windows = np.lib.stride_tricks.sliding_window_view(strokes, (TILE, TILE))
    taper = np.outer(np.hanning(TILE), np.hanning(TILE))
    spectra = np.fft.rfft2(windows[:: TILE // 2, :: TILE // 2] * taper)
    noise = np.fft.rfft2(np.random.default_rng(0).normal(size=(TILE, TILE)))
    tile = np.fft.irfft2(noise * np.sqrt((np.abs(spectra) ** 2).mean((0, 1))))
    return (tile * strokes.std() / (tile.std() + 1e-6)).astype(np.float32)

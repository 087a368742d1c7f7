"""A painting's brush: the shape, size and manner of its strokes. Needs no training."""

import math
from typing import Generic, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFilter

from scube import WORKING_SIDE
from scube_plugins.stylizers.palette import RGB_TO_YCC, palette_vector

SHAPES = ("dabs", "leaves", "shards", "discs", "blocks")

_REACH = 12
"""How far an edge is followed, in pixels, to see whether it runs straight or curves."""
_FAINT = 0.02

Value = TypeVar("Value")


class Brush(NamedTuple, Generic[Value]):
    shape: Value
    """An index into `SHAPES`."""
    length: Value
    """1 is the shape's natural size, as for the width."""
    width: Value
    follows: Value
    """1 if strokes turn with the photo's contours, and 0 if they stay upright."""
    outline: Value
    """1 draws a dark line around each stroke, and -1 a light one."""
    bristles: Value
    light_variety: Value
    """How much neighbouring strokes differ, as for the colour."""
    colour_variety: Value


class _Edges(NamedTuple):
    density: float
    grain: float
    """Near 1 where the paint is textured all over, and near 0 for flat shapes."""
    upright: float
    straight: float
    curved: float
    """High for arcs, which keep turning one way."""


def painting_vector(painting: NDArray[np.uint8]) -> NDArray[np.float32]:
    """The start of a style vector: the palette, then the brush."""
    return np.concatenate([palette_vector(painting), measure_brush(painting)], dtype=np.float32)


def measure_brush(painting: NDArray[np.uint8]) -> Brush[float]:
    height, width, _ = painting.shape
    scale = WORKING_SIDE / math.sqrt(height * width)
    size = np.clip([round(width * scale), round(height * scale)], 2, 4 * WORKING_SIDE)
    canvas = Image.fromarray(painting).resize(tuple(size), Image.Resampling.LANCZOS)
    fine, medium, broad = (
        np.asarray(canvas.filter(ImageFilter.GaussianBlur(radius))) @ RGB_TO_YCC.T / 255
        for radius in (0.7, 2.5, 10)
    )
    spread = fine.std((0, 1))
    edges = _measure_edges(fine / (np.linalg.norm(spread) + _FAINT))
    lines = (fine - medium)[..., 0]
    skew = (lines**3).mean() / (lines.std() + 1e-3) ** 3
    variety = (fine - broad).std((0, 1)) / (spread + _FAINT)
    shape, length, width = _stroke(edges)
    return Brush(
        shape=SHAPES.index(shape),
        length=length,
        width=width,
        follows=shape != "blocks",
        outline=np.interp(skew - (shape == "blocks") / 2, [-1.3, 0, 0.5, 2], [1, 0, 0, -0.7]),
        bristles=np.interp(edges.grain, [0.35, 0.8], [0, 1]),
        # Thin strokes need more contrast to be seen at all.
        light_variety=variety[0] / min(width, 1),
        colour_variety=variety[1:].mean(),
    )


def _stroke(edges: _Edges) -> tuple[str, float, float]:
    """Its shape, length and width. The thresholds were set by eye on 162 paintings."""
    size = np.interp(edges.density, [0.06, 0.14, 0.35], [1.3, 0.95, 0.45])
    if edges.upright > 0.45:
        return "blocks", size, size
    if edges.curved > 0.08:
        return "discs", size, size
    if edges.density > 0.26:
        return "leaves", 1.2 * size, 1.2 * size
    if edges.grain < 0.58 and edges.straight > 0.34:
        return "shards", size, size
    width = np.interp(edges.grain, [0.5, 0.7, 0.85], [1.2, 0.8, 0.33])
    return "dabs", np.interp(edges.straight, [0.1, 0.25, 0.55], [0.55, 1.05, 2]) * width**0.4, width


def _measure_edges(colours: NDArray[np.floating]) -> _Edges:
    down, right = np.gradient(colours, axis=(0, 1))
    strength = np.sqrt((down**2 + right**2).sum(2))
    # Squaring doubles a gradient's angle, so that an edge's two sides agree.
    slopes = ((right + 1j * down) ** 2).sum(2)
    turns = slopes / (np.abs(slopes) + 1e-12)
    along = np.sqrt(turns) * 1j * _REACH
    rows, columns = np.indices(strength.shape)

    def turn_at(step: NDArray[np.complexfloating]) -> NDArray[np.complexfloating]:
        place = np.rint([rows + step.imag, columns + step.real]).astype(int)
        return turns.take(np.ravel_multi_index(tuple(place), turns.shape, "clip")) * turns.conj()

    ahead, behind = turn_at(along), turn_at(-along)
    weights = strength**2 / ((strength**2).sum() + 1e-12)
    return _Edges(
        density=strength.mean(),
        grain=np.median(strength) / (strength.mean() + 1e-6),
        upright=(weights * (turns**2).real).sum(),
        straight=(weights * ahead.real).sum(),
        curved=(weights * -ahead.imag * behind.imag).sum(),
    )

"""Seamless sheets of overlapping strokes, one for each shape. The painter scales them."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import distance_transform_edt

from scube_plugins.stylizers.strokes import SHAPES

SHEET = 256
PLANES = (2, 1, 1, 3)
"""The way to the stroke's middle, the distance to its edge, its bristles, and its own colour."""
LEVELS = (1, 1, 16, 40, 40, 40, 40)
"""Each plane's steps to a unit."""

_COATS = 4

Field = NDArray[np.float64]


class _Shape(NamedTuple):
    covers: Callable[[Field, Field], NDArray[np.bool_]]
    """Of places along and across the stroke, in units of half its length and width."""
    half_size: tuple[float, float]
    size_spread: float = 0.25
    turn: float = 0
    bend: float = 0
    grid: int = 1


_SHAPES = {
    "dabs": _Shape(lambda u, v: u**4 + abs(v) ** 3 < 1, (25, 9), turn=0.15, bend=0.25),
    "leaves": _Shape(lambda u, v: u**2 + abs(v) < 1, (24, 11), turn=0.7, bend=0.4),
    "shards": _Shape(lambda u, v: (u > -1) & (2 * abs(v) < 1 - u), (28, 19), 0.35, turn=0.5),
    "discs": _Shape(lambda u, v: u**2 + v**2 < 1, (14, 14), 0.4),
    "blocks": _Shape(lambda u, v: np.maximum(abs(u), abs(v)) < 1, (18, 18), 0.2, grid=16),
}


@cache
def stroke_sheets() -> NDArray[np.int8]:
    """Shapes × `SHEET` × `SHEET` × planes."""
    sheets = np.stack([_sheet(_SHAPES[name]) for name in SHAPES])
    return np.rint(sheets * LEVELS).clip(-127, 127).astype(np.int8)


def _sheet(shape: _Shape) -> Field:
    generator = np.random.default_rng(0)
    sheet = np.zeros((SHEET, SHEET, sum(PLANES)))
    count = int(_COATS * SHEET**2 / (2 * np.prod(shape.half_size)))
    # Large strokes go on first, as a painter would lay them.
    sizes = np.exp(shape.size_spread * generator.normal(size=count).clip(-2, 2))
    for size in sizes * np.linspace(1.3, 0.8, count):
        length, width = np.multiply(shape.half_size, size)
        middle, reach = generator.integers(SHEET, size=2), int(1.2 * length + width)
        rows, columns = np.ix_(*(np.arange(each - reach, each + reach + 1) for each in middle))
        y, x = rows - middle[0], columns - middle[1]
        cells = columns // shape.grid + 1j * (rows // shape.grid) + (0.5 + 0.5j)
        place = (cells * shape.grid - complex(*middle[::-1])) * generator.choice([1, -1])
        place = place * np.exp(1j * shape.turn * generator.normal())
        across = place.imag + shape.bend * generator.normal() * place.real**2 / length
        bristles = np.interp(across, np.arange(-60, 60, 2.5), generator.normal(size=48))
        # A brush that bends also leaves a ragged end.
        covered = shape.covers(
            place.real / length * (1 + shape.bend / 3 * bristles), across / width
        )
        stroke = np.stack(np.broadcast_arrays(-x, -y, 0, bristles, *generator.normal(size=3)), 2)
        window = rows % SHEET, columns % SHEET
        sheet[window] = np.where(covered[..., None], stroke, sheet[window])
    sheet[..., 2] = _edge_distance(sheet[..., -1])
    return sheet


def _edge_distance(strokes: Field) -> Field:
    wrapped = np.pad(strokes, SHEET // 8, "wrap")
    inside = np.all(
        [wrapped == np.roll(wrapped, step, axis) for step in (1, -1) for axis in (0, 1)], 0
    )
    return distance_transform_edt(inside)[SHEET // 8 : -SHEET // 8, SHEET // 8 : -SHEET // 8] + 0.5

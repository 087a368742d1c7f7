"""Draws a tile's grain out into strokes, along the directions that the painting already has.

Specks of canvas, craquelure and JPEG noise read as dirt on a photo, and lower its predicted score.
Smoothing along the contours (Weickert, 1999) removes them and leaves the contours crisp.
"""

from functools import cache

import numpy as np
from numpy.typing import NDArray

import scube

Planes = NDArray[np.float32]
"""C × side × side. Opposite edges meet."""

_ROUNDS = ((1.5, (1,)), (2.5, (2, 1)), (4, (4, 2, 1)), (4, (4, 2)), (4, (6, 3)))
"""How far around a pixel its direction is read, and the steps that are taken along it."""
_MOST_LOST = 0.15
"""Of the variance of the tile's pattern. So flowers and mosaics stay, and bold shapes flow."""
_PATTERN = (1.0, 8.0)
"""The blurs between which the pattern lies."""
_EDGE = 100
"""Colours that are further apart than this hardly mix."""
_STEEPENING, _CRISPNESS = 0.8, 0.65


def combed(tile: scube.Pixels) -> scube.Pixels:
    planes = np.ascontiguousarray(tile.transpose(2, 0, 1), np.float32)
    pattern = _pattern(planes)
    allowed = _MOST_LOST * pattern.var()
    for reach, steps in _ROUNDS:
        across = _normals(planes, reach)
        further = _steepened(_smoothed(planes, across, steps), across)
        if (_pattern(further) - pattern).var() > allowed:
            break
        planes = further
    # Sharpening the colours too would give strokes neon fringes.
    light = planes.mean(0, keepdims=True)
    planes += (light - _blurred(light, 1.7)) * _CRISPNESS
    return planes.transpose(1, 2, 0).round().clip(0, 255).astype(np.uint8, order="C")


def _pattern(planes: Planes) -> Planes:
    fine, broad = _PATTERN
    return _blurred(planes, fine) - _blurred(planes, broad)


def _normals(planes: Planes, reach: float) -> Planes:
    """Unit steps that cross the contours, as rows and columns."""
    down, right = _slopes(_blurred(planes, 0.7))
    products = np.stack([(2 * down * right).sum(0), (right * right - down * down).sum(0)])
    angle = np.arctan2(*_blurred(products, reach)) / 2
    return np.stack([np.sin(angle), np.cos(angle)])


def _smoothed(planes: Planes, across: Planes, steps: tuple[int, ...]) -> Planes:
    along = np.stack([across[1], -across[0]])
    for step in steps:
        for change in [_sampled(planes, along * way) - planes for way in (step, -step)]:
            planes = planes + change * (0.3 / (1 + ((change * change).sum(0) / _EDGE**2) ** 2))
    return planes


def _steepened(planes: Planes, across: Planes) -> Planes:
    """A pixel on a blurred edge takes its colour from further out on its own side."""
    soft = _blurred(planes, 1.3)
    slope, bend = (_slopes(soft) * across[:, None]).sum(0), _blurred(soft, 1.4) - soft
    side = np.tanh(4 * (slope * bend).sum(0) / ((slope * slope).sum(0) + 1))
    return _sampled(planes, across * side * -_STEEPENING)


def _slopes(planes: Planes) -> Planes:
    return np.stack([np.roll(planes, -1, axis) - np.roll(planes, 1, axis) for axis in (1, 2)]) / 2


def _sampled(planes: Planes, offsets: Planes) -> Planes:
    """Each pixel's value at its own offset, which is under 8 pixels."""
    padded = np.pad(planes, ((0, 0), (8, 8), (8, 8)), "wrap")
    side, flat, whole = padded.shape[2], padded.reshape(len(planes), -1), np.floor(offsets)
    rows, columns = whole.astype(np.intp) + np.indices(planes.shape[1:]) + 8
    (lower, right), corner = offsets - whole, rows * side + columns
    a, b, c, d = (flat.take(corner + each, 1) for each in (0, 1, side, side + 1))
    top, bottom = a + (b - a) * right, c + (d - c) * right
    return top + (bottom - top) * lower


def _blurred(planes: Planes, sigma: float) -> Planes:
    bell = _bell(planes.shape[2], sigma)
    return bell @ planes @ bell


@cache
def _bell(side: int, sigma: float) -> NDArray[np.float32]:
    distances = (np.subtract.outer(*[np.arange(side)] * 2) + side // 2) % side - side // 2
    bell = np.exp(-0.5 * (distances / sigma).clip(-8, 8) ** 2)
    return (bell / bell.sum(1, keepdims=True)).astype(np.float32)

"""From a painting to a seamless tile of its brushwork, without its layout. Needs no training.

This is image quilting (Efros and Freeman, 2001) on a torus.
"""

import math
from io import BytesIO
from itertools import pairwise
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from PIL import Image, ImageFilter

import scube
from scube_plugins.stylizers.combing import combed

SIDE = 320

_STEP, _OVERLAP = 40, 16
_PATCH = _STEP + _OVERLAP
_CANDIDATES = 2500
_PAINTING_SIDE = 400
_GLANCE = slice(2, None, 4)
"""The pixels of a patch that are compared."""
_WEBP_QUALITY = 90


def make_tile(source: Path | IO[bytes]) -> bytes:
    """The tile, as a WebP file."""
    tile = combed(quilt(_at_stroke_size(_read(source))))
    Image.fromarray(tile).save(file := BytesIO(), "WEBP", quality=_WEBP_QUALITY)
    return file.getvalue()


def _read(source: Path | IO[bytes]) -> Image.Image:
    """A logo's transparent surround takes its mean colour, so that it adds none of its own."""
    picture = scube.read_image(source).reduced(4 * _PAINTING_SIDE).image
    if picture.mode == "RGBA":
        picture = picture.crop(picture.getbbox())
        mean = picture.resize((1, 1), Image.Resampling.BOX).convert("RGB")
        picture = Image.alpha_composite(mean.resize(picture.size).convert("RGBA"), picture)
    return picture.convert("RGB")


def _at_stroke_size(painting: Image.Image) -> Image.Image:
    """Without its frame. A fine pattern is enlarged, and a painting of few large shapes reduced."""

    def sized(side: float) -> Image.Image:
        width, height = painting.size
        scale = side / math.sqrt(width * height)
        size = np.clip([round(width * scale), round(height * scale)], 2 * _PATCH, 2000)
        inside = (0.035 * width, 0.035 * height, 0.965 * width, 0.95 * height)
        return painting.resize(tuple(size), Image.Resampling.LANCZOS, inside)

    steps = np.hypot(*np.gradient(np.asarray(sized(_PAINTING_SIDE / 2).convert("L"), np.float32)))
    return sized(_PAINTING_SIDE * np.interp(np.median(steps), [1.5, 4, 12, 24], [0.7, 1, 1, 1.6]))


def quilt(painting: Image.Image) -> scube.Pixels:
    generator, pixels = np.random.default_rng(0), np.asarray(painting)
    tops, lefts = (generator.integers(n - _PATCH + 1, size=_CANDIDATES) for n in pixels.shape[:2])

    def glances(picture: NDArray[np.generic]) -> NDArray[np.float32]:
        windows = sliding_window_view(picture, (_PATCH, _PATCH), (0, 1))[..., _GLANCE, _GLANCE]
        return windows[tops, lefts].astype(np.float32)

    patches = glances(np.asarray(painting.filter(ImageFilter.GaussianBlur(1.5))))
    typical = _typical(patches)
    patches = patches.transpose(0, 2, 3, 1).reshape(_CANDIDATES, -1)
    squares = patches * patches
    reluctance = 1 + glances(_recognisable(pixels)).mean((1, 2))

    tile, filled = np.zeros((SIDE, SIDE, 3), np.float32), np.zeros((SIDE, SIDE), bool)
    for top, left in np.ndindex(SIDE // _STEP, SIDE // _STEP):
        place = np.ix_(*((np.arange(_PATCH) + each * _STEP) % SIDE for each in (top, left)))
        old, known = tile[place], filled[place]
        weights = np.repeat(known[_GLANCE, _GLANCE].ravel(), 3).astype(np.float32)
        around = old.reshape(_PATCH // 4, 4, _PATCH // 4, 4, 3).mean((1, 3)).ravel()
        errors = squares @ weights - 2 * patches @ (around * weights) + around**2 @ weights
        costs = (errors / max(weights.sum(), 1) + 100) * reluctance / typical
        best = np.argmin(costs * generator.uniform(1, 1.25, _CANDIDATES))
        # Using a place makes its neighbours dearer too, so no large part is copied whole.
        distances = np.hypot(tops - tops[best], lefts - lefts[best])
        reluctance += 2.5 * np.clip(1 - distances / (1.5 * _PATCH), 0, 1)
        new = pixels[tops[best] :, lefts[best] :][:_PATCH, :_PATCH].astype(np.float32)
        tile[place], filled[place] = _joined(old, new, known), True
    return tile.round().clip(0, 255).astype(np.uint8)


def _typical(patches: NDArray[np.float32]) -> NDArray[np.floating]:
    """High for patches with strokes all over. Blank ones and silhouettes say little of a style."""
    steps = np.hypot(*np.gradient(patches, axis=(2, 3))).sum(1)
    strokes, bold = np.quantile(steps, 0.6, (1, 2)) + 3, patches.std((2, 3)).sum(1) + 3
    outlying = (bold / np.quantile(bold, 0.7)).clip(1)
    return strokes.clip(None, np.quantile(strokes, 0.75)) ** 1.6 / outlying**3


def _recognisable(painting: scube.Pixels) -> NDArray[np.float32]:
    """A face or a word would haunt every photo, and so might whatever else draws the eye."""
    scene = scube.Scene.of(painting)
    return 100 * (scene.faces > 0.6) + 8 * (scene.text > 0.8) + 8 * scene.saliency**2


def _joined(
    old: NDArray[np.float32], new: NDArray[np.float32], known: NDArray[np.bool_]
) -> NDArray[np.floating]:
    """On each side that is filled, strokes are cut where they differ least, and colours fade."""
    step = (new - old) * known[..., None]
    errors, taken, faded = (step**2).sum(2), np.ones(known.shape, bool), np.ones(known.shape)
    for turns in range(4):
        if np.rot90(known, turns)[_PATCH // 2, 0]:
            cut = 2 + _cheapest_path(np.rot90(errors, turns)[:, 2 : _OVERLAP - 2])
            np.rot90(taken, turns)[:] &= np.arange(_PATCH) > cut[:, None]
            np.rot90(faded, turns)[:] *= np.clip(np.arange(_PATCH) / _OVERLAP, 0, 1)
    opacity = _blurred(taken[..., None], 0.8)
    broad = _blurred(step, 4) / (_blurred(known[..., None], 4) + 1e-6)
    joined = old + (step - broad) * opacity + broad * faded[..., None]
    return np.where(known[..., None], joined, new)


def _blurred(patch: NDArray[Any], sigma: float) -> NDArray[np.floating]:
    bell = np.exp(-0.5 * (np.subtract.outer(*[np.arange(_PATCH)] * 2) / sigma).clip(-8, 8) ** 2)
    bell /= bell.sum(1, keepdims=True)
    return (bell @ patch.transpose(2, 0, 1) @ bell.T).transpose(1, 2, 0)


def _cheapest_path(errors: NDArray[np.float32]) -> NDArray[np.int_]:
    """A column for each row, moving by at most one."""
    costs = np.pad(errors, ((0, 0), (1, 1)), constant_values=np.inf)
    for above, row in pairwise(costs):
        row[1:-1] += np.minimum(np.minimum(above[:-2], above[2:]), above[1:-1])
    path = [int(costs[-1].argmin())]
    for row in costs[-2::-1]:
        path.append(path[-1] - 1 + int(row[path[-1] - 1 : path[-1] + 2].argmin()))
    return np.array(path[::-1]) - 1

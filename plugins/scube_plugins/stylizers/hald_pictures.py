"""Colour tables that are saved as pictures: HaldCLUTs, and their twins laid out in square tiles."""

import re
from pathlib import Path
from typing import IO

import numpy as np
from numpy.typing import NDArray
from PIL import Image

_LEVELS = {level**3: level for level in range(2, 17)}
"""By the side of the picture. The table's size is the level squared."""
_NAMED_AS_ONE = re.compile(r"(?<![a-z])(hald|clut|haldclut)(?![a-z])", re.IGNORECASE)
_FORMATS = ["PNG", "TIFF", "JPEG", "BMP", "WEBP"]


def read_table(source: Path | IO[bytes]) -> NDArray[np.float32] | None:
    """The table, by blue, green and red; None unless `source` is a picture of a fitting size."""
    pixels = _pixels(source)
    return None if pixels is None else np.divide(_table(pixels), 255, dtype=np.float32)


def is_table(source: Path | IO[bytes], name: str) -> bool:
    """Paintings have these sizes too. A table is smooth, but jumps back each time red restarts."""
    if (pixels := _pixels(source)) is None:
        return False
    if _NAMED_AS_ONE.search(name):
        return True
    size = _LEVELS[len(pixels)] ** 2
    jump = np.abs(pixels[:, size::size] - pixels[:, size - 1 : -1 : size]).mean()
    drift = np.abs(pixels[:, size:] - pixels[:, :-size]).mean()
    return bool(drift > 0 and jump > 2 * drift and _roughness(_table(pixels)) < 255 / size + 4)


def _pixels(source: Path | IO[bytes]) -> NDArray[np.int16] | None:
    """The stored numbers: a table's colour tags don't describe them."""
    start = None if isinstance(source, Path) else source.tell()
    try:
        with Image.open(source, formats=_FORMATS) as image:
            if image.width != image.height or image.width not in _LEVELS:
                return None
            if image.mode.startswith("I"):  # 16-bit grey, which `convert` would turn white
                return (np.asarray(image) / 257).round().astype(np.int16)[..., None].repeat(3, 2)
            return np.asarray(image.convert("RGB"), np.int16)
    except OSError, ValueError, SyntaxError, Image.DecompressionBombError:
        return None
    finally:
        if start is not None and not isinstance(source, Path):
            source.seek(start)


def _table(pixels: NDArray[np.int16]) -> NDArray[np.int16]:
    level = _LEVELS[len(pixels)]
    size = level**2
    tiles = pixels.reshape(level, size, level, size, 3).swapaxes(1, 2)
    return min((each.reshape(size, size, size, 3) for each in (pixels, tiles)), key=_roughness)


def _roughness(table: NDArray[np.int16]) -> float:
    return sum(float(np.abs(np.diff(table, 2, axis)).mean()) for axis in range(3))

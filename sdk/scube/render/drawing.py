"""Contact sheets and overlays."""

import math
import unicodedata
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont, ImageOps

from scube.render.compositing import resize_map

_PAPER, _INK = "#16161a", "#ececf0"
_GAP = 12
_LINE = 20
_HEAT = ("#2a0a55", "#e0452f", "#fff3a0")
_RAISES, _LOWERS = "#ff7a1a", "#2f8cff"
_NOTICEABLE = 0.01


def contact_sheet(
    tiles: Sequence[tuple[Image.Image, str]], side: int = 560, columns: int | None = None
) -> Image.Image:
    """Pictures of one shape, each with a caption of one or two lines."""
    columns = columns or (len(tiles) if len(tiles) <= 4 else math.ceil(math.sqrt(len(tiles))))
    scale = side / max(tiles[0][0].size)
    width, height = (max(1, round(length * scale)) for length in tiles[0][0].size)
    step_x, step_y = max(width, 240) + _GAP, height + 2 * _LINE + 2 * _GAP
    size = (columns * step_x + _GAP, math.ceil(len(tiles) / columns) * step_y + _GAP)
    sheet = Image.new("RGB", size, _PAPER)
    font = ImageFont.load_default(14)
    for index, (picture, caption) in enumerate(tiles):
        left, top = _GAP + index % columns * step_x, _GAP + index // columns * step_y
        tile = picture.resize((width, height), Image.Resampling.LANCZOS).convert("RGBA")
        sheet.paste(tile, (left, top), tile)
        label = Image.new("RGB", (step_x - _GAP, 2 * _LINE), _PAPER)
        # The built-in font has no accents.
        plain = unicodedata.normalize("NFKD", caption).encode("ascii", "ignore").decode()
        ImageDraw.Draw(label).text((0, 0), plain, _INK, font)
        sheet.paste(label, (left, top + height + _GAP // 2))
    return sheet


def grey_map(values: NDArray[np.floating]) -> Image.Image:
    """A map in [0, 1] as a grey picture."""
    return Image.fromarray((np.clip(values, 0, 1) * 255 + 0.5).astype(np.uint8))


def heat_overlay(photo: Image.Image, values: NDArray[np.float32]) -> Image.Image:
    """A map in [0, 1] as heat over the photo."""
    levels = _fitted(values, photo)
    heat = ImageOps.colorize(levels, _HEAT[0], _HEAT[2], _HEAT[1])
    return Image.composite(heat, photo.convert("RGB"), levels.point(lambda v: 100 + v // 3))


def signed_overlay(photo: Image.Image, values: NDArray[np.float32]) -> Image.Image:
    """Positive values in orange and negative ones in blue, over the photo in grey."""
    shares = 0.75 * values / np.abs(values).max(initial=_NOTICEABLE)
    overlay = photo.convert("L").convert("RGB")
    overlay.paste(_RAISES, mask=_fitted(shares, photo))
    overlay.paste(_LOWERS, mask=_fitted(-shares, photo))
    return overlay


def _fitted(values: NDArray[np.float32], photo: Image.Image) -> Image.Image:
    return Image.fromarray(resize_map(np.asarray(grey_map(values)), photo.size[::-1]))

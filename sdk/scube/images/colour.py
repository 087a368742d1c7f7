"""From a picture as it was stored to upright 8-bit sRGB."""

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from PIL.ExifTags import Base
from PIL.Image import Transpose

from scube.images.formats import Refused
from scube.images.labels import Labels
from scube.images.profiles import Conversion, eight_bits, from_profile
from scube.images.spaces import Space
from scube.interfaces import Pixels

Stored = Image.Image | NDArray[np.uint16]
"""Pillow has no mode for deep colour, which comes as height × width × 1 to 4 channels."""

_GREY_MODES = ("1", "L", "LA", "La")
_TURNS = {
    2: Transpose.FLIP_LEFT_RIGHT,
    3: Transpose.ROTATE_180,
    4: Transpose.FLIP_TOP_BOTTOM,
    5: Transpose.TRANSPOSE,
    6: Transpose.ROTATE_270,
    7: Transpose.TRANSVERSE,
    8: Transpose.ROTATE_90,
}
_STRIP_PIXELS = 100_000
"""A strip is turned, converted and copied while it is in the processor's cache."""
_MEMO_FROM = 2_000_000
"""Pixels. A larger photo repeats its colours so often that it pays to remember them."""
_ROUNDING = 1
_WHITE_IS_ZERO = 0
_HDR_PEAK = 16
"""Floats that peak between 1 and this are light above white, not levels out of 255."""


def to_srgb(
    image: Stored, labels: Labels, orientation: int
) -> tuple[Pixels, NDArray[np.uint8] | None]:
    """The picture's pixels, and its alpha if it has any. Both are read-only."""
    if isinstance(image, Image.Image) and image.mode[0] in "IF":
        image = _deep_grey(image)
    if isinstance(image, np.ndarray):
        image, labels = _from_deep(image, labels), Labels()
    mode = (
        "L" if image.mode in _GREY_MODES else image.mode if image.mode in ("CMYK", "LAB") else "RGB"
    )
    convert, alpha = _conversion(labels, mode), None
    if image.has_transparency_data:
        if image.mode != "RGBA":
            image = image.convert("LA" if image.mode == "La" else "RGBA")
        alpha = _upright(image.getchannel("A"), orientation, "L")
    if convert and mode == "CMYK":
        return _upright(image, orientation, "CMYK", convert), alpha
    if convert and image.width * image.height > _MEMO_FROM:
        return _upright(image, orientation, "RGBX", _Memo(convert)), alpha
    return _upright(image, orientation, "RGB", convert), alpha


def blank(size: tuple[int, int]) -> Image.Image:
    """An unfilled RGBX image in NumPy's memory, whose huge pages halve the time of a JPEG codec."""
    memory = np.empty(4 * size[0] * size[1], np.uint8)
    return Image.frombuffer("RGBX", size, memory, "raw", "RGBX", 0, 1)


def is_hdr(labels: Labels) -> bool:
    conversion = _conversion(labels, "RGB")
    return isinstance(conversion, Space) and conversion.is_hdr


def _conversion(labels: Labels, mode: str) -> Conversion | None:
    """None when there is nothing to convert."""
    for named in (*labels.colours, labels.space_in_tags()):
        if isinstance(named, bytes):
            conversion = from_profile(named, mode)
        else:
            conversion = named if mode in ("L", "RGB") else None
        if conversion:
            return None if mode != "CMYK" and _changes_nothing(conversion) else conversion
    return None


@lru_cache(maxsize=16)
def _changes_nothing(convert: Conversion) -> bool:
    """Most profiles are sRGB under another name."""
    cube = np.indices((6, 6, 6)).reshape(3, -1).T * 51
    probe = np.vstack([cube, np.arange(256).repeat(3).reshape(-1, 3)])[None]
    return bool(np.abs(convert(probe.astype(np.uint8)) - probe).max() <= _ROUNDING)


def _upright(
    image: Image.Image, orientation: int, layout: str, convert: Conversion | None = None
) -> NDArray[np.uint8]:
    """The turned picture, read in strips whose channels are `layout`."""
    sideways, from_the_end = orientation > 4, orientation in (3, 4, 7, 8)
    width, height = image.size[::-1] if sideways else image.size
    result = np.empty((height, width) if layout == "L" else (height, width, 3), np.uint8)
    step, mode = max(16, _STRIP_PIXELS // width), layout.removesuffix("X")
    if image.mode not in (mode, "L", "RGBA", "RGBX"):
        image = image.convert(mode)
    for top in range(0, height, step):
        rows = min(step, height - top)
        start = height - top - rows if from_the_end else top
        # Pasted, as `crop` applies Pillow's pixel limit.
        strip = Image.new(image.mode, (rows, width) if sideways else (width, rows), None)
        strip.paste(image, (-start, 0) if sideways else (0, -start))
        if orientation in _TURNS:
            strip = strip.transpose(_TURNS[orientation])
        if strip.mode not in (mode, "RGBX"):
            strip = strip.convert(mode)
        values = np.frombuffer(strip.tobytes("raw", layout), np.uint8)
        values = values.reshape(rows, width, *([] if layout == "L" else [-1]))
        result[top : top + rows] = convert(values) if convert else values
    result.flags.writeable = False
    return result


class _Memo:
    """Converts RGBX pixels, working out each of the 2²⁴ colours only when it first appears."""

    def __init__(self, convert: Conversion) -> None:
        self._convert = convert
        self._known = np.zeros(2**24, "<u4")  # a result's fourth byte is never 0

    def __call__(self, pixels: NDArray[Any]) -> Pixels:
        colours = (pixels.view("<u4").ravel() & 0xFFFFFF).astype(np.intp)
        results = self._known.take(colours, mode="wrap")
        if len(new := np.flatnonzero(results == 0)):
            converted = np.full((1, len(new), 4), 255, np.uint8)
            converted[..., :3] = self._convert(pixels.reshape(1, -1, 4).take(new, axis=1)[..., :3])
            results[new] = self._known[colours[new]] = converted.view("<u4").ravel()
        height, width, _ = pixels.shape
        strip = Image.frombuffer("RGBX", (width, height), results, "raw", "RGBX", 0, 1)
        return np.frombuffer(strip.tobytes("raw", "RGB"), np.uint8).reshape(height, width, 3)


def _deep_grey(image: Image.Image) -> NDArray[np.uint16]:
    """Pillow's own conversion clips deep grey to white."""
    values = np.asarray(image)
    if image.mode == "F":
        peak = np.nanmax(values)
        white = 1 if peak <= 1.01 else 255
        if peak > 255 or 1.01 < peak < _HDR_PEAK:
            raise Refused(
                f"a picture of floats up to {peak:.3g} is HDR or a measurement; scale it to 0 to 1"
            )
    else:
        tags = getattr(image, "tag_v2", {})
        bits = tags.get(Base.BitsPerSample, (16,))[0]
        white = 2 ** min(bits, 16) - 1
        if tags.get(Base.PhotometricInterpretation) == _WHITE_IS_ZERO:
            values = white - values  # which Pillow does only up to 8 bits
    levels = np.nan_to_num(values * np.float32(65535 / white))
    grey = np.clip(levels + 0.5, 0, 65535).astype(np.uint16)[..., None]
    key = image.info.get("transparency")
    return grey if key is None else with_key(grey, key)


def with_key(values: NDArray[np.uint16], key: Any) -> NDArray[np.uint16]:
    """Adds the alpha that hides the colour `key`."""
    return np.dstack([values, np.any(values != key, axis=2) * np.uint16(65535)])


def _from_deep(values: NDArray[np.uint16], labels: Labels) -> Image.Image:
    height, width, channels = values.shape
    grey, has_alpha = channels < 3, channels % 2 == 0
    convert = _conversion(labels, "L" if grey else "RGB") or eight_bits
    result = np.empty((height, width, 3 + has_alpha), np.uint8)
    step = max(1, _STRIP_PIXELS // width)
    for top in range(0, height, step):
        rows = values[top : top + step]
        result[top : top + step, :, :3] = convert(rows[..., [0, 0, 0] if grey else [0, 1, 2]])
        if has_alpha:
            result[top : top + step, :, 3] = eight_bits(rows[..., -1])
    return Image.fromarray(result)

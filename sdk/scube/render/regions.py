"""The parts of a photo that an edit can spare: a map's name, a box, or a mask."""

import base64
import hashlib
import math
import re
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from scube.errors import InputError, unknown_name
from scube.images.read import MAX_PIXELS, ImageSource, read_image
from scube.render.compositing import resize_map

NAMES = ("subject", "faces", "skin", "text")

Size = tuple[int, int]
"""Width and height."""

_GREY_TOLERANCE = 8
_NUMBERS = re.compile(r"[-\d.\s]+(,[-\d.\s]+)+")


class Box(NamedTuple):
    """As in Pillow, `right` and `bottom` lie just outside it."""

    left: int
    top: int
    right: int
    bottom: int

    @property
    def is_empty(self) -> bool:
        return self.left >= self.right or self.top >= self.bottom

    @property
    def slices(self) -> tuple[slice, slice]:
        return slice(self.top, self.bottom), slice(self.left, self.right)

    def within(self, window: Box, size: Size) -> Box:
        """Its part of `window`, when that is shown at `size`. It is rounded outwards."""

        def span(start: int, end: int, first: int, last: int, length: int) -> NDArray[np.int64]:
            low, high = (start - first) * length, (end - first) * length
            return np.clip([low // (last - first), -(-high // (last - first))], 0, length)

        left, right = span(self.left, self.right, window.left, window.right, size[0]).tolist()
        top, bottom = span(self.top, self.bottom, window.top, window.bottom, size[1]).tolist()
        return Box(left, top, right, bottom)


@dataclass(frozen=True, eq=False)
class Mask:
    values: NDArray[np.uint8]
    """Height × width. 255 keeps the photo's pixel, 0 lets it be styled."""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Mask) and np.array_equal(self.values, other.values)

    def __hash__(self) -> int:
        return hash(self.size)

    def __repr__(self) -> str:
        digest = hashlib.sha256(self.values.tobytes()).hexdigest()[:16]
        return "Mask({}×{}, {})".format(*self.size, digest)

    @property
    def size(self) -> Size:
        return self.values.shape[1], self.values.shape[0]

    def within(self, window: Box, size: Size) -> Mask:
        return Mask(resize_map(np.ascontiguousarray(self.values[window.slices]), size[::-1]))

    def to_dict(self) -> dict[str, Any]:
        data = base64.b64encode(zlib.compress(self.values.tobytes())).decode()
        return {"width": self.size[0], "height": self.size[1], "mask": data}

    @classmethod
    def from_dict(cls, entry: Any) -> Mask:
        try:
            width, height = int(entry["width"]), int(entry["height"])
            if min(width, height) < 1 or width * height > MAX_PIXELS:
                raise ValueError
            data = zlib.decompressobj().decompress(base64.b64decode(entry["mask"]), width * height)
            return cls(np.frombuffer(data, np.uint8).reshape(height, width))
        except KeyError, TypeError, ValueError, OverflowError, zlib.error:
            raise InputError(f"{entry!r:.60} is not a name, a box or a whole mask") from None

    @classmethod
    def read(cls, source: Any) -> Mask:
        """From an array, a grey picture, or a cut-out whose opaque part is kept."""
        if isinstance(source, np.ndarray) and source.ndim == 2:
            if source.dtype.kind in "biuf" and ((source >= 0) & (source <= 1)).all():
                return cls(np.round(source * np.float32(255)).astype(np.uint8))
            if source.dtype == np.uint8:
                return cls(source.copy())
            raise InputError(f"a mask array must be bool, uint8 or from 0 to 1; got {source.dtype}")
        frame = read_image(source).frames[0]
        if frame.alpha is not None and frame.alpha.min() < 255:
            return cls(frame.alpha)
        if np.ptp(frame.pixels, axis=2).max() > _GREY_TOLERANCE:
            raise InputError(
                "the mask is a colour picture; use white on black, or a cut-out with alpha"
            )
        return cls.read(frame.pixels[..., 1])


Region = str | Box | Mask
Protect = ImageSource | NDArray[Any] | Mask | Sequence[Any] | None
"""A name, a box (left, top, right, bottom), a mask of the photo's size, or a list of these."""


def read_protect(
    protect: Protect, read_mask: Callable[[Any], Mask] = Mask.read
) -> tuple[Region, ...]:
    """Text is taken as a command line gives it: "faces,text", "10,20,300,200" or a mask's path."""
    if protect is None:
        return ()
    if isinstance(protect, Mask):
        return (protect,)
    if isinstance(protect, str):
        words = [word.strip().lower() for word in protect.split(",")]
        if _NUMBERS.fullmatch(protect):
            return (read_box(words),)
        if all(word.isalpha() for word in words):
            for word in set(words) - set(NAMES):
                raise InputError(f"{unknown_name('protect', word, NAMES)}, a box or a mask's path")
            return tuple(words)
    if isinstance(protect, list | tuple) or (isinstance(protect, np.ndarray) and protect.ndim == 1):
        if any(isinstance(each, Real) for each in protect):
            return (read_box(protect),)
        return tuple(region for each in protect for region in read_protect(each, read_mask))
    return (read_mask(protect),)


def read_box(sides: Any) -> Box:
    try:
        left, top, right, bottom = map(float, sides)
        box = Box(math.floor(left), math.floor(top), math.ceil(right), math.ceil(bottom))
    except TypeError, ValueError, OverflowError:
        box = None
    if box is None or box.is_empty or max(map(abs, box)) > MAX_PIXELS:
        raise InputError(f"a box is left, top, right, bottom, with an area; got {sides!r:.80}")
    if box.right <= 1 and box.bottom <= 1 and (left, top, right, bottom) != box:
        raise InputError(f"a box is in pixels, not in shares of the photo; got {sides!r}")
    return box

"""What every file format offers the reader and the writer."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Generator
from typing import Any, NamedTuple

import numpy as np
from PIL import Image, ImageFile

from scube.images.colour import Stored, with_key
from scube.images.labels import Labels
from scube.images.metadata import Metadata

HDR = "HDR"
VIDEO = "motion video"
DEPTH_MAP = "depth map"
OTHER_PICTURES = "other pictures"
BIT_DEPTH = "bit depth"
CREDENTIALS = "content credentials"
LAYERS = "layers"

NOT_A_PHOTO = "a video, not a photo; save one of its frames as a picture first"
RAW = "a camera RAW file, which scube can't develop; export it as a JPEG or a TIFF first"

_VIDEO_START = re.compile(rb"ftyp(mp4|iso|qt  |3g[p2]|M4V|avc1)")
_OTHER_BYTE = {"16B": "16L", "16L": "16B", "16N": "16B" if np.little_endian else "16L"}


class Picture(NamedTuple):
    stored: Stored
    labels: Labels
    orientation: int
    milliseconds: float | None = None


Pictures = Generator[Picture]


class Container(ABC):
    """A file taken apart, with no pixel decoded yet.

    Decoders are given only the parts that make the picture, so bad metadata can't stop them.
    """

    format: str | None
    lossy = False

    def __init__(self, content: bytes) -> None:
        self.content = content
        self.labels = Labels()
        self.sizes: list[tuple[int, int]] = []
        """Of each frame or page."""
        self.plays = 1
        self.carried: set[str] = set()
        """What the file holds beyond its frames in 8-bit sRGB, and a copy keeps."""
        self.lost: set[str] = set()
        """What even a copy lacks."""

    @abstractmethod
    def pictures(self, side: int | None = None) -> Pictures:
        """The frames or pages, one at a time. They may be reduced, but not to under `side`."""

    @abstractmethod
    def copy(self, metadata: Metadata) -> bytes | None:
        """The same compressed pixels with only what says how to show them, and `metadata`.

        None if the file has a structure that isn't known to be harmless.
        """

    def _frames(self, image: Image.Image) -> Pictures:
        count = getattr(image, "n_frames", 1)
        for index in range(count):
            image.seek(index)
            image.load()
            milliseconds = image.info.get("duration", 0) if count > 1 else None
            yield Picture(image, self.labels, self.labels.orientation, milliseconds)

    def _note_video(self, start: int) -> None:
        """Phones append videos, with locations of their own, after a picture's end."""
        if _VIDEO_START.search(self.content, start):
            self.lost.add(VIDEO)


def full_depth(open_image: Callable[[], ImageFile.ImageFile]) -> Stored:
    """Pillow keeps the high byte of 16-bit colour. Told the other byte order, it keeps the low."""
    image = open_image()
    arguments: list[Any] = [
        (tile.args,) if isinstance(tile.args, str) else tile.args for tile in image.tile
    ]
    bands, _, depth = arguments[0][0].partition(";")
    if depth not in _OTHER_BYTE or bands not in ("RGB", "RGBA", "RGBX", "R", "LA"):
        image.load()
        return image

    def decode(image: ImageFile.ImageFile, layout: Callable[[str], str]) -> np.ndarray:
        pairs = zip(image.tile, arguments, strict=True)
        image.tile = [tile._replace(args=(layout(raw), *rest)) for tile, (raw, *rest) in pairs]
        return np.asarray(image)

    if bands == "LA":  # its four bytes fit in an RGBA pixel
        return decode(image, lambda _: "RGBA").view(">u2").astype(np.uint16)
    values = np.asarray(image).astype(np.uint16)
    values <<= 8
    values |= decode(open_image(), lambda raw: raw.replace(depth, _OTHER_BYTE[depth]))
    key = image.info.get("transparency")
    return values if key is None else with_key(values, key)

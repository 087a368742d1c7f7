"""Decoding: any source to upright sRGB frames."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from io import BytesIO
from pathlib import Path
from typing import IO

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFile, ImageOps, UnidentifiedImageError
from PIL.ExifTags import Base

from scube.errors import InputError, ScubeError, missing_file, one_line
from scube.images import colour, formats
from scube.images.metadata import read_metadata
from scube.images.photo import Frame, Photo
from scube.interfaces import Pixels
from scube.render.compositing import WORKING_SIDE

ImageSource = str | os.PathLike[str] | bytes | IO[bytes] | Image.Image | NDArray[np.uint8] | Photo

MAX_PIXELS = 260_000_000
"""Over all of a file's frames."""
MAX_FRAMES = 1000

_SIGNATURES = {b"\xff\xd8": "JPEG", b"\x89P": "PNG", b"GI": "GIF", b"RI": "WEBP", b"BM": "BMP"}
_SIGNATURES |= {b"II": "TIFF", b"MM": "TIFF"}
_TURNED = range(2, 9)
_DRAFT_SIDE = 3 * WORKING_SIDE


def read_image(source: ImageSource, *, max_pixels: int = MAX_PIXELS) -> Photo:
    """Decode a path, bytes, an open file, a PIL image or an RGB(A) uint8 array.

    A picture of more than `max_pixels` is refused before it is decoded.
    """
    return _read(source, max_pixels, glance=False)


def read_frame(source: ImageSource) -> Frame:
    """The first frame, for scoring: a large JPEG is decoded at a fraction of its size."""
    return _read(source, MAX_PIXELS, glance=True).frames[0]


def read_pixels(source: ImageSource) -> Pixels:
    """The picture as plugins see it, but not shrunk to the working size."""
    return np.array(read_frame(source).visible)


def _read(source: ImageSource, max_pixels: int, glance: bool) -> Photo:
    if isinstance(source, Photo):
        return source
    if isinstance(source, np.ndarray):
        return Photo((_array_frame(source, max_pixels),))
    path = _path_of(source)
    label = str(path or "the image")
    try:
        if isinstance(source, Image.Image):
            return replace(_decode(source, label, max_pixels, glance), path=path)
        with _open(source, label) as file, _identify(file, label) as image:
            _check_area(image.width * image.height, label, max_pixels)
            if glance and image.format in ("JPEG", "MPO"):
                image.draft(None, (_DRAFT_SIDE, _DRAFT_SIDE))
            if image.format == "PNG":
                colour.scale_transparent_colour(image)
            verbatim = not glance and colour.is_srgb(image) and not _is_turned(image)
            photo = _decode(image, label, max_pixels, glance)
            file.seek(0)
            return replace(photo, path=path, encoded=file.read() if verbatim else None)
    except ScubeError:
        raise
    except MemoryError as error:
        raise InputError(f"{label}: not enough memory to decode it") from error
    except Exception as error:  # Pillow's decoders raise many kinds
        raise InputError(f"{label}: damaged or truncated image: {one_line(error)}") from error


def _path_of(source: object) -> Path | None:
    if isinstance(source, str | os.PathLike):
        return Path(source)
    name = getattr(source, "filename", None) or getattr(source, "name", None)
    return Path(name) if isinstance(name, str | os.PathLike) else None


def _open(source: object, label: str) -> IO[bytes]:
    if isinstance(source, bytes | bytearray | memoryview):
        return BytesIO(source)
    if isinstance(source, str | os.PathLike):
        try:
            file = Path(source).open("rb")  # noqa: SIM115
        except FileNotFoundError:
            raise missing_file(Path(source)) from None
        except OSError as error:
            raise InputError(f"{label}: {error.strerror}") from error
        if file.seekable():
            return file
        with file:
            return BytesIO(file.read())
    if hasattr(source, "read") and not hasattr(source, "encoding"):
        if hasattr(source, "seek") and getattr(source, "seekable", bool)():
            source.seek(0)
        return BytesIO(source.read())
    raise InputError(
        f"can't read an image from {type(source).__name__}; "
        "give a path, bytes, a binary file, a PIL image or a uint8 array"
    )


def _identify(file: IO[bytes], label: str) -> ImageFile.ImageFile:
    """Open by content, whatever the extension. No other of Pillow's parsers is ever tried."""
    header = file.read(64)
    kind = _SIGNATURES.get(header[:2])
    if header[4:8] == b"ftyp" and (b"avif" in header or b"avis" in header):
        kind = "AVIF"
    elif header[4:8] == b"ftyp" and header[8:10] in (b"he", b"mi", b"ms"):
        formats.enable_heif()
        kind = "HEIF"
    if kind is None:
        known = ", ".join(sorted(set(formats.SUFFIXES.values())))
        what = "not an image" if header else "an empty file, not an image"
        raise InputError(f"{label}: {what}; scube reads {known}")
    try:
        with _pillow_limit_lifted():
            return Image.open(file, formats=[kind])
    except UnidentifiedImageError:
        raise InputError(f"{label}: not an image, or a damaged or truncated {kind}") from None


def _decode(image: Image.Image, label: str, max_pixels: int, first_only: bool) -> Photo:
    # An MPO's further frames are a camera's previews or depth maps.
    kind = "JPEG" if image.format == "MPO" else image.format
    count = 1 if kind == "JPEG" else getattr(image, "n_frames", 1)
    if count > MAX_FRAMES:
        raise InputError(f"{label}: {count} frames; the limit is {MAX_FRAMES}")
    start = image.tell()
    indices = [start] if count == 1 or first_only else list(range(count))
    if kind in formats.WITH_PAGES:
        indices.sort(key=lambda index: index != start)  # a HEIF's primary picture comes first
        area = sum(_seek(image, index).width * image.height for index in indices)
    else:
        area = image.width * image.height * len(indices)
    _check_area(area, label, max_pixels)

    large = area > (Image.MAX_IMAGE_PIXELS or area)
    with _pillow_limit_lifted() if large else nullcontext():
        metadata = read_metadata(_seek(image, indices[0]))
        animated = len(indices) > 1 and kind in formats.WITH_ANIMATION
        frames = tuple(_frame(_seek(image, index), animated) for index in indices)
        _seek(image, start)
    return Photo(frames, kind, metadata, image.info.get("loop"))


def _seek(image: Image.Image, index: int) -> Image.Image:
    if index != image.tell():
        image.seek(index)
    return image


def _is_turned(image: Image.Image) -> bool:
    return image.getexif().get(Base.Orientation) in _TURNED


def _frame(image: Image.Image, animated: bool) -> Frame:
    image.load()
    milliseconds = image.info.get("duration", 0) if animated else None
    if _is_turned(image):
        # A bare copy, because Pillow fails to rewrite some cameras' EXIF after turning.
        orientation = image.getexif()[Base.Orientation]
        image = image.copy()
        image.info = {key: image.info[key] for key in image.info.keys() - {"exif", "xmp"}}
        image.getexif()[Base.Orientation] = orientation
        ImageOps.exif_transpose(image, in_place=True)
    return Frame(*colour.to_srgb(image), milliseconds)


def _array_frame(array: NDArray[np.uint8], max_pixels: int) -> Frame:
    if array.dtype != np.uint8 or array.ndim != 3 or array.shape[2] not in (3, 4):
        raise InputError(
            f"an array must be uint8, height × width × 3 or 4; got {array.dtype} {array.shape}"
        )
    _check_area(array.shape[0] * array.shape[1], "the array", max_pixels)
    return Frame(array[..., :3].copy(), array[..., 3].copy() if array.shape[2] == 4 else None)


def _check_area(area: int, label: str, max_pixels: int) -> None:
    if area == 0:
        raise InputError(f"{label} has no pixels")
    if area > max_pixels:
        raise InputError(
            f"{label}: {area / 1e6:.0f} megapixels; the limit is {max_pixels / 1e6:.0f}"
        )


_limit_lock = threading.RLock()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_limit_lock.acquire,
        after_in_parent=_limit_lock.release,
        after_in_child=_limit_lock._at_fork_reinit,  # type: ignore[attr-defined]
    )


@contextmanager
def _pillow_limit_lifted() -> Iterator[None]:
    """Pillow's own limit is global and refuses a 200 MP phone photo. Ours applies instead."""
    with _limit_lock:
        hosts_limit, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, None
        try:
            yield
        finally:
            Image.MAX_IMAGE_PIXELS = hosts_limit

"""Decoding: any source to upright sRGB frames."""

import os
from contextlib import closing
from io import BytesIO
from itertools import islice
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from scube.errors import InputError, ScubeError, missing_file, one_line
from scube.images import arrays, colour, containers
from scube.images.containers.base import HDR, Container
from scube.images.containers.opened import Opened
from scube.images.formats import Refused
from scube.images.metadata import read_metadata
from scube.images.photo import Frame, Original, Photo
from scube.interfaces import Pixels
from scube.render.compositing import WORKING_SIDE

ImageSource = str | os.PathLike[str] | bytes | IO[bytes] | Image.Image | NDArray[Any] | Photo

MAX_PIXELS = 260_000_000
"""Over all of a file's frames."""
MAX_FRAMES = 1000

_DRAFT_SIDE = 3 * WORKING_SIDE


def read_image(source: ImageSource, *, max_pixels: int = MAX_PIXELS) -> Photo:
    """Decode a path, bytes, an open file, a PIL image, an array or a PyTorch tensor.

    An array is grey, RGB or RGBA, with its channels last or first, and holds uint8 or floats from
    0 to 1. OpenCV's arrays are BGR, which nothing can detect: pass `image[..., ::-1]`.

    A picture of more than `max_pixels` is refused before it is decoded.
    """
    return _read(source, max_pixels)


def read_frame(source: ImageSource) -> Frame:
    """The first frame, for scoring: a large JPEG is decoded at a fraction of its size."""
    return _read(source, MAX_PIXELS, count=1, side=_DRAFT_SIDE).frames[0]


def read_pixels(source: ImageSource) -> Pixels:
    """The picture as plugins see it (upright RGB, not OpenCV's BGR), but at its full size."""
    return np.array(_read(source, MAX_PIXELS, count=1).frames[0].visible)


def _read(source: Any, max_pixels: int, count: int | None = None, side: int | None = None) -> Photo:
    if isinstance(source, Photo):
        return source
    if arrays.is_array(source):
        array = arrays.channels_last(source)
        _check_size([array.shape[:2]], "the array", max_pixels)
        return Photo((arrays.to_frame(array),))
    path = _path_of(source)
    label = str(path or "the image")
    try:
        is_open = isinstance(source, Image.Image)
        file = Opened(source, count == 1) if is_open else _parse(source, path)
        if len(file.sizes) > MAX_FRAMES:
            raise Refused(f"{len(file.sizes)} frames; the limit is {MAX_FRAMES}")
        _check_size(file.sizes[:count], label, max_pixels)
        return _decode(file, path, count, side)
    except ScubeError:
        raise
    except Refused as error:
        raise InputError(f"{label}: {error}") from None
    except (Image.DecompressionBombError, Image.DecompressionBombWarning) as error:
        raise InputError(
            f"{label}: too large for Pillow, which applies its own limit to this format; "
            f"raise PIL.Image.MAX_IMAGE_PIXELS from {Image.MAX_IMAGE_PIXELS:,}, or use JPEG or PNG"
        ) from error
    except MemoryError as error:
        raise InputError(f"{label}: not enough memory to decode it") from error
    except Exception as error:  # decoders raise many kinds
        raise InputError(f"{label}: damaged or truncated image: {one_line(error)}") from error


def _path_of(source: object) -> Path | None:
    if isinstance(source, str | os.PathLike):
        return Path(source)
    name = getattr(source, "filename", None) or getattr(source, "name", None)
    return Path(name) if isinstance(name, str | os.PathLike) else None


def _parse(source: Any, path: Path | None) -> Container:
    if isinstance(source, str | os.PathLike):
        try:
            with Path(source).open("rb") as file:
                return _parse(file, path)
        except FileNotFoundError:
            raise missing_file(Path(source)) from None
        except OSError as error:
            if not error.errno:  # a decoder's
                raise
            raise InputError(f"{path}: {error.strerror}") from error
    if isinstance(source, bytes | bytearray | memoryview):
        source = BytesIO(source)
    if not hasattr(source, "read") or hasattr(source, "encoding"):
        raise InputError(
            f"can't read an image from {type(source).__name__}; "
            "give a path, bytes, a binary file, a PIL image, an array or a tensor"
        )
    if not getattr(source, "seekable", bool)():
        source = BytesIO(source.read())
    source.seek(0)  # a long video is refused by its first bytes
    parser = containers.identify(source.read(containers.HEADER_SIZE), path.suffix if path else "")
    source.seek(0)
    return parser(source.read())


def _decode(file: Container, path: Path | None, count: int | None, side: int | None) -> Photo:
    frames, labels = [], []
    with closing(file.pictures(side)) as pictures:
        for picture in islice(pictures, count):
            pixels = colour.to_srgb(picture.stored, picture.labels, picture.orientation)
            frames.append(Frame(*pixels, picture.milliseconds))
            labels.append(picture.labels)
    if count:
        return Photo(tuple(frames))
    extras = file.carried | file.lost | ({HDR} if colour.is_hdr(labels[0]) else set())
    return Photo(
        tuple(frames),
        file.format,
        read_metadata(labels),
        file.plays,
        path,
        tuple(sorted(extras)),
        file.lossy,
        Original(file.content, tuple(frames)) if file.content else None,
    )


def _check_size(sizes: list[Any], label: str, max_pixels: int) -> None:
    areas = [width * height for width, height in sizes]
    if not areas or not all(areas):
        raise InputError(f"{label} has no pixels: it is empty, damaged or truncated")
    if sum(areas) > max_pixels:
        within = f" in {len(areas)} frames" if len(areas) > 1 else ""
        found, limit = f"{sum(areas) / 1e6:.0f} megapixels", f"{max_pixels / 1e6:.0f}"
        if max_pixels % 1e6 or found.split()[0] == limit:  # round figures would mislead
            found, limit = f"{sum(areas):,} pixels", f"{max_pixels:,}"
        raise InputError(f"{label}: {found}{within}; the limit is {limit}")

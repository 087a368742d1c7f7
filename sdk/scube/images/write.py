"""Encoding: frames to a file, with nothing dropped silently."""

import os
from io import BytesIO
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np

from scube.errors import OutputError, one_line
from scube.files import write_bytes
from scube.images import formats
from scube.images.photo import Photo
from scube.images.verbatim import copy_with_exif

ImageTarget = str | os.PathLike[str] | IO[bytes]

_EDITED: dict[str, dict[str, Any]] = {
    "JPEG": {"quality": 95},
    "WEBP": {"quality": 95},
    "AVIF": {"quality": 90, "speed": 8},
    "HEIF": {"quality": 90},
    "PNG": {"compress_level": 3},
    "GIF": {"disposal": 2},
}
_EXACT: dict[str, dict[str, Any]] = _EDITED | {
    "JPEG": {"quality": 100, "subsampling": 0},
    "WEBP": {"lossless": True, "exact": True, "method": 1},
    "AVIF": {"quality": 100, "speed": 8, "subsampling": "4:4:4"},
    "HEIF": {"quality": -1, "chroma": 444},
}
_LOSSY_ALPHA = ("AVIF", "HEIF")
_FULL_CHROMA_BELOW = 1_000_000
"""Pixels. In a smaller JPEG, halved chroma smears the strokes."""


class Encoded(NamedTuple):
    content: bytes
    dropped: tuple[str, ...] = ()
    """What the source had and this file lacks, in words: "HDR", "motion video"."""


def write_image(
    photo: Photo,
    target: ImageTarget,
    format: str | None = None,
    *,
    untouched: bool = False,
    overwrite: bool = False,
    keep_private: bool = False,
    quality: int | None = None,
) -> tuple[str, ...]:
    """Write atomically. The photo's own file is replaced only with `overwrite`."""
    name = target if isinstance(target, str | os.PathLike) else getattr(target, "name", "")
    encoded, dropped = encode_image(
        photo,
        format_for(str(name), format),
        untouched=untouched,
        keep_private=keep_private,
        quality=quality,
    )
    if not isinstance(target, str | os.PathLike):
        target.write(encoded)
        return dropped
    path = Path(target)
    source = photo.path
    if not overwrite and source and source.exists() and path.exists() and path.samefile(source):
        raise OutputError(f"{path} is the input; choose another name, or ask to overwrite it")
    write_bytes(path, encoded, source=source)
    return dropped


def format_for(name: str, format: str | None = None) -> str:
    suffix = f".{format}" if format else Path(name).suffix
    if suffix.lower() not in formats.SUFFIXES:
        what = f"the format {format!r}" if format else f"{name or 'an open file'} with no format"
        raise OutputError(f"can't write {what}; use one of {' '.join(sorted(formats.SUFFIXES))}")
    return formats.SUFFIXES[suffix.lower()]


def would_lose(photo: Photo, format: str) -> str | None:
    """What of the photo `format` can't hold, and where it would fit."""
    if len(photo.frames) > 1:
        animated = photo.frames[0].milliseconds is not None
        if animated and format not in formats.WITH_ANIMATION:
            return f"its {len(photo.frames)} frames; use WebP, GIF, PNG or AVIF"
        if not animated and format not in formats.WITH_PAGES:
            return f"its {len(photo.frames)} pages; use TIFF"
    alphas = [frame.alpha for frame in photo.frames if frame.alpha is not None]
    if format not in formats.WITH_ALPHA and any(alpha.min() < 255 for alpha in alphas):
        return "its transparency; use PNG or WebP"
    if format == "GIF" and any(np.any((alpha > 0) & (alpha < 255)) for alpha in alphas):
        return "its partial transparency; use PNG or WebP"
    return None


def encode(photo: Photo, format: str, untouched: bool = False, keep_private: bool = False) -> bytes:
    return encode_image(photo, format, untouched=untouched, keep_private=keep_private).content


def encode_image(
    photo: Photo,
    format: str,
    *,
    untouched: bool = False,
    keep_private: bool = False,
    quality: int | None = None,
) -> Encoded:
    if loss := would_lose(photo, format):
        raise OutputError(f"{photo.path or 'the image'}: {format} can't hold {loss}")
    if format == "HEIF":
        formats.enable_heif()
    exif = photo.metadata.exif(keep_private)
    unchanged = photo.encoded if format == photo.format and not quality else None
    if unchanged and (copy := copy_with_exif(unchanged, format, exif)):
        return Encoded(copy)

    images = [frame.to_image() for frame in photo.frames]
    has_alpha = format in formats.WITH_ALPHA and any(image.mode == "RGBA" for image in images)
    exact = untouched or (has_alpha and format in _LOSSY_ALPHA)
    options = dict((_EXACT if exact else _EDITED).get(format, {}))
    if format == "JPEG" and photo.size[0] * photo.size[1] < _FULL_CHROMA_BELOW:
        options["subsampling"] = 0
    if quality and format in ("JPEG", "WEBP", "AVIF", "HEIF"):
        options = _EDITED[format] | {"quality": quality}
    if exif:
        options["exif"] = exif.tobytes()
    if photo.metadata.dpi:
        options["dpi"] = photo.metadata.dpi
    mode = "RGBA" if has_alpha else "RGB"
    first, *rest = [image if image.mode == mode else image.convert(mode) for image in images]
    if rest:
        options |= {"save_all": True, "append_images": rest, **_timing(photo, format)}
    buffer = BytesIO()
    try:
        first.save(buffer, format, **options)
    except (OSError, ValueError, RuntimeError) as error:
        raise OutputError(f"can't encode {format}: {one_line(error)}; try PNG") from error
    return Encoded(buffer.getvalue())


def _timing(photo: Photo, format: str) -> dict[str, Any]:
    if photo.frames[0].milliseconds is None:
        return {}
    timing: dict[str, Any] = {"duration": [round(each.milliseconds or 0) for each in photo.frames]}
    plays_once = photo.loop is None and photo.format == "GIF"
    if not plays_once:
        timing["loop"] = photo.loop or 0
    elif format != "GIF":
        timing["loop"] = 1
    return timing

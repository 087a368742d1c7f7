"""Encoding: frames to a file, with nothing dropped silently."""

import os
import struct
from collections.abc import Sequence
from io import BytesIO
from numbers import Integral
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np
from PIL import Image

from scube.errors import OR_OVERWRITE, InputError, OutputError, one_line, require
from scube.files import write_bytes
from scube.images import containers, directories, formats, xmp
from scube.images.colour import blank
from scube.images.containers import tracks
from scube.images.containers.base import OTHER_PICTURES
from scube.images.metadata import Metadata
from scube.images.photo import Frame, Photo

ImageTarget = str | os.PathLike[str] | IO[bytes]

_USUAL: dict[str, dict[str, Any]] = {
    "JPEG": {"quality": 95},
    "WEBP": {"quality": 95},
    "AVIF": {"quality": 90, "speed": 8},
    "HEIF": {"quality": 65},
    "PNG": {"compress_level": 3},
    "TIFF": {"compression": "tiff_adobe_deflate", "tiffinfo": {317: 2}},  # with a predictor
    "GIF": {"disposal": 2},
    "BMP": {},
}
_EXACT: dict[str, dict[str, Any]] = _USUAL | {
    "JPEG": {"quality": 100, "subsampling": 0},
    "WEBP": {"lossless": True, "exact": True, "method": 1},
    "AVIF": {"quality": 100, "speed": 8, "subsampling": "4:4:4"},
    "HEIF": {"quality": -1, "chroma": 444, "matrix_coefficients": 0},
}
_LOSSY_ALPHA = ("AVIF", "HEIF")
_LABELLED_AFTERWARDS = ("PNG", "TIFF", "GIF")
"""Pillow can't give these all of the metadata."""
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
    """Write atomically, and say what was dropped. The photo's own file needs `overwrite`."""
    name = target if isinstance(target, str | os.PathLike) else getattr(target, "name", "")
    format = format_for(str(name), format)
    content, dropped = encode_image(
        photo, format, untouched=untouched, keep_private=keep_private, quality=quality
    )
    if not isinstance(target, str | os.PathLike):
        target.write(content)
        return dropped
    path, source = Path(target), photo.path
    if not overwrite and source and source.exists() and path.exists() and path.samefile(source):
        raise OutputError(f"{path} is the input; choose another name, {OR_OVERWRITE}")
    write_bytes(path, content, source=source)
    return dropped


def format_for(name: str, format: str | None = None) -> str:
    suffix = f".{format}" if format else Path(name).suffix
    if suffix.lower() not in formats.SUFFIXES:
        what = f"the format {format!r}" if format else name or "an open file with no format"
        raise OutputError(f"can't write {what}; use one of {' '.join(sorted(formats.SUFFIXES))}")
    return formats.SUFFIXES[suffix.lower()]


def check_quality(quality: int | None) -> None:
    if quality is not None and not (isinstance(quality, Integral) and 1 <= quality <= 100):
        raise InputError(f"quality must be a whole number from 1 to 100; got {quality!r}")


def would_lose(photo: Photo, format: str) -> str | None:
    """What of the photo `format` can't hold, and where it would fit."""
    frames, _ = _frames_for(photo, format)
    if len(frames) > 1:
        animated = frames[0].milliseconds is not None
        if animated and format not in formats.WITH_ANIMATION:
            return f"its {len(frames)} frames; use WebP, GIF, PNG or AVIF"
        if not animated and format not in formats.WITH_PAGES:
            return f"its {len(frames)} pages; use TIFF"
    alphas = [frame.alpha for frame in frames if frame.alpha is not None]
    if format not in formats.WITH_ALPHA and any(alpha.min() < 255 for alpha in alphas):
        return "its transparency; use PNG or WebP"
    if format == "GIF" and any(np.any((alpha > 0) & (alpha < 255)) for alpha in alphas):
        return "its partial transparency; use PNG or WebP"
    return None


def encode_image(
    photo: Photo,
    format: str,
    *,
    untouched: bool = False,
    keep_private: bool = False,
    quality: int | None = None,
) -> Encoded:
    """The file's bytes. A photo that still has its source's frames keeps their compressed data.

    `untouched` asks for no further loss in a picture that has had none. `quality` overrides both,
    in the formats that have one.
    """
    check_quality(quality)
    metadata = photo.metadata.with_private() if keep_private else photo.metadata
    chosen = {"quality": int(quality)} if quality and "quality" in _USUAL[format] else {}
    try:
        if photo.encoded and format == photo.format and not chosen:
            source = photo.encoded.content
            if keep_private:
                return Encoded(source)
            file = containers.identify(source)(source)
            if copy := file.copy(metadata):
                return Encoded(copy, tuple(sorted(file.lost)))
        if loss := would_lose(photo, format):
            raise OutputError(f"{photo.path or 'the image'}: {format} can't hold {loss}")
        frames, dropped = _frames_for(photo, format)
        has_alpha = format in formats.WITH_ALPHA and any(each.alpha is not None for each in frames)
        exact = (untouched and not photo.lossy) or (has_alpha and format in _LOSSY_ALPHA)
        options = _EXACT[format] if exact and not chosen else _USUAL[format] | chosen
        content = _encode(frames, format, has_alpha, photo.plays, metadata, options)
    except (OSError, ValueError, RuntimeError, struct.error) as error:
        raise OutputError(f"can't encode {format}: {one_line(error)}; try PNG") from error
    if format == "BMP" and metadata.properties:
        dropped += ("credit",)
    return Encoded(content, tuple(dict.fromkeys(photo.extras + dropped)))


def _frames_for(photo: Photo, format: str) -> tuple[Sequence[Frame], tuple[str, ...]]:
    """The frames to write, and the words for those that are left out."""
    frames = photo.frames
    if _has_poster(frames) and format != "PNG":
        return frames[:-1], ("poster frame",)
    if photo.format == "HEIF" and len(frames) > 1 and format not in formats.WITH_PAGES:
        return frames[:1], (OTHER_PICTURES,)  # the file itself names the one that matters
    return frames, ()


def _has_poster(frames: Sequence[Frame]) -> bool:
    return frames[0].milliseconds is not None and frames[-1].milliseconds is None


def _encode(
    frames: Sequence[Frame],
    format: str,
    has_alpha: bool,
    plays: int,
    metadata: Metadata,
    options: dict[str, Any],
) -> bytes:
    images = [_image(frame, format, has_alpha) for frame in frames]
    options = options | _timing(frames, format, plays)
    if format == "JPEG" and images[0].width * images[0].height < _FULL_CHROMA_BELOW:
        options["subsampling"] = 0
    if metadata.dpi:
        options["dpi"] = metadata.dpi
    if format not in _LABELLED_AFTERWARDS:
        options["xmp"] = xmp.write(metadata.properties)
        if exif := directories.write_block(metadata.exif()):
            options["exif"] = b"Exif\0\0" + exif
    if _has_poster(frames):
        images.insert(0, images.pop())
        options["default_image"] = True
    content = _save(images, format, options)
    if format == "AVIF" and len(images) > 1 and plays:
        return tracks.with_plays(content, plays)
    if format in _LABELLED_AFTERWARDS:
        return containers.identify(content)(content).copy(metadata) or content
    return content


def _image(frame: Frame, format: str, has_alpha: bool) -> Image.Image:
    if format == "JPEG":
        image = blank(frame.pixels.shape[1::-1])
        image.frombytes(np.ascontiguousarray(frame.pixels).data, "raw", "RGB")
        return image
    image, mode = frame.to_image(), "RGBA" if has_alpha else "RGB"
    return image if image.mode == mode else image.convert(mode)


def _save(images: list[Image.Image], format: str, options: dict[str, Any]) -> bytes:
    buffer = BytesIO()
    if format == "HEIF":  # not as Pillow's plugin, which would register itself for the whole host
        file = require("pillow_heif", "heic").HeifFile()
        for image in images:
            file.add_from_pillow(image)
        file.save(buffer, **options)
    else:
        images[0].save(
            buffer, format, save_all=len(images) > 1, append_images=images[1:], **options
        )
    return buffer.getvalue()


def _timing(frames: Sequence[Frame], format: str, plays: int) -> dict[str, Any]:
    durations = [round(each.milliseconds) for each in frames if each.milliseconds is not None]
    if not durations:
        return {}
    timing = {"duration": durations if len(frames) > 1 else durations[0]}
    if format != "GIF":
        return timing | {"loop": min(plays, 0xFFFF)}
    # A GIF counts the repeats after the first play, and without a count it plays once.
    return timing if plays == 1 else timing | {"loop": min(max(plays - 1, 0), 0xFFFF)}

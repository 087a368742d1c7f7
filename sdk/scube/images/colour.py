"""From any of Pillow's modes and any ICC profile to 8-bit sRGB."""

from functools import lru_cache
from io import BytesIO

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageCms, ImageFile

from scube.interfaces import Pixels

_GREY_MODES = ("1", "L", "LA", "La")
_PROFILE_MODES = {"RGB ": "RGB", "GRAY": "L", "CMYK": "CMYK"}
_ROUNDING = 1


def to_srgb(image: Image.Image) -> tuple[Pixels, NDArray[np.uint8] | None]:
    """The picture's sRGB pixels, and its alpha if it has any."""
    profile = image.info.get("icc_profile")
    if image.mode == "F" or image.mode.startswith("I"):
        image = _to_eight_bits(image)
    colour_mode = "L" if image.mode in _GREY_MODES else "CMYK" if image.mode == "CMYK" else "RGB"
    alpha = None
    if image.has_transparency_data:
        image = image.convert("LA" if image.mode == "La" else "RGBA")
        alpha = np.asarray(image.getchannel("A"))
    if image.mode != colour_mode:
        image = image.convert(colour_mode)
    if transform := _transform(profile, colour_mode):
        image = transform.apply(image)
    return np.asarray(image if image.mode == "RGB" else image.convert("RGB")), alpha


def scale_transparent_colour(image: ImageFile.ImageFile) -> None:
    """Pillow scales a PNG's pixels to 8 bits, but not the colour that marks transparent ones.

    Call this before the picture is loaded.
    """
    key = image.info.get("transparency")
    stored = image.tile[0].args if image.tile else None
    if key is not None and stored in ("L;2", "L;4"):
        image.info["transparency"] = min(255, key * (85 if stored == "L;2" else 17))
    elif key is not None and stored == "RGB;16B":
        image.info["transparency"] = tuple(channel >> 8 for channel in key)


def is_srgb(image: Image.Image) -> bool:
    """Whether the stored values already are sRGB."""
    mode = "L" if image.mode in _GREY_MODES or image.mode.startswith("I") else "RGB"
    profile = image.info.get("icc_profile")
    return image.mode not in ("CMYK", "LAB") and _transform(profile, mode) is None


def _to_eight_bits(image: Image.Image) -> Image.Image:
    """Pillow's own conversion clips deep grey to white."""
    values = np.asarray(image)
    if image.mode == "F":
        white = 1 if np.nanmax(values) <= 1 else 255
    else:
        bits = getattr(image, "tag_v2", {}).get(258, (16,))[0]
        white = 2 ** min(bits, 16) - 1
    levels = np.nan_to_num(values * np.float32(255 / white))
    grey = Image.fromarray(np.clip(levels + 0.5, 0, 255).astype(np.uint8))
    if "transparency" in image.info:
        grey.putalpha(Image.fromarray(values != image.info["transparency"]))
    return grey


@lru_cache(maxsize=16)
def _transform(profile: bytes | None, mode: str) -> ImageCms.ImageCmsTransform | None:
    """None when there is nothing to convert. As in browsers, a damaged profile is ignored."""
    if not profile:
        return None
    try:
        source = ImageCms.ImageCmsProfile(BytesIO(profile))
        if _PROFILE_MODES.get(source.profile.xcolor_space) != mode:
            return None
        transform = ImageCms.buildTransform(
            source,
            ImageCms.createProfile("sRGB"),
            mode,
            "RGB",
            flags=ImageCms.Flags.NOCACHE,  # the cache is not safe to share between threads
        )
    except (OSError, ImageCms.PyCMSError):
        return None
    return None if mode == "RGB" and _changes_nothing(transform) else transform


def _changes_nothing(transform: ImageCms.ImageCmsTransform) -> bool:
    """Most profiles are sRGB under another name, and a 12 MP conversion costs a quarter second."""
    cube = (np.indices((6, 6, 6)).reshape(3, 1, -1).T * 51).astype(np.uint8)
    converted = np.asarray(transform.apply(Image.fromarray(cube)), int)
    return bool(np.abs(converted - cube).max() <= _ROUNDING)

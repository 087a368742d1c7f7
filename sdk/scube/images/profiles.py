"""ICC profiles. LittleCMS converts only 8 bits through Pillow, and slowly, so a profile that is
just curves and a matrix becomes a `Space`."""

import struct
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from io import BytesIO

import numpy as np
from PIL import Image, ImageCms

from scube.images.spaces import Curve, Space, Values, from_code_points, power
from scube.interfaces import Pixels

Conversion = Callable[[Values], Pixels]
"""From height × width × channels, of 8 or 16 bits, to 8-bit sRGB. Grey comes as three channels."""

_MODES = {"RGB ": "RGB", "GRAY": "L", "CMYK": "CMYK"}
_PARAMETER_COUNTS = (1, 3, 4, 5, 7)


def trimmed(profile: bytes) -> bytes:
    """The profile without what follows its end; empty if it isn't one."""
    return profile[: int.from_bytes(profile[:4])] if profile[36:40] == b"acsp" else b""


@lru_cache(maxsize=16)
def from_profile(profile: bytes, mode: str) -> Conversion | None:
    """None for a profile that is damaged or for another mode. Browsers ignore those too."""
    try:
        source = ImageCms.ImageCmsProfile(BytesIO(profile))
        stated = _MODES.get(source.profile.xcolor_space, "")
        if stated != mode and (stated, mode) != ("RGB", "L"):
            return None
        with suppress(KeyError, IndexError, ValueError, struct.error):
            return _space(profile, stated == "L")
        transform = ImageCms.buildTransform(
            source,
            ImageCms.createProfile("sRGB"),
            stated,
            "RGB",
            flags=ImageCms.Flags.NOCACHE,  # the cache is not safe to share between threads
        )
    except OSError, ValueError, ImageCms.PyCMSError:
        return None

    def convert(values: Values) -> Pixels:
        values = eight_bits(values[..., 0] if stated == "L" else values)
        image = Image.frombytes(stated, values.shape[1::-1], values.tobytes())
        return np.asarray(transform.apply(image))

    return convert


def eight_bits(values: Values) -> Pixels:
    if values.dtype == np.uint8:
        return values
    return ((values.astype(np.uint32) + 128) // 257).astype(np.uint8)


def _space(profile: bytes, grey: bool) -> Space:
    """Raises if the profile is more than curves and a matrix (ICC.1:2022, 8.3.3 and 8.3.4)."""
    table = profile[132 : 132 + 12 * int.from_bytes(profile[128:132])]
    places = {name: at for name, at, _ in struct.iter_unpack(">4sII", table)}
    if b"cicp" in places:
        primaries, transfer = struct.unpack_from("BB", profile, places[b"cicp"] + 8)
        if (named := from_code_points(primaries, transfer)) and named.is_hdr:
            return named
    if b"A2B0" in places or profile[20:24] != b"XYZ ":
        raise ValueError("a look-up table")
    if grey:
        return Space([_curve(profile, places[b"kTRC"])])
    channels = (b"r", b"g", b"b")
    columns = [np.frombuffer(profile, ">i4", 3, places[each + b"XYZ"] + 8) for each in channels]
    curves = [_curve(profile, places[each + b"TRC"]) for each in channels]
    return Space(curves, np.transpose(columns) / 65536)


def _curve(profile: bytes, place: int) -> Curve:
    if profile[place : place + 4] == b"curv":
        (count,) = struct.unpack_from(">I", profile, place + 8)
        points = np.frombuffer(profile, ">u2", count, place + 12)
        return sampled(points) if count > 1 else power(points[0] / 256 if count else 1)
    (kind,) = struct.unpack_from(">H", profile, place + 8)
    parameters = np.frombuffer(profile, ">i4", _PARAMETER_COUNTS[kind], place + 12) / 65536
    g, a, b, c, d, e, f = parameters.tolist() + [1, 1, 0, 0, 0, 0, 0][len(parameters) :]
    if profile[place : place + 4] != b"para" or not 0 < g < 10:
        raise ValueError("not a curve")
    if kind == 2:
        e, c = c, 0
    return lambda x: np.where(x >= d, np.maximum(a * x + b, 0) ** g + e, c * x + f)


def sampled(points: Values) -> Curve:
    """The curve through evenly spaced 16-bit values."""
    return lambda values: np.interp(values, np.linspace(0, 1, len(points)), points / 65535)

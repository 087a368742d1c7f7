"""Reads `.cube` files, in Adobe's dialect and in DaVinci Resolve's."""

import re
from array import array
from io import StringIO

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating]

STRAIGHT: Floats = np.tile(np.linspace(0, 1, 256), (3, 1))
"""The curves that change nothing."""

_NUMBERS_AFTER = {
    "LUT_1D_SIZE": 1,
    "LUT_3D_SIZE": 1,
    "LUT_1D_INPUT_RANGE": 2,
    "LUT_3D_INPUT_RANGE": 2,
    "DOMAIN_MIN": 3,
    "DOMAIN_MAX": 3,
    "LUT_IN_VIDEO_RANGE": 0,
    "LUT_OUT_VIDEO_RANGE": 0,
}
_LARGEST = {"LUT_1D_SIZE": 65536, "LUT_3D_SIZE": 256}
_PADDING = "\0\x1a"
_VIDEO_BLACK, _VIDEO_WHITE = 64 / 1023, 940 / 1023
_PLAIN_CUBE = np.indices((2, 2, 2), float)[::-1].transpose(1, 2, 3, 0)


def read_cube(text: str) -> tuple[Floats, Floats]:
    """A table and the curves that lead into it, which hold any 1D LUT and domain.

    A fault is a ValueError.
    """
    header, rows = _parse(text)
    length, size = (int(header.get(key, [0])[0]) for key in _LARGEST)
    if not length and not size:
        raise ValueError("it has no LUT_3D_SIZE or LUT_1D_SIZE")
    if len(rows) != length + size**3:
        raise ValueError(f"its size calls for {length + size**3} rows, but it has {len(rows)}")
    if rows.max() >= 255 and (rows == rows.round()).all():
        raise ValueError(f"its values are whole numbers up to {rows.max():g}; white must be 1")

    # Adobe's domain belongs to whichever table comes first.
    domain = [header.get("DOMAIN_MIN", [0.0] * 3), header.get("DOMAIN_MAX", [1.0] * 3)]
    curves = STRAIGHT
    if "LUT_IN_VIDEO_RANGE" in header:
        curves = _VIDEO_BLACK + curves * (_VIDEO_WHITE - _VIDEO_BLACK)
    if length:
        places = _within(curves, header.get("LUT_1D_INPUT_RANGE", domain)) * (length - 1)
        shapers = zip(places, rows[:length].T, strict=True)
        curves = np.array([np.interp(at, np.arange(length), values) for at, values in shapers])
        domain = [[0.0], [1.0]]
    table = _PLAIN_CUBE
    if size:
        curves = _within(curves, header.get("LUT_3D_INPUT_RANGE", domain))
        table = rows[length:].reshape(size, size, size, 3)
    if "LUT_OUT_VIDEO_RANGE" in header:
        table = (table - _VIDEO_BLACK) / (_VIDEO_WHITE - _VIDEO_BLACK)
    return table, curves


def _within(values: Floats, limits: list[float] | list[list[float]]) -> Floats:
    low, high = np.reshape(limits, (2, -1, 1))
    if (high <= low).any():
        raise ValueError("its domain must run from a lower number to a higher one")
    return (values - low) / (high - low)


def _parse(text: str) -> tuple[dict[str, list[float]], Floats]:
    header: dict[str, list[float]] = {}
    rows = array("d")
    for number, line in enumerate(StringIO(text.rstrip(_PADDING), newline=None), 1):
        first, *others = line.partition("#")[0].upper().replace(";", " ").split() or ["TITLE"]
        if re.match("(BMD_)?TITLE", first):
            continue
        is_keyword = first in _NUMBERS_AFTER
        count = _NUMBERS_AFTER.get(first, 3)
        numbers = _numbers(others if is_keyword else [first, *others])
        if numbers is None or len(numbers) != count:
            wanted = f"{count} numbers" if is_keyword else "three numbers or a known keyword"
            raise ValueError(f"line {number} is {line.strip()[:40]!r}; expected {wanted}")
        if not is_keyword:
            rows.extend(numbers)
        elif header.setdefault(first, numbers) != numbers:
            raise ValueError(f"line {number} gives a second {first}")
        elif first in _LARGEST and (numbers[0] % 1 or not 2 <= numbers[0] <= _LARGEST[first]):
            raise ValueError(f"{first} must be a whole number from 2 to {_LARGEST[first]}")
    return header, np.reshape(rows, (-1, 3))


def _numbers(words: list[str]) -> list[float] | None:
    """A comma is a decimal point only where something else separates the numbers."""
    words = words[0].split(",") if len(words) == 1 else words
    plain = [word.strip(",").replace(",", ".") for word in words if word.strip(",")]
    try:
        numbers = [float(word) for word in plain]
    except ValueError:
        return None
    return numbers if all(abs(each) < 1e30 for each in numbers) else None

"""RGB colour spaces: a curve to linear light for each channel, then a matrix to sRGB."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scube.interfaces import Pixels

Values = NDArray[Any]
Curve = Callable[[Values], Values]

D65 = (0.3127, 0.3290)
_ILLUMINANT_C = (0.310, 0.316)
_BT709 = (*D65, 0.64, 0.33, 0.30, 0.60, 0.15, 0.06)
_SMPTE_170 = (*D65, 0.630, 0.340, 0.310, 0.595, 0.155, 0.070)
_P3 = (0.680, 0.320, 0.265, 0.690, 0.150, 0.060)
_PRIMARIES = {  # ITU-T H.273, table 2: x and y of white, red, green and blue
    1: _BT709,
    4: (*_ILLUMINANT_C, 0.67, 0.33, 0.21, 0.71, 0.14, 0.08),
    5: (*D65, 0.64, 0.33, 0.29, 0.60, 0.15, 0.06),
    6: _SMPTE_170,
    7: _SMPTE_170,
    8: (*_ILLUMINANT_C, 0.681, 0.319, 0.243, 0.692, 0.145, 0.049),
    9: (*D65, 0.708, 0.292, 0.170, 0.797, 0.131, 0.046),
    10: (1 / 3, 1 / 3, 1, 0, 0, 1, 0, 0),
    11: (0.314, 0.351, *_P3),
    12: (*D65, *_P3),
    22: (*D65, 0.630, 0.340, 0.295, 0.605, 0.155, 0.077),
}
_UNSPECIFIED = 2
_BRADFORD = np.array(
    [[0.8951, 0.2664, -0.1614], [-0.7502, 1.7135, 0.0367], [0.0389, -0.0685, 1.0296]]
)
_D50 = np.array([0.9642, 1, 0.8249])

_PAPER_WHITE = 203
"""Nits: the white of a page in an HDR picture (ITU-R BT.2408)."""
_KNEE = 0.5
"""Of paper white. Tone mapping leaves darker light as it is, and rolls off the rest."""
_BT2020_LUMA = np.array([0.2627, 0.6780, 0.0593], np.float32)
_LINEAR_STEPS = 2**14 - 1


def _srgb(values: Values) -> Values:
    return np.where(values <= 0.04045, values / 12.92, ((values + 0.055) / 1.055) ** 2.4)


def _pq(values: Values) -> Values:
    root = values ** (1 / 78.84375)
    light = (np.maximum(root - 0.8359375, 0) / (18.8515625 - 18.6875 * root)) ** (16384 / 2610)
    return light * (10_000 / _PAPER_WHITE)


def _hlg(values: Values) -> Values:
    upper = (np.exp((values - 0.55991073) / 0.17883277) + 0.28466892) / 12
    return np.where(values <= 0.5, values**2 / 3, upper)


def power(gamma: float) -> Curve:
    return lambda values: values**gamma


# H.273, table 3. Viewers show a still that names one of television's curves with sRGB's.
_CURVES: dict[int, Curve] = {
    4: power(2.2),
    5: power(2.8),
    8: power(1),
    9: lambda values: np.where(values > 0, 10 ** (2 * (values - 1)), 0),
    10: lambda values: np.where(values > 0, 10 ** (2.5 * (values - 1)), 0),
    16: _pq,
    17: lambda values: values**2.6 * (52.37 / 48),
    18: _hlg,
}


def _to_xyz(chromaticities: Sequence[float]) -> Values:
    """From linear RGB to XYZ, adapted to D50 as in an ICC profile."""
    x, y = np.reshape(chromaticities, (4, 2)).T
    points = np.array([x, y, 1 - x - y])
    white, primaries = points[:, 0] / y[0], points[:, 1:]
    adapt = np.linalg.solve(_BRADFORD, np.diag(_BRADFORD @ _D50 / (_BRADFORD @ white)) @ _BRADFORD)
    return adapt @ (primaries * np.linalg.solve(primaries, white))


@cache
def _srgb_levels() -> Pixels:
    bounds = _srgb((np.arange(255) + 0.5) / 255)
    return np.searchsorted(bounds, np.linspace(0, 1, _LINEAR_STEPS + 1)).astype(np.uint8)


class Space:
    def __init__(
        self, curves: Sequence[Curve], to_xyz: Values | None = None, full_range: bool = True
    ) -> None:
        """One curve for all channels, or three. Without `to_xyz`, the primaries are sRGB's."""
        self._curves = list(curves) * (3 // len(curves))
        matrix = np.eye(3) if to_xyz is None else np.linalg.solve(_to_xyz(_BT709), to_xyz)
        self._matrix = np.ascontiguousarray(matrix.T, np.float32)
        self._tables: dict[int, list[Values]] = {}
        self._full_range = full_range
        self.is_hdr = curves[0] in (_pq, _hlg)

    def __call__(self, values: Values) -> Pixels:
        """From … × 3 values of 8 or 16 bits to 8-bit sRGB, rounding only at the end."""
        light = np.empty((values.size // 3, 3), np.float32)
        for channel, table in enumerate(self._linear(np.iinfo(values.dtype).max)):
            light[:, channel] = table.take(values[..., channel]).ravel()
        if self._curves[0] is _hlg:  # BT.2100's system gamma, for a display of 1,000 nits
            light *= (light @ _BT2020_LUMA)[:, None] ** 0.2 * (1000 / _PAPER_WHITE)
        light = light @ self._matrix
        if self.is_hdr:  # by the brightest channel, which keeps the hue
            peak = np.maximum(light.max(axis=1, keepdims=True), _KNEE)
            light *= (1 - (1 - _KNEE) ** 2 / (peak + 1 - 2 * _KNEE)) / peak
        steps = (light * _LINEAR_STEPS + 0.5).astype(np.intp)
        return _srgb_levels().take(steps, mode="clip").reshape(values.shape)

    def _linear(self, white: int) -> list[Values]:
        if white not in self._tables:
            levels = np.linspace(0, 1, white + 1)
            if not self._full_range:
                levels = np.clip((levels * 255 - 16) / 219, 0, 1)
            self._tables[white] = [curve(levels).astype(np.float32) for curve in self._curves]
        return self._tables[white]


SRGB = Space([_srgb])
ADOBE_RGB = Space([power(563 / 256)], _to_xyz((*D65, 0.64, 0.33, 0.21, 0.71, 0.15, 0.06)))


def from_code_points(primaries: int, transfer: int, full_range: bool = True) -> Space | None:
    """The space that an nclx box, a cICP chunk or an ICC profile's cicp tag names."""
    if primaries not in _PRIMARIES and transfer in (0, _UNSPECIFIED):
        return None
    curve = _CURVES.get(transfer, _srgb)
    usual = _PRIMARIES[9 if curve in (_pq, _hlg) else 1]
    return Space([curve], _to_xyz(_PRIMARIES.get(primaries, usual)), full_range)


def from_chromaticities(
    chromaticities: Sequence[float] = (), curves: Sequence[Curve | float] = ()
) -> Space | None:
    """From x and y of white, red, green and blue, and from curves or gammas.

    What is missing or absurd is taken from sRGB, and None means that all of it was.
    """
    gammas = [each for each in curves if not callable(each)]
    if not all(0.1 <= gamma <= 10 for gamma in gammas):
        curves = gammas = []
    to_xyz = None
    if len(chromaticities) == 8 and not np.allclose(chromaticities, _BT709, atol=0.002):
        with np.errstate(all="raise"), suppress(np.linalg.LinAlgError, FloatingPointError):
            to_xyz = _to_xyz(chromaticities)
    if to_xyz is None and not curves:
        return None
    if to_xyz is None and gammas and np.allclose(gammas, 2.2, atol=0.03):
        return SRGB  # this is how PNG's specification tells writers to describe sRGB
    return Space([each if callable(each) else power(each) for each in curves] or [_srgb], to_xyz)

"""Chooses what a crop to another shape keeps.

The crop is the largest of its shape, so it only slides along one side of the photo. Everything
that matters is projected onto that side, and every position is weighed at once.
"""

import re
from fractions import Fraction
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from scube.errors import InputError

if TYPE_CHECKING:
    from scube.scene import Scene

Aspect = str | float | Fraction | tuple[int, int]
"""Width to height: "4:5", "1200x628", 1.91 or (4, 5)."""

_MOST_OBLONG = 100
_WORTH = {"faces": 1.0, "text": 0.8, "subject": 0.2}
"""Of keeping each whole, when they don't all fit. All of the attention is worth 1."""
_FULL_WORTH_AREA = 0.004
"""A share of the photo. Smaller faces or text, such as a distant sign, are worth less."""
_SLICED = 0.3
"""Half a face or half a word is worse than none, by this share of its worth."""
_CENTRE_SPREAD = 0.25
"""People look towards the middle whatever is there: this is the deviation, as a share of a side."""
_AIR = 0.04
"""The room wanted between an edge and what is kept, as a share of the crop's side."""


class Crop(NamedTuple):
    box: tuple[int, int, int, int]
    """Left, top, right and bottom, in the upright photo's pixels."""
    cut: tuple[str, ...] = ()
    """What it can't keep whole: any of "protected", "faces", "text" and "subject"."""


def parse_aspect(aspect: Aspect) -> Fraction:
    parts = aspect if isinstance(aspect, tuple) else re.split("[:xX×/]", str(aspect))
    numbers = re.fullmatch(r"(\d*\.?\d+)(?::(\d*\.?\d+))?", ":".join(str(p).strip() for p in parts))
    width, height = map(Fraction, numbers.groups("1") if numbers else "00")
    if not 0 < height / _MOST_OBLONG <= width <= height * _MOST_OBLONG:
        raise InputError(
            f"an aspect is width:height, such as 4:5 or 16:9, from 1:{_MOST_OBLONG} to "
            f"{_MOST_OBLONG}:1; got {aspect!r}"
        )
    return width / height


def choose_crop(
    scene: Scene,
    photo_size: tuple[int, int],
    aspect: Aspect,
    protected: NDArray[Any] | None = None,
) -> Crop:
    """The largest crop of that shape. `protected` is a mask of any size, which comes first.

    Where faces, text and the subject all fit, they are kept whole. Then attention decides.
    """
    (width, height), ratio = photo_size, parse_aspect(aspect)
    axis = int(ratio < Fraction(width, height))
    length = width if axis else height
    side = max(1, round(height * ratio if axis else width / ratio))
    if side >= length:
        return Crop((0, 0, width, height))

    windows = _Windows(axis, length, side)
    found = {kind: windows.spans(getattr(scene, kind) > 0.5) for kind in _WORTH}
    down, across = (np.linspace(-0.5, 0.5, n) / _CENTRE_SPREAD for n in scene.saliency.shape)
    attention = scene.saliency * np.exp(-np.add.outer(down**2, across**2) / 2)
    merit = (windows.share(attention) + windows.share(attention, 3 * _AIR)) / 2
    merit -= 1e-3 * np.abs(windows.starts / (length - side) - 0.5)  # ties go to the centre
    for kind, spans in found.items():
        area = sum(span.area for span in spans)
        for span in spans:
            worth = _WORTH[kind] * span.area / max(area, _FULL_WORTH_AREA)
            merit += worth * windows.merit(span, 0 if kind == "subject" else _SLICED)

    allowed = np.ones(len(merit), bool)
    if protected is not None:
        solid = protected > (127 if protected.dtype == np.uint8 else 0.5)
        found = {"protected": windows.spans(solid), **found}
        kept = windows.share(solid) + sum(s.area * windows.hold(s) for s in found["protected"])
        allowed = kept >= kept.max() - 1e-12
    whole = {kind: windows.hold(*spans) for kind, spans in found.items()}
    if (all_whole := np.all([allowed, *(whole[kind] for kind in _WORTH)], axis=0)).any():
        allowed = all_whole

    start = int(np.argmax(np.where(allowed, merit, -np.inf)))
    box = (start, 0, start + side, height) if axis else (0, start, width, start + side)
    return Crop(box, tuple(kind for kind in whole if not whole[kind][start]))


class _Span(NamedTuple):
    """Where something lies along the side, in the photo's pixels."""

    start: int
    stop: int
    area: float
    """As a share of the photo."""


class _Windows:
    """Every position of the crop. Methods return one value for each."""

    def __init__(self, axis: int, length: int, side: int) -> None:
        self._across, self._length, self._side = 1 - axis, length, side
        self.starts = np.arange(length - side + 1)

    def spans(self, found: NDArray[np.bool_]) -> list[_Span]:
        counts = found.sum(self._across)
        edges = np.flatnonzero(np.diff(counts > 0, prepend=False, append=False)).tolist()
        return [
            _Span(
                start * self._length // len(counts),
                -(-stop * self._length // len(counts)),
                counts[start:stop].sum() / found.size,
            )
            for start, stop in zip(edges[::2], edges[1::2], strict=True)
        ]

    def share(self, values: NDArray[Any], inset: float = 0) -> NDArray[np.float64]:
        """How much of a map lies inside."""
        total = np.cumsum([0, *values.sum(self._across, dtype=np.float64)])
        places = np.linspace(0, self._length, len(total))
        first, last = (
            np.interp(self.starts + self._side * edge, places, total) for edge in (inset, 1 - inset)
        )
        return (last - first) / (total[-1] or 1)

    def hold(self, *spans: _Span, air: float = 0) -> NDArray[np.bool_]:
        first = min((span.start - air for span in spans), default=self._length)
        last = max((span.stop + air for span in spans), default=0)
        return (self.starts <= max(first, 0)) & (
            self.starts + self._side >= min(last, self._length)
        )

    def merit(self, span: _Span, sliced: float) -> NDArray[np.float64]:
        """1 for holding it with room to spare, and less for holding it tightly or in part."""
        inside = np.minimum(self.starts + self._side, span.stop) - self.starts.clip(span.start)
        part = inside.clip(0) / (span.stop - span.start)
        roomy = self.hold(span, air=_AIR * self._side)
        return 0.6 * part + 0.3 * (part == 1) + 0.1 * roomy - sliced * ((part > 0) & (part < 1))

"""Resizing and compositing, by the same ONNX graphs that a bundle gives other hosts."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scube.interfaces import Pixels
from scube.runtime.devices import active_runtime
from scube.runtime.parallel import MOST_WORKERS, side_by_side
from scube.runtime.sessions import GRAPHS, OnnxModel, load_model

WORKING_SIDE = 384
"""A proxy has about the area of a square with this side, unless the photo is smaller."""
SIZE_MULTIPLE = 8
"""Networks take a large photo's proxy as it is, because its sides are multiples of this."""
LONGEST_SIDE = 4096
OWN_PROXY_AREA = 250_000
"""A photo of up to this many pixels is its own proxy: shrinking it saves no time."""

_STRIP_PIXELS = 400_000
_STRIP_ROWS = 40
"""A strip's weights grow with the square of its rows."""
_SHARED_ROWS = 2
"""A strip's last rows of the proxy are also the next one's first."""


def _graph(name: str) -> OnnxModel:
    return load_model(GRAPHS / f"{name}.onnx")


def _scalar(value: float) -> NDArray[np.float32]:
    return np.array(value, np.float32)


def _read_only(pixels: Pixels) -> Pixels:
    pixels.flags.writeable = False
    return pixels


def strips(height: int, width: int, rows: int) -> Iterator[slice]:
    """Runs of rows that bound the float copies inside a graph, and keep them in the cache."""
    step = min(max(1, _STRIP_PIXELS // width), rows)
    return (slice(top, min(top + step, height)) for top in range(0, height, step))


def _each_strip[Value](pixels: Pixels, run: Callable[[slice], Value]) -> list[Value]:
    """A strip gets one core, and a small picture isn't worth waking a second."""
    (height, width, _), runtime = pixels.shape, active_runtime()
    parts = list(strips(height, width, _STRIP_ROWS))
    cores = min(runtime.cores, height * width // _STRIP_PIXELS, len(parts), MOST_WORKERS)
    with replace(runtime, threads=max(cores, 1)).active():
        return side_by_side(run, parts)


def in_strips(pixels: Pixels, run: Callable[[slice], list[Pixels]]) -> Pixels:
    """A picture of the same size, from the first output of `run` for each strip."""
    result = np.empty(pixels.shape, np.uint8)
    _each_strip(pixels, lambda strip: np.copyto(result[strip], run(strip)[0]))
    return _read_only(result)


def is_own_proxy(pixels: Pixels) -> bool:
    """A long strip never is: networks pad its short side, which multiplies its area."""
    height, width = pixels.shape[:2]
    return height * width <= OWN_PROXY_AREA and max(height, width) <= LONGEST_SIDE


def shrink(pixels: Pixels) -> Pixels:
    """The proxy."""
    if is_own_proxy(pixels):
        return _read_only(pixels)
    run, height = _graph("shrink").run, _scalar(len(pixels))
    parts = _each_strip(
        pixels, lambda s: run(rows=pixels[s], top=_scalar(s.start), height=height)[0]
    )
    for earlier, later in pairwise(parts):
        later[:_SHARED_ROWS] += earlier[-_SHARED_ROWS:]
    finished = [part[:-_SHARED_ROWS] for part in parts]
    return _read_only(np.concatenate(finished, dtype=np.uint8, casting="unsafe"))


def blend(photo: Pixels, styled: Pixels, strength: float) -> Pixels:
    run, amount = _graph("blend").run, _scalar(strength)
    return in_strips(photo, lambda s: run(photo=photo[s], styled=styled[s], strength=amount))


def keep_colours(photo: Pixels, styled: Pixels) -> Pixels:
    """The styled picture's luma under the photo's chroma."""
    run = _graph("keep_colours").run
    return in_strips(photo, lambda s: run(photo=photo[s], styled=styled[s]))


def protect(edited: Pixels, photo: Pixels, mask: NDArray[np.uint8]) -> Pixels:
    """`photo` where the mask is 255, `edited` where it is 0."""
    run = _graph("protect").run
    return in_strips(edited, lambda s: run(photo=photo[s], edited=edited[s], mask=mask[s]))


def upscale(photo: Pixels, proxy: Pixels, edited: Pixels) -> Pixels:
    """Apply the edit that was made to `proxy` to the full photo, whose detail carries over."""
    (coefficients,) = _graph("guide").run(photo=proxy, edited=edited)
    run, height = _graph("upscale").run, _scalar(len(photo))
    return in_strips(
        photo,
        lambda s: run(
            rows=photo[s], coefficients=coefficients, top=_scalar(s.start), height=height
        ),
    )


def outline(proxy: Pixels, rough: NDArray[np.float32]) -> NDArray[np.float32]:
    """The peaks of a map of any size, snapped to the proxy's edges: its size, in [0, 1]."""
    return _graph("outline").run(image=proxy, rough=rough)[0]


def resize_map(values: NDArray[Any], shape: tuple[int, ...]) -> NDArray[Any]:
    """A uint8 or float32 map at a picture's height and width. It keeps within its range."""
    height, width = shape[:2]
    if values.shape == (height, width):
        return values.copy()
    run, size = _graph("resize").run, {"height": _scalar(height), "width": _scalar(width)}
    floats, limits = np.ascontiguousarray(values, np.float32), (values.min(), values.max())
    result = np.empty((height, width), values.dtype)
    for strip in strips(height, max(width, values.size // height), height):
        count = _scalar(strip.stop - strip.start)
        (rows,) = run(values=floats, top=_scalar(strip.start), count=count, **size)
        result[strip] = rows.round() if values.dtype == np.uint8 else rows.clip(*limits)
    return result

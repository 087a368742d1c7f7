"""Resizing and compositing, by the same ONNX graphs that a bundle gives other hosts."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scube.interfaces import Pixels
from scube.runtime.cpus import usable_cpus
from scube.runtime.devices import active_runtime
from scube.runtime.sessions import GRAPHS, OnnxModel, load_model

WORKING_SIDE = 384
"""A proxy has about the area of a square with this side, unless the photo is smaller."""
SIZE_MULTIPLE = 8
"""Networks take a large photo's proxy as it is, because its sides are multiples of this."""
LONGEST_SIDE = 4096
OWN_PROXY_AREA = 250_000
"""A photo of up to this many pixels is its own proxy: shrinking it saves no time."""

_STRIP_PIXELS = 400_000
_STRIP_ROWS = 96
"""A strip's weights grow with the square of its rows."""
_MOST_WORKERS = 8


def _graph(name: str) -> OnnxModel:
    return load_model(GRAPHS / f"{name}.onnx")


def _scalar(value: float) -> NDArray[np.float32]:
    return np.array(value, np.float32)


def _read_only(pixels: Pixels) -> Pixels:
    pixels.flags.writeable = False
    return pixels


def strips(height: int, width: int) -> Iterator[slice]:
    """Runs of rows that bound the float copies inside a graph, and keep them in the cache."""
    step = min(max(1, _STRIP_PIXELS // width), _STRIP_ROWS)
    return (slice(top, min(top + step, height)) for top in range(0, height, step))


def in_strips(pixels: Pixels, run: Callable[[slice], list[Pixels]]) -> Pixels:
    """A picture of the same size, from the first output of `run` for each strip.

    Each core takes whole strips. Sharing one would make them wait for each other at every operator.
    """
    result, runtime = np.empty(pixels.shape, np.uint8), active_runtime()
    full_strips = pixels[..., 0].size // _STRIP_PIXELS
    workers = min(runtime.threads or usable_cpus(), full_strips, _MOST_WORKERS)

    def fill(strip: slice) -> None:
        with replace(runtime, threads=1).active():
            result[strip] = run(strip)[0]

    with ThreadPoolExecutor(max(workers, 1)) as pool:
        list((pool.map if workers > 1 else map)(fill, strips(*pixels.shape[:2])))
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
    parts, carry = [], np.zeros((2, 1), np.float32)
    for strip in strips(*pixels.shape[:2]):
        part, carry = run(rows=pixels[strip], top=_scalar(strip.start), height=height, carry=carry)
        parts.append(part)
    return _read_only(np.concatenate(parts))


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
    for strip in strips(height, max(width, values.size // height)):
        count = _scalar(strip.stop - strip.start)
        (rows,) = run(values=floats, top=_scalar(strip.start), count=count, **size)
        result[strip] = rows.round() if values.dtype == np.uint8 else rows.clip(*limits)
    return result

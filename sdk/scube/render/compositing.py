"""Resizing and compositing, by the same ONNX graphs that a bundle gives other hosts."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from scube.interfaces import Pixels
from scube.runtime.sessions import GRAPHS, OnnxModel, load_model

WORKING_SIDE = 384
"""A proxy has about the area of a square with this side, unless the photo is smaller."""
SIZE_MULTIPLE = 8
"""Networks take a large photo's proxy as it is, because its sides are multiples of this."""
LONGEST_SIDE = 4096
OWN_PROXY_AREA = 250_000
"""A photo of up to this many pixels is its own proxy: shrinking it saves no time."""

_STRIP_PIXELS = 400_000


def _graph(name: str) -> OnnxModel:
    return load_model(GRAPHS / f"{name}.onnx")


def _scalar(value: float) -> NDArray[np.float32]:
    return np.array(value, np.float32)


def _read_only(pixels: Pixels) -> Pixels:
    pixels.flags.writeable = False
    return pixels


def _in_strips(pixels: Pixels, run: Callable[[slice], list[Pixels]]) -> Pixels:
    """Bounds the float copies inside a graph, and keeps them in the processor's cache."""
    height, width, _ = pixels.shape
    step = max(1, _STRIP_PIXELS // width)
    result = np.empty(pixels.shape, np.uint8)
    for top in range(0, height, step):
        result[top : top + step] = run(slice(top, top + step))[0]
    return _read_only(result)


def is_own_proxy(pixels: Pixels) -> bool:
    return pixels.shape[0] * pixels.shape[1] <= OWN_PROXY_AREA


def shrink(pixels: Pixels) -> Pixels:
    """The proxy."""
    return _read_only(pixels if is_own_proxy(pixels) else _graph("shrink").run(image=pixels)[0])


def blend(photo: Pixels, styled: Pixels, strength: float) -> Pixels:
    run, amount = _graph("blend").run, _scalar(strength)
    return _in_strips(photo, lambda s: run(photo=photo[s], styled=styled[s], strength=amount))


def keep_colours(photo: Pixels, styled: Pixels) -> Pixels:
    """The styled picture's luma under the photo's chroma."""
    run = _graph("keep_colours").run
    return _in_strips(photo, lambda s: run(photo=photo[s], styled=styled[s]))


def protect(edited: Pixels, photo: Pixels, mask: NDArray[np.uint8]) -> Pixels:
    """`photo` where the mask is 255, `edited` where it is 0."""
    run = _graph("protect").run
    return _in_strips(edited, lambda s: run(photo=photo[s], edited=edited[s], mask=mask[s]))


def upscale(photo: Pixels, proxy: Pixels, edited: Pixels) -> Pixels:
    """Apply the edit that was made to `proxy` to the full photo, whose detail carries over."""
    (coefficients,) = _graph("guide").run(photo=proxy, edited=edited)
    run, height = _graph("upscale").run, _scalar(len(photo))
    return _in_strips(
        photo,
        lambda s: run(
            rows=photo[s], coefficients=coefficients, top=_scalar(s.start), height=height
        ),
    )


def resize_map(values: NDArray[Any], shape: tuple[int, ...]) -> NDArray[Any]:
    """A uint8 or float32 map at a picture's height and width."""
    return np.array(Image.fromarray(values).resize((shape[1], shape[0]), Image.Resampling.BILINEAR))

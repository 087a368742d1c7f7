"""NumPy arrays and PyTorch tensors as pictures. PyTorch is never imported."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from scube.errors import InputError
from scube.images.photo import Frame

_CHANNELS = (1, 3, 4)
_OVERSHOOT = 0.01
"""Arithmetic leaves floats a little outside 0 to 1."""
_BGR = "Channels are RGB: OpenCV's are BGR, so pass it cv2.cvtColor(image, cv2.COLOR_BGR2RGB)"


def is_array(source: object) -> bool:
    return hasattr(source, "__array__") and hasattr(source, "shape")


def is_batch(source: Any) -> bool:
    """Whether this is several pictures in one array or tensor, along its first axis."""
    return is_array(source) and len(source.shape) == 4


def channels_last(source: Any) -> NDArray[Any]:
    """A view of one picture as height × width × channels."""
    is_tensor = hasattr(source, "detach")
    if is_tensor:
        source = source.detach().cpu()
        source = source.float() if source.is_floating_point() else source
    array = np.asarray(source)
    if array.ndim == 4 and len(array) == 1:
        array = array[0]
    if array.ndim == 2:
        return array[..., None]
    first, last = (array.ndim == 3 and array.shape[axis] in _CHANNELS for axis in (0, -1))
    if first and last and is_tensor:
        raise InputError(
            f"a tensor of shape {array.shape} could have its channels first or last; "
            "pass a NumPy array of height × width × channels"
        )
    if not (first or last):
        raise InputError(
            "an array must be one picture: height × width, with 1, 3 or 4 channels last or first; "
            f"got {array.dtype} {array.shape}. {_BGR}"
        )
    return array if last else array.transpose(1, 2, 0)


def to_frame(array: NDArray[Any]) -> Frame:
    """A copy of height × width × channels, so that the caller can reuse the buffer."""
    if array.dtype != np.uint8:
        array = _levels(array)
    pixels = array.repeat(3, axis=2) if array.shape[2] == 1 else array[..., :3].copy()
    return Frame(pixels, array[..., 3].copy() if array.shape[2] == 4 else None)


def _levels(array: NDArray[Any]) -> NDArray[np.uint8]:
    found = f"{array.dtype} {array.shape}"
    if array.dtype.kind == "f":
        low, high = array.min(), array.max()
        if low >= -_OVERSHOOT and high <= 1 + _OVERSHOOT:
            return np.clip(array * np.float32(255) + 0.5, 0, 255).astype(np.uint8)
        if low >= 0 and high <= 255 and np.array_equal(levels := array.astype(np.uint8), array):
            return levels
        found += f" from {low:.3g} to {high:.3g}"
    raise InputError(
        f"an array must be uint8, or floats from 0 to 1; got {found}. "
        f"Scale it, or undo its normalisation. {_BGR}"
    )

"""Operations on N×C×H×W tensors, each in the form that onnxruntime runs fastest."""

import torch
from torch import Tensor
from torch.nn import functional

from scube_plugins.stylizers.palette import RGB_TO_YCC, YCC_TO_RGB


def mix(matrix: Tensor, planes: Tensor) -> Tensor:
    """A 1×1 convolution, which may have its own weights for each picture of the batch."""
    return (matrix @ planes.flatten(2)).unflatten(2, planes.shape[2:])


def to_ycc(pixels: Tensor) -> Tensor:
    return mix(pixels.new_tensor(RGB_TO_YCC), pixels)


def to_rgb(light: Tensor, chroma: Tensor) -> Tensor:
    return mix(light.new_tensor(YCC_TO_RGB), torch.cat([light, chroma], 1))


def luma(pixels: Tensor) -> Tensor:
    return mix(pixels.new_tensor(RGB_TO_YCC[:1]), pixels)


def halved(planes: Tensor, times: int = 1) -> Tensor:
    """Average pooling, as a resize."""
    for _ in range(times):
        size = [length // 2 for length in planes.shape[2:]]
        planes = functional.interpolate(planes, size, mode="bilinear")
    return planes


def enlarged(planes: Tensor, factor: int = 2) -> Tensor:
    return functional.interpolate(planes, scale_factor=factor, mode="bilinear")


def blur(planes: Tensor, size: int) -> Tensor:
    """A box blur that keeps the size."""
    channels = planes.shape[1]
    padded = functional.pad(planes, [size // 2] * 4, "replicate")
    return functional.conv2d(
        padded, planes.new_full((channels, 1, size, size), size**-2), groups=channels
    )


def positions(planes: Tensor) -> tuple[Tensor, Tensor]:
    """The numbers of the rows and of the columns, shaped to broadcast."""
    rows, columns = (
        torch.arange(length, device=planes.device, dtype=planes.dtype)
        for length in planes.shape[2:]
    )
    return rows.view(1, 1, -1, 1), columns.view(1, 1, 1, -1)

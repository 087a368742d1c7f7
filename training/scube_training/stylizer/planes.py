"""Small operations on 1×C×H×W pictures. Each exports to operators that every provider has."""

import torch
from torch import Tensor
from torch.nn import functional

_TO_YCC = torch.tensor(
    [[0.299, 0.587, 0.114], [-0.168736, -0.331264, 0.5], [0.5, -0.418688, -0.081312]]
)
_TO_RGB = _TO_YCC.inverse().contiguous()


def mixed(matrix: Tensor, planes: Tensor) -> Tensor:
    """Each pixel's channels times a matrix."""
    return (matrix.to(planes.device) @ planes.flatten(2)).unflatten(2, planes.shape[2:])


def to_ycc(rgb: Tensor) -> Tensor:
    return mixed(_TO_YCC, rgb)


def to_rgb(ycc: Tensor) -> Tensor:
    return mixed(_TO_RGB, ycc)


def luma(rgb: Tensor) -> Tensor:
    return mixed(_TO_YCC[:1], rgb)


def summed(planes: Tensor) -> Tensor:
    """The sum of the channels. onnxruntime multiplies matrices far faster than it reduces them."""
    return mixed(planes.new_ones(1, planes.shape[1]), planes)


def shrunk(planes: Tensor, factor: int) -> Tensor:
    return functional.avg_pool2d(planes, factor)


def enlarged(planes: Tensor, factor: int) -> Tensor:
    return functional.interpolate(planes, scale_factor=float(factor), mode="bilinear")


def smooth(planes: Tensor, sigma: Tensor | float, *, wrap: bool = False) -> Tensor:
    """A Gaussian blur as two matrix products, whatever `sigma` is. For small planes only."""

    def bell(length: int) -> Tensor:
        places = torch.arange(length, device=planes.device).float()
        distances = (places[:, None] - places).abs()
        if wrap:
            half = (places[-1] + 1) / 2
            distances = half - (distances - half).abs()
        # The floor keeps denormal numbers, which are very slow, out of the products.
        return (-0.5 * (distances / sigma).square()).clamp(-30.0, 0.0).softmax(1)

    return bell(planes.shape[2]) @ planes @ bell(planes.shape[3]).T


def ramp(values: Tensor, zero: float, one: float) -> Tensor:
    """0 at `zero`, 1 at `one`, and flat beyond them."""
    return ((values - zero) * (1 / (one - zero))).clamp(0.0, 1.0)


def length(vectors: Tensor) -> Tensor:
    """Along the second axis, which is kept. The exporter would drop a smaller floor."""
    return ((vectors * vectors).sum(1, keepdim=True) + 1e-6).sqrt()


def edge_products(light: Tensor) -> Tensor:
    """The structure tensor: two channels for the edges' doubled angle, and their energy."""
    padded = functional.pad(light, (1, 1, 1, 1), "replicate")
    across = padded[..., 1:-1, 2:] - padded[..., 1:-1, :-2]
    down = padded[..., 2:, 1:-1] - padded[..., :-2, 1:-1]
    upright, level = across * across, down * down
    return torch.cat([upright - level, 2 * across * down, upright + level], 1)

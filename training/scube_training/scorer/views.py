"""Pictures as the scorer's network sees them."""

from collections.abc import Iterable
from itertools import batched

import numpy as np
import torch
from PIL import Image
from torch import Tensor
from torch.nn import functional

import scube
from scube_training.scorer.network import ScorerNetwork

_FILTERS = ("bilinear", "bilinear", "bicubic")
_MOST_TRIMMED = 0.13


def as_planes(pictures: Tensor) -> Tensor:
    """N×3×H×W in [0, 1], from uint8 N×H×W×3."""
    return pictures.permute(0, 3, 1, 2) / 255


def random_views(pictures: Tensor, size: int) -> Tensor:
    """One random trim, mirror and filter for all: none should move a score."""
    *trims, mirror, filter_ = torch.rand(6).tolist()
    side = pictures.shape[1]
    left, top, right, bottom = (np.square(trims) * _MOST_TRIMMED * side).astype(int)
    pixels = as_planes(pictures[:, top : side - bottom, left : side - right])
    mode = _FILTERS[int(filter_ * len(_FILTERS))]
    views = functional.interpolate(pixels, size, mode=mode, antialias=True).clamp(0, 1)
    return views.flip(3) if mirror < 0.5 else views


@torch.no_grad()
def plain_features(network: ScorerNetwork, pictures: Iterable[scube.Pixels]) -> Tensor:
    """Of whole pictures, squashed as the exported model squashes them."""
    size, device = (network.size, network.size), network.centre.device
    views = (Image.fromarray(each).resize(size, Image.Resampling.BILINEAR) for each in pictures)
    batches = (torch.from_numpy(np.array(some)).to(device) for some in batched(views, 32))
    return torch.cat([network.features(as_planes(each)) for each in batches])

"""Pictures as the scorer's network sees them."""

from collections.abc import Iterable, Sequence
from io import BytesIO

import numpy as np
import torch
from PIL import Image
from torch import Tensor

import scube
from scube_training.runs import batched
from scube_training.scorer.network import ScorerNetwork

_FILTERS = (Image.Resampling.BILINEAR, Image.Resampling.BILINEAR, Image.Resampling.BICUBIC)
_MOST_TRIMMED = 0.13


def random_views(pictures: Sequence[scube.Pixels], size: int) -> list[scube.Pixels]:
    """One random crop, mirror, filter and JPEG quality for all: none should move a score."""
    *trims, mirror, filter_, jpeg = torch.rand(7).tolist()
    left, top, right, bottom = np.square(trims) * _MOST_TRIMMED
    height, width = pictures[0].shape[:2]
    box = (left * width, top * height, (1 - right) * width, (1 - bottom) * height)
    views = []
    for picture in pictures:
        image = Image.fromarray(picture)
        if jpeg < 0.25:
            image.save(buffer := BytesIO(), "JPEG", quality=int(96 - jpeg * 100))
            image = Image.open(buffer)
        view = np.asarray(image.resize((size, size), _FILTERS[int(filter_ * len(_FILTERS))], box))
        views.append(view[:, ::-1] if mirror < 0.5 else view)
    return views


def view_features(network: ScorerNetwork, views: Sequence[scube.Pixels]) -> Tensor:
    pixels = torch.from_numpy(np.stack(views)).to(network.centre.device)
    return network.features(pixels.permute(0, 3, 1, 2) / 255)


@torch.no_grad()
def plain_features(network: ScorerNetwork, pictures: Iterable[scube.Pixels]) -> Tensor:
    """Of whole pictures, squashed as the exported model squashes them."""
    size = (network.size, network.size)
    views = (np.asarray(Image.fromarray(each).resize(size, _FILTERS[0])) for each in pictures)
    return torch.cat([view_features(network, some) for some in batched(views, 16)])

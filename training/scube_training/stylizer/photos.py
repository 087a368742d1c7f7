"""Training photos, surveyed at the size that the painter works at."""

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

import scube
from scube.progress import progress
from scube.render.compositing import SIZE_MULTIPLE
from scube_plugins.locations import MODELS
from scube_training.splits import sample
from scube_training.stylizer.survey import Survey, survey

_MAX_PHOTOS = 600


def at_side(picture: np.ndarray, side: int) -> Tensor:
    """3×H×W with an area of about side², and at least half that side both ways."""
    height, width = picture.shape[:2]
    scale = side / math.sqrt(height * width)
    lengths = [max(side / 2, length * scale) for length in (height, width)]
    size = [round(length / SIZE_MULTIPLE) * SIZE_MULTIPLE for length in lengths]
    pixels = torch.from_numpy(picture).permute(2, 0, 1)[None]
    return functional.interpolate(pixels, size, mode="bicubic", antialias=True)[0].clamp(0, 1)


def read_surveys(paths: Sequence[Path]) -> list[Survey]:
    """Stored in half the bytes; `gathered` widens them again."""
    attention, surveys = scube.load_model(MODELS / "saliency.onnx"), []
    for path in progress(sample(paths, _MAX_PHOTOS), "Reading photos"):
        pixels = scube.read_pixels(path)
        maps = map(torch.from_numpy, attention.run(images=pixels[None]))
        planes = survey(at_side(pixels / np.float32(255), scube.WORKING_SIDE)[None], *maps)
        surveys.append(Survey(*(each.half() for each in planes)))
    return surveys


def sample_colours(surveys: Sequence[Survey]) -> Tensor:
    """A few of each photo's standardised colours: N×3."""
    grids = [each.colours[0, :, 40::80, 40::80].flatten(1) for each in surveys]
    return torch.cat(grids, 1).T[::5].float()


def gathered(surveys: Sequence[Survey], device: str) -> Survey:
    """Stored surveys of one size, as a batch."""
    return Survey(*(torch.cat(each).to(device).float() for each in zip(*surveys, strict=True)))


def random_crop(planes: Tensor, size: int) -> Tensor:
    top, left = (int(torch.randint(length - size + 1, ())) for length in planes.shape[-2:])
    return planes[..., top : top + size, left : left + size]


def crop_survey(photo: Survey, size: int) -> Survey:
    """The same random square of every plane."""
    height, width = photo.light.shape[2:]
    top, left = (2 * int(torch.randint((length - size) // 2 + 1, ())) for length in (height, width))

    def cut(planes: Tensor) -> Tensor:
        y, x, side = (each * planes.shape[2] // height for each in (top, left, size))
        return planes[..., y : y + side, x : x + side]

    return Survey(*map(cut, photo))

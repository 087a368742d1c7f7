"""New pictures for the teachers to label. Each follows from its number alone."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from io import BytesIO

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from PIL import Image, ImageFilter, ImageOps
from torch.utils.data import Dataset, get_worker_info

import scube
from scube_training.features import squash

EDITS_PER_PHOTO = 7

_DAMAGED_SHARE = 0.2
"""Of photos, which get one damaged copy."""
_OWN_COLOURS_SHARE = 0.06
_SEED_SHARES = {"default": 0.8, "photographic": 0.16, "painting": 0.04}
_STEEP = np.clip((np.arange(256) - 112) * 8, 0, 255).tolist()
"""A table that gives a blurred mask a narrow edge."""


@dataclass
class _Variants(Dataset[np.ndarray]):
    """Families of squares, from `photos` that are drawn with these `odds`."""

    photos: Sequence[scube.Pixels]
    odds: NDArray[np.float64]
    side: int

    def _crop(self, random: Generator, least: float, size: int | None = None) -> Image.Image:
        """At least that share of each side, perhaps mirrored or in other colours."""
        image = Image.fromarray(self.photos[random.choice(len(self.photos), p=self.odds)])
        shares = (1 - (1 - least) * random.random() ** 1.5) * random.uniform(0.8, 1.1, 2)
        sides = np.ceil(shares.clip(least, 1) * image.size).astype(int)
        corner = random.integers(image.size - sides + 1)
        image = image.crop((*corner.tolist(), *(corner + sides).tolist()))
        if size:
            image = image.resize((size, size), Image.Resampling.BICUBIC)
        if random.random() < 0.5:
            image = ImageOps.mirror(image)
        if random.random() < 0.4:
            image = _recoloured(image, random)
        if random.random() < 0.15:
            image.save(buffer := BytesIO(), "JPEG", quality=int(random.integers(65, 96)))
            image = Image.open(buffer).convert("RGB")
        return image


class Crops(_Variants):
    """The photos whole, and then crops. Some join two photos, which makes a few go much further."""

    def __getitem__(self, number: int) -> np.ndarray:
        if number < len(self.photos):
            return squash(self.photos[number], self.side)[None]
        random = np.random.default_rng([0, number])
        image, kind = self._crop(random, 0.4, self.side), random.random()
        if kind < 0.25:
            image = Image.blend(image, self._crop(random, 0.4, self.side), random.uniform(0, 0.5))
        elif kind < 0.4:
            patch = Image.fromarray(np.uint8(random.random((3, 3)) < 0.4) * np.uint8(255))
            mask = patch.resize(image.size, Image.Resampling.BICUBIC).point(_STEEP)
            image.paste(self._crop(random, 0.4, self.side), mask=mask)
        return np.array(image)[None]


class Edits(_Variants):
    """A crop, and `EDITS_PER_PHOTO` edits of it, most with the default seeds."""

    def __getitem__(self, number: int) -> np.ndarray:
        random = np.random.default_rng([1, number])
        photo = np.asarray(self._crop(random, 0.65))
        scene = self._pipeline.analyse(photo)
        edits = [self._edit(scene, random) for _ in range(EDITS_PER_PHOTO)]
        if random.random() < _DAMAGED_SHARE:
            edits[0] = _damaged(Image.fromarray(photo), self._crop(random, 0.65), random)
        return np.stack([squash(each, self.side) for each in (photo, *edits)])

    def _edit(self, scene: scube.Scene, random: Generator) -> scube.Pixels:
        seeds = self._seeds[random.choice(len(self._seeds), p=list(_SEED_SHARES.values()))]
        seed, strength = seeds[random.integers(len(seeds))], min(1, random.uniform(0.2, 1.1))
        own_colours = bool(random.random() < _OWN_COLOURS_SHARE)
        return np.asarray(self._pipeline.stylize(scene, seed, strength, keep_colours=own_colours))

    @cached_property
    def _pipeline(self) -> scube.Pipeline:
        return scube.Pipeline(device="cpu", threads=1 if get_worker_info() else None)

    @cached_property
    def _seeds(self) -> list[tuple[scube.Seed, ...]]:
        return [scube.Pipeline(seeds=tag, device="cpu").seeds for tag in _SEED_SHARES]


def _recoloured(image: Image.Image, random: Generator) -> Image.Image:
    grey = np.full((3, 3), 1 / 3)
    saturation = 0 if random.random() < 0.08 else random.lognormal(0, 0.3)
    mixing = grey + saturation * (np.eye(3) - grey + random.normal(0, 0.05, (3, 3)))
    matrix = np.column_stack([mixing * random.lognormal(0, 0.15), np.full(3, random.normal(0, 8))])
    return image.convert("RGB", tuple(matrix.ravel()))


def _damaged(image: Image.Image, other: Image.Image, random: Generator) -> scube.Pixels:
    """Users' seeds can do far worse than ours, and the fidelity head must know it when they do."""
    noise = random.integers(256, size=(image.height, image.width, 3), dtype=np.uint8)
    wrecks = [
        lambda: image.filter(ImageFilter.GaussianBlur(image.width / 40)),
        lambda: image.filter(ImageFilter.CONTOUR),
        lambda: image.reduce(12).resize(image.size, Image.Resampling.NEAREST),
        lambda: ImageOps.solarize(image),
        lambda: other.resize(image.size),
        lambda: Image.fromarray(noise),
    ]
    wreck = wrecks[random.integers(len(wrecks))]()
    return np.asarray(Image.blend(image, wreck, random.uniform(0.3, 1)))

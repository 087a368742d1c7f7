"""New pictures for the teachers to label: crops and edits."""

from collections.abc import Sequence
from heapq import nlargest

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFilter, ImageOps

import scube
from scube.progress import progress
from scube_training.splits import balanced_odds

EDITS_PER_PHOTO = 4

_CROP_SIDES = (0.55, 0.85)
_CANDIDATES, _FAVOURITES = 9, 2
_APPEAL_WEIGHT = 0.03
_DAMAGED_SHARE = 0.12
"""Of photos, which get one damaged copy."""
_OWN_COLOURS_SHARE = 0.08
_SEED_SHARES = {"default": 0.78, "photographic": 0.14, "painting": 0.08}


def random_crops(
    pictures: Sequence[scube.Pixels], groups: NDArray[np.int_], count: int
) -> list[scube.Pixels]:
    generator = np.random.default_rng(0)
    odds = balanced_odds(groups)
    crops = []
    for _ in range(count):
        picture = pictures[generator.choice(len(pictures), p=odds)]
        sides = np.array(picture.shape[:2])
        height, width = size = np.ceil(sides * generator.uniform(*_CROP_SIDES, 2)).astype(int)
        top, left = generator.integers(sides - size + 1)
        crop = picture[top : top + height, left : left + width]
        crops.append(np.ascontiguousarray(crop[:, :: generator.choice([1, -1])]))
    return crops


def random_edits(originals: Sequence[scube.Pixels]) -> list[scube.Pixels]:
    """`EDITS_PER_PHOTO` edits of each photo in turn, most with the default seeds.

    Some are the shipped scorer's favourites among several: a search finds a scorer's mistakes, so
    that is where it needs teaching.
    """
    pipeline = scube.Pipeline()
    groups = [scube.Pipeline(seeds=tag).seeds for tag in _SEED_SHARES]

    def edit(scene: scube.Scene, random: np.random.Generator) -> scube.Pixels:
        seeds = groups[random.choice(len(groups), p=list(_SEED_SHARES.values()))]
        seed, strength = seeds[random.integers(len(seeds))], min(1, random.uniform(0.2, 1.1))
        own_colours = bool(random.random() < _OWN_COLOURS_SHARE)
        return np.asarray(pipeline.stylize(scene, seed, strength, keep_colours=own_colours))

    def merit(picture: scube.Pixels) -> float:
        assessment = pipeline.assess(picture)
        return assessment.score + _APPEAL_WEIGHT * (assessment.appeal or 0)

    def edits(number: int) -> list[scube.Pixels]:
        random, photo = np.random.default_rng(number), originals[number]
        scene = pipeline.analyse(photo)
        pictures = [edit(scene, random) for _ in range(_CANDIDATES)]
        if random.random() < _DAMAGED_SHARE:
            pictures[0] = _damaged(photo, originals[number - 1], random)
        by_chance = EDITS_PER_PHOTO - _FAVOURITES
        return pictures[:by_chance] + nlargest(_FAVOURITES, pictures[by_chance:], merit)

    return [each for n in progress(range(len(originals)), "Stylizing") for each in edits(n)]


def _damaged(
    photo: scube.Pixels, other: scube.Pixels, generator: np.random.Generator
) -> scube.Pixels:
    """Users' seeds can do far worse than ours, and the fidelity head must know it when they do."""
    image = Image.fromarray(photo)
    wrecks = [
        image.filter(ImageFilter.GaussianBlur(image.width / 40)),
        image.filter(ImageFilter.CONTOUR),
        image.reduce(12).resize(image.size, Image.Resampling.NEAREST),
        ImageOps.solarize(image),
        Image.fromarray(other).resize(image.size),
        Image.fromarray(generator.integers(256, size=photo.shape, dtype=np.uint8)),
    ]
    wreck = wrecks[generator.integers(len(wrecks))]
    return np.asarray(Image.blend(image, wreck, generator.uniform(0.3, 1)))

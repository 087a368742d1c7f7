"""New pictures for the teachers to label: crops and edits."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFilter, ImageOps

import scube
from scube.progress import progress
from scube_training.splits import balanced_odds

EDITS_PER_PHOTO = 4

_CROP_SIDES = (0.55, 0.85)
_DAMAGED_SHARE = 0.04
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
    """`EDITS_PER_PHOTO` edits of each photo in turn, most with the default seeds."""
    pipeline = scube.Pipeline()
    groups = [scube.Pipeline(seeds=tag).seeds for tag in _SEED_SHARES]

    def edits(number: int) -> list[scube.Pixels]:
        random, photo = np.random.default_rng(number), originals[number]
        scene, pictures = pipeline.analyse(photo), []
        for _ in range(EDITS_PER_PHOTO):
            if random.random() < _DAMAGED_SHARE:
                pictures.append(_damaged(photo, originals[number - 1], random))
                continue
            seeds = groups[random.choice(len(groups), p=list(_SEED_SHARES.values()))]
            seed, strength = seeds[random.integers(len(seeds))], min(1, random.uniform(0.25, 1.1))
            own_colours = bool(random.random() < _OWN_COLOURS_SHARE)
            edit = pipeline.stylize(scene, seed, strength, keep_colours=own_colours)
            pictures.append(np.asarray(edit))
        return pictures

    return [edit for n in progress(range(len(originals)), "Stylizing") for edit in edits(n)]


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

"""New pictures for the teachers to label: crops, and stylized photos."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFilter, ImageOps

import scube
from scube.progress import progress
from scube_training.splits import balanced_odds

EDITS_PER_PHOTO = 2

_CROP_SIDES = (0.55, 0.85)
_DAMAGED_SHARE = 0.06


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
    """`EDITS_PER_PHOTO` edits of each photo in turn, most with the built-in seeds."""
    generator, pipeline = np.random.default_rng(0), scube.Pipeline()

    def edit(photo: scube.Pixels) -> scube.Pixels:
        if generator.random() < _DAMAGED_SHARE:
            return _damaged(photo, originals[int(generator.integers(len(originals)))], generator)
        seed = pipeline.seeds[generator.integers(len(pipeline.seeds))]
        strength = min(1.0, generator.uniform(0.4, 1.25))
        keep_colours = generator.random() < 0.05
        return np.asarray(pipeline.stylize(photo, seed, strength, keep_colours=keep_colours))

    return [edit(each) for each in progress(originals, "Stylizing") for _ in range(EDITS_PER_PHOTO)]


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

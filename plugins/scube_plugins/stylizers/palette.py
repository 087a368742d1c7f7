"""A painting's palette, and the map from a photo's colours onto it. Needs no training."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

COLOURS = 12

RGB_TO_YCC = np.array(
    [[0.299, 0.587, 0.114], [-0.168736, -0.331264, 0.5], [0.5, -0.418688, -0.081312]], np.float32
)
YCC_TO_RGB = np.linalg.inv(RGB_TO_YCC)

LUMA_SPREAD_FLOOR = 0.05
CHROMA_SPREAD_FLOOR = 0.02
"""Added to a picture's spread before dividing by it, so that flat pictures stay flat."""

_MIN_CONTRAST = 0.24
_MIN_CHROMA = 0.15
_MAX_BOOST = 1.8
_DARKEST, _LIGHTEST = 0.05, 0.93
_SOFTNESS = 0.55
_CHROMA_REACH = 0.7


def vivid(painting: NDArray[np.uint8]) -> NDArray[np.float32]:
    """The painting as RGB in [0, 1], with a pale one's contrast and chroma lifted.

    A pale palette would wash the photo out.
    """
    colours = painting / np.float32(255) @ RGB_TO_YCC.T
    luma, chroma = colours[..., 0], colours[..., 1:]
    contrast_boost = np.clip(_MIN_CONTRAST / (luma.std() + 1e-6), 1, _MAX_BOOST)
    colours[..., 0] = (luma - luma.mean()) * contrast_boost + (luma.mean() + 0.5) / 2
    # Only the spread is boosted: boosting the mean would turn aged varnish into a yellow cast.
    cast = chroma.mean((0, 1))
    spread = np.linalg.norm(chroma - cast, axis=-1).mean()
    chroma_boost = np.clip(_MIN_CHROMA / (spread + 1e-6), 1, _MAX_BOOST)
    colours[..., 1:] = (chroma - cast) * chroma_boost + cast
    return np.clip(colours @ YCC_TO_RGB.T, 0, 1)


def palette_vector(painting: NDArray[np.uint8]) -> NDArray[np.float32]:
    """The colour part of a style vector: the colours' RGB, their logit weights, their biases.

    A photo's colour goes to the palette entries that lie nearest once both pictures are
    standardised. Nearness is a squared distance, so the logits are linear in the photo's colour.
    """
    small = np.asarray(Image.fromarray(painting).resize((96, 96), Image.Resampling.NEAREST))
    colours = _cluster(vivid(small).reshape(-1, 3) @ RGB_TO_YCC.T)
    anchors = colours - colours.mean(0)
    anchors[:, 0] /= anchors[:, 0].std() + LUMA_SPREAD_FLOOR
    anchors[:, 1:] *= _CHROMA_REACH / (anchors[:, 1:].std() + CHROMA_SPREAD_FLOOR)
    weights = anchors / _SOFTNESS**2
    bias = -(anchors**2).sum(1) / (2 * _SOFTNESS**2)
    # With a near-black and a near-white in every palette, the photo keeps its contrast.
    luma = colours[:, 0]
    ends = min(luma.min(), _DARKEST), max(luma.max(), _LIGHTEST)
    colours[:, 0] = ends[0] + (luma - luma.min()) * (ends[1] - ends[0]) / (np.ptp(luma) + 0.01)
    palette = np.clip(colours @ YCC_TO_RGB.T, 0, 1)
    return np.concatenate([palette.ravel(), weights.ravel(), bias]).astype(np.float32)


def _cluster(colours: NDArray[np.float32]) -> NDArray[np.float32]:
    """Seeded k-means++ on luma and doubled chroma, so that small vivid accents keep an entry."""
    emphasis = np.array([1, 2, 2], np.float32)
    points = colours * emphasis
    generator = np.random.default_rng(0)

    def distances(centres: NDArray[np.float32]) -> NDArray[np.float32]:
        return ((points[:, None] - centres) ** 2).sum(-1)

    centres = points[[generator.integers(len(points))]]
    while len(centres) < COLOURS:
        odds = distances(centres).min(1).astype(np.float64) + 1e-12
        centres = np.vstack([centres, generator.choice(points, p=odds / odds.sum())])
    for _ in range(12):
        nearest = distances(centres).argmin(1)
        for index in np.unique(nearest):
            centres[index] = points[nearest == index].mean(0)
    return centres / emphasis

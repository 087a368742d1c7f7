"""Itti, Koch and Niebur, "A Model of Saliency-Based Visual Attention" (1998)."""

from collections.abc import Sequence

import cv2
import numpy as np

import scube
from scube_plugins.attention.maps import Map, blurred, favouring_centre, fitted, resized, stretched

_LONGEST_SIDE = 320
"""The paper's level 1 on its 640-pixel pictures, so `pyramid[n]` is its level n + 1."""
_LEVELS = 8
_CENTRES = (1, 2, 3)
_SURROUND_STEPS = (3, 4)
_MAP_LEVEL = 3
_DIM = 0.1
_ANGLES = (0, 45, 90, 135)
_BLUR = 0.025
_CENTRE_REACH = 0.4


class IttiSaliency:
    """The 42 feature maps of intensity, colour and orientation, then a blur and a centre prior."""

    identity = "itti 1"

    def saliency(self, image: scube.Pixels) -> Map:
        red, green, blue = cv2.split(fitted(image, _LONGEST_SIDE).astype(np.float32) / 255)
        intensity = (red + green + blue) / 3
        intensities = _pyramid(intensity)
        shape = intensities[_MAP_LEVEL].shape

        colour = sum(_conspicuity(_pyramid(pair), shape) for pair in _opponents(red, green, blue))
        orientation = sum(
            normalise(_conspicuity(_oriented(intensities, angle), shape)) for angle in _ANGLES
        )
        channels = (_conspicuity(intensities, shape), colour, orientation)
        total = np.mean([normalise(np.asarray(channel)) for channel in channels], axis=0)
        smooth = blurred(resized(total, intensities[_MAP_LEVEL - 1].shape), _BLUR)
        return stretched(favouring_centre(smooth, _CENTRE_REACH))


def normalise(values: Map) -> Map:
    """The operator N: promotes a map with one strong peak, and suppresses one with many alike."""
    values = stretched(values)
    is_peak = (values == cv2.dilate(values, np.ones((3, 3), np.uint8))) & (values > 0.05)
    others = values[is_peak & (values < 1)]
    tied = np.ones(max(cv2.connectedComponents((values == 1).astype(np.uint8))[0] - 2, 0))
    rivals = np.concatenate([others, tied])
    return values * float(1 - (rivals.mean() if rivals.size else 0)) ** 2


def _pyramid(values: np.ndarray) -> list[np.ndarray]:
    """Halving by area keeps every level centred on the picture, which `pyrDown` doesn't."""
    levels = [values]
    while len(levels) < _LEVELS:
        half = tuple(-(-side // 2) for side in levels[-1].shape)
        levels.append(resized(cv2.GaussianBlur(levels[-1], (3, 3), 0), half))
    return levels


def _opponents(red: np.ndarray, green: np.ndarray, blue: np.ndarray) -> list[np.ndarray]:
    """Red against green and blue against yellow, with hue decoupled from intensity."""
    intensity = (red + green + blue) / 3
    scale = (intensity > _DIM * intensity.max()) / np.maximum(intensity, 1e-3)
    r, g, b = red * scale, green * scale, blue * scale
    tuned = [r - (g + b) / 2, g - (r + b) / 2, b - (r + g) / 2, (r + g - np.abs(r - g)) / 2 - b]
    reds, greens, blues, yellows = (np.maximum(channel, 0) for channel in tuned)
    return [reds - greens, blues - yellows]


def _oriented(pyramid: Sequence[np.ndarray], degrees: int) -> list[np.ndarray]:
    """Gabor energy at each level that a centre or a surround uses."""
    kernels = [
        cv2.getGaborKernel((7, 7), 1.6, np.radians(degrees), 4, 1, phase, cv2.CV_32F)
        for phase in (0, np.pi / 2)
    ]

    def energy(level: np.ndarray) -> np.ndarray:
        even, odd = (cv2.filter2D(level, -1, kernel - kernel.mean()) for kernel in kernels)
        return cv2.magnitude(even, odd)

    return [pyramid[0], *map(energy, pyramid[1:])]


def _conspicuity(pyramid: Sequence[np.ndarray], shape: tuple[int, ...]) -> Map:
    """The sum of the six normalised centre-surround maps."""
    total = np.zeros(shape, np.float32)
    for level in _CENTRES:
        centre = pyramid[level]
        for step in _SURROUND_STEPS:
            contrast = np.abs(centre - resized(pyramid[level + step], centre.shape))
            total += resized(normalise(contrast), shape)
    return total

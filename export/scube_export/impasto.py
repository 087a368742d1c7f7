"""The fine texture of wet paint, which a painting's small reproduction doesn't hold."""

import numpy as np
from numpy.typing import NDArray

SIDE = 576
LEVELS_PER_DEVIATION = 32

_STROKES = 2300
_REACH = 44


def impasto() -> NDArray[np.int8]:
    """A seamless sheet of small bristle strokes, lit from the top left, with a mean of zero."""
    generator = np.random.default_rng(0)
    tone, height = np.zeros((2, SIDE, SIDE))
    down, right = np.mgrid[-_REACH : _REACH + 1, -_REACH : _REACH + 1]
    for row, column in generator.integers(SIDE, size=(_STROKES, 2)):
        y, x = np.array([row, column]) * 2 * np.pi / SIDE
        angle = 0.6 * (np.sin(2 * y + x) + np.sin(3 * x - y)) + generator.normal(-0.5, 0.35)
        along = (right * np.cos(angle) + down * np.sin(angle)) / generator.uniform(20, 42)
        across = down * np.cos(angle) - right * np.sin(angle) + generator.normal(0, 3) * along**2
        bristles = np.interp(across, np.linspace(-11, 11, 13), generator.normal(size=13))
        distance = ((along + 0.12 * bristles) ** 2) ** 2 + (
            (across / generator.uniform(4, 10)) ** 2
        ) ** 2
        cover = np.clip(2.5 * (1 - distance), 0, 1)
        place = np.ix_((row + down[:, 0]) % SIDE, (column + right[0]) % SIDE)
        tone[place] += cover * (generator.normal(0, 0.8) + 0.35 * bristles - tone[place])
        ridge = 0.7 + 0.5 * distance + 0.16 * bristles + 0.2 * along
        height[place] += cover * (ridge - 0.85 * height[place])
    light = height - np.roll(height, (1, 1), (0, 1))
    sheet = 0.8 * tone / tone.std() + 0.6 * light / light.std()
    return ((sheet - sheet.mean()) * LEVELS_PER_DEVIATION).round().clip(-127, 127).astype(np.int8)

"""Faults of a shot that its score doesn't show: a blurred or blown-out photo can score high."""

import numpy as np
from PIL import Image

from scube.interfaces import Pixels
from scube.scene import Scene

_SIDE = 640
"""Blur counts as it shows at this size, whatever the file's own."""
_TILE, _STRIDE = 24, 8
_LEAST_SHARPNESS = 0.45
"""An edge that is blurred by about one pixel. Ordinary photos reach 0.6 and more."""
_MOST_CLIPPED = 0.15
_BACKDROP = 0.7
"""A picture with this much of its border pure white or black was made that way."""


def find_flaws(scene: Scene) -> list[str]:
    """Any of "cut face", "blur" and "clipping"."""
    picture = Image.fromarray(scene.frame.visible)
    picture.thumbnail((_SIDE, _SIDE))
    found = {
        "cut face": _has_cut_face(scene),
        "blur": _is_blurred(picture),
        "clipping": _is_clipped(np.asarray(picture)),
    }
    return [flaw for flaw in found if found[flaw]]


def _has_cut_face(scene: Scene) -> bool:
    faces, skin, subject = scene.faces > 0.5, scene.skin > 0.5, scene.subject > 0.5
    at_edge = any(edge.mean() > 0.04 for edge in _edges(faces))
    # When a whole head is gone, there is no face to find.
    neck_at_top = (skin[:3].any(0) & subject[:20].any(0)).mean() > 0.01
    headless = subject[0].mean() > 0.05 and skin.mean() > 0.003 and faces.mean() < 0.002
    return bool(at_edge or neck_at_top or headless)


def _is_blurred(picture: Image.Image) -> bool:
    """Whether even the crispest edges are soft, in some direction.

    So a blurred background isn't a flaw, and camera shake is. An edge's crispness is its step
    between neighbours, as a share of its step over several pixels.
    """
    grey = np.asarray(picture.convert("L"), np.int16)
    rows, columns = (len(grey) - _STRIDE) // _TILE, (grey.shape[1] - 2 * _STRIDE) // _TILE
    if min(rows, columns) < 1 or np.ptp(grey) < 24:
        return False

    def steps(down: int, right: int) -> np.ndarray:
        here, there = (
            grey[top:, _STRIDE + left :][: rows * _TILE, : columns * _TILE]
            for top, left in ((0, 0), (down, right))
        )
        return np.abs(there - here).reshape(rows, _TILE, columns, _TILE).max((1, 3))

    for down, right in ((0, 1), (1, 0), (1, 1), (1, -1)):
        far = steps(down * _STRIDE, right * _STRIDE)
        crispness = np.sort(steps(down, right) / (far + 0.05 * np.ptp(grey)), axis=None)
        best = crispness[-max(3, crispness.size // 50) :].mean()
        # A diagonal step is longer, so it is larger on the same edge.
        if far.max() > 8 and best ** np.hypot(down, right) < _LEAST_SHARPNESS:
            return True
    return False


def _is_clipped(pixels: Pixels) -> bool:
    """Highlights that have burnt out, or shadows that have gone black, over much of the picture."""
    red, green, blue = pixels.transpose(2, 0, 1)
    high, low = np.maximum(np.maximum(red, green), blue), np.minimum(np.minimum(red, green), blue)
    burnt, black = (high >= 252) & (low > 100), high <= 6
    return any(
        lost.mean() > most and np.concatenate(_edges(pure)).mean() < _BACKDROP
        for lost, pure, most in ((burnt, low >= 250, _MOST_CLIPPED), (black, black, 0.4))
    )


def _edges(values: np.ndarray) -> list[np.ndarray]:
    return [values[0], values[-1], values[:, 0], values[:, -1]]

"""What an edit measurably changed. None of it is claimed to be the cause of a score."""

from typing import NamedTuple

import numpy as np

from scube.interfaces import Map
from scube.render.compositing import resize_map
from scube.scene import Scene

_PARTS = {"subject": "The subject's", "faces": "The faces'", "text": "The text's"}
_LOOKS = {
    "brightness": ("brighter", "darker"),
    "contrast": ("higher in contrast", "lower in contrast"),
    "colourfulness": ("more colourful", "less colourful"),
    "detail": ("richer in fine detail", "poorer in fine detail"),
}
_NOTICEABLE_SHARE = 0.02
_NOTICEABLE_RATIO = 0.1
_LEAST_LEVEL = 0.004
"""One level of 255. A ratio of smaller amounts is noise."""
_LEAST_AREA = 0.002


class Change(NamedTuple):
    before: float
    after: float


def measure_changes(before: Scene, after: Scene) -> dict[str, Change]:
    """Shares of attention go to the original's parts, so that both count the same region."""
    changes = {}
    for part in _PARTS:
        if (region := before.map(part)).mean() > _LEAST_AREA:
            shares = (attention_share(each.saliency, region) for each in (before, after))
            changes[f"{part}_attention"] = Change(*shares)
    first, second = _looks(before), _looks(after)
    return changes | {name: Change(first[name], second[name]) for name in _LOOKS}


def attention_share(saliency: Map, region: Map) -> float:
    return float((resize_map(saliency, region.shape) * region).mean() / (saliency.mean() or 1))


def describe_changes(score: Change, changes: dict[str, Change]) -> str:
    """Two sentences: the score and the largest changes of look, then attention."""
    looks = []
    for name, (more, less) in _LOOKS.items():
        before, after = changes[name]
        ratio = (after - before) / max(before, _LEAST_LEVEL)
        if abs(ratio) >= _NOTICEABLE_RATIO and abs(after - before) >= _LEAST_LEVEL:
            amount = f"{abs(ratio):.0%}" if ratio < 2 else "far"
            looks.append((abs(ratio), f"{amount} {more if ratio > 0 else less}"))
    words = f"The predicted score {_moved(score, '.3f', 0.001)}"
    if looks:
        largest = [phrase for _, phrase in sorted(looks, reverse=True)[:2]]
        words += f", and the picture is {' and '.join(largest)}"

    shares = [(p, changes[f"{p}_attention"]) for p in _PARTS if f"{p}_attention" in changes]
    if not shares:
        return f"{words}."
    moved = [each for each in shares if abs(each[1].after - each[1].before) >= _NOTICEABLE_SHARE]
    part, share = (moved or shares)[0]
    attention = _moved(share, ".0%", _NOTICEABLE_SHARE)
    return f"{words}. {_PARTS[part]} share of predicted attention {attention}."


def _moved(change: Change, style: str, noticeable: float) -> str:
    before, after = change
    if abs(after - before) < noticeable:
        return f"stayed at about {before:{style}}"
    return f"{'rose' if after > before else 'fell'} from {before:{style}} to {after:{style}}"


def _looks(scene: Scene) -> dict[str, float]:
    colours = scene.image / np.float32(255)
    light = colours @ np.array([0.299, 0.587, 0.114], np.float32)
    steps = sum(np.abs(np.diff(light, axis=axis)).sum() for axis in (0, 1))
    return {
        "brightness": float(light.mean()),
        "contrast": float(light.std()),
        "colourfulness": float(np.ptp(colours, axis=2).mean()),
        "detail": float(steps / light.size),
    }

"""Keeps seeds apart. A painting that has every hue would only give each photo its own hues back."""

import math

import torch
from torch import Tensor

from scube_plugins.stylizers.palette import COLOURS
from scube_training.stylizer.network import STYLE_PARTS

_TURNS = (0, 20, -20, 40, -40)
"""In degrees. Any further, and skin that goes unnoticed turns green or blue."""
_FAR_ENOUGH = 0.07
"""The mean difference, on a scale of 0 to 1, at which two seeds look unlike."""
_COST_PER_DEGREE = 0.00005


def set_apart(styles: Tensor, colours: Tensor) -> Tensor:
    """`styles`, with each one's hues turned as far as it takes to differ from all the others.

    Palettes stay as they are: a turn changes which of a photo's hues gets which colour.
    `colours` is a sample of photos' standardised colours, N×3.
    """
    options = torch.stack([_turned(styles, degrees) for degrees in _TURNS], 1)
    looks = torch.stack([_looks(each, colours) for each in options])
    costs = torch.tensor(_TURNS).abs() * _COST_PER_DEGREE
    # Paintings with a palette of their own go first, and so keep the natural hues.
    crowding = torch.exp(-_distances(looks[:, 0], looks[:, 0]) / _FAR_ENOUGH).sum(1)
    first, *rest = crowding.argsort().tolist()
    chosen = {first: 0}
    for seed in rest:
        placed = looks[list(chosen), list(chosen.values())]
        room = _distances(looks[seed], placed).amin(1).clamp(max=_FAR_ENOUGH)
        chosen[seed] = int((room - costs).argmax())
    return torch.stack([options[seed, turn] for seed, turn in sorted(chosen.items())])


def _turned(styles: Tensor, degrees: float) -> Tensor:
    palette, weights, *rest = styles.split(STYLE_PARTS, 1)
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    rotation = torch.tensor([[1, 0, 0], [0, cos, sin], [0, -sin, cos]])
    return torch.cat([palette, (weights.view(-1, COLOURS, 3) @ rotation).flatten(1), *rest], 1)


def _looks(styles: Tensor, colours: Tensor) -> Tensor:
    """What each style's palette makes of `colours`, flattened."""
    palette, weights, bias, *_ = styles.split(STYLE_PARTS, 1)
    logits = colours @ weights.view(-1, COLOURS, 3).transpose(1, 2) + bias[:, None]
    return (logits.softmax(2) @ palette.view(-1, COLOURS, 3)).flatten(1)


def _distances(first: Tensor, second: Tensor) -> Tensor:
    return torch.cdist(first, second, p=1) / first.shape[1]

"""Sorts a photo's colours into groups, and gives each group one of the painting's colours."""

import math

import torch
from torch import Tensor

from scube_training.stylizer.planes import enlarged, length, shrunk, smooth, summed

# A grey and six hues at each of three lightnesses, in units of the photo's own spread.
_ANCHORS = torch.tensor(
    [
        [light, chroma * math.cos(hue + light), chroma * math.sin(hue + light)]
        for light in (-1.2, 0, 1.2)
        for chroma, hue in [(0, 0), *((1.3, step * math.pi / 3) for step in range(6))]
    ]
)
_SOFTNESS = 0.7
_PULL = 0.55
"""How far the photo's mean colour goes towards the painting's before colours are matched."""
_TEMPERATURE = 0.006
_REACH = 0.25
"""About the furthest that a vivid colour moves, so that a blue sea never turns red."""


def colour_groups(photo: Tensor) -> Tensor:
    """Each pixel's share in each group: 1×G×H×W."""
    colours = photo.flatten(2)[0]
    centred = colours - colours.mean(1, keepdim=True)
    variance = (centred * centred).mean(1)
    chroma = variance[1:].mean(0, keepdim=True).sqrt() + 0.015
    spread = torch.cat([variance[:1].sqrt() + 0.03, chroma, chroma])
    anchors = _ANCHORS.to(photo.device)
    terms = torch.cat([anchors * 2 / spread, -(anchors * anchors).sum(1, keepdim=True)], 1)
    nearness = terms / _SOFTNESS @ torch.cat([centred, centred[:1] * 0 + 1])
    weights = nearness.clamp(-25.0, 40.0).exp().unflatten(1, photo.shape[2:])[None]
    return weights * (1 / summed(weights))


def group_means(groups: Tensor, planes: Tensor) -> Tensor:
    """G×C: the mean of each plane over each group."""
    shares = groups.flatten(2)[0]
    return shares @ planes.flatten(2)[0].T / (shares.sum(1, keepdim=True) + 0.01)


def snapped(mask: Tensor, groups: Tensor, sigma: Tensor) -> Tensor:
    """A rough mask with the photo's own edges: each pixel gets the mean of like colours nearby."""
    inside, everywhere = (smooth(shrunk(each, 4), sigma) for each in (groups * mask, groups))
    return summed(enlarged(inside / (everywhere + 1e-4), 4) * groups)


def colour_shifts(centres: Tensor, areas: Tensor, palette: Tensor) -> Tensor:
    """G×3: how each group's mean colour moves. `areas` sum to 1, and `palette` is samples × 3.

    A group takes the painting's colours that are near its own, so the photo's hues keep their
    relations, and greys take the colour that the painting has at their lightness.
    """
    own, theirs = centres[:, 1:], palette[:, 1:]
    theirs = theirs * (0.14 / length(theirs).mean()).clamp(1.0, 2.0)
    own_mean, their_mean = areas @ own, theirs.mean(0)
    own_spread = (areas @ (own - own_mean).square().sum(1)).sqrt() + 0.02
    stretch = ((theirs - their_mean).square().sum(1).mean().sqrt() / own_spread).clamp(1.0, 2.5)
    wanted = (own - own_mean) * stretch + own_mean + _PULL * (their_mean - own_mean)

    light, their_light = (
        centres[:, :1] - areas @ centres[:, :1],
        palette[:, 0] - palette[:, 0].mean(),
    )
    rank = light / ((areas @ light.square()).sqrt() + 0.03)
    their_rank = their_light / (their_light.square().mean().sqrt() + 0.03)
    distances = (wanted[:, None] - theirs).square().sum(2) + (0.06 * (rank - their_rank)).square()
    logits = 6 * length(theirs).T - distances / _TEMPERATURE
    for _ in range(2):  # as in Sinkhorn's iteration, colours that nothing took become likelier
        logits = logits - 0.35 * (areas @ logits.softmax(1) * palette.shape[0] + 0.05).log()
    weights = logits.softmax(1)

    # A mean of several hues is mud, so the chroma that averaging lost is put back.
    taken = weights @ theirs
    taken = taken * (weights @ length(theirs) / (length(taken) + 0.015)).clamp(0.0, 2.0)
    step, vividness = taken - own, length(own)
    reluctance = (vividness / 0.1).clamp(0.0, 1.5) / _REACH**2 + 1 / 0.3**2
    moved = own + step / (1 + reluctance * length(step).square())
    moved = moved * (1.05 * vividness / (length(moved) + 0.02)).clamp(1.0, 1.6)
    lighter = 0.15 * (weights @ palette[:, :1] - centres[:, :1])
    return torch.cat([lighter - areas @ lighter, moved - own], 1)

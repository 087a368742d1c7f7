"""What the painter is asked for: the painting's statistics, and the photo's content."""

import torch
from torch import Tensor
from torch.nn import functional

from scube_training.stylizer.loss_network import LossNetwork

_SAMPLES = 768
_DIRECTIONS = 48
_LAYER_WEIGHTS = (0.7, 0.4, 1.0, 1.3, 1.0)
"""Pixels, then relu1_1 to relu4_1."""
_CONTENT_WEIGHT = 0.3
_DRIFT_WEIGHT = 20
"""Without it, every photo would take its painting's overall cast."""
_DETAIL_WEIGHT = 38
"""Bolder strokes cost the square of their boldness, so α sets it, where it would only switch it."""


def perceptual_loss(
    network: LossNetwork, painted: Tensor, photo: Tensor, tile: Tensor, alpha: float
) -> Tensor:
    """The content loss, plus `alpha` times the style loss. All three pictures are 1×3×H×W."""
    ours = [painted, *network(painted)]
    with torch.no_grad():
        content, style = network(photo)[-1], [tile, *network(tile)]
    # In units of the photo's own contrast there, with a floor so that a sky can take paint.
    lost = functional.mse_loss(ours[-1], content) / (content.var() + style[-1].var() / 2 + 1e-6)
    distances = [
        weight * _sliced_distance(*map(_points, pair))
        for weight, *pair in zip(_LAYER_WEIGHTS, ours, style, strict=True)
    ]
    drift = functional.avg_pool2d(painted - photo, 8).square().mean()
    detail = functional.mse_loss(painted, photo) - drift
    content_loss = _CONTENT_WEIGHT * lost + _DRIFT_WEIGHT * drift + _DETAIL_WEIGHT * detail
    return content_loss + alpha * torch.stack(distances).sum() / 2


def _points(features: Tensor) -> Tensor:
    """Samples × channels. The outermost features see the padding, not the picture."""
    points = features[0, :, 1:-1, 1:-1].flatten(1).T
    return points[torch.randint(len(points), (_SAMPLES,))]


def _sliced_distance(ours: Tensor, theirs: Tensor) -> Tensor:
    """The sliced Wasserstein distance, in units of the painting's own spread."""
    # Directions drawn from the painting's own features find its motifs; random ones rarely do.
    directions = functional.normalize(theirs[:_DIRECTIONS] - theirs[-_DIRECTIONS:], dim=1)
    ours, theirs = ((directions @ each.T).sort(1).values for each in (ours, theirs))
    return (ours - theirs).abs().mean() / (theirs.std(1).mean() + 1e-3)

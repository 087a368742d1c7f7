"""The head that estimates content kept from the scorer's features."""

import torch
from torch import Tensor, nn
from torch.nn import functional

_HIDDEN = 48


class FidelityHead(nn.Module):
    """A distance between two pictures, scaled by how much such a picture and change tend to lose.

    No change is no distance, so it gives exactly 1. It reads standardised features.
    """

    def __init__(self, width: int, token_width: int) -> None:
        super().__init__()
        self.weights = nn.Parameter(torch.ones(width))
        self.token = nn.Linear(width, token_width)
        self.shares = nn.Parameter(torch.tensor([0.3, 0.3]))
        self.fragility = nn.Sequential(
            nn.Dropout(0.3), nn.Linear(2 * width, _HIDDEN), nn.SiLU(), nn.Linear(_HIDDEN, 1)
        )

    def forward(self, before: Tensor, after: Tensor) -> Tensor:
        """`before` has one row, or broadcasts against `after` along the last axis but one."""
        cosines = [
            (_unit(space(before)) * _unit(space(after))).sum(-1)
            for space in (self.weights.mul, self.token)
        ]
        distance = ((1 - torch.stack(cosines, -1)).relu() * self.shares.abs()).sum(-1)
        change = after - before
        both = torch.cat([after - change, change], -1)
        # The scale is bounded, so that a wrecked picture can never pass for a kept one.
        scale = 1 + 0.6 * self.fragility(both * 0.2)[..., 0].tanh()
        return (1 - distance * scale).clamp(0, 1)

    def loss(self, points: Tensor, tokens: Tensor) -> Tensor:
        """Both are families × pictures × width, with each family's original first."""
        estimate = self(points[:, :1], points[:, 1:])
        kept = functional.cosine_similarity(tokens[:, :1], tokens[:, 1:], 2)
        # A whole token, and the way an edit moves it, teach far more than one cosine does.
        errors = _unit(self.token(points)) - _unit(tokens)
        imitation = errors.square().sum(2).mean() + errors.diff(dim=1).square().sum(2).mean()
        return 20 * functional.mse_loss(estimate, kept) + 0.5 * imitation


def _unit(vectors: Tensor) -> Tensor:
    return vectors / (vectors.square().sum(-1, keepdim=True) + 1e-9).sqrt()

"""The Selector's head: a photo's frozen features to one gap for each seed."""

import torch
from torch import Tensor, nn

GAP_SCALE = 0.05


class SelectorNetwork(nn.Module):
    """Starts as the average baseline, and learns how each photo departs from it.

    All seeds share one narrow layer, which lets a sparse table teach every seed.
    """

    def __init__(self, width: int, seeds: int) -> None:
        super().__init__()
        self.centre = nn.Buffer(torch.zeros(width))
        self.spread = nn.Buffer(torch.ones(width))
        self.hidden = nn.Sequential(
            nn.Dropout(0.3), nn.Linear(width, 192), nn.SiLU(), nn.Dropout(0.1)
        )
        self.factors = nn.Linear(192, 24)
        self.per_seed = nn.Linear(24, seeds)
        self.all_seeds = nn.Linear(192, 1)
        for parameter in [*self.per_seed.parameters(), *self.all_seeds.parameters()]:
            nn.init.zeros_(parameter)

    def forward(self, features: Tensor) -> Tensor:
        hidden = self.hidden(((features - self.centre) / self.spread).clamp(-4, 4))
        return (self.per_seed(self.factors(hidden)) + self.all_seeds(hidden)) * GAP_SCALE


def masked_loss(predicted: Tensor, gaps: Tensor) -> Tensor:
    """S-cube's equation 4, as a mean. A NaN gap was never measured, and sends no gradient."""
    known = gaps.isfinite()
    return ((predicted - gaps.nan_to_num()).square() * known).sum() / known.sum().clamp(min=1)

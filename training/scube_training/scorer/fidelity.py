"""The head that estimates content kept from the scorer's features."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from scube_training.scorer.network import COLOUR_FEATURES

_HIDDEN = 32


class FidelityHead(nn.Module):
    """A distance between two pictures, scaled by how much such a picture and change tend to lose.

    No change is no distance, so it gives exactly 1.
    """

    def __init__(self, width: int, token_width: int) -> None:
        super().__init__()
        self.weights = nn.Parameter(torch.ones(width))
        self.token = nn.Linear(width, token_width)
        self.shares = nn.Parameter(torch.tensor([0.4, 0.4]))
        self.fragility = nn.Sequential(
            nn.Dropout(0.3), nn.Linear(2 * width, _HIDDEN), nn.SiLU(), nn.Linear(_HIDDEN, 1)
        )

    def forward(self, original: Tensor, features: Tensor) -> Tensor:
        before, after = original[:, :-COLOUR_FEATURES], features[:, :-COLOUR_FEATURES]
        cosines = [
            functional.cosine_similarity(space(before), space(after))
            for space in (self.weights.mul, self.token)
        ]
        distance = (1 - torch.stack(cosines, 1)).relu() @ self.shares.abs()
        both = torch.cat([before.expand_as(after), after - before], 1)
        # The scale is bounded, so that a wrecked picture can never pass for a kept one.
        scale = 1 + 0.5 * self.fragility(both * 0.2)[:, 0].tanh()
        return (1 - distance * scale).clamp(0, 1)

    def loss(self, features: Tensor, tokens: Tensor) -> Tensor:
        """Both are families × pictures × width, with each family's original first."""
        edits = features[:, 1:]
        estimate = self(features[:, :1].expand_as(edits).flatten(0, 1), edits.flatten(0, 1))
        kept = functional.cosine_similarity(tokens[:, :1], tokens[:, 1:], 2).flatten()
        # A whole token, and the way an edit moves it, teach far more than one cosine does.
        ours = functional.normalize(self.token(features[..., :-COLOUR_FEATURES]), dim=2)
        errors = ours - functional.normalize(tokens, dim=2)
        imitation = errors.square().sum(2).mean() + errors.diff(dim=1).square().sum(2).mean()
        return 20 * functional.mse_loss(estimate, kept) + 0.5 * imitation

"""The teacher: exact kernel ridge regression on the frozen features of large networks."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional

from scube_training.fit.kernel_head import standardisation

_MAX_EXAMPLES = 8000
_GAMMA = 0.5
_RIDGE = 0.25


class Teacher:
    """Each rated set comes from its own memory game, so each gets an offset.

    `layers` are matrices of pictures × features. Predictions are for the average of the games.
    """

    def __init__(self, layers: Sequence[Tensor], scores: Tensor, sets: Tensor) -> None:
        widths = [layer.shape[1] for layer in layers]
        found = standardisation(torch.hstack([*layers]).cpu().numpy(), widths)
        self._centre, self._scale = map(scores.new_tensor, found)
        rows = torch.randperm(len(scores), generator=torch.Generator().manual_seed(0))
        rows = rows[:_MAX_EXAMPLES]
        self._examples = self.points(layers)[rows]
        games = functional.one_hot(sets)[rows].float()
        kernel = self._kernel(self._examples) + games @ games.T
        inverse = (kernel + _RIDGE * torch.eye(len(rows), device=kernel.device)).inverse()
        self._weights = inverse @ (scores[rows] - scores.mean())
        offsets = self._weights @ games
        self._mean = scores.mean() + offsets.mean()

        errors = scores - self(layers) - (offsets - offsets.mean())[sets]
        self.surprises = errors.clone()
        """For each rated picture, its score less the prediction made without it."""
        self.surprises[rows] = self._weights / inverse.diagonal()
        self.own_pull = self.surprises - errors
        """How far each rated picture's own score moved its prediction."""

    def __call__(self, layers: Sequence[Tensor]) -> Tensor:
        return self._kernel(self.points(layers)) @ self._weights + self._mean

    def points(self, layers: Sequence[Tensor]) -> Tensor:
        return (torch.hstack([*layers]) - self._centre) * self._scale

    def _kernel(self, points: Tensor) -> Tensor:
        return (-_GAMMA * torch.cdist(points, self._examples).square()).exp()

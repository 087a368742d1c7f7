"""The teacher: exact kernel ridge regression on the frozen features of large networks."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics.pairwise import rbf_kernel

from scube_training.fit.kernel_head import Matrix, standardisation

_MAX_EXAMPLES = 8000
_GAMMA = 0.5
_RIDGE = 0.25


class Teacher:
    """Each rated set comes from its own memory game, so each gets an offset.

    `layers` are matrices of pictures × features. Predictions are for the average of the games.
    """

    def __init__(self, layers: Sequence[Matrix], scores: Matrix, sets: NDArray[np.int_]) -> None:
        widths = [layer.shape[1] for layer in layers]
        self._centre, self._scale = standardisation(np.hstack(layers), widths)
        rows = np.random.default_rng(0).permutation(len(scores))[:_MAX_EXAMPLES]
        self._examples = self.points(layers)[rows]
        games = np.eye(sets.max() + 1, dtype=np.float32)[sets[rows]]
        kernel = rbf_kernel(self._examples, gamma=_GAMMA) + games @ games.T
        inverse = np.linalg.inv(kernel + _RIDGE * np.eye(len(rows), dtype=np.float32))
        self._weights = inverse @ (scores[rows] - scores.mean())
        offsets = self._weights @ games
        self._mean = scores.mean() + offsets.mean()

        errors = scores - self(layers) - (offsets - offsets.mean())[sets]
        self.surprises = errors.copy()
        """For each rated picture, its score less the prediction made without it."""
        self.surprises[rows] = self._weights / np.diag(inverse)
        self.own_pull = self.surprises - errors
        """How far each rated picture's own score moved its prediction."""

    def __call__(self, layers: Sequence[Matrix]) -> NDArray[np.float32]:
        kernel = rbf_kernel(self.points(layers), self._examples, gamma=_GAMMA)
        return (kernel @ self._weights + self._mean).astype(np.float32)

    def points(self, layers: Sequence[Matrix]) -> Matrix:
        return (np.hstack(layers) - self._centre) * self._scale

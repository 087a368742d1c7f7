"""The teacher: kernel ridge regression on the frozen features of large networks."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics.pairwise import rbf_kernel

Features = Sequence[NDArray[np.float32]]
"""One matrix for each frozen network."""

_MAX_EXAMPLES = 8000
_GAMMA = 0.5
_RIDGE = 0.3
_OWN_SET_SHARE = 0.4


class Teacher:
    """Each rated set comes from its own memory game, so each gets an offset and part of the kernel.

    Earlier networks weigh more: each counts half as much as the one before.
    """

    def __init__(
        self, features: Features, scores: NDArray[np.float32], sets: NDArray[np.int_]
    ) -> None:
        rows = np.sort(np.random.default_rng(0).permutation(len(scores))[:_MAX_EXAMPLES])
        self._centres = [matrix.mean(0) for matrix in features]
        spreads = [matrix.std(0) + 0.3 * matrix.std(0).mean() + 1e-9 for matrix in features]
        self._scales = [
            spread * np.sqrt((matrix.var(0) / spread**2).sum())
            for matrix, spread in zip(features, spreads, strict=True)
        ]
        self._examples = self.standardised([matrix[rows] for matrix in features])
        self._sets, self._mean = sets[rows], scores.mean()
        kernel = self._by_set(self._kernel([matrix[rows] for matrix in features]), self._sets)
        inverse = np.linalg.inv(kernel + _RIDGE * np.eye(len(rows)))
        self._weights = inverse @ (scores[rows] - self._mean)
        self.left_one_out = self._predict(self._kernel(features), sets)
        """For each rated picture, the prediction made without it."""
        self.left_one_out[rows] = scores[rows] - self._weights / np.diag(inverse)

    def __call__(self, features: Features) -> NDArray[np.float32]:
        """The mean prediction over the sets' games."""
        kernel = self._kernel(features)
        games = [self._predict(kernel, np.full(len(kernel), s)) for s in np.unique(self._sets)]
        return np.mean(games, axis=0).clip(0, 1).astype(np.float32)

    def standardised(self, features: Features) -> list[NDArray[np.float32]]:
        """Each network's features, centred and with a mean length of about 1."""
        parts = zip(features, self._centres, self._scales, strict=True)
        return [(matrix - centre) / scale for matrix, centre, scale in parts]

    def _kernel(self, features: Features) -> NDArray[np.float64]:
        pairs = zip(self.standardised(features), self._examples, strict=True)
        kernels = [rbf_kernel(ours, theirs, gamma=_GAMMA) for ours, theirs in pairs]
        return np.average(kernels, axis=0, weights=0.5 ** np.arange(len(kernels)))

    def _by_set(self, kernel: NDArray[np.float64], sets: NDArray[np.int_]) -> NDArray[np.float64]:
        same = sets[:, None] == self._sets
        return kernel * (1 - _OWN_SET_SHARE * ~same) + same

    def _predict(self, kernel: NDArray[np.float64], sets: NDArray[np.int_]) -> NDArray[np.float64]:
        return self._by_set(kernel, sets) @ self._weights + self._mean

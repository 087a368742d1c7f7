"""Kernel ridge regression on frozen features: every head that needs no PyTorch is one of these."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.kernel_approximation import Nystroem
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.utils.extmath import randomized_svd

import scube
from scube_training.metrics import average_gaps

Matrix = NDArray[np.floating]

GAMMA = 0.7

_COMPONENTS = 160
_LANDMARKS = 1200
_LINEAR_WEIGHT = 0.55
_COLOUR_WEIGHTS = (1, 10)
_RIDGES = np.logspace(-3, 3, 19)
_FACTORS = 48
_FILLING_ROUNDS = 40


@dataclass(frozen=True)
class KernelHead:
    """An RBF kernel on the features' main components, plus a linear term in all the features.

    It has a bounded number of landmarks, so time and memory grow in step with the examples.
    Outputs are mixed from a few factors, which lets each output learn from the others' entries.
    """

    centre: Matrix
    scale: Matrix
    components: Matrix
    landmarks: Matrix
    weights: Matrix
    slopes: Matrix
    mixing: Matrix
    bias: Matrix
    left_one_out: Matrix
    """Each example's targets, as predicted without it."""

    @classmethod
    def fit(
        cls,
        features: Matrix,
        targets: Matrix,
        colour_features: int = 0,
        *,
        layers: Sequence[int] = (),
        sets: NDArray[np.int_] | None = None,
    ) -> KernelHead:
        """`targets` is examples × outputs. NaN entries are left out, as in S-cube's equation 4.

        The features are `layers` of those widths side by side. The last `colour_features` are plain
        colour, which may get more weight. Each of the examples' `sets` has its own offset.
        """
        features = np.asarray(features, np.float32)
        centre, scale = standardisation(features, layers)
        points = (features - centre) * scale
        components = randomized_svd(points, _COMPONENTS, random_state=0)[2]
        nystroem = Nystroem(gamma=GAMMA, n_components=min(_LANDMARKS, len(points)), random_state=0)
        curved = nystroem.fit_transform((points @ components.T).astype(np.float64))

        bias = average_gaps(targets)
        filled = _filled(targets - bias)
        mixing = np.linalg.svd(filled, full_matrices=False)[2][:_FACTORS]
        sets = np.zeros(len(points), int) if sets is None else sets
        fits = []
        for colour_weight in _COLOUR_WEIGHTS if colour_features else (1,):
            linear = np.full(points.shape[1], _LINEAR_WEIGHT, np.float32)
            linear[len(linear) - colour_features :] *= colour_weight
            design = np.hstack([curved, points * linear], dtype=np.float32)
            fits.append((_ridge(design, filled @ mixing.T, sets), linear))
        ridge, linear = min(fits, key=lambda each: each[0].error)

        mixing = mixing * _amplitudes(ridge.left_one_out, mixing, targets - bias)[:, None]
        weights, slopes = np.split(ridge.solution, [curved.shape[1]])
        return cls(
            centre,
            scale,
            components,
            nystroem.components_,
            nystroem.normalization_.T @ weights,
            slopes * linear[:, None],
            mixing,
            bias + ridge.intercept @ mixing,
            bias + ridge.left_one_out @ mixing,
        )

    def __call__(self, features: Matrix) -> Matrix:
        points = (features - self.centre) * self.scale
        kernel = rbf_kernel(points @ self.components.T, self.landmarks, gamma=GAMMA)
        return (kernel @ self.weights + points @ self.slopes) @ self.mixing + self.bias

    def scores(self, features: Matrix) -> Matrix:
        return self(features)[:, 0].clip(0, 1)


@dataclass(frozen=True)
class Fitted:
    """All that an export needs."""

    head: KernelHead
    trunk: scube.OnnxScorer
    metadata: dict[str, Any]


def standardisation(features: Matrix, layers: Sequence[int] = ()) -> tuple[Matrix, Matrix]:
    """The centre and scale that give rows a mean length of 1, with a fair say for each layer."""
    scales = []
    for layer in np.split(features, np.cumsum(layers[:-1], dtype=int), 1):
        spread = layer.std(0)
        # The floor keeps a feature that is nearly always silent from being blown up.
        scale = 1 / (spread + 0.3 * spread.mean() + 1e-6)
        scales.append(scale * len(scale) ** 0.25 / (np.linalg.norm(spread * scale) + 1e-6))
    scale = np.concatenate(scales)
    return features.mean(0), scale / (np.linalg.norm(features.std(0) * scale) + 1e-6)


@dataclass(frozen=True)
class _Ridge:
    solution: Matrix
    intercept: Matrix
    left_one_out: Matrix
    error: float


def _ridge(design: Matrix, targets: Matrix, sets: NDArray[np.int_]) -> _Ridge:
    """Each column of `targets` gets the penalty that best predicts examples left out."""
    sizes = np.bincount(sets)[sets, None]
    inputs, outputs = design.copy(), targets.copy()
    for each in np.unique(sets):
        inputs[sets == each] -= design[sets == each].mean(0)
        outputs[sets == each] -= targets[sets == each].mean(0)
    left, values, right = np.linalg.svd(inputs, full_matrices=False)
    projected, squares = left.T @ outputs, left**2
    errors = []
    for kept in values**2 / (values**2 + _RIDGES[:, None]):
        leverage = (squares @ kept)[:, None] + 1 / sizes
        errors.append((outputs - left @ (kept[:, None] * projected)) / (1 - leverage).clip(1e-6))
    best = np.square(errors).sum(1).argmin(0)
    error = np.array(errors)[best, :, np.arange(len(best))].T
    solution = right.T @ (values[:, None] / (values[:, None] ** 2 + _RIDGES[best]) * projected)
    # Leaving out a high score lowers the others' mean, which alone would make ρ negative.
    left_one_out = targets - error + outputs / (sizes - 1).clip(1)
    intercept = targets.mean(0) - design.mean(0) @ solution
    return _Ridge(solution, intercept, left_one_out, float(np.square(error).sum()))


def _filled(table: Matrix) -> Matrix:
    """The table, with its NaN entries estimated from the rest of their rows (soft-impute)."""
    unknown, filled = np.isnan(table), np.nan_to_num(table)
    for _ in range(_FILLING_ROUNDS if unknown.any() else 0):
        left, values, right = np.linalg.svd(filled, full_matrices=False)
        filled = np.where(unknown, left * (values - np.median(values)).clip(0) @ right, table)
    return filled


def _amplitudes(factors: Matrix, mixing: Matrix, table: Matrix) -> Matrix:
    """Filled entries are too timid, so each factor is scaled up to suit the measured ones."""
    rows, columns = np.nonzero(np.isfinite(table))
    if len(rows) == table.size:
        return np.ones(len(mixing))
    terms = factors[rows] * mixing.T[columns]
    return np.linalg.lstsq(terms, table[rows, columns])[0].clip(0.5, 2)

"""Kernel ridge regression on trunk features, and its ONNX twin."""

from dataclasses import dataclass

import numpy as np
import onnx
from numpy.typing import NDArray
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import RidgeCV
from sklearn.metrics.pairwise import rbf_kernel

from scube_export.onnx_files import parse_graph

_LANDMARKS = 600
_GAMMA = 0.4
_RIDGES = np.logspace(-3, 3, 13)
_COLOUR_WEIGHTS = (0.03, 0.3, 3)

_GRAPH = """
kernel_head (float[N,D] features) => (float[{shape}] {output})
<int64[1] last = {{1}}>
{{
    centred = Sub(features, centre)
    points = Mul(centred, scale)
    lengths = ReduceSumSquare(points, last)
    own = Mul(lengths, gamma)
    affine = Gemm(points, landmarks, landmark_offsets)
    exponents = Sub(affine, own)
    kernel = Exp(exponents)
    curved = Gemm(kernel, weights, bias)
    values = Gemm(points, slopes, curved)
    {ending}
}}
"""
_AS_SCORES = """
    single = Squeeze(values, last)
    zero = Constant<value_float=0.0>()
    one = Constant<value_float=1.0>()
    scores = Clip(single, zero, one)
"""


@dataclass(frozen=True)
class KernelHead:
    """An RBF kernel on a bounded set of landmarks, plus a linear term in plain colour.

    Time and memory grow in step with the number of examples.
    """

    centre: NDArray[np.float32]
    scale: NDArray[np.float32]
    landmarks: NDArray[np.float32]
    weights: NDArray[np.float64]
    slopes: NDArray[np.float64]
    bias: NDArray[np.float64]
    left_one_out: NDArray[np.float64]
    """For each example, the mean of its targets as predicted without it."""

    @classmethod
    def fit(
        cls, features: NDArray[np.float32], targets: NDArray[np.floating], colour_features: int
    ) -> "KernelHead":
        """`targets` is examples × outputs. NaN entries are left out, as in S-cube's equation 4."""
        centre, spread = features.mean(0), features.std(0)
        spread += 0.3 * spread.mean() + 1e-6
        scale = (1 / spread / np.sqrt((features.var(0) / spread**2).sum() + 1e-6)).astype(
            np.float32
        )
        points = ((features - centre) * scale).astype(np.float64)
        nystroem = Nystroem(gamma=_GAMMA, n_components=min(_LANDMARKS, len(points)), random_state=0)
        curved = nystroem.fit_transform(points)
        colour = points[:, -colour_features:]
        unit = 1 / (np.sqrt(colour.var(0).sum()) + 1e-6)

        # What all outputs share is learned from every example, and the rest from those it has.
        shared = np.nanmean(targets, 1)
        fits = {
            weight * unit: RidgeCV(_RIDGES, scoring="neg_mean_squared_error", store_cv_results=True)
            for weight in _COLOUR_WEIGHTS
        }
        for weight, ridge in fits.items():
            ridge.fit(np.hstack([curved, colour * weight]), shared)
        weight, common = max(fits.items(), key=lambda each: each[1].best_score_)
        design = np.hstack([curved, colour * weight])
        solution = np.tile(np.append(common.coef_, common.intercept_)[:, None], targets.shape[1])
        for column, own in enumerate((targets - shared[:, None]).T):
            if (known := np.isfinite(own)).sum() > 1 and own[known].any():
                ridge = RidgeCV(_RIDGES).fit(design[known], own[known])
                solution[:, column] += np.append(ridge.coef_, ridge.intercept_)

        slopes = np.zeros((features.shape[1], targets.shape[1]))
        slopes[-colour_features:] = solution[curved.shape[1] : -1] * weight
        return cls(
            centre,
            scale,
            nystroem.components_.astype(np.float32),
            nystroem.normalization_.T @ solution[: curved.shape[1]],
            slopes,
            solution[-1],
            common.cv_results_[:, list(_RIDGES).index(common.alpha_)],
        )

    def __call__(self, features: NDArray[np.float32]) -> NDArray[np.float64]:
        points = (features - self.centre) * self.scale
        kernel = rbf_kernel(points, self.landmarks, gamma=_GAMMA)
        return kernel @ self.weights + points @ self.slopes + self.bias

    def scores(self, features: NDArray[np.float32]) -> NDArray[np.float64]:
        return self(features)[:, 0].clip(0, 1)

    def to_onnx(self, *, as_scores: bool) -> onnx.ModelProto:
        if as_scores:
            source = _GRAPH.format(shape="N", output="scores", ending=_AS_SCORES)
        else:
            source = _GRAPH.format(shape="N,S", output="gains", ending="gains = Identity(values)")
        constants = {
            "centre": self.centre,
            "scale": self.scale,
            "gamma": _GAMMA,
            "landmarks": 2 * _GAMMA * self.landmarks.T,
            "landmark_offsets": -_GAMMA * (self.landmarks**2).sum(1),
            "weights": self.weights,
            "slopes": self.slopes,
            "bias": self.bias,
        }
        return parse_graph(source, **{k: np.asarray(v, np.float32) for k, v in constants.items()})

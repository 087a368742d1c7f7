"""Support vector regression on a precomputed kernel, with cross-validated parameters."""

import numpy as np
from numpy.typing import NDArray
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.svm import SVR

_GRID = {"C": [0.02, 0.1, 0.5], "epsilon": [0.03, 0.1]}


def intersection_kernel(histograms: NDArray[np.floating]) -> NDArray[np.float64]:
    """The sum of the bins' minima for every pair of rows. Empty bins cost nothing."""
    bins = np.ascontiguousarray(histograms.T)
    kernel = np.zeros((len(histograms),) * 2)
    for row, histogram in enumerate(histograms):
        used = np.flatnonzero(histogram)
        minima = np.minimum(bins[used, row:], histogram[used, None])
        kernel[row, row:] = kernel[row:, row] = minima.sum(0)
    return kernel


def fit_svr(kernel: NDArray[np.floating], scores: NDArray[np.floating]) -> SVR:
    folds = KFold(3, shuffle=True, random_state=0)
    search = GridSearchCV(
        SVR(kernel="precomputed"), _GRID, scoring="neg_mean_squared_error", cv=folds
    )
    return search.fit(kernel, scores).best_estimator_

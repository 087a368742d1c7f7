"""The measures of both papers, and of saliency maps."""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import ndimage, stats

FIXATION_BLUR = 0.03
"""About one degree of visual angle, as a share of the picture's width."""


def spearman(predicted: ArrayLike, truth: ArrayLike) -> float:
    """Spearman's ρ; 0 when either side is constant."""
    if len(np.unique(predicted)) == 1 or len(np.unique(truth)) == 1:
        return 0.0
    return float(stats.spearmanr(predicted, truth).statistic)


def gap_mse(predicted: NDArray[np.floating], gaps: NDArray[np.floating]) -> float:
    """S-cube's equation 6."""
    return float(np.mean(np.subtract(gaps, predicted) ** 2))


def gap_accuracy(predicted: NDArray[np.floating], gaps: NDArray[np.floating]) -> float:
    """S-cube's equation 7, in percent: how often the sign of the gap is right."""
    return float(100 * np.mean(np.greater(predicted, 0) == np.greater(gaps, 0)))


def average_gaps(gaps: NDArray[np.floating]) -> NDArray[np.floating]:
    """S-cube's equation 5, over the entries that aren't NaN. A seed with none gets 0."""
    return np.nansum(gaps, 0) / np.maximum(np.isfinite(gaps).sum(0), 1)


def top_gaps(predicted: NDArray[np.floating], gaps: NDArray[np.floating], top: int) -> NDArray:
    """Each photo's true gaps for its `top` predicted seeds."""
    return np.take_along_axis(gaps, np.argsort(-predicted, 1)[:, :top], 1)


def top_n_curve(predicted: NDArray[np.floating], truth: NDArray[np.floating]) -> NDArray:
    """Entry N − 1 is the mean true score of the N pictures that are predicted highest."""
    return np.cumsum(truth[np.argsort(-predicted, kind="stable")]) / np.arange(1, len(truth) + 1)


def _cells(fixations: NDArray[np.floating], shape: tuple[int, ...]) -> tuple[NDArray, NDArray]:
    """Rows and columns, from x and y in [0, 1]."""
    rows, columns = np.clip((fixations[:, ::-1] * shape).astype(int), 0, np.subtract(shape, 1)).T
    return rows, columns


def fixation_density(
    fixations: NDArray[np.floating], shape: tuple[int, ...], blur: float = FIXATION_BLUR
) -> NDArray:
    counts = np.zeros(shape, np.float32)
    np.add.at(counts, _cells(fixations, shape), 1 / len(fixations))
    return ndimage.gaussian_filter(counts, blur * shape[1])


def nss(saliency: NDArray[np.floating], fixations: NDArray[np.floating]) -> float:
    """The mean saliency at the fixations, in standard deviations above the map's mean."""
    fixated = saliency[_cells(fixations, saliency.shape)]
    return float((fixated.mean() - saliency.mean()) / (saliency.std() + 1e-12))


def auc(saliency: NDArray[np.floating], fixations: NDArray[np.floating]) -> float:
    """The chance that a fixated pixel is more salient than a random one; ties count half."""
    ordered, fixated = np.sort(saliency, None), saliency[_cells(fixations, saliency.shape)]
    ranks = np.searchsorted(ordered, fixated, "left") + np.searchsorted(ordered, fixated, "right")
    return float(ranks.mean() / 2 / ordered.size)


def cc(saliency: NDArray[np.floating], fixations: NDArray[np.floating]) -> float:
    """Pearson's correlation with the blurred fixations."""
    if np.ptp(saliency) == 0:
        return 0.0
    density = fixation_density(fixations, saliency.shape)
    return float(np.corrcoef(saliency.ravel(), density.ravel())[0, 1])

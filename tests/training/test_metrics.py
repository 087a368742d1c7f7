import numpy as np
import pytest

from scube_training import metrics
from scube_training.fit.svr import intersection_kernel

GAPS = np.array([[0.1, -0.2], [0.3, 0.1]])
PREDICTED = np.array([[0.2, 0.1], [0.1, 0.3]])


def test_s_cubes_equations():
    assert metrics.gap_mse(PREDICTED, GAPS) == pytest.approx((0.01 + 0.09 + 0.04 + 0.04) / 4)
    assert metrics.gap_accuracy(PREDICTED, GAPS) == 75
    assert metrics.top_gaps(PREDICTED, GAPS, 1).tolist() == [[0.1], [0.1]]
    assert metrics.average_gaps(np.array([[1, np.nan, np.nan], [3, 5, np.nan]])).tolist() == [
        2,
        5,
        0,
    ]


def test_rank_measures():
    assert metrics.spearman([1, 2, 3, 4], [1, 3, 2, 4]) == pytest.approx(0.8)
    assert metrics.top_n_curve(np.array([1, 3, 2]), np.array([0.3, 0.9, 0.3])) == pytest.approx(
        [0.9, 0.6, 0.5]
    )


def test_saliency_measures():
    saliency, top_right = np.array([[0.0, 1], [0, 0]]), np.array([[0.9, 0.1]])
    assert metrics.nss(saliency, top_right) == pytest.approx(3**0.5)
    assert metrics.auc(saliency, top_right) == 3.5 / 4
    assert metrics.cc(saliency, top_right) == pytest.approx(1)


def test_the_intersection_kernel():
    kernel = intersection_kernel(np.array([[0.5, 0.5], [0.2, 0.8]]))
    assert kernel == pytest.approx(np.array([[1, 0.7], [0.7, 1]]))

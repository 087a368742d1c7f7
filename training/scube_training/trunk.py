"""Features from an exported scorer's trunk, for heads to learn from. Needs no torch."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

import scube
from scube.images.read import read_frame
from scube.progress import progress
from scube_training.fit.kernel_head import KernelHead, Matrix


def trunk_features(trunk: scube.OnnxScorer, paths: Sequence[Path]) -> NDArray[np.float32]:
    """One row for each photo, from the same proxy that a Pipeline would make."""
    proxies = (read_frame(path).proxy for path in progress(paths, "Features"))
    return np.concatenate([trunk.features([proxy]) for proxy in proxies])


def fit_on_trunk(trunk: scube.OnnxScorer, features: Matrix, targets: Matrix) -> KernelHead:
    layout = trunk.model.metadata
    colour, layers = layout.get("colour_features", 0), layout.get("layers", ())
    return KernelHead.fit(features, targets, colour, layers=layers)

"""Saliency models against held-out human fixations."""

from collections.abc import Callable, Sequence
from pathlib import Path

import cv2
import numpy as np

import scube
from scube.progress import progress
from scube_plugins.attention.maps import Map, favouring_centre, resized
from scube_training import metrics
from scube_training.evaluation.reporting import table
from scube_training.saliency.fixations import read_fixations


def centred_gaussian(image: scube.Pixels) -> Map:
    return favouring_centre(np.ones(image.shape[:2], np.float32), 0.25)


def spectral_residual(image: scube.Pixels) -> Map:
    model = vars(cv2)["saliency"].StaticSaliencySpectralResidual.create()
    return resized(model.computeSaliency(cv2.cvtColor(image, cv2.COLOR_RGB2BGR))[1], image.shape)


def evaluate(sets: Sequence[Path], models: Sequence[str]) -> str:
    """A Markdown table. The spectral residual needs one of OpenCV's contrib builds."""
    predictors: dict[str, Callable[[scube.Pixels], Map]] = {"centred Gaussian": centred_gaussian}
    if hasattr(cv2, "saliency"):
        predictors["spectral residual"] = spectral_residual
    predictors |= {name: scube.Pipeline(saliency=name).saliency for name in models}
    rows = []
    for folder in sets:
        fixations = read_fixations(folder, "test")
        for name, predict in predictors.items():
            figures = []
            for path, points in progress(fixations.items(), name):
                values = predict(scube.read_pixels(path))
                figures.append(
                    [each(values, points) for each in (metrics.nss, metrics.auc, metrics.cc)]
                )
            means = [f"{mean:.2f}" for mean in np.mean(figures, axis=0)]
            rows.append([f"{folder.resolve().name} ({len(figures)})", name, *means])
    return table("Saliency on held-out fixations", ["Set", "Model", "NSS", "AUC", "CC"], rows)

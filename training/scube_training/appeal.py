"""LAION's aesthetic predictor: a linear head on CLIP's unit-length embedding."""

from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray

from scube.errors import missing_file
from scube_training.backbones import CLIP, create_backbone


class AppealJudge:
    """`weights` is LAION's head for ViT-B/32."""

    def __init__(self, weights: Path) -> None:
        if not weights.is_file():
            raise missing_file(weights)
        self._head = torch.load(weights, map_location="cpu", weights_only=True)
        self._projection = create_backbone(CLIP, pretrained=True)[1].get_submodule("head")

    @torch.no_grad()
    def __call__(self, features: NDArray[np.float32]) -> NDArray[np.float32]:
        """From 1 to 10, for each row of `FrozenFeatures(CLIP, ...)`."""
        embedding = torch.nn.functional.normalize(self._projection(torch.from_numpy(features)))
        return (embedding @ self._head["weight"][0] + self._head["bias"]).numpy()

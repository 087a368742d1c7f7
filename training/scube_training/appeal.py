"""LAION's aesthetic predictor: a linear head on CLIP's unit-length embedding."""

from pathlib import Path

import torch
from torch import Tensor

from scube.errors import missing_file
from scube_training.backbones import CLIP, create_backbone


class AppealJudge:
    """`weights` is LAION's head for ViT-B/32."""

    def __init__(self, weights: Path, device: str = "cpu") -> None:
        if not weights.is_file():
            raise missing_file(weights)
        self._head = torch.load(weights, map_location=device, weights_only=True)
        self._projection = create_backbone(CLIP, pretrained=True)[1].get_submodule("head")
        self._projection.to(device)

    @torch.no_grad()
    def __call__(self, features: Tensor) -> Tensor:
        """From 1 to 10, for each row of `FrozenFeatures(CLIP, ...)`."""
        embedding = torch.nn.functional.normalize(self._projection(features))
        return embedding @ self._head["weight"][0] + self._head["bias"]

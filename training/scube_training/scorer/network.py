"""A timm backbone with a score head."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from scube import InputError
from scube.errors import one_line
from scube_training.backbones import create_backbone

COLOUR_FEATURES = 3 * 9 + 3 + 3 + 1
"""A 3×3 thumbnail, each channel's mean and spread, and the mean chroma."""


class ScorerNetwork(nn.Module):
    def __init__(self, backbone: str, size: int, pretrained: bool = False) -> None:
        super().__init__()
        self.size = size
        self.backbone = create_backbone(backbone, pretrained, num_classes=0)
        try:
            with torch.no_grad():
                self.width = self.backbone.eval()(torch.zeros(1, 3, size, size)).shape[1]
        except (AssertionError, RuntimeError) as error:
            raise InputError(f"{backbone} can't take --size {size}: {one_line(error)}") from error
        self.head = nn.Sequential(
            nn.LayerNorm(self.width), nn.Dropout(0.1), nn.Linear(self.width, 256), nn.SiLU()
        )
        self.score = nn.Linear(256, 1)
        nn.init.zeros_(self.score.weight)
        nn.init.constant_(self.score.bias, 0.7)

    def train(self, mode: bool = True) -> "ScorerNetwork":
        super().train(mode)
        self.backbone.eval()  # batches are too small for batch norm to learn from
        return self

    def forward(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        """Scores, and the features that other heads read: the backbone's, then plain colour."""
        features = self.backbone(pixels)
        scores = self.score(self.head(features))[:, 0].sigmoid()
        return scores, torch.cat([features, _colour_features(pixels)], 1)


def _colour_features(pixels: Tensor) -> Tensor:
    small = functional.avg_pool2d(pixels, 4)
    mean = small.mean((2, 3), keepdim=True)
    spread = (small - mean).square().mean((2, 3)).sqrt()
    chroma = (small - small.mean(1, keepdim=True)).abs().mean((1, 2, 3))[:, None]
    thumbnail = functional.avg_pool2d(small, int(small.shape[-1]) // 3)
    return torch.cat([thumbnail.flatten(1), mean.flatten(1), spread, chroma], 1)

"""A timm backbone with heads for the score, the appeal and familiarity."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from scube import InputError
from scube.errors import one_line
from scube_training.backbones import create_backbone, describe, fold_batch_norm, mean_and_spread
from scube_training.fit.kernel_head import standardisation

COLOUR_FEATURES = 3 * 9 + 3 + 3 + 1
"""A 3×3 thumbnail, each channel's mean and spread, and the mean chroma."""

OUTPUTS = ("scores", "features", "appeal", "familiarity")

_HIDDEN = 256
_GAIN = 0.3
"""A step moves thousands of inputs' weights at once, so each must count for little."""


class ScorerNetwork(nn.Module):
    """`layers` holds the widths of the features' parts: the backbone's, then plain colour."""

    def __init__(self, backbone: str, size: int, pretrained: bool = False) -> None:
        super().__init__()
        self.size = size
        self.backbone = create_backbone(backbone, pretrained, num_classes=0).eval()
        fold_batch_norm(self.backbone[1])
        try:
            with torch.no_grad():
                layers = describe(self.backbone, torch.zeros(1, 3, size, size))
        except (AssertionError, RuntimeError) as error:
            raise InputError(f"{backbone} can't take --size {size}: {one_line(error)}") from error
        self.layers = [layer.shape[1] for layer in layers] + [COLOUR_FEATURES]
        self.width = sum(self.layers)
        self.centre = nn.Buffer(torch.zeros(self.width))
        self.scale = nn.Buffer(torch.ones(self.width))
        self.hidden = nn.Sequential(nn.Dropout(0.3), nn.Linear(self.width, _HIDDEN), nn.SiLU())
        self.judge = nn.Linear(_HIDDEN, 2)
        self.familiarity = nn.Linear(self.width, 1).requires_grad_(False)
        nn.init.zeros_(self.judge.weight)

    def train(self, mode: bool = True) -> ScorerNetwork:
        super().train(mode)
        self.backbone.eval()  # batches are too small for batch norm to learn from
        return self

    def forward(self, pixels: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """The `OUTPUTS`. Other heads read the features."""
        features = self.features(pixels)
        points = self.standardised(features)
        scores, appeal = self.judged(points)
        return scores, features, appeal, self.familiarity(points)[:, 0].sigmoid()

    def features(self, pixels: Tensor) -> Tensor:
        layers = [layer.float() for layer in describe(self.backbone, pixels)]
        return torch.cat([*layers, _colour_features(pixels)], 1)

    def standardise_on(self, features: Tensor) -> None:
        """From now on, `standardised` gives these a mean of 0 and a mean square of 1."""
        centre, scale = standardisation(features.cpu().numpy(), self.layers)
        self.centre[:] = torch.from_numpy(centre)
        self.scale[:] = torch.from_numpy(scale) * self.width**0.5

    def standardised(self, features: Tensor) -> Tensor:
        return (features - self.centre) * self.scale

    def judged(self, points: Tensor) -> tuple[Tensor, Tensor]:
        """Scores and appeal, from standardised features."""
        values = self.judge(self.hidden(points * _GAIN))
        return values[..., 0].sigmoid(), values[..., 1]


def _colour_features(pixels: Tensor) -> Tensor:
    small = functional.avg_pool2d(pixels, 4)
    chroma = (small - small.mean(1, keepdim=True)).abs().mean((1, 2, 3))[:, None]
    thumbnail = functional.avg_pool2d(small, int(small.shape[-1]) // 3)
    return torch.cat([thumbnail.flatten(1), *mean_and_spread(small), chroma], 1)

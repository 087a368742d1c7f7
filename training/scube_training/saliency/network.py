"""A frozen backbone, and a small decoder for fixations and for the subject's outline."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from scube_training.backbones import create_backbone

HEIGHT, WIDTH = 224, 288
STRIDE = 8

_CHANNELS = 48


def _smoothing(dilation: int = 1) -> nn.Sequential:
    depthwise = nn.Conv2d(
        _CHANNELS, _CHANNELS, 3, padding=dilation, dilation=dilation, groups=_CHANNELS
    )
    pointwise = nn.Conv2d(_CHANNELS, _CHANNELS, 1)
    return nn.Sequential(depthwise, pointwise, nn.BatchNorm2d(_CHANNELS), nn.ReLU())


class Decoder(nn.Module):
    def __init__(self, widths: list[int]) -> None:
        super().__init__()
        self.lateral = nn.ModuleList(
            nn.Sequential(nn.BatchNorm2d(width), nn.Dropout2d(0.1), nn.Conv2d(width, _CHANNELS, 1))
            for width in widths
        )
        self.smooth = nn.ModuleList(nn.Sequential(_smoothing(), _smoothing(2)) for _ in widths)
        self.maps = nn.Conv2d(_CHANNELS, 2, 3, padding=1, padding_mode="replicate")
        self.centre_bias = nn.Parameter(torch.zeros(1, 2, HEIGHT // 32, WIDTH // 32))

    def forward(self, levels: list[Tensor]) -> Tensor:
        """Logits of fixation density and of the subject, at an eighth of the input's size."""
        merged = levels[0].new_zeros(())
        for level, lateral, smooth in zip(
            levels[::-1], self.lateral[::-1], self.smooth, strict=True
        ):
            if merged.ndim:
                merged = functional.interpolate(merged, scale_factor=2, mode="bilinear")
            merged = (merged + lateral(level)).relu()
            merged = merged + smooth(merged)
        bias = functional.interpolate(self.centre_bias, scale_factor=4, mode="bilinear")
        return self.maps(merged) + bias


class SaliencyNetwork(nn.Module):
    def __init__(self, backbone: str, pretrained: bool = False) -> None:
        super().__init__()
        options = {"features_only": True, "out_indices": (-3, -2, -1)}
        self.backbone = create_backbone(backbone, pretrained, **options).eval()
        levels = self.backbone(torch.zeros(1, 3, HEIGHT, WIDTH))
        self.decoder = Decoder([level.shape[1] for level in levels])

    def forward(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        """Saliency with its peak at 1, and the subject's outline. A blank picture gives zeros."""
        fixations, subject = self.decoder(self.backbone(pixels)).unbind(1)
        saliency = torch.exp(fixations - fixations.amax((1, 2), keepdim=True))
        contrast = (pixels.amax((2, 3)) - pixels.amin((2, 3))).amax(1)
        shows_something = (contrast * 255 - 1).clamp(0, 1)[:, None, None]
        return saliency * shows_something, subject.sigmoid() * shows_something

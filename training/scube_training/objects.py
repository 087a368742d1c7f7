"""Class maps from an ImageNet classifier, which name the objects for the attention paper."""

from collections.abc import Sequence
from itertools import batched
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from torch import Tensor, nn
from torch.nn import functional

import scube
from scube.progress import progress
from scube_training.backbones import create_backbone

BACKBONE = "mobilenetv3_small_100.lamb_in1k"
SIDE = 256

_RIDGE = 100


class ObjectNetwork(nn.Module):
    """The classifier's trunk, and one linear layer that stands in for its much larger head."""

    def __init__(self, photos: Sequence[Path], pretrained: bool = True) -> None:
        """The layer is fitted to the head's answers on `photos`, whole and in quarters."""
        super().__init__()
        normalise, classifier = create_backbone(BACKBONE, pretrained).eval()
        layers = list(classifier.children())
        cut = layers.index(classifier.get_submodule("global_pool"))
        self.trunk = nn.Sequential(normalise, *layers[:cut])
        with torch.no_grad():
            views = torch.cat([self._views(s) for s in batched(progress(photos, "Features"), 16)])
            answers = nn.Sequential(*layers[cut:])(views[..., None, None])
            centred = views - views.mean(0)
            gram = centred.T @ centred + _RIDGE * torch.eye(views.shape[1])
            weights = torch.linalg.solve(gram, centred.T @ answers)
            self.name = nn.Conv2d(len(weights), answers.shape[1], 1)
            bias = answers.mean(0) - views.mean(0) @ weights
            self.name.load_state_dict({"weight": weights.T[..., None, None], "bias": bias})

    def forward(self, pixels: Tensor) -> Tensor:
        """Each class's logit in each cell: N×1000×8×8. Neighbours have a say in a cell's name."""
        features = functional.avg_pool2d(self.trunk(pixels), 3, 1, 1, count_include_pad=False)
        return self.name(features)

    def _views(self, photos: Sequence[Path]) -> Tensor:
        images = [Image.fromarray(scube.read_pixels(path)).resize((SIDE, SIDE)) for path in photos]
        features = self.trunk(torch.from_numpy(np.array(images)).permute(0, 3, 1, 2) / 255)
        quarters = functional.adaptive_avg_pool2d(features, 2).permute(0, 2, 3, 1).flatten(0, 2)
        return torch.cat([features.mean((2, 3)), quarters])

"""ResMem, the independent judge. For benchmarks only."""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path

import numpy as np
import resmem
import torch
from PIL import Image

from scube_training.features import FrozenFeatures


def load_resmem() -> Callable[[Image.Image], float]:
    model = resmem.ResMem(pretrained=True).eval()
    return torch.inference_mode()(lambda image: float(model(resmem.transformer(image)[None])))


class CachedResMem(FrozenFeatures):
    """ResMem's score as a one-column feature, with its own resize and crop."""

    def __init__(self, cache: Path) -> None:
        super().__init__("resmem@227", cache)

    def _prepare(self, picture: np.ndarray) -> torch.Tensor:
        return resmem.transformer(Image.fromarray(picture))

    @cached_property
    def _network(self) -> torch.nn.Module:
        return resmem.ResMem(pretrained=True).eval()

"""Pretrained image networks from timm."""

from typing import Any

import timm
import torch
from torch import Tensor, nn

from scube import InputError
from scube.errors import one_line


def create_backbone(name: str, pretrained: bool, **options: Any) -> nn.Sequential:
    """A timm network that takes pixels in [0, 1]."""
    try:
        network = timm.create_model(name.removeprefix("timm/"), pretrained, **options)
    except (RuntimeError, OSError) as error:
        raise InputError(f"can't load the backbone {name!r}: {one_line(error)}") from error
    config = timm.data.resolve_model_data_config(network)
    return nn.Sequential(Normalise(config["mean"], config["std"]), network)


class Normalise(nn.Module):
    def __init__(self, mean: tuple[float, ...], std: tuple[float, ...]) -> None:
        super().__init__()
        self.mean = nn.Buffer(torch.tensor(mean).view(3, 1, 1))
        self.std = nn.Buffer(torch.tensor(std).view(3, 1, 1))

    def forward(self, pixels: Tensor) -> Tensor:
        return (pixels - self.mean) / self.std


def freeze_start(network: nn.Module, share: float) -> None:
    """Stop training the first `share` of the layers, where a backward pass costs the most."""
    parameters = list(network.parameters())
    for parameter in parameters[: round(share * len(parameters))]:
        parameter.requires_grad_(False)

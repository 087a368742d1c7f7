"""Pretrained image networks from timm."""

from itertools import pairwise
from typing import Any

import timm
import torch
from timm.layers import BatchNormAct2d
from torch import Tensor, nn
from torch.nn import functional

from scube import InputError
from scube.errors import one_line

CLIP = "vit_base_patch32_clip_quickgelu_224.openai"

_WEIGHT_FILES = {
    CLIP: {
        "hf_hub_id": "timm/vit_base_patch32_clip_224.openai",
        "hf_hub_filename": "open_clip_model.safetensors",
    }
}


def create_backbone(name: str, pretrained: bool, **options: Any) -> nn.Sequential:
    """A timm network that takes pixels in [0, 1]."""
    name = name.removeprefix("timm/")
    try:
        network = timm.create_model(
            name, pretrained, pretrained_cfg_overlay=_WEIGHT_FILES.get(name), **options
        )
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


def describe(backbone: nn.Sequential, pixels: Tensor) -> list[Tensor]:
    """The pooled features, then summaries of earlier layers, each as pictures × width.

    The last layer knows what a picture shows, and the earlier ones how it looks. Both matter to
    memory: together they raise a kernel head's ρ by 0.02 to 0.04.
    """
    network: Any = backbone[1]
    if not hasattr(network, "forward_intermediates"):
        return [backbone(pixels)]
    if isinstance(network, timm.models.VisionTransformer):
        found: Any = network.forward_intermediates(backbone[0](pixels), output_fmt="NLC")
        last, layers = found
        return [network.forward_head(last), *summarise_tokens(layers)]
    last, (*middle, late) = network.forward_intermediates(backbone[0](pixels), indices=3)
    texture = [part for planes in middle for part in mean_and_spread(planes.float())]
    return [network.forward_head(last), late.float().mean((2, 3)), torch.cat(texture, 1)]


def summarise_tokens(layers: list[Tensor]) -> list[Tensor]:
    """A transformer's mean token at a half, two thirds and five sixths of its depth."""
    chosen = [layers[len(layers) * sixths // 6 - 1].float() for sixths in (3, 4, 5)]
    return [functional.layer_norm(tokens, tokens.shape[-1:]).mean(1) for tokens in chosen]


def mean_and_spread(planes: Tensor) -> tuple[Tensor, Tensor]:
    mean = planes.mean((2, 3), keepdim=True)
    return mean.flatten(1), ((planes - mean).square().mean((2, 3)) + 1e-6).sqrt()


def fold_batch_norm(network: nn.Module) -> None:
    """Merge each batch norm of a MobileNet or EfficientNet into the convolution before it."""
    if not isinstance(network, timm.models.MobileNetV3 | timm.models.EfficientNet):
        return
    for parent in list(network.eval().modules()):
        for (first, conv), (second, norm) in pairwise(list(parent.named_children())):
            if isinstance(conv, nn.Conv2d) and isinstance(norm, BatchNormAct2d):
                setattr(parent, first, nn.utils.fuse_conv_bn_eval(conv, norm))
                setattr(parent, second, norm.act)


def freeze_start(network: nn.Module, share: float) -> None:
    """Stop training the first `share` of the layers, where a backward pass costs the most."""
    parameters = list(network.parameters())
    for parameter in parameters[: round(share * len(parameters))]:
        parameter.requires_grad_(False)

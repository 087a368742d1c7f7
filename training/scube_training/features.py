"""Features of frozen pretrained networks, cached on disk by picture content."""

import hashlib
import re
from collections.abc import Callable, Iterable
from functools import cached_property, partial
from itertools import batched
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image
from torch import Tensor
from torch.nn import functional

from scube.files import atomic_write
from scube.progress import progress
from scube_training.backbones import (
    Normalise,
    create_backbone,
    describe,
    fold_batch_norm,
    summarise_tokens,
)

DEFAULT_SIZE = 224
CONTENT_JUDGE = "facebook/dinov2-small"
"""The network whose class tokens define "content kept"."""

_BATCH = {"cpu": 16, "cuda": 512}
_PICTURES_PER_SHARD = 256


def squash(pixels: NDArray[np.uint8], size: int) -> NDArray[np.uint8]:
    return np.array(Image.fromarray(pixels).resize((size, size), Image.Resampling.BICUBIC))


def content_kept(before: NDArray[np.float32], after: NDArray[np.float32]) -> NDArray[np.float32]:
    """The cosine between each pair of rows of the content judge's features."""
    lengths = np.linalg.norm(before, axis=1) * np.linalg.norm(after, axis=1)
    return (before * after).sum(1) / lengths


class FrozenFeatures:
    """`backbone` is a timm name or a Transformers vision model, with an optional `@SIZE`."""

    def __init__(
        self,
        backbone: str,
        cache: Path,
        device: str = "cpu",
        *,
        pretrained: bool = True,
        bfloat16: bool = False,
    ) -> None:
        self.name, _, size = backbone.partition("@")
        self.size = int(size or DEFAULT_SIZE)
        self.device, self.pretrained = device, pretrained
        self.precision = torch.bfloat16 if bfloat16 else torch.float32
        variant = " untrained" * (not pretrained) + " bfloat16" * bfloat16
        self._folder = cache / re.sub(r"\W", "_", f"{self.name}@{self.size}{variant} layers")
        self._folder.mkdir(parents=True, exist_ok=True)
        self._known: dict[str, NDArray[np.float16]] = {}
        self._widths: list[int] = []
        for path in self._folder.glob("*.npz"):
            with np.load(path) as shard:
                self._known.update(zip(shard["keys"], shard["features"], strict=True))
                self._widths = shard["widths"].tolist()

    def __call__(self, pictures: Iterable[NDArray[np.uint8]], total: int) -> NDArray[np.float32]:
        """The network's pooled output, with one row for each picture."""
        return self.layers(pictures, total)[0]

    def layers(
        self, pictures: Iterable[NDArray[np.uint8]], total: int
    ) -> list[NDArray[np.float32]]:
        """The pooled output, then earlier layers. An interruption loses one shard of work."""
        keys = []
        for shard in batched(progress(pictures, self.name, total), _PICTURES_PER_SHARD):
            named = [(hashlib.sha1(picture.tobytes()).hexdigest(), picture) for picture in shard]
            keys += [key for key, _ in named]
            self._compute({key: picture for key, picture in named if key not in self._known})
        features = np.array([self._known[key] for key in keys], np.float32)
        return np.split(features, np.cumsum(self._widths[:-1], dtype=int), 1)

    @torch.no_grad()
    def describe(self, pixels: Tensor) -> list[Tensor]:
        """The `layers` of N×3×H×W pictures in [0, 1], with no cache."""
        rows = []
        for batch in pixels.split(_BATCH.get(self.device, _BATCH["cpu"])):
            output = self._network(self._resized(batch.to(self.device)).to(self.precision))
            rows.append(output if isinstance(output, list) else [output])
        return [torch.cat(layer).float() for layer in zip(*rows, strict=True)]

    def _resized(self, pixels: Tensor) -> Tensor:
        if pixels.shape[-1] == self.size:
            return pixels
        return functional.interpolate(pixels, self.size, mode="bicubic", antialias=True)

    def _compute(self, pictures: dict[str, NDArray[np.uint8]]) -> None:
        if not pictures:
            return
        layers = self.describe(torch.stack([self._prepare(each) for each in pictures.values()]))
        self._widths = [layer.shape[1] for layer in layers]
        features = torch.cat(layers, 1).cpu().numpy().astype(np.float16)
        with atomic_write(self._folder / f"{next(iter(pictures))}.npz", overwrite=True) as file:
            np.savez(file, keys=list(pictures), features=features, widths=self._widths)
        self._known.update(zip(pictures, features, strict=True))

    def _prepare(self, picture: NDArray[np.uint8]) -> Tensor:
        return torch.from_numpy(squash(picture, self.size)).permute(2, 0, 1) / 255

    @cached_property
    def _network(self) -> Callable[[Tensor], Tensor | list[Tensor]]:
        if "/" not in self.name.removeprefix("timm/"):
            network = create_backbone(self.name, self.pretrained, num_classes=0).eval()
            fold_batch_norm(network[1])
            network.to(self.device, self.precision).to(memory_format=torch.channels_last)
            return partial(describe, network)
        from transformers import AutoImageProcessor, AutoModel

        model = AutoModel.from_pretrained(self.name)
        vision = getattr(model, "vision_model", model).eval().to(self.device, self.precision)
        processor = AutoImageProcessor.from_pretrained(self.name)
        normalise = Normalise(processor.image_mean, processor.image_std)
        normalise.to(self.device, self.precision)

        def run(pixels: Tensor) -> list[Tensor]:
            output = vision(
                normalise(pixels), interpolate_pos_encoding=True, output_hidden_states=True
            )
            return [output.pooler_output, *summarise_tokens(output.hidden_states[1:])]

        return run

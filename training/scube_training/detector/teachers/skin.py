"""Outlines of skin, from a small network on DINOv2's features that learns from rough hints.

The hints miss most limbs and take in some beige clothes. DINOv2 describes every arm alike, so a
network too small to memorise those slips finds the missed limbs and leaves the clothes out.
"""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional
from transformers import AutoModel

from scube import Pixels
from scube_training.backbones import Normalise

_PATCH = 14
_SAMPLES = 384


class Describer:
    def __init__(self) -> None:
        self._model = AutoModel.from_pretrained("facebook/dinov2-small").eval().bfloat16()
        self._normalise = Normalise((0.485, 0.456, 0.406), (0.229, 0.224, 0.225))

    @torch.no_grad()
    def __call__(self, image: Pixels) -> NDArray[np.float16]:
        """Features of each patch: rows × columns × 384."""
        grid = [round(length * 16 / min(image.shape[:2])) for length in image.shape[:2]]
        pixels = torch.tensor(image).permute(2, 0, 1)[None] / 255
        size = [length * _PATCH for length in grid]
        pixels = functional.interpolate(pixels, size, mode="bilinear", antialias=True)
        tokens = self._model(self._normalise(pixels).bfloat16()).last_hidden_state
        return tokens[0, 1:].view(*grid, -1).half().numpy()


class SkinTeacher(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.meaning = nn.Sequential(nn.Dropout(0.2), nn.Linear(384, 12))
        self.judge = nn.Sequential(
            nn.Linear(15, 48), nn.ReLU(), nn.Linear(48, 24), nn.ReLU(), nn.Linear(24, 1)
        )

    def forward(self, image: Pixels, patches: NDArray[np.float16], chosen: Tensor) -> Tensor:
        """Logits of skin at the `chosen` indices into the flattened picture."""
        height, width, _ = image.shape
        meaning = self.meaning(torch.from_numpy(patches).float() / 3).permute(2, 0, 1)
        places = torch.stack([(chosen % width + 0.5) / width, (chosen // width + 0.5) / height], 1)
        meaning = functional.grid_sample(
            meaning[None], places[None, None] * 2 - 1, padding_mode="border", align_corners=False
        )
        colours = (torch.from_numpy(image.reshape(-1, 3)[chosen.numpy()]) / 255 + 0.04).log()
        red, green, blue = colours.T
        colours = torch.stack([green + 1, 6 * (red - green) - 1, 6 * (green - blue) - 1], 1)
        return self.judge(torch.cat([meaning[0, :, 0].T, colours], 1))[:, 0]

    def learn(
        self,
        examples: Sequence[tuple[Pixels, NDArray[np.float16], NDArray[np.uint8]]],
        steps: int = 1200,
    ) -> None:
        """Each example is a picture, its patches' features and its hints."""
        optimizer = torch.optim.AdamW(self.parameters(), 6e-3, weight_decay=0.05)
        rates = torch.optim.lr_scheduler.OneCycleLR(optimizer, 6e-3, total_steps=steps)
        for _ in range(steps):
            optimizer.zero_grad()
            for index in torch.randint(len(examples), (8,)).tolist():
                image, patches, hints = examples[index]
                skin, other = (_some(hints == level) for level in (255, 0))
                logits = self(image, patches, torch.cat([skin, other]))
                missed, false = -logits[: len(skin)], logits[len(skin) :]
                loss = 0.25 * functional.softplus(missed).sum() + functional.softplus(false).sum()
                (loss / _SAMPLES).backward()
            optimizer.step()
            rates.step()
        self.eval()

    @torch.no_grad()
    def outline(self, image: Pixels, patches: NDArray[np.float16]) -> NDArray[np.float32]:
        logits = self(image, patches, torch.arange(image.size // 3))
        return logits.sigmoid().view(image.shape[:2]).numpy()


def _some(mask: NDArray[np.bool_]) -> Tensor:
    indices = torch.from_numpy(np.flatnonzero(mask))
    return indices[torch.randint(len(indices), (_SAMPLES,))] if len(indices) else indices

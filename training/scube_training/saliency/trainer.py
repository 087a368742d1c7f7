"""Trains the saliency decoder on cached features of its frozen backbone."""

from collections.abc import Sequence
from itertools import batched
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from torch import Tensor
from torch.nn import functional

import scube
from scube.progress import progress
from scube.render.compositing import resize_map
from scube_training import metrics
from scube_training.datasets import find_photos
from scube_training.runs import Schedule, torch_device, train
from scube_training.saliency.fixations import read_fixations
from scube_training.saliency.network import HEIGHT, STRIDE, WIDTH, SaliencyNetwork

_MAP = (HEIGHT // STRIDE, WIDTH // STRIDE)
_BATCH = 10
_PEAK_SHARE = 0.45
"""Without masks, the subject is where fixations pass this share of their peak."""


def train_saliency(
    sets: Sequence[Path],
    masks: tuple[Path, Path] | None,
    run: Path,
    schedule: Schedule,
    backbone: str,
    pretrained: bool = True,
    device: str = "auto",
) -> float | None:
    """Returns the best validation NSS."""
    device = torch_device(device)
    fixations, held_out = (
        {path: points for each in sets for path, points in read_fixations(each, split).items()}
        for split in ("train", "validation")
    )
    if not fixations or not held_out:
        raise scube.InputError("too few pictures with fixations to train and validate on")
    torch.manual_seed(schedule.random_seed)
    network = SaliencyNetwork(backbone, pretrained).to(device)
    network.backbone.requires_grad_(False)

    looked_at = _features(network, list(fixations), device, mirrored=True)
    densities = _with_mirrors([_density(points) for points in fixations.values()], device)
    if masks:
        photos = find_photos([masks[0]], "train")
        outlined = _features(network, photos, device, mirrored=False)
        files = {path.stem: path for path in find_photos([masks[1]])}
        if missing := [photo.name for photo in photos if photo.stem not in files]:
            raise scube.InputError(f"{masks[1]} has no mask for {missing[0]}")
        maps = [resize_map(scube.read_pixels(files[p.stem])[..., 0].copy(), _MAP) for p in photos]
        outlines = torch.from_numpy(np.stack(maps)).to(device) / 255
    else:
        outlined = looked_at
        outlines = (densities > _PEAK_SHARE * densities.amax((1, 2), keepdim=True)).float()
    held_features = _features(network, list(held_out), device, mirrored=False)

    def loss() -> Tensor:
        first, second = (torch.randint(len(each), (_BATCH,)) for each in (densities, outlines))
        levels = [
            torch.cat([a[first], b[second]]) for a, b in zip(looked_at, outlined, strict=True)
        ]
        logits = network.decoder([level.float() for level in levels])
        predicted, target = logits[:_BATCH, 0].flatten(1), densities[first].flatten(1)
        shares = predicted.softmax(1)
        correlation = functional.cosine_similarity(shares - shares.mean(), target - target.mean())
        outline = functional.binary_cross_entropy_with_logits(logits[_BATCH:, 1], outlines[second])
        return functional.cross_entropy(predicted, target) - 2 * correlation.mean() + 2 * outline

    def validate() -> float:
        logits = network.decoder([level.float() for level in held_features])[:, 0]
        maps = [resize_map(each, (HEIGHT, WIDTH)) for each in logits.exp().cpu().numpy()]
        return float(np.mean(list(map(metrics.nss, maps, held_out.values(), strict=True))))

    record = {
        "kind": "saliency",
        "backbone": backbone,
        "sets": [each.resolve().name for each in sets],
        "pictures": len(fixations),
        "masks": len(outlines) if masks else 0,
    }
    optimizer = torch.optim.AdamW(network.decoder.parameters(), 4e-3, weight_decay=0.05)
    return train(network, optimizer, loss, schedule, run, record, validate)


@torch.no_grad()
def _features(
    network: SaliencyNetwork, paths: list[Path], device: str, mirrored: bool
) -> list[Tensor]:
    """The backbone's levels. With `mirrored`, the mirror images follow all of the pictures."""
    batches = []
    for flip in (False, True)[: 1 + mirrored]:
        for some in batched(progress(paths, "Features"), 16):
            images = [Image.fromarray(scube.read_pixels(path)) for path in some]
            small = np.array([i.resize((WIDTH, HEIGHT), Image.Resampling.BILINEAR) for i in images])
            pixels = torch.from_numpy(small).to(device).permute(0, 3, 1, 2) / 255
            levels = network.backbone(pixels.flip(3) if flip else pixels)
            batches.append([level.half() for level in levels])
    return [torch.cat(level) for level in zip(*batches, strict=True)]


def _density(points: np.ndarray) -> np.ndarray:
    """Sharper than the evaluation's blur: the decoder's own doubt spreads it again."""
    fine = metrics.fixation_density(points, (_MAP[0] * 4, _MAP[1] * 4), blur=0.015)
    density = resize_map(fine, _MAP)
    return density / density.sum()


def _with_mirrors(maps: list[np.ndarray], device: str) -> Tensor:
    stacked = torch.from_numpy(np.stack(maps)).to(device)
    return torch.cat([stacked, stacked.flip(2)])

"""Does pooling deep features by attention predict memorability better than plain pooling?

python benchmarks/attention_pooling.py DATA

The backbone is the scorer's, with its ImageNet weights: the shipped ones have seen these scores.
"""

from pathlib import Path

import numpy as np
import torch
import typer

import scube
from scube.cli.models.shared import MOBILENET
from scube.progress import progress
from scube_plugins.attention.maps import favouring_centre, resized
from scube_training.backbones import create_backbone
from scube_training.datasets import pooled, read_rated
from scube_training.evaluation.reporting import table
from scube_training.features import squash
from scube_training.fit.kernel_head import KernelHead
from scube_training.metrics import spearman

SIDE, GRID = 192, (6, 6)
CHOICES = {
    "Plain": [0],
    "By attention": [1],
    "Plain and by attention": [0, 1],
    "Plain and by the centre": [0, 2],
}


@torch.no_grad()
def main(data: Path) -> None:
    rated = (read_rated(data / "memorability" / name) for name in ("lnsim", "memcat"))
    sets = [each.distinct().only("train", "validation") for each in rated]
    paths, scores, membership = pooled(sets)
    backbone = create_backbone(MOBILENET, True, features_only=True, out_indices=[-1]).eval()
    saliency, plain = scube.Pipeline().saliency_model, np.ones(GRID, np.float32)
    pools = []
    for path in progress(paths, "Features"):
        image = scube.read_pixels(path)
        (cells,) = backbone(torch.from_numpy(squash(image, SIDE)).permute(2, 0, 1)[None] / 255)
        weights = [plain, resized(saliency.map(image), GRID), favouring_centre(plain, 0.18)]
        pools.append([(cells[0].numpy() * each).sum((1, 2)) / each.sum() for each in weights])

    rows = []
    for name, chosen in CHOICES.items():
        features = np.array(pools)[:, chosen].reshape(len(paths), -1)
        guesses = KernelHead.fit(features, scores[:, None], sets=membership).left_one_out[:, 0]
        figures = [spearman(guesses[membership == n], s.scores) for n, s in enumerate(sets)]
        rows.append([name, *(f"{figure:.3f}" for figure in figures)])
    headings = ["Pooling", *(f"{each.name} ({len(each.paths)})" for each in sets)]
    print(table("ρ on pictures left out one at a time", headings, rows))


if __name__ == "__main__":
    typer.run(main)

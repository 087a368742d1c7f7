"""Puts a scorer in the stylizer's loss, to find which of its colours a seed should use where.

Only the palette's 48 logit weights learn. Strokes and colours stay the painting's, and so few
numbers can't draw a pattern that fools the scorer.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
from torch import Tensor
from torch.nn import functional

import scube
from scube.seeds.packs import write_seeds
from scube_plugins.stylizers.painter import style_file
from scube_training.runs import Schedule, load_checkpoint, train
from scube_training.scorer.trained import fidelity_in, scorer_in
from scube_training.splits import sample
from scube_training.stylizer.losses import content_loss
from scube_training.stylizer.photos import gathered, read_surveys
from scube_training.stylizer.planes import halved, to_rgb, to_ycc
from scube_training.stylizer.refine import painter_of
from scube_training.stylizer.survey import Survey
from scube_training.stylizer.trainer import SeededPainter

_CANDIDATE_PHOTOS = 400
_FIDELITY_WEIGHT = 0.08
_CONTENT_WEIGHT = 0.012
_SPREAD_WEIGHTS = (0.9, 0.45, 0.45)
"""For luma, Cb and Cr. Without them, every seed turns into one flat colour."""
_DRIFT_WEIGHT = 0.25
"""Keeps a seed's own hues. Without it, every seed turns into the same red against blue."""


def tune_seeds(
    pack: Path,
    names: Sequence[str],
    scorer_run: Path,
    photos: Sequence[Path],
    output: Path,
    schedule: Schedule,
) -> None:
    """Write a copy of `pack` in which the named seeds gain more for the content that they lose."""
    pipeline = scube.Pipeline(seeds=pack)
    seeds = [pipeline.seed(name) for name in dict.fromkeys(names)]
    painter = painter_of(seeds[0])
    if len({seed.file("model") for seed in seeds}) > 1 or not set(seeds) <= set(pipeline.seeds):
        raise scube.InputError(f"the seeds must be in {pack}, and share one painter")
    checkpoint = load_checkpoint(scorer_run, "scorer")
    scorer, fidelity = scorer_in(checkpoint), fidelity_in(checkpoint)
    network = SeededPainter(torch.stack([torch.from_numpy(each.array("style")) for each in seeds]))
    network.painter = painter
    network.requires_grad_(False).logits.requires_grad_(True)
    start = network.styles(range(len(seeds))).detach()
    # Forgettable photos are the ones that get changed.
    candidates = sorted(sample(photos, _CANDIDATE_PHOTOS), key=pipeline.score)
    surveys = read_surveys(candidates[: -(-len(candidates) // 2)])

    def for_each_seed(index: int) -> Survey:
        return gathered([surveys[index]] * len(seeds), "cpu")

    @cache
    def untuned(index: int) -> Tensor:
        return _colours(network.painter(for_each_seed(index), start))

    def loss() -> Tensor:
        index = int(torch.randint(len(surveys), ()))
        photo = for_each_seed(index)
        painted = network.painter(photo, network.styles(range(len(seeds))))
        pictures = torch.cat([to_rgb(photo.light[:1], photo.chroma[:1]), painted.clamp(0, 1)])
        small = functional.interpolate(pictures, scorer.size, mode="bilinear", antialias=True)
        scores, features = scorer(small.contiguous(memory_format=torch.channels_last))
        merit = scores[1:] + _FIDELITY_WEIGHT * fidelity(features[:1], features[1:])
        before, after = untuned(index), _colours(painted)
        lost = (before.std((2, 3)) - after.std((2, 3))).relu().mean(0)
        look = (
            _CONTENT_WEIGHT * content_loss(painted, photo.light)
            + lost @ lost.new_tensor(_SPREAD_WEIGHTS)
            + _DRIFT_WEIGHT * functional.mse_loss(after, before)
        )
        return look - merit.mean()

    with TemporaryDirectory() as run:
        optimizer = torch.optim.Adam(network.logits.parameters(), 0.06)
        train(network, optimizer, loss, schedule, Path(run), {"kind": "seeds"})
    styles = dict(zip(seeds, network.styles(range(len(seeds))).detach().numpy(), strict=True))
    copies = [
        replace(
            seed,
            tags=seed.tags[:-1],  # the last is the old pack's name
            parameters={**seed.parameters, **(style_file(styles[seed]) if seed in styles else {})},
        )
        for seed in pipeline.seeds
    ]
    write_seeds(output, copies, overwrite=True)


def _colours(pictures: Tensor) -> Tensor:
    """Luma, Cb and Cr, at a quarter of the size."""
    return to_ycc(halved(pictures.clamp(0, 1), 2))

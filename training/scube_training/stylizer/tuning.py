"""Tunes a seed's three amounts: towards its painting, or towards a scorer's gain.

Strokes and colours stay the painting's, and so few numbers can't fool a scorer.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
from torch import Tensor, nn
from torch.nn import functional

import scube
from scube.seeds.packs import write_seeds
from scube_plugins.stylizers.painter import AMOUNTS, tile_of
from scube_training.runs import Schedule, load_checkpoint, train
from scube_training.scorer.trained import fidelity_in, scorer_in
from scube_training.splits import sample
from scube_training.stylizer.network import paint
from scube_training.stylizer.photos import as_planes
from scube_training.stylizer.sketch import MAPS, Sketch
from scube_training.stylizer.trainer import StylizerSettings, style_judge

_PHOTOS = 100
_FIDELITY_WEIGHT = 0.08
_FURTHEST = 0.4
"""No amount moves further than this from 1, so that a tuned seed keeps its look."""

Loss = Callable[[Sketch, scube.Pixels, Tensor, Tensor], Tensor]
"""Takes a sketch, a tile, a ruler and the amounts."""


def refine_seed(
    seed: scube.Seed,
    photos: Sequence[Path],
    steps: int = 150,
    settings: StylizerSettings = StylizerSettings(device="cpu"),  # noqa: B008 (it is frozen)
) -> scube.Seed:
    """The seed with its amounts set by the perceptual loss, on these photos."""
    pipeline = scube.Pipeline(seeds=seed)
    scenes = [pipeline.analyse(path) for path in sample(photos, _PHOTOS)]
    loss = style_judge([tile_of(seed)], settings)
    return _tuned(seed, scenes, loss, Schedule(steps=steps, check_every=steps))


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
    seeds = _paintings(pipeline, names, pack)
    checkpoint = load_checkpoint(scorer_run, "scorer")
    scorer, fidelity = scorer_in(checkpoint), fidelity_in(checkpoint)
    # Forgettable photos are the ones that get changed.
    scenes = sorted(map(pipeline.analyse, sample(photos, 2 * _PHOTOS)), key=pipeline.score)
    scenes = scenes[: -(-len(scenes) // 2)]

    def loss(sketch: Sketch, tile: scube.Pixels, ruler: Tensor, amounts: Tensor) -> Tensor:
        painted, _ = paint(sketch, as_planes(tile), ruler, amounts, torch.ones(()))
        pictures = torch.cat([sketch.pixels, painted]).clamp(0, 1)
        small = functional.interpolate(pictures, scorer.size, mode="bilinear", antialias=True)
        scores, features = scorer(small)[:2]
        return -scores[1] - _FIDELITY_WEIGHT * fidelity(features[:1], features[1:])[0]

    copies = [_tuned(s, scenes, loss, schedule) if s in seeds else s for s in pipeline.seeds]
    # The last tag is the old pack's name.
    write_seeds(output, [replace(each, tags=each.tags[:-1]) for each in copies], overwrite=True)


def _paintings(pipeline: scube.Pipeline, names: Sequence[str], pack: Path) -> list[scube.Seed]:
    seeds = [pipeline.seed(name) for name in names]
    for seed in seeds:
        if seed not in pipeline.seeds or "tile" not in seed.parameters:
            raise scube.InputError(
                f"seed {seed.name!r} can't be trained; add it to {pack} from a picture first"
            )
    return seeds


def _tuned(
    seed: scube.Seed, scenes: Sequence[scube.Scene], loss: Loss, schedule: Schedule
) -> scube.Seed:
    sketcher, tile = scube.load_model(seed.file("sketch")), tile_of(seed)
    free = nn.ParameterList([torch.zeros(len(AMOUNTS))])

    def amounts() -> Tensor:
        return 1 + _FURTHEST * free[0].tanh()

    def on_a_photo() -> Tensor:
        scene = scenes[int(torch.randint(len(scenes), ()))]
        outputs = sketcher.run(**{name: getattr(scene, name) for name in ("image", *MAPS)})
        *sketch, ruler = map(torch.from_numpy, outputs)
        return loss(Sketch(*sketch), tile, ruler, amounts())

    with TemporaryDirectory() as run:
        optimizer = torch.optim.Adam(free.parameters(), 0.05)
        train(free, optimizer, on_a_photo, schedule, Path(run), {"kind": "seeds"})
    values = [round(each, 2) for each in amounts().tolist()]
    return replace(seed, parameters={**seed.parameters, **dict(zip(AMOUNTS, values, strict=True))})

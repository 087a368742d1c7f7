"""The scorers, seeds and gap tables of S-cube's protocol (its section 4.1)."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from io import BytesIO
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray

import scube
from scube.files import write_bytes
from scube.images.read import read_frame
from scube.progress import progress
from scube.runtime.sessions import load_model
from scube.seeds.seed import file_digest
from scube_training.datasets import RatedSet, pooled
from scube_training.fit.kernel_head import KernelHead
from scube_training.metrics import spearman
from scube_training.paintings import Painting
from scube_training.scorer.network import ScorerNetwork
from scube_training.selector.gaps import Work, fill_tables
from scube_training.selector.table import Gap, GapTable
from scube_training.trunk import fit_on_trunk, trunk_features

_JUDGED_SIDE = 128

ToOnnx = Callable[[ScorerNetwork, dict[str, object]], bytes]
"""Exports a network with its metadata. The caller gives it, as training imports no exporter."""
GapMatrices = dict[tuple[str, float], NDArray[np.float32]]
"""Photos × seeds, for each scorer and α."""


@dataclass(frozen=True)
class Judges:
    """The internal scorer M and the external scorer E: two heads on one frozen backbone."""

    trunk: scube.OnnxScorer
    heads: dict[str, KernelHead]
    identity: str
    correlations: dict[str, float]

    def __call__(self, features: NDArray[np.float32]) -> dict[str, NDArray[np.floating]]:
        return {name: head.scores(features) for name, head in self.heads.items()}


def train_judges(
    sets: Sequence[RatedSet],
    backbone: str,
    pretrained: bool,
    work: Path,
    random_seed: int,
    to_onnx: ToOnnx,
) -> Judges:
    """M and E learn from disjoint halves of the human labels, and are tested on the rest."""
    path = work / f"trunk-{_short_hash(backbone, pretrained)}.onnx"
    if not path.exists():
        torch.manual_seed(0)
        network = ScorerNetwork(backbone, _JUDGED_SIDE, pretrained)
        write_bytes(path, to_onnx(network, {}))
    trunk = scube.OnnxScorer(path)
    paths, scores, _ = pooled(sets)
    is_test = np.array([split == "test" for each in sets for split in each.splits])
    features = trunk_features(trunk, paths)
    halves = np.array_split(
        np.random.default_rng(random_seed).permutation(np.flatnonzero(~is_test)), 2
    )
    heads = {
        name: fit_on_trunk(trunk, features[rows], scores[rows, None])
        for name, rows in zip("ME", halves, strict=True)
    }
    correlations = {
        name: spearman(head.scores(features[is_test]), scores[is_test])
        for name, head in heads.items()
    }
    identity = _short_hash(trunk.identity, scores.tobytes(), random_seed)
    return Judges(trunk, heads, identity, correlations)


def choose_seeds(
    paintings: Sequence[Painting], count: int, judges: Judges, work: Path
) -> list[scube.Seed]:
    """The most memorable paintings under M, then as many of the least memorable.

    A painting that has no built-in seed gets an instant one.
    """
    if len(paintings) < count:
        raise scube.InputError(f"{count} seeds need as many paintings; there are {len(paintings)}")
    scores = judges(trunk_features(judges.trunk, [each.path for each in paintings]))["M"]
    order = np.argsort(-scores, kind="stable")
    pack = work / "seeds"
    made = scube.load_pack(pack) if (pack / "seeds.json").exists() else []
    known = {seed.name: seed for seed in [*made, *scube.Pipeline(seeds="painting").seeds]}
    chosen = [paintings[index] for index in [*order[: count - count // 2], *order[-(count // 2) :]]]
    return [
        known.get(each.name) or scube.add_seed(pack, each.path, name=each.name, credit=each.credit)
        for each in progress(chosen, "Seeds")
    ]


def at_each_alpha(
    seeds: Sequence[scube.Seed], painters: Sequence[Path]
) -> dict[float, list[scube.Seed]]:
    """The seeds as they are, then under each painter's pack. Only its sketch depends on α."""
    levels = {}
    for place, pack in [
        ("the seeds", seeds),
        *((each, scube.load_pack(each)) for each in painters),
    ]:
        if not pack or "sketch" not in pack[0].parameters:
            raise scube.InputError(f"{place}: not a pack that `scube export stylizer` wrote")
        sketch = pack[0].file("sketch")
        alpha = load_model(sketch).metadata["provenance"]["alpha"]
        if alpha in levels:
            raise scube.InputError(f"{sketch.parent}: another painter already has α = {alpha:g}")
        levels[alpha] = [replace(s, parameters={**s.parameters, "sketch": sketch}) for s in seeds]
    return levels


def measure_gaps(
    judges: Judges,
    levels: Mapping[float, Sequence[scube.Seed]],
    photos: Sequence[Path],
    work: Path,
    scheduler: str | None,
) -> GapMatrices:
    """Equation 2 for every pair. Entries that the stored tables have are not measured again."""
    tables = {
        name: GapTable(
            work / f"{name}-{judges.identity}.gaps", {"objective": f"{name} {judges.identity}"}
        )
        for name in judges.heads
    }
    measure, matrices = partial(_measure, judges=judges), {}
    for alpha, seeds in levels.items():
        pipeline = scube.Pipeline(seeds=seeds)
        fill_tables([*tables.values()], measure, pipeline, pipeline.seeds, photos, 1, 0, scheduler)
        for name, table in tables.items():
            gaps = table.read()
            row_of = {digest: row for row, digest in enumerate(gaps.digests)}
            rows = [row_of[file_digest(photo)] for photo in photos]
            columns = [gaps.fingerprints.index(seed.fingerprint) for seed in seeds]
            matrices[name, alpha] = gaps.gains[np.ix_(rows, columns)]
    return matrices


def versions(
    pipeline: scube.Pipeline, photo: Path | BytesIO, seeds: Sequence[scube.Seed]
) -> list[scube.Pixels]:
    """The photo's proxy, then that with each seed."""
    scene = pipeline.analyse(read_frame(photo).proxy)
    return [scene.image, *(np.asarray(pipeline.stylize(scene, seed)) for seed in seeds)]


def _measure(pipeline: scube.Pipeline, work: Work, judges: Judges) -> list[list[Gap]]:
    photo, indices = work
    seeds = [pipeline.seeds[index] for index in indices]
    with pipeline.runtime.active():
        pictures = versions(pipeline, photo, seeds)
        scores = judges(np.concatenate([judges.trunk.features([each]) for each in pictures]))
    return [
        [
            Gap(seed.fingerprint, seed.name, float(score - before), 1, None)
            for seed, score in zip(seeds, after, strict=True)
        ]
        for before, *after in scores.values()
    ]


def _short_hash(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:12]

"""S-cube's experiments (its section 4.2): tables 1 to 3, and figures 4 and 5."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from sklearn.model_selection import KFold

import scube
import scube_plugins
from scube.files import write_bytes
from scube.images.write import write_image
from scube.render.drawing import contact_sheet
from scube_training import metrics
from scube_training.datasets import find_photos, read_rated
from scube_training.evaluation import s_cube_data
from scube_training.evaluation.reporting import plot_curves, table
from scube_training.evaluation.s_cube_data import GapMatrices, Judges
from scube_training.features import FrozenFeatures
from scube_training.fit.kernel_head import KernelHead
from scube_training.paintings import read_paintings
from scube_training.splits import sample
from scube_training.trunk import fit_on_trunk, trunk_features

OMEGAS = (0.01, 0.1, 0.5, 1.0)
SEED_COUNTS = (20, 50, 100)

_SAMPLES = 6
_FOLDS = 5
_SHIPPED = "shipped trunk"

Matrix = NDArray[np.floating]


@dataclass(frozen=True)
class Protocol:
    photos: int
    seeds: int
    backbone: str
    second_backbone: str
    pretrained: bool = True
    random_seed: int = 0
    painters: Sequence[Path] = ()
    """Packs that were trained at other values of α than the shipped painter."""


@dataclass(frozen=True)
class _Features:
    """One row for each photo, and the way to fit a Selector on some of those rows."""

    rows: Matrix
    fit: Callable[[Matrix, Matrix], KernelHead]


@dataclass(frozen=True)
class _Experiment:
    gaps: GapMatrices
    features: dict[str, _Features]
    random_seed: int

    @property
    def alphas(self) -> list[float]:
        """The shipped painter's comes first."""
        return [alpha for scorer, alpha in self.gaps if scorer == "M"]

    def truth(self, scorer: str, alpha: float, seeds: list[int]) -> Matrix:
        return self.gaps[scorer, alpha][:, seeds]

    def predict(
        self, alpha: float, omega: float, seeds: list[int], backbone: str = _SHIPPED
    ) -> tuple[Matrix, Matrix]:
        """The baseline's and the Selector's gaps, learned from a share ω of M's for other photos.

        The paper trains on 80% of the photos. Here each fifth is held out in turn.
        """
        gaps, features = self.gaps["M", alpha], self.features[backbone]
        draws = np.random.default_rng(self.random_seed).random(gaps.shape)
        seen = np.where(draws < omega, gaps, np.float32("nan"))[:, seeds]
        baseline, selector = np.zeros((2, *seen.shape))
        for train, test in KFold(_FOLDS).split(seen):
            baseline[test] = metrics.average_gaps(seen[train])
            selector[test] = features.fit(features.rows[train], seen[train])(features.rows[test])
        return baseline, selector


def evaluate(
    data: Sequence[Path],
    photo_folders: Sequence[Path],
    paintings: Path,
    output: Path,
    protocol: Protocol,
    to_onnx: s_cube_data.ToOnnx,
    scheduler: str | None = None,
) -> str:
    """Write `s-cube.md` and the figures into `output`, and return the tables."""
    work = output / "work"
    sets = [read_rated(source).distinct() for source in data]
    trained_on = {
        path.resolve() for each in sets for path in each.only("train", "validation").paths
    }
    others = find_photos(photo_folders) or [path for each in sets for path in each.paths]
    photos = sample([path for path in others if path.resolve() not in trained_on], protocol.photos)
    if len(photos) < 10:
        raise scube.InputError(
            "the selector needs 10 or more photos that the scorers don't train on"
        )
    judges = s_cube_data.train_judges(
        sets, protocol.backbone, protocol.pretrained, work, protocol.random_seed, to_onnx
    )
    seeds = s_cube_data.choose_seeds(read_paintings(paintings), protocol.seeds, judges, work)
    levels = s_cube_data.at_each_alpha(seeds, protocol.painters)
    gaps = s_cube_data.measure_gaps(judges, levels, photos, work, scheduler)
    second = FrozenFeatures(protocol.second_backbone, work, pretrained=protocol.pretrained)
    trunk, pictures = scube_plugins.trunk(), map(scube.read_pixels, photos)
    features = {
        protocol.second_backbone: _Features(second(pictures, len(photos)), KernelHead.fit),
        _SHIPPED: _Features(trunk_features(trunk, photos), partial(fit_on_trunk, trunk)),
    }
    experiment = _Experiment(gaps, features, protocol.random_seed)
    subsets = _seed_subsets(len(seeds), protocol.random_seed)

    correlations = ", ".join(f"{name} {value:.2f}" for name, value in judges.correlations.items())
    summary = f"{len(photos)} photos and {len(seeds)} seeds. ρ on test labels: {correlations}.\n"
    report = "\n".join([summary, *_tables(experiment, subsets)])
    write_bytes(output / "s-cube.md", report.encode())
    _figure_4(experiment, subsets, output / "figure-4.png")
    predicted = experiment.predict(experiment.alphas[0], 1, subsets[-1])[1]
    _figure_5(judges, seeds, photos, predicted, output / "figure-5.png")
    return report


def _seed_subsets(total: int, random_seed: int) -> list[list[int]]:
    """Nested random subsets, half from the most memorable seeds and half from the least."""
    generator = np.random.default_rng(random_seed)
    halves = [generator.permutation(half) for half in np.array_split(np.arange(total), 2)]
    counts = [count for count in SEED_COUNTS if count < total]
    subsets = [sorted(int(i) for half in halves for i in half[: count // 2]) for count in counts]
    return [*subsets, list(range(total))]


def _figures(predictions: Sequence[Matrix], *truths: Matrix) -> list[str]:
    pairs = [(predicted, truth) for truth in truths for predicted in predictions]
    accuracies = [f"{metrics.gap_accuracy(*pair):.1f}" for pair in pairs]
    return accuracies + [f"{metrics.gap_mse(*pair):.5f}" for pair in pairs]


def _headings(methods: Sequence[str], scorers: str) -> list[str]:
    return [f"{m}<sup>{s}</sup> {each}" for m in ("A", "MSE") for s in scorers for each in methods]


def _tables(experiment: _Experiment, subsets: list[list[int]]) -> list[str]:
    every, shipped, methods = subsets[-1], experiment.alphas[0], ("baseline", "Selector")
    first, second, third = [], [], []
    for alpha in experiment.alphas:
        truths = [experiment.truth(scorer, alpha, every) for scorer in "ME"]
        for omega in OMEGAS:
            predictions = experiment.predict(alpha, omega, every)
            first.append([f"{alpha:g}", omega, *_figures(predictions, *truths)])
    backbones = list(experiment.features)
    for omega in OMEGAS:
        selectors = [experiment.predict(shipped, omega, every, each)[1] for each in backbones]
        second.append([omega, *_figures(selectors, experiment.truth("E", shipped, every))])
    for subset in subsets:
        predictions = experiment.predict(shipped, 0.5, subset)
        third.append([len(subset), *_figures(predictions, experiment.truth("E", shipped, subset))])
    names = [name.partition(".")[0] for name in backbones]
    return [
        table("Table 1: share of the gap table", ["α", "ω", *_headings(methods, "ME")], first),
        table(f"Table 2: backbones, at α {shipped:g}", ["ω", *_headings(names, "E")], second),
        table(
            f"Table 3: seeds, at α {shipped:g} and ω 0.5",
            ["Seeds", *_headings(methods, "E")],
            third,
        ),
    ]


def _figure_4(experiment: _Experiment, subsets: list[list[int]], path: Path) -> None:
    predictions = {
        len(each): experiment.predict(experiment.alphas[0], 0.5, each)[1] for each in subsets
    }

    def sorted_gaps(seeds: list[int], top: int) -> Matrix:
        truth = experiment.truth("E", experiment.alphas[0], seeds)
        return np.sort(metrics.top_gaps(predictions[len(seeds)], truth, top).mean(1))

    every = subsets[-1]
    tops = {"top 3": 3, "top 10": 10, "top 20": 20, "all": len(every)}
    panels = {
        "By the number of top seeds": {name: sorted_gaps(every, top) for name, top in tops.items()},
        "Top 10, by the number of seeds": {f"{len(s)} seeds": sorted_gaps(s, 10) for s in subsets},
    }
    plot_curves(panels, "Test photos, sorted", "Mean gap under E", path)


def _figure_5(
    judges: Judges,
    seeds: Sequence[scube.Seed],
    photos: Sequence[Path],
    predicted: Matrix,
    path: Path,
) -> None:
    """The photos were shuffled, so the first ones are a random draw."""
    tiles, columns = [], 1 + min(3, len(seeds))
    pipeline = scube.Pipeline(seeds=seeds)
    for photo, gains in zip(photos[:_SAMPLES], predicted, strict=False):
        best = [seeds[index] for index in np.argsort(-gains)[: columns - 1]]
        versions = s_cube_data.versions(pipeline, photo, best)
        scores = judges(judges.trunk.features(versions))["E"]
        for pixels, name, score in zip(
            versions, ["Original", *(s.name for s in best)], scores, strict=True
        ):
            tiles.append((Image.fromarray(pixels), f"{name}\nE: {score:.3f}"))
    write_image(scube.read_image(contact_sheet(tiles, 280, columns)), path)

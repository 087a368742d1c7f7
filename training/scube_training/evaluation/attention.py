"""The attention paper's experiment (its section 5)."""

import hashlib
from collections.abc import Callable
from functools import partial
from itertools import compress
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

import scube
from scube.files import atomic_write, write_bytes
from scube.progress import progress
from scube_plugins.attention.histograms import HISTOGRAMS
from scube_training.evaluation.descriptors import APPEARANCE, NAMED, describe
from scube_training.evaluation.observers import ObserverData, Trial, read_observer_data
from scube_training.evaluation.reporting import plot_curves, table
from scube_training.fit.svr import fit_svr, intersection_kernel
from scube_training.metrics import spearman, top_n_curve

DEEP = "Deep scorer"
HUMANS = "Other half of the observers"
_CURVE_LENGTH = 100
_HEADINGS = ["Features", "ρ", "Top-20", "Top-100", "Bottom-20", "Bottom-100"]


def evaluate(folder: Path, output: Path, trials: int = 25, labels: Path | None = None) -> str:
    """Write `attention.md` and the plots into `output`, and return the tables."""
    data = read_observer_data(folder, trials, labels)
    inputs = (folder.resolve(), len(data.pictures), labels, scube.__version__)
    work = output / "work" / hashlib.sha256(repr(inputs).encode()).hexdigest()[:12]
    features = _cached(work / "features.npz", partial(describe, data))
    predictions = {
        name: list(
            _cached(work / f"{name}, {trials}.npz", partial(_predict, values, data)).values()
        )
        for name, values in progress(features.items(), "Trials")
    }
    predictions[HUMANS] = [trial.first for trial in data.trials]

    everything = np.ones(len(data.pictures), bool)
    rows = [_row(name, each, data.trials, everything) for name, each in predictions.items()]
    report = table(
        f"{len(data.trials)} trials on halves of {len(everything)} pictures", _HEADINGS, rows
    )
    if data.unseen.sum() >= 8:
        deep = np.zeros(len(data.pictures))
        deep[data.unseen] = [scube.score(each) for each in compress(data.pictures, data.unseen)]
        compared = {DEEP: [deep] * len(data.trials), **predictions}
        names = [DEEP, f"{NAMED}, learned", "SHVF joint, learned", APPEARANCE, HUMANS]
        rows = [_row(name, compared[name], data.trials, data.unseen) for name in names]
        title = (
            f"The same test halves, cut to the {data.unseen.sum()} pictures new to the deep scorer"
        )
        report += "\n" + table(title, _HEADINGS, rows)
    write_bytes(output / "attention.md", report.encode())
    _plot(predictions, data.trials, output / "attention-curves.png")
    return report


def _cached(path: Path, compute: Callable[[], dict[str, np.ndarray]]) -> dict[str, np.ndarray]:
    if not path.exists():
        arrays = compute()
        with atomic_write(path, overwrite=True) as file:
            np.savez_compressed(file, allow_pickle=False, **arrays)
    with np.load(path) as stored:
        return dict(stored)


def _predict(histograms: NDArray[np.float32], data: ObserverData) -> dict[str, np.ndarray]:
    """For each trial, every picture's score from an SVR on the train half's first observers."""
    kernel = intersection_kernel(histograms[:, histograms.any(0)])
    kernel /= kernel.diagonal().mean()
    predictions = {}
    for number, trial in enumerate(data.trials):
        svr = fit_svr(kernel[np.ix_(trial.train, trial.train)], trial.first[trial.train])
        predictions[f"trial{number}"] = svr.predict(kernel[:, trial.train])
    return predictions


def _row(name: str, scores: list[np.ndarray], trials: list[Trial], usable: np.ndarray) -> list[str]:
    figures = []
    for predicted, trial in zip(scores, trials, strict=True):
        test = trial.test[usable[trial.test]]
        guess, truth = predicted[test], trial.second[test]
        ends = [top_n_curve(sign * guess, truth)[:n][-1] for sign in (1, -1) for n in (20, 100)]
        figures.append([spearman(guess, truth), *ends])
    correlation, *means = np.mean(figures, axis=0)
    return [name, f"{correlation:.3f}", *(f"{mean:.1%}" for mean in means)]


def _plot(predictions: dict[str, list[np.ndarray]], trials: list[Trial], path: Path) -> None:
    def curves(names: list[str]) -> dict[str, np.ndarray]:
        return {
            name: np.mean(
                [
                    top_n_curve(predicted[trial.test], trial.second[trial.test])[:_CURVE_LENGTH]
                    for predicted, trial in zip(predictions[name], trials, strict=True)
                ],
                axis=0,
            )
            for name in [HUMANS, *names]
        }

    shown = ("Object", "Scene", "SHVF joint", f"{NAMED}, no", f"{NAMED}, learned")
    objects = [name for name in predictions if name.startswith(shown)]
    panels = {"Figure 4: objects and attention": curves(objects)}
    for number, model in ((5, "itti"), (6, "cross-layer")):
        names = [f"SHVF {kind}, {model}" for kind in HISTOGRAMS]
        panels[f"Figure {number}: {model}"] = curves([*names, APPEARANCE])
    plot_curves(panels, "N", "Mean true score of the top N", path)

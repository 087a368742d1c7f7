"""Data for the attention paper's trials, where both pictures and observers are split in halves."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.io import loadmat

import scube
from scube.errors import one_line
from scube_plugins.attention.segmentation import Labels, segment
from scube_training.datasets import read_rated
from scube_training.fit.shvf import read_outlines
from scube_training.tables import read_table

_ISOLA_IMAGES = 2222


class Trial(NamedTuple):
    """`first` and `second` are every picture's score from each half of the observers."""

    train: NDArray[np.int_]
    test: NDArray[np.int_]
    first: NDArray[np.float64]
    second: NDArray[np.float64]


@dataclass(frozen=True)
class ObserverData:
    pictures: Sequence[Any]
    """Paths or arrays."""
    trials: list[Trial]
    unseen: NDArray[np.bool_]
    """Which pictures the shipped scorer was neither trained nor validated on."""
    classes: Sequence[Labels] | Path | None = None
    """Each pixel's object class: arrays, or a folder of label maps."""
    categories: list[str] | None = None

    def labelled_pictures(self) -> Iterator[tuple[scube.Pixels, Labels]]:
        for index, picture in enumerate(self.pictures):
            photo = scube.read_image(picture)
            image = photo.frames[0].proxy
            if self.classes is None:
                yield image, segment(image)
            elif isinstance(self.classes, Path):
                yield image, read_outlines(picture, photo, self.classes)
            else:
                yield image, self.classes[index]


def read_observer_data(folder: Path, trials: int, labels: Path | None = None) -> ObserverData:
    for root in (folder, folder / "Data"):
        if (root / "Random splits").is_dir():
            return _isola(root, trials)
    rated = read_rated(folder)
    halves = [[f"split{n}_half{half}" for half in (1, 2)] for n in range(1, trials + 1)]
    columns = {name: [name] for name in ["file", *(name for pair in halves for name in pair)]}
    rows = {row.cells["file"]: row for row in read_table(folder / "observer_halves.csv", columns)}
    if missing := [path.name for path in rated.paths if path.name not in rows]:
        raise scube.InputError(f"{folder / 'observer_halves.csv'} has no row for {missing[0]}")
    ordered = [rows[path.name] for path in rated.paths]
    made = []
    for number, pair in enumerate(halves):
        train, test = np.array_split(np.random.default_rng(number).permutation(len(ordered)), 2)
        first, second = (np.array([row.number(name) for row in ordered]) for name in pair)
        made.append(Trial(train, test, first, second))
    categories = [row.cells["category"] for row in ordered if "category" in row.cells] or None
    return ObserverData(rated.paths, made, np.array(rated.splits) == "test", labels, categories)


def _isola(root: Path, trials: int) -> ObserverData:
    def variable(file: str, name: str | None = None) -> np.ndarray:
        name = name or Path(file).name
        try:
            return loadmat(root / f"{file}.mat", variable_names=[name])[name]
        except Exception as error:  # scipy raises many kinds
            raise scube.InputError(
                f"{root / file}.mat: can't read {name}: {one_line(error)}"
            ) from error

    pictures = np.moveaxis(variable("Image data/target_images", "img"), -1, 0)[:_ISOLA_IMAGES]
    segments = variable("Image data/target_features", "segments")
    train, test = (
        variable(f"Random splits/image_{part}_indices").astype(int) - 1
        for part in ("train", "test")
    )
    first, second = (variable(f"Random splits/subject_hrs{half}") for half in (1, 2))
    return ObserverData(
        list(pictures),
        [Trial(*each) for each in zip(train, test, first, second, strict=False)][:trials],
        np.ones(len(pictures), bool),
        list(np.moveaxis(segments, -1, 0)[: len(pictures)].astype(np.int32)),
    )

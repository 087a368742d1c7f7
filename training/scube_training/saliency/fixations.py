"""Eye-tracking sets: a folder with `images/` and a `fixations.csv` of file, x and y."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from scube_training.splits import Split, split_of
from scube_training.tables import read_table


def read_fixations(folder: Path, split: Split) -> dict[Path, NDArray[np.float64]]:
    """For each picture of the split, its fixations as rows of x and y in [0, 1]."""
    points: dict[str, list[tuple[float, float]]] = {}
    for row in read_table(folder / "fixations.csv", {name: [name] for name in ("file", "x", "y")}):
        points.setdefault(row.cells["file"], []).append((row.number("x"), row.number("y")))
    return {
        folder / "images" / name: np.array(each)
        for name, each in points.items()
        if split_of(name) == split
    }

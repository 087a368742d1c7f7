"""How pictures are drawn, and the one rule that keeps test pictures out of all training."""

import hashlib
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, get_args

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy.sparse import coo_array, csgraph
from sklearn.neighbors import NearestNeighbors

import scube
from scube.progress import progress

Split = Literal["train", "validation", "test"]
SPLITS: tuple[Split, ...] = get_args(Split)

TEST_PERCENT = 17
VALIDATION_PERCENT = 7

_THUMBNAIL = (12, 12)
_COPY_ERROR = 0.04
"""Of a thumbnail's contrast: the most by which re-encoding or resizing moves it."""


def split_of(path: Path | str) -> Split:
    """It follows from the file's stem, so it holds when a set grows, moves or is re-encoded."""
    bucket = _hash(Path(path).stem) % 100
    if bucket < TEST_PERCENT:
        return "test"
    return "validation" if bucket < TEST_PERCENT + VALIDATION_PERCENT else "train"


def photo_groups(paths: Sequence[Path]) -> NDArray[np.int_]:
    """A number for each file, which the same photo has under any name, size or format."""
    images = (Image.fromarray(scube.read_pixels(p)) for p in progress(paths, "Finding copies"))
    small = np.array([each.resize(_THUMBNAIL, Image.Resampling.LANCZOS) for each in images], "f")
    contrasts, points = small.std((1, 2)).mean(1), small.reshape(len(paths), -1)
    distances, nearest = NearestNeighbors().fit(points).kneighbors(points, min(len(paths), 8))
    errors = distances / points.shape[1] ** 0.5
    rows, ranks = np.nonzero(errors <= _COPY_ERROR * contrasts[:, None] + 0.25)
    copies = coo_array((np.ones(len(rows)), (rows, nearest[rows, ranks])), shape=[len(paths)] * 2)
    return csgraph.connected_components(copies, directed=False)[1]


def sample(paths: Sequence[Path], limit: int | None) -> list[Path]:
    """A shuffled choice that only grows as `limit` does."""
    return sorted(paths, key=lambda path: _hash(f"sample {path.name}"))[:limit]


def balanced_odds(groups: NDArray[np.int_]) -> NDArray[np.float64]:
    """Each item's chance. A small group is drawn from more often than its size would have it."""
    odds = np.bincount(groups)[groups] ** -0.5
    return odds / odds.sum()


def _hash(text: str) -> int:
    return int(hashlib.sha256(os.fsencode(text)).hexdigest(), 16)

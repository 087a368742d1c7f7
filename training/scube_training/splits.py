"""How pictures are drawn, and the one rule that keeps test pictures out of all training."""

import hashlib
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import NDArray

Split = Literal["train", "validation", "test"]

TEST_PERCENT = 17
VALIDATION_PERCENT = 7


def split_of(path: Path | str) -> Split:
    """It follows from the file's stem, so it holds when a set grows, moves or is re-encoded."""
    bucket = _hash(Path(path).stem) % 100
    if bucket < TEST_PERCENT:
        return "test"
    return "validation" if bucket < TEST_PERCENT + VALIDATION_PERCENT else "train"


def sample(paths: Sequence[Path], limit: int | None) -> list[Path]:
    """A shuffled choice that only grows as `limit` does."""
    return sorted(paths, key=lambda path: _hash(f"sample {path.name}"))[:limit]


def balanced_odds(groups: NDArray[np.int_]) -> NDArray[np.float64]:
    """Each item's chance. A small group is drawn from more often than its size would have it."""
    odds = np.bincount(groups)[groups] ** -0.5
    return odds / odds.sum()


def _hash(text: str) -> int:
    return int(hashlib.sha256(os.fsencode(text)).hexdigest(), 16)

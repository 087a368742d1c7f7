"""A study's folder, and the file that describes it."""

import json
import os
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from scube import InputError
from scube.errors import one_line
from scube_study import design
from scube_study.design import Integers

VERSION = 1
"""Of the whole folder: study.json, the pictures and the databases."""
MANIFEST = "study.json"
CONSENT = "consent.txt"

Folder = str | os.PathLike[str]


@dataclass(frozen=True)
class Entry:
    """One photo of a study."""

    source: str
    predicted: list[float]
    """The scorer's score for the original, and for the edit if there is one."""
    filler_only: bool = False
    """True for a photo that scube would leave alone, and edited only so that it blends in."""
    seed: str | None = None


@dataclass(frozen=True, eq=False)
class Study:
    folder: Path
    id: str
    photos: list[Entry] = field(repr=False)
    sequences: Integers = field(repr=False)
    """Games × trials, of picture numbers. Each row opens with the practice."""
    skipped: dict[str, str] = field(default_factory=dict, repr=False)
    """The files that were left out, each with the reason."""
    show_ms: int = design.SHOW_MS
    gap_ms: int = design.GAP_MS

    @classmethod
    def open(cls, folder: Folder) -> Study:
        path = Path(folder, MANIFEST)
        if not path.is_file():
            raise InputError(f"{folder} holds no study; make one with `scube study make`")
        try:
            stored = json.loads(path.read_bytes())
            if (version := stored.pop("version")) == VERSION:
                stored["photos"] = [Entry(**each) for each in stored["photos"]]
                stored["sequences"] = np.array(stored["sequences"], np.int64)
                return cls(Path(folder), **stored)
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise InputError(f"{path} is damaged ({one_line(error)}); restore a copy") from error
        raise InputError(f"{path} is of version {version}, not {VERSION}; upgrade scube")

    def save(self) -> None:
        stored = {"version": VERSION, **asdict(self), "sequences": self.sequences.tolist()}
        del stored["folder"]
        (self.folder / MANIFEST).write_text(json.dumps(stored))

    @property
    def has_edits(self) -> bool:
        return len(self.photos[0].predicted) == 2

    @property
    def trials(self) -> int:
        return self.sequences.shape[1]

    @property
    def minutes(self) -> float:
        return self.trials * (self.show_ms + self.gap_ms) / 60_000

    @cached_property
    def tested(self) -> NDArray[np.bool_]:
        """Which photos are targets in some game."""
        targets = self.sequences[self.lags >= design.TARGET_LAGS[0]] // 2
        return np.bincount(targets, minlength=len(self.photos)) > 0

    @cached_property
    def lags(self) -> Integers:
        return design.lags_of(self.sequences)

    @cached_property
    def repeats(self) -> NDArray[np.bool_]:
        return design.repeats_of(self.lags)


def picture_file(picture: int) -> str:
    """Both versions share a stem, so that training keeps them on one side of its split."""
    return f"pictures/{'edited' if picture % 2 else 'original'}/{picture // 2:05}.jpg"

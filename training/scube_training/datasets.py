"""Photos and human scores, in the layouts that they are distributed in."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from scube import InputError
from scube.errors import missing_file
from scube.images.folders import find_images
from scube_training.splits import SPLITS, Split, photo_groups, split_of
from scube_training.tables import Row, read_table, read_text

_FILE_HEADINGS = ("file", "filename", "file_name", "image", "image_file", "path", "photo")
_SCORE_HEADINGS = ("score", "rating", "memorability", "stars")
_MEMCAT_TABLE = "memcat_image_data.csv"
_MEMCAT_SCORE = "memorability_w_fa_correction"
_LAMEM_SPLITS: dict[str, Split] = {"train": "train", "val": "validation", "test": "test"}


@dataclass(frozen=True)
class RatedSet:
    name: str
    paths: list[Path]
    scores: NDArray[np.float32]
    """In [0, 1]. Ratings on another scale are stretched from their lowest to their highest."""
    splits: list[Split]

    def only(self, *splits: Split) -> RatedSet:
        return self.take([index for index, split in enumerate(self.splits) if split in splits])

    def distinct(self) -> RatedSet:
        """One row for each photo, with the mean score of its copies. It reads every picture."""
        return self.merged(photo_groups(self.paths))

    def merged(self, groups: NDArray[np.int_]) -> RatedSet:
        """One row for each group, which is held out if any of its rows is."""
        last_word = sorted(range(len(groups)), key=lambda row: SPLITS.index(self.splits[row]))
        rows = sorted({groups[row]: row for row in last_word}.values())
        means = np.bincount(groups, self.scores)[groups] / np.bincount(groups)[groups]
        return replace(self.take(rows), scores=means[rows].astype(np.float32))

    def take(self, indices: Iterable[int]) -> RatedSet:
        rows = list(indices)
        return RatedSet(
            self.name,
            [self.paths[row] for row in rows],
            self.scores[rows],
            [self.splits[row] for row in rows],
        )


def pooled(sets: Sequence[RatedSet]) -> tuple[list[Path], NDArray[np.float32], NDArray[np.int_]]:
    """All the sets' pictures, their scores, and the index of each one's set."""
    paths = [path for each in sets for path in each.paths]
    membership = np.repeat(np.arange(len(sets)), [len(each.paths) for each in sets])
    return paths, np.concatenate([each.scores for each in sets]), membership


def find_photos(folders: Iterable[Path], *splits: Split) -> list[Path]:
    """The pictures in `folders`; with `splits`, only those that belong to them."""
    folders = list(folders)
    paths = [path for folder in folders for path in find_images(folder)]
    paths = [path for path in paths if not splits or split_of(path) in splits]
    if folders and not paths:
        raise InputError(f"found no photos to use in {', '.join(map(str, folders))}")
    return paths


def read_rated(source: Path) -> RatedSet:
    """LaMem's folder, MemCat's, a CSV of file and score, or a folder that holds such a CSV.

    A file with several rows, as from several raters, gets their mean.
    """
    if not source.exists():
        raise missing_file(source)
    folder = source if source.is_dir() else source.parent
    if source.is_dir() and (folder / "splits" / "train_1.txt").exists():
        return _lamem(folder)
    table = _table_in(folder) if source.is_dir() else source
    if table.name == _MEMCAT_TABLE:
        return _memcat(table)
    rows = read_table(table, {"file": _FILE_HEADINGS, "score": _SCORE_HEADINGS})
    return _rated(folder, rows)


def _table_in(folder: Path) -> Path:
    tables = sorted(path for path in folder.iterdir() if path.suffix.lower() == ".csv")
    usual = [path for path in tables if path.name.lower() in (_MEMCAT_TABLE, "scores.csv")]
    if len(usual or tables) != 1:
        found = ", ".join(path.name for path in tables) or "none"
        raise InputError(f"{folder}: expected one CSV of file and score, found {found}; name it")
    return (usual or tables)[0]


def _lamem(folder: Path) -> RatedSet:
    """The first of LaMem's five splits."""
    rows, splits = [], []
    for name, split in _LAMEM_SPLITS.items():
        path = folder / "splits" / f"{name}_1.txt"
        for number, line in enumerate(read_text(path).splitlines(), 1):
            if line.strip():
                file, score = [*line.split(None, 1), ""][:2]
                rows.append(Row(f"{path}, line {number}", {"file": file, "score": score.strip()}))
                splits.append(split)
    return _rated(folder, rows, splits)


def _memcat(table: Path) -> RatedSet:
    parts = ("category", "subcategory", "image_file")
    rows = read_table(table, {"score": [_MEMCAT_SCORE], **{part: [part] for part in parts}})
    for row in rows:
        row.cells["file"] = "/".join(["MemCat", *(row.cells[part] for part in parts)])
    return _rated(table.parent, rows)


def _rated(folder: Path, rows: list[Row], splits: list[Split] | None = None) -> RatedSet:
    if not rows:
        raise InputError(f"{folder}: the table has no ratings")
    scores = np.array([row.number("score") for row in rows])
    if np.ptp(scores) == 0:
        raise InputError(f"{rows[0].place}: every score is the same, so there is nothing to learn")
    if scores.min() < 0 or scores.max() > 1:
        scores = (scores - scores.min()) / np.ptp(scores)
    paths = _locate(folder, rows)
    splits = splits or [split_of(path) for path in paths]
    rated = RatedSet(folder.resolve().name, paths, scores.astype(np.float32), splits)
    return rated.merged(np.unique([str(path.resolve()) for path in paths], return_inverse=True)[1])


def _locate(folder: Path, rows: list[Row]) -> list[Path]:
    """Each row's picture: by its path from the table, or by its name in any letter case."""
    by_name: dict[str, list[Path]] = {}
    for path in find_images(folder):
        by_name.setdefault(path.name.casefold(), []).append(path)
    paths = []
    for row in rows:
        name = row.cells["file"].replace("\\", "/")
        ending = f"/{name.casefold().removeprefix('./')}"
        candidates = by_name.get(ending.rpartition("/")[2], [])
        matches = [path for path in candidates if f"/{path.as_posix().casefold()}".endswith(ending)]
        if (folder / name).is_file():
            matches = [folder / name]
        if len(matches) != 1:
            problem = "matches several pictures" if matches else f"is not in {folder}"
            raise InputError(f"{row.place}: {name!r} {problem}")
        paths.append(matches[0])
    return paths

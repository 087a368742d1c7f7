"""The gap table, stored as an SQLite file. It holds gains, which S-cube's equation 2 calls gaps."""

import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from scube import InputError
from scube.errors import missing_file
from scube_training.metrics import average_gaps

TABLE_FORMAT = 1

_SCHEMA = f"""
BEGIN;
CREATE TABLE made_by (key TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE photos (digest TEXT PRIMARY KEY, path TEXT NOT NULL);
CREATE TABLE seeds (fingerprint TEXT PRIMARY KEY, name TEXT NOT NULL);
CREATE TABLE gaps (
    photo TEXT REFERENCES photos, seed TEXT REFERENCES seeds,
    gain REAL NOT NULL, strength REAL NOT NULL, fidelity REAL, appeal REAL,
    PRIMARY KEY (photo, seed)
) WITHOUT ROWID;
PRAGMA user_version = {TABLE_FORMAT};
COMMIT;
"""


class Gap(NamedTuple):
    fingerprint: str
    name: str
    gain: float
    strength: float
    fidelity: float | None
    appeal: float | None = None


@dataclass(frozen=True)
class Gaps:
    """A whole table. Pairs that were never measured are NaN."""

    made_by: dict[str, str]
    digests: list[str]
    paths: list[Path]
    fingerprints: list[str]
    names: list[str]
    gains: NDArray[np.float32]
    strengths: NDArray[np.float32]
    """0 where no strength passed the floors."""
    appeals: NDArray[np.float32]
    """The change in predicted appeal, where the search measured it."""

    @property
    def selector_metadata(self) -> dict[str, Any]:
        """What a selector must record of the table that it learns from."""
        return {
            "objective": self.made_by["objective"],
            "seeds": self.names,
            "fingerprints": self.fingerprints,
            "average_gains": average_gaps(self.gains).astype(float).round(5).tolist(),
        }


class GapTable:
    """Photos are known by their content and seeds by their fingerprint, so both can be added."""

    def __init__(self, path: Path, made_by: Mapping[str, str] | None = None) -> None:
        """With `made_by`, the table is created, or checked to come from the same models."""
        self.path = path
        if made_by is None and not path.is_file():
            raise missing_file(path)
        path.parent.mkdir(parents=True, exist_ok=True)
        with self._database() as database:
            if made_by and not database.execute("SELECT 1 FROM sqlite_master").fetchone():
                database.executescript(_SCHEMA)
            (version,) = database.execute("PRAGMA user_version").fetchone()
            if version != TABLE_FORMAT:
                raise InputError(f"{path}: not a gap table of format {TABLE_FORMAT}")
            columns = [name for _, name, *_ in database.execute("PRAGMA table_info(gaps)")]
            # The first tables had no such column. One that is only read is left as it is.
            if made_by and "appeal" not in columns:
                database.execute("ALTER TABLE gaps ADD COLUMN appeal REAL")
            self._appeal = "appeal" if made_by or "appeal" in columns else "NULL"
            database.executemany(
                "INSERT OR IGNORE INTO made_by VALUES (?, ?)", (made_by or {}).items()
            )
            self.made_by = dict(database.execute("SELECT key, value FROM made_by"))
            if changed := [
                key for key, value in (made_by or {}).items() if self.made_by[key] != value
            ]:
                raise InputError(f"{path} was made with another {changed[0]}; use a new file")

    def measured(self, digest: str, path: Path) -> set[str]:
        """The fingerprints of the seeds that this photo has entries for. Notes where it is now."""
        with self._database() as database:
            place = str(path.absolute())
            database.execute(
                "UPDATE photos SET path = ?1 WHERE digest = ?2 AND path != ?1", (place, digest)
            )
            return {
                seed
                for (seed,) in database.execute("SELECT seed FROM gaps WHERE photo = ?", (digest,))
            }

    def add(self, digest: str, path: Path, gaps: Iterable[Gap]) -> None:
        """One photo's entries land together, or not at all."""
        with self._database() as database:
            database.execute(
                "INSERT OR IGNORE INTO photos VALUES (?, ?)", (digest, str(path.absolute()))
            )
            for gap in gaps:
                database.execute("INSERT OR IGNORE INTO seeds VALUES (?, ?)", gap[:2])
                row = (digest, gap.fingerprint, *gap[2:])
                database.execute("INSERT OR REPLACE INTO gaps VALUES (?, ?, ?, ?, ?, ?)", row)

    def read(self) -> Gaps:
        with self._database() as database:
            photos = dict(database.execute("SELECT digest, path FROM photos ORDER BY digest"))
            seeds = dict(database.execute("SELECT fingerprint, name FROM seeds ORDER BY name, 1"))
            rows = {digest: row for row, digest in enumerate(photos)}
            columns = {fingerprint: column for column, fingerprint in enumerate(seeds)}
            values = np.full((3, len(photos), len(seeds)), np.nan, np.float32)
            entries = database.execute(
                f"SELECT photo, seed, gain, strength, {self._appeal} FROM gaps"
            )
            for photo, seed, *entry in entries:
                values[:, rows[photo], columns[seed]] = entry
            paths = [Path(path) for path in photos.values()]
        if not np.isfinite(values[0]).any() or "objective" not in self.made_by:
            raise InputError(f"{self.path} has no entries; raise --omega, or add photos")
        names = list(seeds.values())
        return Gaps(self.made_by, list(photos), paths, list(seeds), names, *values)

    @contextmanager
    def _database(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self.path)) as database, database:
                yield database
        except InputError:
            raise
        except (sqlite3.Error, KeyError, TypeError, ValueError) as error:
            raise InputError(f"{self.path}: not a usable gap table: {error}") from error

"""Players and their answers, in SQLite. People and made-up players never share a file."""

import secrets
import sqlite3
import time
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from scube import InputError
from scube_study.design import Integers
from scube_study.study import Study

_ABANDONED_AFTER_SECONDS = 1800
_CODE_LETTERS = "ACDEFHJKMNPRTWXY"  # none looks like another, or makes a spreadsheet see a number
_SCHEMA = """
BEGIN;
CREATE TABLE IF NOT EXISTS origin AS SELECT '{origin}' AS origin;
CREATE TABLE IF NOT EXISTS players (
    player INTEGER PRIMARY KEY, participant TEXT NOT NULL UNIQUE, token TEXT NOT NULL UNIQUE,
    code TEXT NOT NULL, sequence INTEGER NOT NULL, joined REAL NOT NULL
);
CREATE TABLE IF NOT EXISTS answers (
    player INTEGER NOT NULL REFERENCES players, trial INTEGER NOT NULL,
    onset_ms REAL, shown_ms REAL, gap_ms REAL, pressed_ms REAL, focused INTEGER,
    PRIMARY KEY (player, trial)
) WITHOUT ROWID;
COMMIT;
"""

Row = tuple[int, float | None, float | None, float | None, float | None, float | None]
"""A trial's number, then the columns of `Answers` from `onset_ms` on."""


class Player(NamedTuple):
    player: int
    token: str
    code: str
    sequence: int


@dataclass(frozen=True, eq=False)
class Answers:
    """The arrays after `sequences` are players × trials, and NaN where nothing is known."""

    participants: list[str]
    codes: list[str]
    sequences: Integers
    onset_ms: NDArray[np.float64]
    shown_ms: NDArray[np.float64]
    gap_ms: NDArray[np.float64]
    pressed_ms: NDArray[np.float64]
    focused: NDArray[np.float64]

    @property
    def finished(self) -> NDArray[np.bool_]:
        return np.isfinite(self.onset_ms[:, -1])


def database(study: Study, simulated: bool) -> Path:
    return study.folder / ("simulated.sqlite" if simulated else "responses.sqlite")


class Store:
    """Each write is on the disk when it returns. Use it from one thread at a time."""

    def __init__(self, study: Study, simulated: bool = False) -> None:
        self._study, path = study, database(study, simulated)
        origin = f"{'simulated players' if simulated else 'people'} of study {study.id}"
        try:
            self._db = sqlite3.connect(path, timeout=30, check_same_thread=False)
            self._db.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;")
            self._db.executescript(_SCHEMA.format(origin=origin.replace("'", "''")))
            (found,) = self._db.execute("SELECT origin FROM origin").fetchone()
        except sqlite3.Error as error:
            raise InputError(f"can't use {path}: {error}") from error
        if found != origin:
            self.close()
            raise InputError(f"{path} holds {found}, not {origin}; move it away")

    def close(self) -> None:
        self._db.close()

    def find(self, *, token: str = "", participant: str = "") -> Player | None:
        found = self._db.execute(
            "SELECT player, token, code, sequence FROM players WHERE token = ? OR participant = ?",
            (token, participant),
        ).fetchone()
        return found and Player(*found)

    def join(self, participant: str) -> Player:
        """A new player, who gets the first of the least played sequences.

        Games that were abandoned don't count, so that the next players restore the balance.
        """
        played = self._db.execute(
            """SELECT sequence FROM players WHERE joined > ? OR EXISTS
            (SELECT 1 FROM answers WHERE answers.player = players.player AND trial = ?)""",
            (time.time() - _ABANDONED_AFTER_SECONDS, self._study.trials - 1),
        )
        uses = np.bincount([each for (each,) in played], minlength=len(self._study.sequences))
        code = "".join(secrets.choice(_CODE_LETTERS) for _ in range(8))
        with self._db:
            return self._add(participant, code, int(uses.argmin()))

    def record(self, player: Player, rows: Iterable[Row]) -> None:
        """A trial that has only begun has no `shown_ms`. Its first full answer stands for good."""
        with self._db:
            self._record(player, rows)

    def next_trial(self, player: Player) -> int:
        query = "SELECT coalesce(max(trial) + 1, 0) FROM answers WHERE player = ?"
        return self._db.execute(query, (player.player,)).fetchone()[0]

    def replace_all(self, answers: Answers) -> None:
        times = (answers.onset_ms, answers.shown_ms, answers.gap_ms, answers.pressed_ms)
        with self._db:
            self._db.execute("DELETE FROM answers")
            self._db.execute("DELETE FROM players")
            for at, participant in enumerate(answers.participants):
                player = self._add(participant, answers.codes[at], int(answers.sequences[at]))
                columns = [each[at].tolist() for each in (*times, answers.focused)]
                self._record(player, zip(range(self._study.trials), *columns, strict=True))

    def read(self) -> Answers:
        with self._db:
            self._db.execute("BEGIN")  # one snapshot, though the game may be running
            players = self._db.execute(
                "SELECT player, participant, code, sequence FROM players ORDER BY player"
            ).fetchall()
            rows = self._db.execute("SELECT * FROM answers JOIN players USING (player)")
            table = np.array([row[:7] for row in rows], float).reshape(-1, 7)
        numbers, participants, codes, sequences = ([row[at] for row in players] for at in range(4))
        columns = np.full((5, len(players), self._study.trials), np.nan)
        columns[:, np.searchsorted(numbers, table[:, 0]), table[:, 1].astype(int)] = table[:, 2:].T
        return Answers(participants, codes, np.array(sequences, np.int64), *columns)

    def _add(self, participant: str, code: str, sequence: int) -> Player:
        token = secrets.token_hex(16)
        (number,) = self._db.execute(
            "INSERT INTO players VALUES (NULL, ?, ?, ?, ?, ?) RETURNING player",
            (participant, token, code, sequence, time.time()),
        ).fetchone()
        return Player(number, token, code, sequence)

    def _record(self, player: Player, rows: Iterable[Row]) -> None:
        self._db.executemany(
            """INSERT INTO answers VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET
            shown_ms = excluded.shown_ms, gap_ms = excluded.gap_ms,
            pressed_ms = excluded.pressed_ms, focused = excluded.focused
            WHERE shown_ms IS NULL AND onset_ms = excluded.onset_ms""",
            ((player.player, *row) for row in rows),
        )

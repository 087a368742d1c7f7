"""Remembers what made each output in a folder, so that a batch can carry on."""

import hashlib
import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from scube.errors import OutputError

JOURNAL = ".scube-journal"


class Entry(NamedTuple):
    """One output. All but the names and the figures are digests, so no input's path is kept."""

    output: str
    content: str
    photo: str
    settings: str
    figures: dict[str, Any]
    origin: str
    """Where the photo was."""
    wanted: str
    """The name that mirrors the photo's."""
    name: str
    """The name that it got, before any aspect was added."""


class Journal:
    """One JSON line for each output, added just before the output gets its name.

    A line counts only while the output's content matches it. Several runs may add at once.
    """

    def __init__(self, folder: Path) -> None:
        self._path = folder / JOURNAL
        self._read_to = 0
        self._entries: dict[tuple[str, str], Entry] = {}

    def entries(self) -> list[Entry]:
        """Oldest first."""
        self._catch_up()
        return list(self._entries.values())

    def find(self, output: str) -> Entry | None:
        """What made the file that now has this name."""
        content = digest_of_file(self._path.parent / output)
        self._catch_up()
        return self._entries.get((output, content or ""))

    def add(self, entry: Entry) -> None:
        if self._entries.get((entry.output, entry.content)) == entry:
            return
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with self._path.open("ab", buffering=0) as file:
                file.write(f"\n{json.dumps(entry._asdict())}\n".encode())
        except OSError as error:
            raise OutputError(f"can't write {self._path}: {error.strerror}") from error

    def _catch_up(self) -> None:
        with suppress(OSError), self._path.open("rb") as file:
            file.seek(self._read_to)
            for line in file:
                if not line.endswith(b"\n"):
                    break
                self._read_to += len(line)
                with suppress(ValueError, TypeError):  # cut short by a kill
                    entry = Entry(**json.loads(line))
                    self._entries.pop((entry.output, entry.content), None)
                    self._entries[entry.output, entry.content] = entry


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]


def digest_of_file(path: Path) -> str | None:
    """Read afresh each time: a file can change and keep its size and date."""
    try:
        return digest(path.read_bytes()) if path.is_file() else None
    except OSError, ValueError:
        return None


def origin_of(source: Path) -> str:
    return digest(os.fsencode(os.path.abspath(source)))  # noqa: PTH100 (links stay apart)

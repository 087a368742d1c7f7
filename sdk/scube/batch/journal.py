"""Remembers which outputs in a folder are finished, so that a batch can carry on."""

import json
from pathlib import Path
from typing import Any

from scube.batch.plan import Task
from scube.errors import OutputError

JOURNAL = ".scube-journal"


class Journal:
    """One JSON line for each output, added just before the output gets its name.

    A line counts only while the input, the settings and the output's size still match it.
    """

    def __init__(self, folder: Path, settings: str) -> None:
        self._path = folder / JOURNAL
        self._settings = settings
        self._lines: dict[str, bytes] = {}
        for line in self._path.read_bytes().splitlines() if self._path.is_file() else []:
            try:
                self._lines[json.loads(line)["output"]] = line
            except (ValueError, KeyError, TypeError):
                continue  # cut short by a kill

    def finished(self, task: Task) -> dict[str, Any] | None:
        """The figures of the task's output, if an earlier run wrote it."""
        entry = json.loads(self._lines.get(self._key(task), b"{}"))
        try:
            current = entry.get("stamp") == self._stamp(task, task.output.stat().st_size)
        except OSError:
            return None
        return entry.get("figures") if current else None

    def add(self, task: Task, size: int, figures: dict[str, Any]) -> None:
        try:
            entry = {
                "output": self._key(task),
                "stamp": self._stamp(task, size),
                "figures": figures,
            }
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with self._path.open("a", encoding="ascii") as file:
                file.write(f"\n{json.dumps(entry)}")
        except OSError as error:
            raise OutputError(f"can't write {self._path}: {error.strerror}") from error

    def _key(self, task: Task) -> str:
        return task.output.relative_to(self._path.parent).as_posix()

    def _stamp(self, task: Task, output_size: int) -> list[Any]:
        source = task.source.stat()
        return [self._settings, source.st_size, source.st_mtime_ns, output_size]

"""A batch's CSV report."""

import csv
import io
import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from scube.errors import OR_OVERWRITE, OutputError
from scube.files import write_bytes

_FORMULA_STARTS = ("=", "+", "-", "@")
_DECIMALS = 4
_ENCODING = "utf-8-sig"
"""Excel needs the mark to read UTF-8."""


class Report:
    """Checks its path before any work is done, and is written whole at the end.

    Without `overwrite` a report may only grow, as when a run is repeated after new photos have
    arrived: every result in the earlier one must come again.
    """

    def __init__(
        self, path: Path, columns: Sequence[str], files: Sequence[str], overwrite: bool
    ) -> None:
        if path.suffix.lower() != ".csv":
            raise OutputError(f"{path}: a report is a .csv file; for JSON, use --json > FILE")
        if os.path.realpath(path) in {os.path.realpath(each) for each in files if "\0" not in each}:
            raise OutputError(f"{path} is an input; give the report another name")
        refuse_unwritable(path)
        self._path, self._columns = path, [*columns, "error"]
        self._records: list[Mapping[str, Any]] = []
        self._replaces = overwrite or os.path.lexists(path)
        self._earlier: list[list[str]] = []
        if self._replaces and not overwrite:
            header, *rows = _rows(path.read_bytes()) or [[]]
            self._earlier = [row for row in rows if row and not row[-1]]
            coming = {row[0] for row in _rows(csv_report(({"file": f} for f in files), ["file"]))}
            if header != self._columns or any(row[0] not in coming for row in rows if row):
                raise self._in_the_way()

    def add(self, record: Mapping[str, Any]) -> None:
        self._records.append(record)

    def write(self) -> None:
        content = csv_report(self._records, self._columns)
        if not set(map(tuple, self._earlier)) <= set(map(tuple, _rows(content))):
            raise self._in_the_way()
        write_bytes(self._path, content, overwrite=self._replaces)

    def _in_the_way(self) -> OutputError:
        return OutputError(
            f"{self._path} exists, with other results; choose another name, {OR_OVERWRITE}"
        )


def refuse_unwritable(path: Path) -> None:
    """A report is written last, so this finds out before the work is done."""
    folder = next(each for each in path.absolute().parents if each.exists())
    if path.is_dir() or not folder.is_dir() or not os.access(folder, os.W_OK):
        raise OutputError(f"can't write {path}; choose another place")


def csv_report(records: Iterable[Mapping[str, Any]], columns: Sequence[str]) -> bytes:
    """Safe to open in a spreadsheet: no file name becomes a formula, in any locale."""
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(columns)
    writer.writerows([_cell(record.get(column)) for column in columns] for record in records)
    return text.getvalue().encode(_ENCODING, errors="backslashreplace")


def _rows(content: bytes) -> list[list[str]]:
    try:
        return list(csv.reader(io.StringIO(content.decode(_ENCODING), newline="")))
    except UnicodeError, csv.Error:
        return []


def _cell(value: Any) -> Any:
    if isinstance(value, float):
        return round(value, _DECIMALS)
    if isinstance(value, list | tuple):
        value = ", ".join(map(str, value))
    if not isinstance(value, str):
        return value
    # Where semicolons separate cells, a spreadsheet may start a new cell after one.
    pieces = value.split(";")
    return ";".join(f"'{each}" if _could_be_formula(each) else each for each in pieces)


def _could_be_formula(text: str) -> bool:
    return text.startswith(("\t", "\r", "\n")) or text.lstrip(' "').startswith(_FORMULA_STARTS)

"""CSV files as people and spreadsheets save them."""

import csv
import io
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from scube import InputError

_SEPARATORS = ",;\t|"
_TITLE_LINES = 20
_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?", re.IGNORECASE | re.ASCII)


@dataclass(frozen=True)
class Row:
    place: str
    """The file and line, for messages."""
    cells: dict[str, str]

    def number(self, column: str) -> float:
        """Reads 0.5, 0,5 and 50%. Scores have no thousands, so a comma is a decimal mark."""
        text = self.cells[column].replace("−", "-")
        digits = text.removesuffix("%").strip()
        if not _NUMBER.fullmatch(digits) or math.isinf(value := float(digits.replace(",", "."))):
            raise InputError(f"{self.place}: {column} {text!r} is not a number")
        return value / 100 if text.endswith("%") else value


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}, line {line}: not UTF-8 text; save it as CSV UTF-8") from error


def read_table(path: Path, required: Mapping[str, Sequence[str]]) -> list[Row]:
    """The rows under the header. `required` gives each needed column's accepted headings.

    Required cells are keyed by their name, and the others by their lower-cased heading.
    """
    text = read_text(path)
    try:
        for separator in _SEPARATORS:
            reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
            for _, cells in zip(range(_TITLE_LINES), reader, strict=False):
                headings = [re.sub(r"[\s_-]+", "_", cell.strip().lower()) for cell in cells]
                if all(set(accepted) & set(headings) for accepted in required.values()):
                    names = _column_names(headings, required, f"{path}, line {reader.line_num}")
                    rows = [_row(f"{path}, line {reader.line_num}", names, c) for c in reader]
                    return [
                        row for row in rows if any(row.cells.values()) and not _heads(row, names)
                    ]
    except csv.Error as error:
        raise InputError(f"{path}, line {reader.line_num}: {error}") from error
    wanted = " and ".join(f"{name!r}" for name in required)
    raise InputError(f"{path}, line 1: no header row with the columns {wanted}")


def _column_names(
    headings: list[str], required: Mapping[str, Sequence[str]], place: str
) -> list[str]:
    names = list(headings)
    for name, accepted in required.items():
        matches = [i for i, heading in enumerate(headings) if heading == name] or [
            i for i, heading in enumerate(headings) if heading in accepted
        ]
        if len(matches) > 1:
            raise InputError(f"{place}: several columns could be {name!r}; give only one that name")
        names[matches[0]] = name
    return names


def _row(place: str, names: list[str], cells: list[str]) -> Row:
    cells = [cell.strip() for cell in cells]
    named = max(index for index, name in enumerate(names) if name) + 1
    if any(cells[named:]):
        raise InputError(
            f"{place}: more cells than the header has; "
            "with decimal commas, separate the columns with semicolons"
        )
    return Row(place, dict(zip(names, cells + [""] * len(names), strict=False)))


def _heads(row: Row, names: list[str]) -> bool:
    """Whether the row repeats the header, as where two exports were pasted together."""
    return [cell.lower() for cell in row.cells.values()] == names

"""A batch's CSV report."""

import csv
import io
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

_FORMULA_STARTS = ("=", "+", "-", "@")


def csv_report(records: Iterable[Mapping[str, Any]], columns: Sequence[str]) -> bytes:
    """Safe to open in a spreadsheet: no file name becomes a formula, in any locale."""
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(columns)
    writer.writerows([_as_text(record.get(column)) for column in columns] for record in records)
    return text.getvalue().encode("utf-8-sig", errors="backslashreplace")


def _as_text(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    # Where semicolons separate cells, a spreadsheet may start a new cell after one.
    pieces = value.split(";")
    return ";".join(f"'{each}" if _could_be_formula(each) else each for each in pieces)


def _could_be_formula(text: str) -> bool:
    return text.startswith(("\t", "\r", "\n")) or text.lstrip(' "').startswith(_FORMULA_STARTS)

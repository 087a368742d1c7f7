"""What commands print and draw. Results go to stdout; errors and progress go to stderr."""

import io
import json
import sys
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import typer

import scube
from scube.files import write_bytes
from scube.progress import progress

if TYPE_CHECKING:
    from PIL.Image import Image

    from scube.batch.report import Report


def tolerate_any_code_page() -> None:
    """On Windows, redirected output is in a code page that lacks most letters."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


def printable(text: str) -> str:
    """File and seed names stay text: they can't break a line or steer the terminal."""
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)


def emit(record: Mapping[str, Any], text: str, as_json: bool) -> None:
    typer.echo(json.dumps(record) if as_json else printable(text))


def note(text: str) -> None:
    typer.echo(printable(text), err=True)


def fail(message: str) -> None:
    note(f"error: {message}")


def fail_record(record: Mapping[str, Any]) -> None:
    named = record["file"] in record["error"]
    fail(record["error"] if named else "{file}: {error}".format_map(record))


def emit_records(
    records: Iterable[dict[str, Any]],
    describe: Callable[[dict[str, Any]], str],
    as_json: bool,
    report: Report | None = None,
) -> None:
    """Print each record as it comes. The exit status is 1 if any file failed."""
    failed = False
    for record in progress(records, "Photos"):
        if "error" in record:
            failed = True
            fail_record(record)
        if as_json or "error" not in record:
            emit(record, "" if as_json else describe(record), as_json)
        if report:
            report.add(record)
    if report:
        report.write()
    if failed:
        raise typer.Exit(1)


def save_picture(picture: Image, output: Path, overwrite: bool, source: Path | None = None) -> None:
    """A drawing is as private as the photo `source` that it shows."""
    from scube.images.write import encode_image, format_for

    content = encode_image(scube.read_image(picture), format_for(output.name)).content
    write_bytes(output, content, overwrite=overwrite, source=source)

"""What the commands for many photos share."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from typer import Argument

from scube.batch.report import Report

# Not Paths, because an empty one would mean the working folder.
Entries = Annotated[list[str], Argument(metavar="FILE_OR_DIR", help="Photos, or whole trees.")]


def open_report(
    path: Path | None, columns: Sequence[str], files: Sequence[str], overwrite: bool
) -> Report | None:
    return Report(path, columns, files, overwrite) if path else None

"""`scube audit`."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option

import scube
from scube.batch.report import refuse_unwritable
from scube.cli import options
from scube.cli.options import build_pipeline, given
from scube.cli.output import emit, fail_record
from scube.cli.photos.shared import Entries
from scube.files import refuse_existing
from scube.progress import progress


def audit(
    inputs: Entries,
    output: Annotated[Path, Option("--output", "-o", metavar="PAGE.html", help="Where to write.")],
    show: Annotated[
        int | None, Option(min=1, help="How many of the weakest and strongest.  [default: 12]")
    ] = None,
    seeds: options.Seeds = None,
    scorers: options.Scorers = None,
    overwrite: options.Overwrite = False,
    scheduler: options.Scheduler = None,
    device: options.Device = "auto",
    threads: options.Threads = None,
    as_json: options.Json = False,
) -> None:
    """Write one web page on a library. It has the scores, and an edit for each weak photo."""
    from scube.review.audit import check_page_name

    check_page_name(output)
    refuse_unwritable(output)
    if not overwrite:
        refuse_existing(output)
    pipeline = build_pipeline(scorers, seeds, device=device, threads=threads)
    found = scube.audit(
        inputs, pipeline=pipeline, scheduler=scheduler, watch=_watch, **given(show=show)
    )
    found.save(output, overwrite=overwrite)
    record = {"output": str(output), "photos": len(found.photos), "failed": len(found.failed)}
    emit(record, "{output}: {photos} scored, {failed} failed".format_map(record), as_json)
    if found.failed:
        raise typer.Exit(1)


def _watch(records: Iterable[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    for record in progress(records, "Photos"):
        if "error" in record:
            fail_record(record)
        yield record

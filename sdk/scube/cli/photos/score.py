"""`scube score`."""

from typing import Any

import scube
from scube.cli import options
from scube.cli.options import build_pipeline
from scube.cli.output import emit_records
from scube.cli.photos.shared import Entries, open_report


def score(
    inputs: Entries,
    scorers: options.Scorers = None,
    report: options.Report = None,
    overwrite: options.Overwrite = False,
    scheduler: options.Scheduler = None,
    device: options.Device = "auto",
    threads: options.Threads = None,
    as_json: options.Json = False,
) -> None:
    """Predict each photo's memorability, from 0 to 1."""
    pipeline = build_pipeline(scorers, device=device, threads=threads)
    records = scube.score_files(inputs, pipeline=pipeline, scheduler=scheduler)
    table = open_report(
        report, ["file", "score", "familiar", "percentile"], records.files, overwrite
    )
    emit_records(records, _describe, as_json, table)


def _describe(record: dict[str, Any]) -> str:
    mark = "  (unfamiliar to the scorer)" if record["familiar"] is False else ""
    return f"{record['score']:.3f}  {record['file']}{mark}"

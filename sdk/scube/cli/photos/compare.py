"""`scube compare`."""

from typing import Any

import scube
from scube.cli import options
from scube.cli.options import build_pipeline
from scube.cli.output import emit_records, note
from scube.cli.photos.shared import Entries


def compare(
    inputs: Entries,
    scorers: options.Scorers = None,
    device: options.Device = "auto",
    threads: options.Threads = None,
    as_json: options.Json = False,
) -> None:
    """Order pictures, best first.

    Each gets the chance that it is remembered better than the next. Cut faces, blur and clipping
    are flagged, because the score ignores them.
    """
    pipeline = build_pipeline(scorers, device=device, threads=threads)
    records = scube.compare(inputs, pipeline=pipeline)
    try:
        emit_records(records, _describe, as_json)
    finally:  # a bad file ends the command, but the others still get their advice
        if not as_json:
            _advise([each for each in records if "error" not in each])


def _advise(ranked: list[dict[str, Any]]) -> None:
    if len(ranked) < 2:
        return
    if ranked[0]["chance"] is None:
        note("This scorer isn't calibrated, so a small difference may mean nothing.")
    if any(each["familiar"] is False for each in ranked):
        note("An unfamiliar picture is unlike the scorer's photos, so don't trust its place.")
    sound = [each["file"] for each in ranked if not each["flags"]]
    if sound and ranked[0]["flags"]:
        note(f"The best one without a flag is {sound[0]}.")


def _describe(record: dict[str, Any]) -> str:
    marks = record["flags"] + ["unfamiliar"] * (record["familiar"] is False)
    line = f"{record['score']:.3f}  {record['file']}"
    if marks:
        line += f"  [{', '.join(marks)}]"
    if record["chance"] is not None:
        odds = f"{min(record['chance'], 0.99):.0%} chance of beating the next"
        line += f"  too close to call ({odds})" if record["too_close"] else f"  {odds}"
    return line

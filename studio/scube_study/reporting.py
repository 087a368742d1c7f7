"""Analyses a study's folder, and writes the tables and the plot into it."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from scube import InputError
from scube.batch.report import csv_report
from scube.files import write_bytes
from scube_study import analysis
from scube_study.analysis import Report
from scube_study.plot import plot
from scube_study.screening import Screening, Sightings, screen
from scube_study.store import Answers, Store, database
from scube_study.study import Folder, Study, picture_file


def analyse(study: Folder, *, simulated: bool | None = None) -> Report:
    """Analyse people's answers or made-up ones, never both. By default, people's once one finishes.

    It rewrites players.csv, ratings.csv and results.png, or their `simulated-` namesakes.
    """
    opened = Study.open(study)
    answers, simulated = _read(opened, simulated)
    prefix, data = ("simulated-", "simulated") if simulated else ("", "people")
    names = ("players.csv", "ratings.csv", "results.png")
    players, ratings, picture = paths = [opened.folder / f"{prefix}{name}" for name in names]

    screening = screen(opened, answers)
    # Written first, since completion codes need checking before there is enough to analyse.
    _write_table(players, _players(answers, screening), data)
    report = analysis.report(opened, answers, screening, simulated)
    _write_table(ratings, _ratings(opened, screening.sightings), data)
    write_bytes(picture, plot(opened, screening.sightings, report))
    files = zip(("players", "ratings", "plot"), map(str, paths), strict=True)
    return replace(report, files=dict(files))


def _read(study: Study, simulated: bool | None) -> tuple[Answers, bool]:
    found = []
    for each in (False, True) if simulated is None else (simulated,):
        if database(study, each).exists():
            with closing(Store(study, each)) as store:
                answers = store.read()
            if answers.finished.any():
                return answers, each
            if answers.participants:
                found.append((answers, each))
    if found:
        return found[0]
    kind = {None: "", True: "simulated ", False: "real "}[simulated]
    raise InputError(
        f"{study.folder} has no {kind}players yet; run `scube study serve` or simulate"
    )


def _players(answers: Answers, screening: Screening) -> Iterator[dict[str, Any]]:
    for at, participant in enumerate(answers.participants):
        yield {
            "participant": participant,
            "code": answers.codes[at],
            "status": str(screening.status[at]),
            "vigilance_rate": _cell(screening.vigilance[at]),
            "false_alarm_rate": _cell(screening.false_alarms[at]),
        }


def _ratings(study: Study, seen: Sightings) -> Iterator[dict[str, Any]]:
    hits, false_alarms = (
        analysis.rates(study, seen, each).ravel() for each in (seen.hit, seen.false_alarm)
    )
    viewers = analysis.totals(study, seen, np.isfinite(seen.hit) * 1.0).ravel()
    for picture in np.flatnonzero(viewers).tolist():
        photo = study.photos[picture // 2]
        yield {
            "file": picture_file(picture),
            # Corrected, so that a scorer doesn't learn to prize what merely looks familiar.
            "score": _cell(max(hits[picture] - false_alarms[picture], 0)),
            "hit_rate": _cell(hits[picture]),
            "false_alarm_rate": _cell(false_alarms[picture]),
            "viewers": int(viewers[picture]),
            "predicted": _cell(photo.predicted[picture % 2]),
            "seed": photo.seed if picture % 2 else None,
            "source": photo.source,
        }


def _cell(value: float) -> float | None:
    return None if np.isnan(value) else float(value)


def _write_table(path: Path, rows: Iterator[dict[str, Any]], data: str) -> None:
    marked = [row | {"data": data} for row in rows]
    write_bytes(path, csv_report(marked, list(marked[0])))

"""Enhances and scores files and trees."""

import hashlib
import os
import pickle
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import Any

from scube.batch.journal import Journal
from scube.batch.parallel import run_jobs
from scube.batch.plan import Paths, Task, as_paths, find_tasks, names_one_file, plan_outputs
from scube.errors import InputError, ScubeError, missing_file
from scube.files import PARTIAL_SUFFIX, refuse_existing, write_bytes
from scube.images.formats import SUFFIXES
from scube.images.write import encode, format_for, would_lose
from scube.pipeline import Pipeline, check_settings
from scube.result import Result

Record = dict[str, Any]
"""One file's line of `--json`. A file that failed has only `file` and `error`."""

FIGURES = ("seed", "strength", "score_before", "score_after", "fidelity")

_MAX_FILE_BYTES = 2**31


class Batch(Iterator[Record]):
    """Records in input order, as they finish. Its length is the number of files."""

    def __init__(self, records: Iterator[Record], total: int) -> None:
        self._records, self._total = records, total

    def __next__(self) -> Record:
        return next(self._records)

    def __len__(self) -> int:
        return self._total


def score_files(
    inputs: Paths, *, pipeline: Pipeline | None = None, scheduler: str | None = None
) -> Batch:
    """Yields `file` and `score` for files and whole trees. A bad file doesn't stop the rest."""
    tasks = find_tasks(as_paths(inputs))
    jobs = run_jobs(
        Pipeline.score, pipeline or Pipeline(), tasks, _read, scheduler, few=len(tasks) == 1
    )
    records = (
        _failure(task, score)
        if isinstance(score, ScubeError)
        else {"file": str(task.source), "score": score}
        for task, score in jobs
    )
    return Batch(records, len(tasks))


def enhance_files(
    inputs: Paths,
    output: str | os.PathLike[str],
    *,
    pipeline: Pipeline | None = None,
    overwrite: bool = False,
    keep_private: bool = False,
    scheduler: str | None = None,
    **settings: Any,
) -> Batch:
    """Enhance files and trees into the folder `output`, as the records are consumed.

    `settings` are those of `Pipeline.enhance`. Called again, it carries on where it stopped. Any
    other existing file is an error for that photo, unless `overwrite` is set.
    """
    check_settings(**settings)
    pipeline, roots, target = pipeline or Pipeline(), as_paths(inputs), Path(output)
    journal = None
    if names_one_file(roots, output):
        format_for(target.name)
        tasks = [Task(roots[0], target)]
    else:
        tasks = plan_outputs(roots, target)
        journal = Journal(target, _digest(pipeline, settings, keep_private))
        for folder in {task.output.parent for task in tasks if not task.error}:
            for leftover in folder.glob(f".*{PARTIAL_SUFFIX}"):
                with suppress(OSError):
                    leftover.unlink()

    def load(task: Task) -> tuple[BytesIO, str] | None:
        if not task.error and journal and journal.finished(task):
            return None
        source = _read(task)
        if not overwrite:
            refuse_existing(task.output)
        return source, task.output.suffix.lower()

    def store(task: Task, outcome: Any) -> Record:
        if isinstance(outcome, ScubeError):
            return _failure(task, outcome)
        files = {"file": str(task.source), "output": str(task.output)}
        if outcome is None and journal:
            return files | (journal.finished(task) or {})
        figures, encoded = outcome
        try:
            if journal:
                journal.add(task, len(encoded), figures)
            write_bytes(task.output, encoded, overwrite=overwrite)
        except ScubeError as error:
            return _failure(task, error)
        return files | figures

    job = partial(_enhance, settings=settings, keep_private=keep_private, mirror=bool(journal))
    jobs = run_jobs(job, pipeline, tasks, load, scheduler, few=len(tasks) == 1)
    return Batch((store(*each) for each in jobs), len(tasks))


def figures_of(result: Result) -> Record:
    return {name: getattr(result, name) for name in FIGURES}


def _enhance(
    pipeline: Pipeline,
    loaded: tuple[BytesIO, str],
    settings: Mapping[str, Any],
    keep_private: bool,
    mirror: bool,
) -> tuple[Record, bytes]:
    source, suffix = loaded
    result = pipeline.enhance(source, **settings)
    photo, format = result.photo, SUFFIXES.get(suffix)
    if format is None or (mirror and would_lose(photo, format)):
        format = photo.format or "PNG"  # a misnamed input: its own format holds all of it
    return figures_of(result), encode(photo, format, result.seed is None, keep_private)


def read_file(path: Path) -> BytesIO:
    """The file's bytes under its name, ready to go to a worker."""
    try:
        if path.stat().st_size > _MAX_FILE_BYTES:
            raise InputError(f"{path}: the file is over {_MAX_FILE_BYTES >> 30} GB")
        file = BytesIO(path.read_bytes())
    except FileNotFoundError:
        raise missing_file(path) from None
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    file.name = str(path)
    return file


def _read(task: Task) -> BytesIO:
    if task.error:
        raise InputError(task.error)
    return read_file(task.source)


def _failure(task: Task, error: ScubeError) -> Record:
    return {"file": str(task.source), "error": str(error)}


def _digest(pipeline: Pipeline, settings: Mapping[str, Any], keep_private: bool) -> str:
    """Changes with anything that changes the outputs."""
    with pipeline.runtime.active():
        models = [pipeline.objective.identity, pipeline.selector.identity]
    seeds = [(seed.name, seed.fingerprint) for seed in pipeline.seeds]
    described = [models, seeds, pipeline.saliency_model.name, keep_private]
    chosen = [pickle.dumps(each) for each in sorted(settings.items())]
    return hashlib.sha256(repr([described, chosen]).encode()).hexdigest()[:16]

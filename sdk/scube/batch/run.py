"""Scores and enhances files and trees."""

import json
import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from io import BytesIO
from numbers import Real
from pathlib import Path
from typing import Any

from scube import __version__
from scube.batch.journal import digest, origin_of
from scube.batch.outputs import Figures, Made, Mirror, NamedFile
from scube.batch.parallel import run_jobs
from scube.batch.records import Batch, Record, failure
from scube.batch.tasks import Paths, Task, as_entries, find_tasks, is_folder, is_path
from scube.errors import OutputError, ScubeError
from scube.images.formats import SUFFIXES
from scube.images.write import check_quality, encode_image, format_for, would_lose
from scube.pipeline import Pipeline
from scube.result import Result
from scube.search.crop import Aspect, parse_aspect
from scube.search.settings import Settings


def score_files(
    inputs: Paths, *, pipeline: Pipeline | None = None, scheduler: str | None = None
) -> Batch:
    """Yields a record for each entry, or for each photo in a folder. A bad one stops nothing."""
    tasks = find_tasks(inputs)
    jobs = run_jobs(
        Pipeline.assess, pipeline or Pipeline(), tasks, Task.read, scheduler, few=len(tasks) == 1
    )
    records = (_scored(task, found) for task, found in jobs)
    return Batch(records, [task.file for task in tasks])


def enhance_files(
    inputs: Paths,
    output: str | os.PathLike[str],
    *,
    pipeline: Pipeline | None = None,
    aspect: Aspect | Sequence[Aspect] | None = None,
    overwrite: bool = False,
    keep_private: bool = False,
    quality: int | None = None,
    scheduler: str | None = None,
    **settings: Any,
) -> Batch:
    """Enhance files and trees into the folder `output`, as the records are consumed.

    `settings` are those of `Pipeline.enhance`. Each aspect gives a file and a record. Called
    again, it carries on where it stopped. Any other existing file is an error for that photo,
    unless `overwrite` is set.
    """
    check_quality(quality)
    pipeline, entries = pipeline or Pipeline(), as_entries(inputs)
    if not is_path(output):
        raise OutputError(f"{output!r} is not a path; name a file or a folder to write to")
    target, one_file = Path(output), _names_one_file(entries, output)
    if one_file:
        format_for(target.name)
    else:
        _check_folder(entries, target)
    aspects = _by_ending(aspect)
    endings = [""] if not aspects or (one_file and len(aspects) == 1) else list(aspects)
    job = _Job(Settings.of(**settings), list(aspects.values()), keep_private, quality, not one_file)

    tasks = find_tasks(entries, target)
    first: dict[str, Task] = {}
    tasks = [
        task if task.error else first.setdefault(origin_of(task.source), task) for task in tasks
    ]
    outputs: NamedFile | Mirror
    if one_file:
        outputs = NamedFile(target, endings, overwrite)
    else:
        identity = pipeline.identity
        stamp = job.digest(identity)
        outputs = Mirror(target, list(first.values()), endings, overwrite, stamp, bool(identity))

    distinct = list(dict.fromkeys(tasks))
    run = partial(run_jobs, job, pipeline, scheduler=scheduler, few=len(distinct) == 1)
    records = _for_each_entry(tasks, _written(distinct, outputs, run, len(endings)))
    return Batch(records, [task.file for task in tasks for _ in endings])


def _scored(task: Task, found: Any) -> Record:
    if isinstance(found, ScubeError):
        return failure(task, found)
    return {"file": task.file} | {n: getattr(found, n) for n in ("score", "familiar", "percentile")}


@dataclass(frozen=True)
class _Job:
    """A worker's part: from a photo's bytes to those of its outputs."""

    settings: Settings
    aspects: Sequence[Aspect]
    keep_private: bool
    quality: int | None
    mirrors: bool

    def __call__(self, pipeline: Pipeline, loaded: tuple[BytesIO, str]) -> list[Made]:
        source, suffix = loaded
        results = pipeline.reframe(source, self.aspects or [None], **vars(self.settings))
        return [self._encoded(result, SUFFIXES.get(suffix.lower())) for result in results]

    def digest(self, identity: str | None) -> str:
        """Of all that shapes an output. The first aspect picks the seed, so more may be added."""
        settings = vars(self.settings) | {"protect": self.settings.edit.to_json()}
        first = [parse_aspect(each) for each in self.aspects[:1]]
        described = [__version__, identity, settings, first, self.keep_private, self.quality]
        return digest(json.dumps(described, default=str).encode())

    def _encoded(self, result: Result, format: str | None) -> Made:
        photo = result.photo
        if format is None or (self.mirrors and would_lose(photo, format)):
            format = photo.format or "PNG"  # a misnamed input: its own format holds all of it
        content, dropped = encode_image(
            photo,
            format,
            untouched=result.seed is None,
            keep_private=self.keep_private,
            quality=self.quality,
        )
        return Made(result.to_dict() | ({"dropped": list(dropped)} if dropped else {}), content)


def _written(
    tasks: list[Task], outputs: NamedFile | Mirror, run: Any, count: int
) -> Iterator[list[Record]]:
    """Each task's `count` records, once its outputs are in place."""
    loaded: dict[Task, tuple[str, list[Figures] | None]] = {}

    def load(task: Task) -> tuple[BytesIO, str] | None:
        source = task.read()
        photo = digest(source.getvalue())
        loaded[task] = photo, (finished := outputs.finished(task, photo))
        return None if finished else (source, outputs.paths(task)[0].suffix)

    def store(task: Task, photo: str, path: Path, made: Made | Figures) -> Record:
        if isinstance(made, Made):
            try:
                outputs.store(task, photo, path, made)
            except ScubeError as error:
                return failure(task, error)
            made = made.figures
        return {"file": task.file, "output": str(path), **made}

    for task, outcome in run(tasks, load):
        photo, finished = loaded.pop(task, ("", None))
        if isinstance(outcome, ScubeError):
            yield [failure(task, outcome) for _ in range(count)]
        else:
            pairs = zip(outputs.paths(task), finished or outcome, strict=True)
            yield [store(task, photo, path, made) for path, made in pairs]


def _for_each_entry(tasks: list[Task], distinct: Iterator[list[Record]]) -> Iterator[Record]:
    """A photo that is listed twice is done once, and its records come twice."""
    times = Counter(tasks)
    repeated: dict[Task, list[Record]] = {}
    for task in tasks:
        records = repeated.get(task) or next(distinct)
        if times[task] > 1:
            repeated[task] = records
        yield from map(dict, records)
    next(distinct, None)  # lets the workers go


def _names_one_file(entries: list[Any], output: str | os.PathLike[str]) -> bool:
    looks_like_file = bool(Path(output).suffix) and not os.fspath(output).endswith(("/", os.sep))
    return len(entries) == 1 and looks_like_file and not any(map(is_folder, [*entries, output]))


def _check_folder(entries: list[Any], folder: Path) -> None:
    if folder.is_file() or (folder.suffix.lower() in SUFFIXES and not folder.is_dir()):
        raise OutputError(f"{folder} names one file, but several photos need a folder")
    if folder.is_dir() and any(is_folder(each) and folder.samefile(each) for each in entries):
        raise OutputError(f"{folder} is an input folder; write to another one")


def _by_ending(aspect: Any) -> dict[str, Aspect]:
    """Each aspect, under what it adds to a file's name: photo-4x5.jpg."""
    is_pair = isinstance(aspect, tuple) and all(isinstance(each, Real) for each in aspect)
    aspects = [] if aspect is None else [aspect] if is_pair else as_entries(aspect)
    for each in aspects:
        parse_aspect(each)
    return {"-" + "x".join(re.findall(r"[\d.]+", str(each))): each for each in aspects}

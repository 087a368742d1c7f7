"""Which files a batch reads, and where each one's output goes."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from scube.errors import InputError, OutputError
from scube.images.folders import find_images
from scube.images.formats import SUFFIXES

Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]


@dataclass(frozen=True, slots=True)
class Task:
    source: Path
    output: Path
    error: str | None = None
    """Why it can't run."""


def as_paths(inputs: Paths) -> list[Path]:
    return [Path(each) for each in ([inputs] if isinstance(inputs, str | os.PathLike) else inputs)]


def names_one_file(inputs: list[Path], output: str | os.PathLike[str]) -> bool:
    """Whether `output` is the file for a single input, as opposed to a folder."""
    looks_like_file = Path(output).suffix and not os.fspath(output).endswith(("/", os.sep))
    return (
        len(inputs) == 1
        and not inputs[0].is_dir()
        and bool(looks_like_file)
        and not Path(output).is_dir()
    )


def find_tasks(inputs: list[Path], folder: Path | None = None) -> list[Task]:
    """Every picture once, with its path under `folder`, which is itself never searched."""
    tasks: dict[str, Task] = {}

    def unreadable(error: OSError) -> None:
        path = Path(error.filename)
        tasks[error.filename] = Task(path, path, f"{path}: {error.strerror}")

    for root in inputs:
        base = Path(root.resolve().name) if len(inputs) > 1 else Path()
        try:
            paths = list(find_images(root, folder, unreadable))
            if not paths:
                raise InputError(f"{root}: no pictures in this folder")
        except InputError as error:
            tasks[str(root)] = Task(root, root, str(error))
            continue
        for path in paths:
            relative = Path(path.name) if path == root else base / path.relative_to(root)
            tasks.setdefault(str(path.absolute()), Task(path, (folder or Path()) / relative))
    return list(tasks.values())


def plan_outputs(inputs: list[Path], folder: Path) -> list[Task]:
    """Mirror the inputs under `folder`. No two share an output, in any letter case."""
    if folder.is_file() or (folder.suffix.lower() in SUFFIXES and not folder.is_dir()):
        raise OutputError(f"{folder} names one file, but several photos need a folder")
    if any(root.is_dir() and root.resolve() == folder.resolve() for root in inputs):
        raise OutputError(f"{folder} is an input folder; write to another one")
    tasks = find_tasks(inputs, folder)
    sources = {os.path.realpath(task.source) for task in tasks}
    wanted = {str(task.output).casefold() for task in tasks}
    taken: dict[str, int] = {}
    planned = []
    for task in tasks:
        output, key = task.output, str(task.output).casefold()
        taken[key] = taken.get(key, 0) + 1
        if taken[key] > 1:
            while str(output).casefold() in wanted:
                output = task.output.with_stem(f"{task.output.stem}-{taken[key]}")
                taken[key] += 1
            wanted.add(str(output).casefold())
        clash = f"{output} is an input; write to another folder"
        error = task.error or (clash if os.path.realpath(output) in sources else None)
        planned.append(Task(task.source, output, error))
    return planned

"""Which files a batch reads."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import Any

from scube.errors import InputError, missing_file
from scube.images import containers
from scube.images.folders import find_images
from scube.images.formats import Refused

Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]

_MAX_FILE_BYTES = 2**31


@dataclass(frozen=True, slots=True)
class Task:
    file: str
    name: Path = Path()
    """Its place in a mirror of the inputs."""
    error: str | None = None
    """Why it can't run."""

    @property
    def source(self) -> Path:
        return Path(self.file)

    def read(self) -> BytesIO:
        if self.error:
            raise InputError(self.error)
        return read_file(self.source)


def as_entries(inputs: Any) -> list[Any]:
    several = isinstance(inputs, Iterable) and not isinstance(inputs, str | bytes)
    return list(inputs) if several else [inputs]


def is_path(entry: Any) -> bool:
    """A table's empty cell arrives as "", None or NaN, and must not mean the working folder."""
    return isinstance(entry, str | os.PathLike) and os.fspath(entry) != ""


def is_folder(entry: Any) -> bool:
    return is_path(entry) and Path(entry).is_dir()


def find_tasks(inputs: Paths, skip: Path | None = None) -> list[Task]:
    """A task for each entry, or for each picture in a folder. The folder `skip` isn't searched."""
    entries = as_entries(inputs)
    return [task for entry in entries for task in _tasks_of(entry, len(entries) > 1, skip)]


def _tasks_of(entry: Any, among_others: bool, skip: Path | None) -> Iterator[Task]:
    if not is_path(entry):
        shown = f"{entry!r:.40}"
        error = f"{shown} is not a path; give the name of a photo or a folder"
        yield Task(entry if isinstance(entry, str) else shown, error=error)
        return
    root = Path(entry)
    if not is_folder(root):
        yield Task(str(root), Path(root.name))
        return
    base = Path(root.resolve().name if among_others else "")
    unreadable: list[OSError] = []
    paths = list(find_images(root, skip, unreadable.append))
    yield from (Task(str(path), base / path.relative_to(root)) for path in paths)
    for each in unreadable:
        yield Task(str(each.filename), error=f"{each.filename}: {each.strerror}")
    if not paths and not unreadable:
        yield Task(str(root), error=f"{root}: no pictures in this folder")


def read_file(path: Path) -> BytesIO:
    """The file's bytes under its name, ready to go to a worker."""
    try:
        with path.open("rb") as opened:
            header = opened.read(containers.HEADER_SIZE)
            containers.identify(header, path.suffix)  # a long video is refused by its first bytes
            if path.stat().st_size > _MAX_FILE_BYTES:
                raise Refused(f"the file is over {_MAX_FILE_BYTES >> 30} GB")
            file = BytesIO(header + opened.read())
    except FileNotFoundError:
        raise missing_file(path) from None
    except (OSError, ValueError, Refused) as error:
        raise InputError(f"{path}: {getattr(error, 'strerror', error)}") from error
    file.name = str(path)
    return file

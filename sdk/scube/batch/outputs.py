"""Where a batch writes: one named file, or a folder that mirrors the inputs."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from scube.batch.journal import Entry, Journal, digest, digest_of_file, origin_of
from scube.batch.naming import choose_names
from scube.batch.tasks import Task
from scube.errors import OR_OVERWRITE, OutputError
from scube.files import refuse_existing, remove_abandoned, write_bytes

Figures = dict[str, Any]


class Made(NamedTuple):
    figures: Figures
    content: bytes


class NamedFile:
    """The output of a single photo. Each of `endings` joins its name to make one file."""

    def __init__(self, path: Path, endings: Sequence[str], overwrite: bool) -> None:
        self._path, self._endings, self._overwrite = path, endings, overwrite

    def paths(self, task: Task) -> list[Path]:
        return _with_endings(self._path, self._endings)

    def finished(self, task: Task, photo: str) -> list[Figures] | None:
        if not self._overwrite:
            for path in self.paths(task):
                refuse_existing(path)
        return None

    def store(self, task: Task, photo: str, path: Path, made: Made) -> None:
        write_bytes(path, made.content, overwrite=self._overwrite, source=task.source)


class Mirror:
    """A folder of outputs, with its journal.

    `settings` is a digest of all that shapes them, as far as that is known. When it isn't
    `complete`, a photo is done again, and an earlier output stands if it comes out the same.
    """

    def __init__(
        self,
        folder: Path,
        tasks: Sequence[Task],
        endings: Sequence[str],
        overwrite: bool,
        settings: str,
        complete: bool,
    ) -> None:
        self._folder, self._endings, self._overwrite = folder, endings, overwrite
        self._settings, self._complete = settings, complete
        self._journal = Journal(folder)
        self._names = choose_names(tasks, self._journal.entries())
        self._inputs = {os.path.realpath(each.file) for each in tasks if os.path.isfile(each.file)}  # noqa: PTH113
        for each in {name.parent for name in self._names.values()}:
            remove_abandoned(folder / each)

    def paths(self, task: Task) -> list[Path]:
        return _with_endings(self._folder / self._names[task], self._endings)

    def finished(self, task: Task, photo: str) -> list[Figures] | None:
        """The figures of the task's outputs if all are done. Raises if it may not write them."""
        done = []
        for path in self.paths(task):
            if os.path.realpath(path) in self._inputs:
                raise OutputError(f"{path} is an input; write to another folder")
            entry = self._journal.find(self._key(path))
            if entry and (entry.photo, entry.settings) == (photo, self._settings):
                done.append(entry.figures)
            elif entry and not self._overwrite:
                what = "other settings" if entry.photo == photo else "another or a changed photo"
                raise OutputError(
                    f"{path} exists, from {what}; choose another folder, {OR_OVERWRITE}"
                )
            elif not self._overwrite:
                refuse_existing(path)
        return done if self._complete and len(done) == len(self._endings) else None

    def store(self, task: Task, photo: str, path: Path, made: Made) -> None:
        content = digest(made.content)
        self._journal.add(
            Entry(
                output=self._key(path),
                content=content,
                photo=photo,
                settings=self._settings,
                figures=made.figures,
                origin=origin_of(task.source),
                wanted=task.name.as_posix(),
                name=self._names[task].as_posix(),
            )
        )
        try:
            write_bytes(path, made.content, overwrite=self._overwrite, source=task.source)
        except OutputError:
            if digest_of_file(path) != content:  # else another run made the very same file
                raise

    def _key(self, path: Path) -> str:
        return path.relative_to(self._folder).as_posix()


def _with_endings(path: Path, endings: Sequence[str]) -> list[Path]:
    return [path.with_name(f"{path.stem}{ending}{path.suffix}") for ending in endings]

"""Writes that land whole or not at all."""

import os
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from scube.errors import OR_OVERWRITE, OutputError

PARTIAL_SUFFIX = ".scube-partial"

_OWNER, _GROUP, _ANYONE = 0o600, 0o060, 0o666
_OTHER_READERS = stat.S_IRGRP | stat.S_IROTH


def refuse_existing(path: Path) -> None:
    if os.path.lexists(path):
        raise _exists(path)


@contextmanager
def atomic_write(path: Path, *, overwrite: bool, source: Path | None = None) -> Iterator[BinaryIO]:
    """A file that takes the name `path` only once it is complete. Makes missing folders.

    It is never open to more people than the file that it replaces, or than `source`, the file
    that it was made from. Without `overwrite`, exactly one of several writers gets the name.
    """
    if not overwrite:
        refuse_existing(path)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with _partial(path, source) as (partial, file):
            yield file
            file.flush()
            os.fsync(file.fileno())
            if sys.platform == "win32":
                file.close()  # an open file can't be renamed there
            if overwrite:
                partial.replace(path)
            else:
                _claim(partial, path)
    except OSError as error:
        raise OutputError(f"can't write {path}: {error.strerror or error}") from error


def write_bytes(
    path: Path, content: bytes, *, overwrite: bool = True, source: Path | None = None
) -> None:
    with atomic_write(path, overwrite=overwrite, source=source) as file:
        file.write(content)


def version_of(path: Path) -> tuple[int, ...]:
    """Changes when the file does, even if a copy keeps its size and date."""
    status = path.stat()
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino


def most_private(paths: Iterable[Path]) -> Path | None:
    """The `source` for a file that shows all of these."""
    found = filter(Path.exists, paths)
    return min(found, key=lambda each: each.stat().st_mode & _OTHER_READERS, default=None)


def remove_abandoned(folder: Path) -> None:
    """Delete the partial files that killed writers left. Those of running writers stay."""
    for partial in folder.glob(f".*{PARTIAL_SUFFIX}"):
        with suppress(OSError):
            if sys.platform == "win32":
                partial.unlink()  # fails while its writer has it open
                continue
            with partial.open("r+b") as file:
                _lock(file, wait=False)
                partial.unlink()


def _exists(path: Path) -> OutputError:
    return OutputError(f"{path} exists; choose another name, {OR_OVERWRITE}")


@contextmanager
def _partial(path: Path, source: Path | None) -> Iterator[tuple[Path, BinaryIO]]:
    """A hidden file beside `path`, locked for as long as its writer lives."""
    models = [each.stat() for each in (source, path) if each and os.path.isfile(each)]  # noqa: PTH113
    mode = _ANYONE
    for model in models:
        mode &= model.st_mode | _OWNER
    while True:
        partial = path.parent / f".{os.urandom(8).hex()}{PARTIAL_SUFFIX}"
        try:
            with open(partial, "x+b", opener=lambda name, how: os.open(name, how, mode)) as file:
                with suppress(OSError):  # some file systems have neither locks nor modes
                    _lock(file, wait=True)
                with suppress(OSError):
                    _match_readers(partial, mode, models, replaces=path.exists())
                if partial.exists():  # else it was swept away just before the lock
                    yield partial, file
                    return
        finally:
            with suppress(OSError):
                partial.unlink()


def _match_readers(partial: Path, mode: int, models: list[os.stat_result], replaces: bool) -> None:
    made = partial.stat()
    if not replaces:
        mode = stat.S_IMODE(made.st_mode)  # the umask applies to new files only
    if not mode & stat.S_IROTH and any(model.st_gid != made.st_gid for model in models):
        mode &= ~_GROUP  # what one group may read is private from another
    partial.chmod(mode)


def _lock(file: BinaryIO, wait: bool) -> None:
    if sys.platform != "win32":
        import fcntl

        fcntl.flock(file, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))


def _claim(partial: Path, path: Path) -> None:
    """Take a name that must be free. Unlike a rename, a link never replaces a file."""
    try:
        os.link(partial, path)
    except OSError:  # taken, or a file system without links, such as a camera's card
        try:
            path.touch(exist_ok=False)
        except FileExistsError:
            raise _exists(path) from None
        partial.replace(path)

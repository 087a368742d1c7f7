"""Finds the pictures in a tree."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path

from scube.errors import InputError, missing_file
from scube.images.formats import SUFFIXES


def find_images(
    root: Path, skip: Path | None = None, on_error: Callable[[OSError], None] | None = None
) -> Iterator[Path]:
    """Image files under `root` in a stable order, leaving out hidden ones and the folder `skip`."""
    if not root.exists():
        raise missing_file(root)
    if not root.is_dir():
        yield root
        return
    skipped = skip and skip.resolve()
    for folder, subfolders, names in os.walk(root, onerror=on_error or _refuse):
        subfolders[:] = sorted(
            name
            for name in subfolders
            if not name.startswith(".") and Path(folder, name).resolve() != skipped
        )
        for name in sorted(names):
            if not name.startswith(".") and Path(name).suffix.lower() in SUFFIXES:
                yield Path(folder, name)


def _refuse(error: OSError) -> None:
    raise InputError(f"{error.filename}: {error.strerror}")

"""Finds the pictures in a tree."""

import os
from collections import deque
from collections.abc import Callable, Iterator
from pathlib import Path

from scube.errors import InputError, missing_file
from scube.images.formats import SUFFIXES


def find_images(
    root: Path, skip: Path | None = None, on_error: Callable[[OSError], None] | None = None
) -> Iterator[Path]:
    """Image files under `root` in a stable order, leaving out hidden ones and the folder `skip`.

    Linked folders come last, so that a folder with two paths is read once, under its own name.
    """
    if not root.exists():
        raise missing_file(root)
    if not root.is_dir():
        yield root
        return
    on_error = on_error or _refuse
    home = root.resolve()
    # An output folder around the root hides nothing: its outputs aren't under the root.
    skipped = skip.resolve() if skip and not home.is_relative_to(skip.resolve()) else None
    seen: set[Path] = set()

    def is_new(folder: Path) -> bool:
        real = folder.resolve()
        new = real not in seen and not (skipped and real.is_relative_to(skipped))
        seen.add(real)
        return new

    tops = deque([root])
    while tops:
        if not is_new(top := tops.popleft()):
            continue
        for folder, subfolders, names in os.walk(top, onerror=on_error):
            links = [each for each in _visible(folder, subfolders) if each.is_symlink()]
            tops += [link for link in links if not _leads_up(link, home)]
            subfolders[:] = [
                each.name
                for each in _visible(folder, subfolders)
                if not each.is_symlink() and is_new(each)
            ]
            for path in _visible(folder, names):
                try:
                    if path.suffix.lower() in SUFFIXES and not path.is_fifo():
                        yield path
                    elif not path.suffix:
                        path.stat()  # perhaps a link to a folder on a drive that is away
                except OSError as error:
                    on_error(error)


def _visible(folder: str, names: list[str]) -> list[Path]:
    return [Path(folder, name) for name in sorted(names) if not name.startswith(".")]


def _leads_up(link: Path, home: Path) -> bool:
    """Such a loop would also bring in everything beside the tree."""
    target = link.resolve()
    return home.is_relative_to(target) or link.parent.resolve().is_relative_to(target)


def _refuse(error: OSError) -> None:
    raise InputError(f"{error.filename}: {error.strerror}")

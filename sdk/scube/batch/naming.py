"""Gives each photo of a batch a name of its own in the output folder, and keeps it that way."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import count
from pathlib import Path

from scube.batch.journal import Entry, digest_of_file, origin_of
from scube.batch.tasks import Task


def choose_names(tasks: Sequence[Task], earlier: Sequence[Entry]) -> dict[Task, Path]:
    """Each task's own name, or else that with -2, -3 and so on. No two match in any letter case.

    A photo keeps the name that an earlier run gave it, wherever it now stands among the inputs.
    """
    owners = {_key(entry.name): entry for entry in earlier}
    by_origin = {(each.wanted, each.origin): each.name for each in owners.values()}
    by_content = defaultdict(list)
    for each in owners.values():
        by_content[each.wanted, each.photo].append(each.name)
    shared = {key for key, n in Counter(_key(task.name) for task in tasks).items() if n > 1}
    shared |= {_key(each.wanted) for each in owners.values() if each.name != each.wanted}
    numbers: dict[str, Iterator[int]] = defaultdict(lambda: count(2))

    def as_before(task: Task) -> Iterator[Path]:
        if name := by_origin.get((task.name.as_posix(), origin_of(task.source))):
            yield Path(name)

    def as_before_it_moved(task: Task) -> Iterator[Path]:
        if owners and _key(task.name) in shared:
            yield from map(
                Path, by_content[task.name.as_posix(), digest_of_file(task.source) or ""]
            )

    def its_own(task: Task) -> Iterator[Path]:
        if not (_key(task.name) in shared and _key(task.name) in owners):
            yield task.name

    def numbered(task: Task) -> Iterator[Path]:
        for number in numbers[_key(task.name)]:
            name = task.name.with_stem(f"{task.name.stem}-{number}")
            if _key(name) not in owners:
                yield name

    names: dict[Task, Path] = {}
    taken: set[str] = set()
    for offers in (as_before, as_before_it_moved, its_own, numbered):
        for task in (each for each in tasks if each not in names):
            # The journal is a file like any other: no line of it may send an output elsewhere.
            beside = (name for name in offers(task) if name.parent == task.name.parent)
            if name := next((name for name in beside if _key(name) not in taken), None):
                names[task] = name
                taken.add(_key(name))
    return names


def _key(name: str | Path) -> str:
    """Names that are one file on Windows or macOS."""
    return unicodedata.normalize("NFC", Path(name).as_posix()).casefold()

"""A folder of paintings, with the credits in its optional `paintings.csv`."""

import re
import textwrap
from dataclasses import dataclass, replace
from pathlib import Path

from scube import InputError
from scube.images.folders import find_images
from scube.seeds.names import slug
from scube_training.tables import read_table, read_text

_CREDITS = ("artist", "title", "year", "licence")
_LONGEST_NAME = 44


@dataclass(frozen=True)
class Painting:
    path: Path
    name: str
    credit: dict[str, str]
    tags: tuple[str, ...] = ()


def read_paintings(folder: Path, only: Path | None = None) -> list[Painting]:
    """`only` is a text file of the file names to use, one a line, each with any ` #tags`."""
    credits = {}
    if (folder / "paintings.csv").exists():
        for row in read_table(folder / "paintings.csv", {"file": ["file"]}):
            credits[row.cells["file"]] = {k: row.cells[k] for k in _CREDITS if row.cells.get(k)}
    paintings: dict[str, Painting] = {}
    for path in find_images(folder):
        credit = credits.get(path.name, {"title": path.stem})
        title = credit.get("title", path.stem)
        # A work listed as "unknown (monet_11)" goes by its number.
        if number := re.fullmatch(r"unknown \((?:\w+_)?(\w+)\)", title):
            title, credit["title"] = number[1], f"Title unknown ({number[1]})"
        words = slug(f"{_surname(credit)} {title}").replace("-", " ")
        short = textwrap.shorten(words, _LONGEST_NAME, placeholder="")
        name = base = slug(re.sub(r"( (and|of|the|with))+$", "", short))
        while name in paintings:
            name = f"{base}-{sum(each.startswith(base) for each in paintings) + 1}"
        paintings[name] = Painting(path, name, credit)
    chosen = list(paintings.values())
    if only:
        lines = [re.split(r"\s+#", line.strip()) for line in read_text(only).splitlines()]
        wanted = {file: tuple(tags) for file, *tags in lines if file}
        chosen = [replace(p, tags=wanted[p.path.name]) for p in chosen if p.path.name in wanted]
        if missing := wanted.keys() - {painting.path.name for painting in chosen}:
            raise InputError(f"{only} lists {min(missing)}, which is not in {folder}")
    if not chosen:
        raise InputError(f"{folder} holds no paintings")
    return chosen


def _surname(credit: dict[str, str]) -> str:
    """The last name with its particles, as in "van Gogh"."""
    *first, last = credit.get("artist", "").split(" or ")[-1].split() or [""]
    return " ".join([*(word for word in first if word.islower()), last])

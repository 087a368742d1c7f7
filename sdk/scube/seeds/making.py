"""Seeds from a user's own files."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import IO

from scube.errors import InputError, missing_file
from scube.interfaces import Stylizer
from scube.plugins.choosing import choose_plugin
from scube.plugins.registry import default_registry
from scube.seeds.names import slug
from scube.seeds.packs import load_pack, write_seeds
from scube.seeds.parameters import completed
from scube.seeds.seed import Seed

SeedSource = str | os.PathLike[str] | IO[bytes]


def make_seed(
    source: SeedSource,
    *,
    name: str | None = None,
    stylizer: str | Stylizer | None = None,
    tags: Sequence[str] = (),
    credit: Mapping[str, str] | None = None,
) -> Seed:
    """A seed from a file, such as a picture, a `.cube` LUT or an `.onnx` model. Writes nothing.

    `source` is a path or an open file. Without `stylizer`, the first one that accepts it is used.
    """
    file = Path(source) if isinstance(source, str | os.PathLike) else source
    if isinstance(file, Path) and not file.is_file():
        raise missing_file(file)
    stem = Path(str(getattr(file, "name", "seed"))).stem
    name = name or slug(stem)
    maker = choose_plugin("stylizer", stylizer or _accepting(file), default_registry())
    made = maker.make_seed(file, name)
    tags, credit = (*made.tags, *tags), {"title": stem, **made.credit, **(credit or {})}
    seed = Seed(name, maker.name, made.parameters, tags, credit)
    completed(seed, maker.instance)
    return seed


def _accepting(source: Path | IO[bytes]) -> str:
    """Installed stylizers aren't asked, so that installing one changes no default."""
    registry = default_registry()
    for entry in registry.entries(installed=False):
        if entry.kind == "stylizer":
            plugin = registry.plugin(entry.kind, entry.name)
            if plugin.has("accepts") and plugin.call("accepts", source):
                return entry.name
    raise InputError(f"no stylizer makes seeds from {source}; name one that does")


def add_seed(
    pack: str | os.PathLike[str],
    source: SeedSource,
    *,
    name: str | None = None,
    stylizer: str | None = None,
    tags: Sequence[str] = (),
    credit: Mapping[str, str] | None = None,
    overwrite: bool = False,
) -> Seed:
    """`make_seed`, stored in a pack, which is made if need be and gets a copy of all files."""
    seed = make_seed(source, name=name, stylizer=stylizer, tags=tags, credit=credit)
    write_seeds(Path(pack), [seed], overwrite=overwrite)
    return next(each for each in load_pack(pack) if each.name == seed.name)

"""Seeds from a user's own files."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import IO

from scube.errors import missing_file
from scube.plugins.registry import default_registry
from scube.seeds.names import slug
from scube.seeds.packs import load_pack, write_seeds
from scube.seeds.seed import Seed

SeedSource = str | os.PathLike[str] | IO[bytes]

_STYLIZER_FOR_SUFFIX = {".cube": "lut", ".onnx": "onnx"}


def make_seed(
    source: SeedSource,
    *,
    name: str | None = None,
    tags: Sequence[str] = (),
    credit: Mapping[str, str] | None = None,
) -> Seed:
    """A seed from a picture, a `.cube` LUT or an image-to-image `.onnx` model. Writes nothing.

    `source` is a path or, except for a model, an open file; its `name` tells the kind.
    """
    is_path = isinstance(source, str | os.PathLike)
    path = Path(
        source if isinstance(source, str | os.PathLike) else getattr(source, "name", "seed")
    )
    if is_path and not path.is_file():
        raise missing_file(path)
    stylizer = _STYLIZER_FOR_SUFFIX.get(path.suffix.lower(), "painter")
    plugin = default_registry().plugin("stylizer", stylizer)
    parameters = plugin.call("seed_parameters", path if is_path else source)
    credit = {"title": path.stem, **(credit or {})}
    return Seed(name or slug(path.stem), stylizer, parameters, tuple(tags), credit)


def add_seed(
    pack: str | os.PathLike[str],
    source: SeedSource,
    *,
    name: str | None = None,
    tags: Sequence[str] = (),
    credit: Mapping[str, str] | None = None,
    overwrite: bool = False,
) -> Seed:
    """`make_seed`, stored in a pack, which is made if need be and gets a copy of all files."""
    seed = make_seed(source, name=name, tags=tags, credit=credit)
    write_seeds(Path(pack), [seed], overwrite=overwrite)
    return next(each for each in load_pack(pack) if each.name == seed.name)

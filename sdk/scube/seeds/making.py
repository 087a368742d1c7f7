"""Seeds from a user's own files."""

import os
from collections.abc import Mapping, Sequence
from io import BytesIO
from pathlib import Path
from typing import IO, Any

from scube.errors import InputError, missing_file
from scube.images.folders import find_images
from scube.images.read import ImageSource, read_image
from scube.images.write import encode_image
from scube.interfaces import Stylizer
from scube.plugins.choosing import choose_plugin
from scube.plugins.registry import default_registry
from scube.seeds.names import slug
from scube.seeds.packs import load_pack, write_seeds
from scube.seeds.parameters import completed
from scube.seeds.seed import Seed


def make_seed(
    source: ImageSource,
    *,
    name: str | None = None,
    stylizer: str | Stylizer | None = None,
    tags: Sequence[str] = (),
    credit: Mapping[str, str] | None = None,
) -> Seed:
    """A seed from a file, such as a picture, a `.cube` LUT or an `.onnx` model. Writes nothing.

    `source` is a path, an open file, or a picture in memory. Without `stylizer`, the first one
    that accepts it is used.
    """
    file: Any = Path(source) if isinstance(source, str | os.PathLike) else source
    if isinstance(file, Path) and not file.is_file():
        raise missing_file(file)
    stem = Path(str(getattr(file, "name", "seed"))).stem
    name = name or slug(stem)
    if stylizer is None:
        if not isinstance(file, Path) and not hasattr(file, "read"):
            file = BytesIO(encode_image(read_image(file), "PNG").content)
        stylizer = _accepting(file)
    maker = choose_plugin("stylizer", stylizer, default_registry())
    made = maker.make_seed(file, name)
    tags, credit = (*made.tags, *tags), {"title": stem, **made.credit, **(credit or {})}
    # An object has no registered name, so its seed's own word for it stands.
    renderer = stylizer if isinstance(stylizer, str) else made.stylizer
    seed = Seed(name, renderer, made.parameters, tags, credit)
    completed(seed, maker.instance)
    return seed


def _accepting(source: Path | IO[bytes]) -> str:
    """Installed stylizers aren't asked, so that installing one changes no default."""
    registry = default_registry()
    for entry in registry.entries(installed=False):
        if entry.kind == "stylizer" and registry.plugin(entry.kind, entry.name).accepts(source):
            return entry.name
    raise InputError(f"no stylizer makes seeds from {source}; name one that does")


def add_seed(
    pack: str | os.PathLike[str],
    source: ImageSource,
    *,
    name: str | None = None,
    stylizer: str | None = None,
    tags: Sequence[str] = (),
    credit: Mapping[str, str] | None = None,
    refine: str | os.PathLike[str] | None = None,
    overwrite: bool = False,
) -> Seed:
    """`make_seed`, stored in a pack, which is made if need be and gets a copy of all files.

    `refine` is a folder of photos, on which its stylizer tunes it first.
    """
    seed = make_seed(source, name=name, stylizer=stylizer, tags=tags, credit=credit)
    if refine is not None:
        if not (photos := list(find_images(Path(refine)))):
            raise InputError(f"{refine}: no pictures in this folder")
        seed = default_registry().plugin("stylizer", seed.stylizer).refine(seed, photos)
    write_seeds(Path(pack), [seed], overwrite=overwrite)
    return next(each for each in load_pack(pack) if each.name == seed.name)

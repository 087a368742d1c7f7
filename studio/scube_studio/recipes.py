"""The command and the Python line that reproduce an edit."""

import shlex
from collections.abc import Sequence

from scube_studio.schemas import EditQuery
from scube_studio.workspace import Upload


def _as_argument(name: str) -> str:
    """A file whose name starts with a hyphen would be read as an option."""
    return f"./{name}" if name.startswith("-") else name


def command(upload: Upload, edit: EditQuery, packs: Sequence[str], seed_file: str | None) -> str:
    words = ["scube", "stylize", _as_argument(upload.name), "--seed", edit.seed]
    words += ["--strength", str(edit.strength), *["--keep-colours"] * edit.keep_colours]
    words += ["--protect", "subject"] * edit.protect
    words += [
        word for pack in (["./my-seeds"] if seed_file else packs) for word in ("--seeds", pack)
    ]
    line = shlex.join([*words, "-o", _as_argument(upload.output_name)])
    if seed_file is None:
        return line
    add = shlex.join(["scube", "seeds", "add", _as_argument(seed_file), "--name", edit.seed])
    return f"{add}\n{line}"


def python(upload: Upload, edit: EditQuery, packs: Sequence[str], seed_file: str | None) -> str:
    seed = f"scube.make_seed({seed_file!r})" if seed_file else repr(edit.seed)
    arguments = [repr(upload.name), seed, str(edit.strength)]
    arguments += ["keep_colours=True"] * edit.keep_colours + ["protect='subject'"] * edit.protect
    pipeline = f"scube.Pipeline(seeds={list(packs)!r})" if packs else "scube.Pipeline()"
    return f"{pipeline}.apply({', '.join(arguments)}).save({upload.output_name!r})"

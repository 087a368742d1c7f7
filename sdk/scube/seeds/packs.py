"""Seed packs: versioned folders of data. docs/seeds.md gives the format."""

import hashlib
import json
import os
from collections.abc import Iterable
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from scube.errors import OR_OVERWRITE, InputError, OutputError, missing_file, one_line
from scube.files import write_bytes
from scube.seeds.names import slug
from scube.seeds.seed import Seed, npy_bytes

PACK_FORMAT = 1
INDEX = "seeds.json"

_LOCK = ".seeds.lock"
_FIELDS: dict[str, type] = {
    "name": str,
    "stylizer": str,
    "parameters": dict,
    "files": dict,
    "tags": list,
    "credit": dict,
}


def load_pack(folder: str | os.PathLike[str]) -> list[Seed]:
    """A pack's seeds. Each is tagged with the pack's name."""
    root = Path(folder).resolve()
    index = _read_index(Path(folder))

    @cache
    def inside(name: str) -> Path:
        try:
            path = (root / name).resolve()
            if not Path(name).is_absolute() and path.is_relative_to(root) and path.is_file():
                return path
        except OSError, ValueError, RuntimeError:
            pass
        raise InputError(f"{root / INDEX}: {name!r} is missing, or lies outside the pack")

    return [
        Seed(
            entry["name"],
            entry["stylizer"],
            entry["parameters"] | {key: inside(name) for key, name in entry["files"].items()},
            tuple(dict.fromkeys([*entry["tags"], index["name"]])),
            entry["credit"],
        )
        for entry in index["seeds"]
    ]


def write_seeds(pack: Path, seeds: Iterable[Seed], *, overwrite: bool) -> None:
    """Add seeds to a pack, with a copy of each parameter that is a path, an array or bytes.

    Files are named by their content and the index is written last, so a crash harms nothing.
    Writers take turns, so none loses another's seeds.
    """
    from filelock import FileLock  # slow to import, and every Pipeline reads packs

    contents: dict[str, bytes] = {}
    added = [_entry(seed, contents) for seed in seeds]
    try:
        pack.mkdir(parents=True, exist_ok=True)
        lock = FileLock(pack / _LOCK).acquire()
    except OSError as error:
        raise OutputError(f"can't write {pack}: {error.strerror or error}") from error
    with lock:
        empty = {"format": PACK_FORMAT, "name": slug(pack.resolve().name), "seeds": []}
        index: dict[str, Any] = _read_index(pack) if (pack / INDEX).exists() else empty
        entries = {entry["name"]: entry for entry in index["seeds"]}
        for entry in added:
            if (name := entry["name"]) in entries and not overwrite:
                raise InputError(f"{pack} already has a seed {name!r}; rename it, {OR_OVERWRITE}")
            entries[name] = entry | {"tags": [tag for tag in entry["tags"] if tag != index["name"]]}
        for name, content in contents.items():
            write_bytes(pack / name, content)
        index["seeds"] = list(entries.values())
        write_bytes(pack / INDEX, _encoded(index))


def pack_files(name: str, seeds: Iterable[Seed]) -> dict[str, bytes]:
    """The files of a new pack, by their names in its folder. Nothing is written."""
    contents: dict[str, bytes] = {}
    entries = [_entry(seed, contents) for seed in seeds]
    return contents | {INDEX: _encoded({"format": PACK_FORMAT, "name": name, "seeds": entries})}


def _encoded(index: dict[str, Any]) -> bytes:
    return json.dumps(index, indent=1).encode() + b"\n"


def _entry(seed: Seed, contents: dict[str, bytes]) -> dict[str, Any]:
    """The seed's entry in the index. The files that it names are added to `contents`."""
    files = {}
    for key, value in seed.parameters.items():
        stored = npy_bytes(value) if isinstance(value, np.ndarray) else value
        if isinstance(stored, Path | bytes):
            content = stored.read_bytes() if isinstance(stored, Path) else stored
            files[key] = f"{slug(key)}-{hashlib.sha256(content).hexdigest()[:12]}{_suffix(stored)}"
            contents[files[key]] = content
    entry = {
        "name": seed.name,
        "stylizer": seed.stylizer,
        "parameters": {key: each for key, each in seed.parameters.items() if key not in files},
        "files": files,
        "tags": list(seed.tags),
        "credit": {key: str(value) for key, value in seed.credit.items()},
    }
    return _checked(entry, f"seed {seed.name!r}")


def _suffix(file: Path | bytes) -> str:
    if isinstance(file, Path):
        return file.suffix.lower()
    return ".webp" if file[8:12] == b"WEBP" else ".npy"


def _read_index(folder: Path) -> dict[str, Any]:
    path = folder / INDEX
    if not folder.exists():
        raise missing_file(folder)
    try:
        index = json.loads(path.read_bytes())
    except OSError:
        raise InputError(f"{folder}: not a seed pack; make one with `scube seeds add`") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: not valid JSON: {one_line(error)}") from error
    if not isinstance(index, dict) or type(index.get("format")) is not int:
        raise InputError(f"{path}: no whole-number `format`")
    if index["format"] != PACK_FORMAT:
        raise InputError(f"{path} has pack format {index['format']}; upgrade scube")
    if not isinstance(index.get("name"), str) or not isinstance(index.get("seeds"), list):
        raise InputError(f"{path}: needs a `name` and a list of `seeds`")
    index["seeds"] = [
        _checked(entry, f"{path}, seed {number}") for number, entry in enumerate(index["seeds"], 1)
    ]
    names = [entry["name"] for entry in index["seeds"]]
    if len(set(names)) < len(names):
        raise InputError(f"{path}: two seeds are named {max(names, key=names.count)!r}")
    return index


def _checked(entry: Any, place: str) -> dict[str, Any]:
    if not isinstance(entry, dict):
        raise InputError(f"{place}: not an object")
    for key in entry.keys() - _FIELDS.keys():  # other keys are a user's own notes
        for meant in get_close_matches(key.lower(), _FIELDS.keys() - entry.keys(), cutoff=0.7):
            raise InputError(f"{place}: `{key}` would be ignored; write `{meant}`")
    entry = entry | {
        key: entry.get(key, kind()) for key, kind in _FIELDS.items() if kind is not str
    }
    for key, kind in _FIELDS.items():
        if not isinstance(entry.get(key), kind):
            raise InputError(f"{place}: `{key}` must be a {kind.__name__}")
    texts = [*entry["tags"], *entry["files"].values(), *entry["credit"].values()]
    if not all(isinstance(text, str) for text in texts):
        raise InputError(f"{place}: tags, files and credit must be text")
    for key, value in entry["parameters"].items():
        try:
            json.dumps(value, allow_nan=False)
        except ValueError, TypeError:
            raise InputError(
                f"{place}: {key} is {value!r}; a pack holds only finite numbers, text and files"
            ) from None
    return entry

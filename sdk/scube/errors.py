"""Every error that scube raises. Each message is one line: the cause, then the remedy."""

import importlib
import os
from collections.abc import Iterable
from difflib import get_close_matches
from itertools import islice
from pathlib import Path
from types import ModuleType

OR_OVERWRITE = "or pass --overwrite (in Python, overwrite=True)"


class ScubeError(Exception):
    """The base of all of scube's errors."""


class InputError(ScubeError, ValueError):
    """A file, picture or setting that can't be used."""


class UnknownNameError(InputError):
    """No seed or plugin has this name."""


class OutputError(ScubeError):
    """A result can't be written. Nothing was overwritten or left half-written."""


class PluginError(ScubeError):
    """A plugin broke its contract."""


class ModelError(ScubeError):
    """A model file is damaged, of another kind, or too new."""


class DeviceError(ScubeError):
    """The requested device can't run the models."""


class MissingExtraError(ScubeError):
    """The feature needs one of the package's extras."""


def unknown_name(kind: str, name: str, known: Iterable[str]) -> UnknownNameError:
    """The error for a name that isn't among `known`, offering the nearest ones."""
    names = sorted(known)
    containing = [each for each in names if name.lower() in each.lower()]
    nearest = containing[:3] or get_close_matches(name.lower(), names, n=3, cutoff=0)
    offer = f"nearest: {', '.join(nearest)}" if nearest else "there are none"
    return UnknownNameError(f"unknown {kind} {name!r}; {offer}")


def missing_file(path: Path) -> InputError:
    """The error for a path that doesn't exist, offering the nearest names beside it."""
    if os.path.islink(path):  # noqa: PTH114 (Path's raises on a long name)
        return InputError(f"{path}: a link to something that isn't there; mend or remove it")
    beside = [each.name for each in islice(path.parent.glob("*"), 2000)]
    nearest = get_close_matches(path.name, beside, n=3, cutoff=0.7)
    offer = f"; nearest: {', '.join(nearest)}" if nearest else ""
    return InputError(f"{path}: no such file or folder{offer}")


def require(module: str, extra: str) -> ModuleType:
    """Import `module`, or name the extra that provides what it needs."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise MissingExtraError(
            f"{error.name} is not installed; install scube's `{extra}` extra "
            f"(in a clone: pip install '.[{extra}]')"
        ) from error


def one_line(error: BaseException) -> str:
    """Another library's error, fit to quote inside one of ours."""
    return " ".join(str(error).split()) or type(error).__name__

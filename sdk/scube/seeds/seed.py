"""A style seed."""

import hashlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scube.errors import InputError
from scube.files import version_of

FUNCTION = "function"
"""The stylizer, and the one parameter, of a seed that is a function."""


@dataclass(frozen=True, eq=False)
class Seed:
    """Plain data: which Stylizer renders it, and with what. A `Path` parameter is a file."""

    name: str
    stylizer: str
    parameters: Mapping[str, Any] = field(default_factory=dict, repr=False)
    tags: tuple[str, ...] = ()
    credit: Mapping[str, str] = field(default_factory=dict, repr=False)
    """`artist`, `title`, `year` and `licence`, where known."""

    def __post_init__(self) -> None:
        if not isinstance(self.name, str) or not self.name.strip() or not self.name.isprintable():
            raise InputError(f"a seed's name must be one line of text, not {self.name!r}")

    @classmethod
    def from_function(
        cls, function: Callable[[NDArray[np.uint8]], NDArray[np.uint8]], name: str | None = None
    ) -> Seed:
        """`function` takes and returns a uint8 picture of one size. It sees the full picture.

        Give the function an `identity` attribute to let selectors and folder runs recognise it.
        """
        name = name or getattr(function, "__name__", type(function).__name__)
        return cls(name, FUNCTION, {FUNCTION: function})

    def file(self, parameter: str) -> Path:
        """A file parameter. Text is never taken for a path, which keeps a pack in its folder."""
        path = self.parameters.get(parameter)
        if not isinstance(path, Path):
            raise InputError(f"seed {self.name!r} has no {parameter!r} file")
        return path

    def array(self, parameter: str) -> NDArray[np.float32]:
        """A parameter that is a `.npy` file, or such a file's bytes. Pickles are refused."""
        value = self.parameters.get(parameter)
        source = BytesIO(value) if isinstance(value, bytes) else self.file(parameter)
        try:
            values = np.array(np.load(source, allow_pickle=False), np.float32)
        except Exception as error:  # numpy's header parser raises many kinds
            raise InputError(f"seed {self.name!r}: its {parameter} is not a .npy array") from error
        if not np.isfinite(values).all():
            raise InputError(f"seed {self.name!r}: its {parameter} holds NaN")
        return values

    @cached_property
    def fingerprint(self) -> str:
        """Changes when the look does. Selectors and gap tables know seeds by it."""
        parameters = sorted((key, _describe(value)) for key, value in self.parameters.items())
        return hashlib.sha256(repr((self.stylizer, parameters)).encode()).hexdigest()[:16]

    @cached_property
    def identity(self) -> str | None:
        """The fingerprint, or None if a parameter is code that could change without changing it."""
        values = self.parameters.values()
        known = all(_declared(each) or _is_data(each) for each in values)
        return self.fingerprint if known else None


def npy_bytes(values: NDArray[np.floating]) -> bytes:
    """A parameter that `Seed.array` reads."""
    np.save(buffer := BytesIO(), values)
    return buffer.getvalue()


def _describe(value: Any) -> str:
    if isinstance(value, Path):
        return file_digest(value)
    if isinstance(value, bytes | np.ndarray):
        return hashlib.sha256(value if isinstance(value, bytes) else value.tobytes()).hexdigest()
    return _declared(value) or getattr(value, "__qualname__", None) or repr(value)


def _declared(value: Any) -> str | None:
    identity = getattr(value, "identity", None)
    return identity if isinstance(identity, str) else None


def _is_data(value: Any, nested: bool = False) -> bool:
    """Whether `_describe` tells all of it. It reads files and arrays only at the top."""
    if isinstance(value, dict | list | tuple):
        items = value.values() if isinstance(value, dict) else value
        return all(_is_data(each, nested=True) for each in items)
    plain = isinstance(value, str | bytes | int | float | np.generic | None)
    return plain or (not nested and isinstance(value, Path | np.ndarray))


def file_digest(path: Path) -> str:
    try:
        return _digest(path.absolute(), version_of(path))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error


@lru_cache(maxsize=1024)
def _digest(path: Path, version: tuple[int, ...]) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()

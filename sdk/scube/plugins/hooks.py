"""The pluggy hooks. They only announce objects; the work lives on the interfaces."""

import os
from collections.abc import Callable

import pluggy

from scube.seeds.seed import Seed

PROJECT = "scube"

hookspec = pluggy.HookspecMarker(PROJECT)
hookimpl = pluggy.HookimplMarker(PROJECT)

Register = Callable[[str, Callable[[], object]], None]
"""Takes a name, and a factory that is called on first use."""


@hookspec
def register_scorers(register: Register) -> None: ...


@hookspec
def register_stylizers(register: Register) -> None: ...


@hookspec
def register_selectors(register: Register) -> None: ...


@hookspec
def register_saliency_models(register: Register) -> None: ...


@hookspec
def register_detectors(register: Register) -> None: ...


@hookspec
def register_fidelity_models(register: Register) -> None: ...


@hookspec
def register_seeds(register: Callable[[Seed | os.PathLike[str]], None]) -> None:
    """`register` takes a Seed, or the path of a seed pack."""

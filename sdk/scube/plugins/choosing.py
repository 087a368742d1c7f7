"""Turns what a Pipeline is given (names, paths, objects) into plugins and seeds."""

import os
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any

from scube.errors import InputError, unknown_name
from scube.interfaces import HasSeeds, Pixels
from scube.plugins.capabilities import offers
from scube.plugins.plugin import Plugin
from scube.plugins.registry import Registry, default_registry
from scube.runtime import models
from scube.runtime.devices import active_runtime
from scube.runtime.sessions import load_model
from scube.scene import Analysers
from scube.seeds.packs import INDEX, load_pack
from scube.seeds.parameters import declared_parameters
from scube.seeds.seed import Seed

Name = str | os.PathLike[str]
"""A registered name, or a path."""
SeedChoice = Name | Seed | Callable[[Pixels], Pixels]

DEFAULTS = {
    "scorer": "memorability",
    "selector": "s-cube",
    "saliency": "learned",
    "detector": "learned",
    "fidelity": "content",
}
BY_NAME = "by-name"
"""The tag of seeds that compete only when they are asked for."""

_FROM_FILE: dict[str, Callable[..., object]] = {
    "scorer": models.OnnxScorer,
    "selector": models.OnnxSelector,
    "saliency": models.OnnxSaliency,
    "detector": models.OnnxDetector,
    "fidelity": models.OnnxFidelity,
}


def choose_plugin(
    kind: str, choice: Any, registry: Registry, scorers: Iterable[Plugin] = ()
) -> Plugin:
    """None is the default. A model that reads a scorer's features finds it among `scorers`."""
    choice = DEFAULTS[kind] if choice is None else choice
    if not isinstance(choice, str | os.PathLike):
        return Plugin(kind, type(choice).__name__, choice)
    if kind not in _FROM_FILE or Path(choice).suffix.lower() != ".onnx":
        return registry.plugin(kind, str(choice))
    model = load_model(choice)
    # A model whose inputs take Python code to make names the scorer whose class runs it.
    if kind == "scorer" and (runner := model.metadata.get("scorer")):
        return Plugin(kind, str(choice), type(registry.plugin(kind, runner).instance)(choice))
    trunk = model.expect(kind).metadata.get("trunk")
    trunks = [each.instance for each in scorers if trunk and each.identity == trunk]
    return Plugin(kind, str(choice), _FROM_FILE[kind](choice, *trunks[:1]))


def built_in_analysers() -> Analysers:
    """On the device of whichever Pipeline is calling."""
    choose = partial(choose_plugin, choice=None, registry=default_registry())
    return Analysers(choose("saliency"), (choose("detector"),), active_runtime())


def own_seeds(stylizer: Plugin, registry: Registry) -> SeedChoice | Iterable[SeedChoice]:
    """The seeds for a Pipeline that names a stylizer and no seeds."""
    own = [seed for seed in registry.seeds() if seed.stylizer == stylizer.name]
    if own:
        return _unasked(own) or own
    if offers(stylizer.instance, HasSeeds) and stylizer.instance.seeds:
        return stylizer.instance.seeds
    has_defaults = declared_parameters(stylizer.instance)
    return Seed(stylizer.name, stylizer.name) if has_defaults else "default"


def choose_seeds(choices: SeedChoice | Iterable[SeedChoice], registry: Registry) -> list[Seed]:
    if isinstance(choices, str) or not isinstance(choices, Iterable):
        choices = [choices]
    seeds: dict[str, Seed] = {}
    for choice in choices:
        for seed in _expand(choice, registry):
            first = seeds.setdefault(seed.name, seed)
            if first is not seed and (not seed.identity or first.identity != seed.identity):
                raise InputError(f"two different seeds are named {seed.name!r}; rename one")
    if not seeds:
        raise InputError("no seeds were chosen")
    return list(seeds.values())


def _expand(choice: SeedChoice, registry: Registry) -> list[Seed]:
    if isinstance(choice, Seed):
        return [choice]
    if callable(choice):
        return [Seed.from_function(choice)]
    if isinstance(choice, os.PathLike):
        return load_pack(choice)
    if not isinstance(choice, str):
        raise InputError(f"{choice!r} is not a seed, a name, a tag, a pack's path or a function")
    if choice == "default":
        return _unasked(registry.seeds(installed=False))
    if choice == "all":
        return registry.seeds()
    if os.sep in choice or "/" in choice:
        return load_pack(choice)
    # The built-ins answer first, so that installing a plugin never changes what a word selects.
    for installed in (False, True):
        seeds = registry.seeds(installed=installed)
        if any(seed.name == choice for seed in seeds):
            return [registry.seed(choice)]
        if tagged := [seed for seed in seeds if choice in seed.tags]:
            return tagged
        if os.path.isfile(Path(choice, INDEX)):  # noqa: PTH113 (a name may be no valid path)
            return load_pack(choice)
    raise unknown_name("seed", choice, {word for seed in seeds for word in (seed.name, *seed.tags)})


def _unasked(seeds: Iterable[Seed]) -> list[Seed]:
    return [seed for seed in seeds if BY_NAME not in seed.tags]

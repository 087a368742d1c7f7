"""Which plugins and seeds there are. Installed ones are imported only when one is asked for."""

import os
import threading
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial
from importlib import import_module, metadata
from typing import Any

import pluggy

from scube.errors import PluginError, ScubeError, one_line, unknown_name
from scube.plugins import hooks
from scube.plugins.plugin import KINDS, Plugin
from scube.seeds.functions import FunctionStylizer
from scube.seeds.packs import load_pack
from scube.seeds.seed import FUNCTION, Seed

BUILT_IN = "scube_plugins"

_HOOK_KINDS = {
    "register_scorers": "scorer",
    "register_stylizers": "stylizer",
    "register_selectors": "selector",
    "register_saliency_models": "saliency",
    "register_detectors": "detector",
    "register_fidelity_models": "fidelity",
    "register_seeds": "seed",
}


@dataclass(frozen=True)
class Entry:
    kind: str
    name: str
    source: str
    """The plugin that registered it."""
    value: Any
    """A factory, or a Seed."""
    installed: bool = False
    """Whether it came through an entry point. Such seeds compete only when asked for."""


class Registry:
    """The built-ins, what an app registers, and what the `scube` entry points offer."""

    def __init__(self, *, entry_points: bool = True) -> None:
        self._entries: dict[tuple[str, str], Entry] = {}
        self._instances: dict[tuple[str, str], Plugin] = {}
        self._faults: dict[str, str] = {}
        self._contested: dict[tuple[str, str], str] = {}
        self._undiscovered = entry_points
        self._locks: dict[int, threading.RLock] = {}
        self._add([Entry("stylizer", FUNCTION, hooks.PROJECT, FunctionStylizer)])
        # By import, not by entry point: a frozen app has no package metadata.
        self.register(import_module(BUILT_IN))
        self.built_in_seeds = {seed.name: seed for seed in self.seeds(installed=False)}

    def register(self, plugin: object, name: str | None = None) -> None:
        """Add a module or object with `@scube.hookimpl` functions: all of it, or nothing."""
        source = name or getattr(plugin, "__name__", type(plugin).__name__)
        self._add(_announced(plugin, source))

    def add(self, kind: str, name: str, factory: Callable[[], object]) -> None:
        """Add one plugin of any kind, such as "scorer" or "stylizer", with no hook."""
        if kind not in KINDS:
            raise unknown_name("kind", kind, KINDS)
        self._add([Entry(kind, name, "the app", factory)])

    def plugin(self, kind: str, name: str) -> Plugin:
        """The one instance of that plugin."""
        factory = self._entry(kind, name).value
        with self._lock:
            if (kind, name) not in self._instances:
                try:
                    instance = factory()
                except ScubeError:
                    raise
                except Exception as error:
                    reason = f"{type(error).__name__}: {one_line(error)}"
                    raise PluginError(f"{kind} {name!r} failed to load: {reason}") from error
                self._instances[kind, name] = Plugin(kind, name, instance)
            return self._instances[kind, name]

    def seed(self, name: str) -> Seed:
        return self._entry("seed", name).value

    def seeds(self, *, installed: bool = True) -> list[Seed]:
        return [entry.value for entry in self.entries(installed=installed) if entry.kind == "seed"]

    def entries(self, *, installed: bool = True) -> list[Entry]:
        if installed:
            self._discover()
        return [entry for entry in list(self._entries.values()) if installed or not entry.installed]

    def faults(self) -> dict[str, str]:
        """The error of each installed plugin that didn't load."""
        self._discover()
        return dict(self._faults)

    @property
    def _lock(self) -> threading.RLock:
        """One for each process: a fork may happen while another thread holds the parent's."""
        return self._locks.setdefault(os.getpid(), threading.RLock())

    def _entry(self, kind: str, name: str) -> Entry:
        if (kind, name) not in self._entries:
            self._discover()
        entry = self._entries.get((kind, name))
        if (kind, name) in self._contested and (entry is None or entry.installed):
            raise PluginError(self._contested[kind, name])
        if entry is None:
            error = unknown_name(kind, name, [each for k, each in self._entries if k == kind])
            broken = f" ({', '.join(self._faults)} failed to load; see `scube plugins`)"
            raise type(error)(f"{error}{broken if self._faults else ''}")
        return entry

    def _add(self, entries: list[Entry]) -> None:
        with self._lock:
            combined = dict(self._entries)
            for entry in entries:
                key = (entry.kind, entry.name)
                if (first := combined.setdefault(key, entry)) is not entry:
                    clash = (
                        f"{entry.kind} {entry.name!r} is registered by both {first.source} "
                        f"and {entry.source}; rename one"
                    )
                    if entry.installed:
                        self._contested[key] = clash
                    raise PluginError(clash)
            self._entries = combined

    def _discover(self) -> None:
        """Load each entry point on its own, so that a broken one breaks nothing else."""
        with self._lock:
            if not self._undiscovered:
                return
            self._undiscovered = False
            for point in sorted(metadata.entry_points(group=hooks.PROJECT), key=lambda p: p.name):
                if point.value == BUILT_IN:
                    continue
                source = (
                    point.name if point.name == point.value else f"{point.name} ({point.value})"
                )
                try:
                    entries = _announced(point.load(), source)
                    self._add([replace(entry, installed=True) for entry in entries])
                except (Exception, SystemExit) as error:
                    self._faults[source] = f"{type(error).__name__}: {one_line(error)}"


def _announced(plugin: object, source: str) -> list[Entry]:
    entries: list[Entry] = []

    def register(kind: str, name: str, factory: Callable[[], object]) -> None:
        if not isinstance(name, str) or not callable(factory):
            raise TypeError(f"register() takes a name and a factory for a {kind}")
        entries.append(Entry(kind, name, source, factory))

    def register_seeds(given: Seed | os.PathLike[str]) -> None:
        seeds = [given] if isinstance(given, Seed) else load_pack(given)
        entries.extend(Entry("seed", seed.name, source, seed) for seed in seeds)

    manager = pluggy.PluginManager(hooks.PROJECT)
    manager.add_hookspecs(hooks)
    try:
        manager.register(plugin() if isinstance(plugin, type) else plugin, source)
        for hook in sorted(vars(manager.hook).keys() - _HOOK_KINDS.keys()):
            if not all(each.optionalhook for each in getattr(manager.hook, hook).get_hookimpls()):
                raise unknown_name("hook", hook, _HOOK_KINDS)
        for hook, kind in _HOOK_KINDS.items():
            callback = register_seeds if kind == "seed" else partial(register, kind)
            getattr(manager.hook, hook)(register=callback)
    except Exception as error:
        raise PluginError(f"plugin {source}: {one_line(error)}") from error
    if not manager.get_hookcallers(manager.get_plugin(source)):
        raise PluginError(f"plugin {source} registers nothing; is @scube.hookimpl missing?")
    return entries


@cache
def default_registry() -> Registry:
    """The registry of every Pipeline that isn't given its own."""
    return Registry()


def register(plugin: object, name: str | None = None) -> None:
    """Add a plugin to the default registry, without an entry point."""
    default_registry().register(plugin, name)

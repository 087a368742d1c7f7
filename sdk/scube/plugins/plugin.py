"""Calls into a plugin and checks what comes back, so that every fault names its plugin."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from scube import interfaces
from scube.errors import InputError, PluginError, ScubeError, one_line, unknown_name
from scube.interfaces import Assessment, Forecast, Map, Painted, Pixels
from scube.plugins.capabilities import member_of, offers
from scube.render.graphs import Graphs
from scube.scene import DETECTED, Picture, Scene
from scube.seeds.parameters import completed
from scube.seeds.seed import Seed

KINDS: dict[str, type] = {
    "scorer": interfaces.Scorer,
    "stylizer": interfaces.Stylizer,
    "selector": interfaces.Selector,
    "saliency": interfaces.SaliencyModel,
    "detector": interfaces.Detector,
    "fidelity": interfaces.FidelityModel,
}

Looks = Callable[[Seed], Painted | Callable[[float], Painted]]


_ROUNDING = 1e-4


@dataclass(frozen=True, eq=False)
class Plugin:
    kind: str
    name: str
    instance: Any

    def __post_init__(self) -> None:
        if isinstance(self.instance, type):
            raise self._fault("is a class; give an instance of it")
        if not offers(self.instance, KINDS[self.kind]):
            raise self._fault(f"has no {member_of(KINDS[self.kind])[0]}() method")

    @property
    def declared_identity(self) -> str | None:
        """Changes whenever its results do, as when a model is retrained."""
        is_declared = offers(self.instance, interfaces.Identified)
        return self.identity if is_declared and not _borrows_identity(self.instance) else None

    @property
    def identity(self) -> str:
        """What Selectors and gap tables record: its identity, or else its name."""
        plugin = self.instance
        return str(plugin.identity) if offers(plugin, interfaces.Identified) else self.name

    @property
    def full_size(self) -> bool:
        return offers(self.instance, interfaces.FullSize) and bool(self.instance.full_size)

    @property
    def exhaustive(self) -> bool:
        return offers(self.instance, interfaces.Exhaustive) and bool(self.instance.exhaustive)

    @property
    def fitted_for(self) -> str | None:
        return self.instance.objective if offers(self.instance, interfaces.Fitted) else None

    def portable(self) -> dict[str, Any]:
        """An inherited entry doesn't count: it would leave out what the subclass does in Python."""
        plugin = self.instance
        if offers(plugin, interfaces.Portable) and "portable" in vars(type(plugin)):
            return dict(self._guarded(plugin.portable))
        raise _python_only(self.kind, self.name)

    def assess(self, pictures: Sequence[Picture]) -> list[Assessment]:
        if not offers(self.instance, interfaces.Assesses, interfaces.Scorer):
            scores = self._guarded(self.instance.score, [each.image for each in pictures])
            return [Assessment(each) for each in self._shares(scores, (len(pictures),)).tolist()]
        found: list[Any] = self._guarded(list, self._guarded(self.instance.assess, list(pictures)))
        scores = self._shares([getattr(each, "score", None) for each in found], (len(pictures),))
        return [a._replace(score=s) for a, s in zip(found, scores.tolist(), strict=True)]

    def margin(self, score: float) -> float:
        if not offers(self.instance, interfaces.HasMargin):
            return 0
        return float(self._finite(self._guarded(self.instance.margin, score), ()))

    def chance(self, score: float, other: float) -> float | None:
        if not offers(self.instance, interfaces.Calibrated):
            return None
        chance = self._guarded(self.instance.chance, score, other)
        return None if chance is None else float(self._shares(chance, ()))

    def compare(self, original: Picture, edits: Sequence[Picture]) -> list[float]:
        if offers(self.instance, interfaces.Compares, interfaces.FidelityModel):
            kept = self._guarded(self.instance.compare, original, list(edits))
        else:
            kept = self._guarded(self.instance.fidelity, original.image, [e.image for e in edits])
        return self._shares(kept, (len(edits),)).tolist()

    def forecast(self, scene: Scene, seeds: Sequence[Seed]) -> dict[str, Forecast]:
        given: Any
        if offers(self.instance, interfaces.Forecasts, interfaces.Selector):
            given = self._guarded(self.instance.forecast, scene, list(seeds))
        else:
            given = self._guarded(self.instance.predict, scene.image, list(seeds))
        names = [seed.name for seed in seeds]
        if not isinstance(given, Mapping):
            given = dict(zip(names, self._finite(given, (len(names),)), strict=True))
        by_name = {getattr(key, "name", key): each for key, each in given.items()}
        names = [name for name in names if name in by_name]
        found = [by_name[name] for name in names]
        found = [each if isinstance(each, Forecast) else Forecast(each) for each in found]
        gains = self._finite([each.gain for each in found], (len(names),)).tolist()
        self._shares([(each.strength or 0, each.passes) for each in found], None)
        return {n: f._replace(gain=g) for n, f, g in zip(names, found, gains, strict=True)}

    def map(self, image: Pixels) -> Map:
        """A saliency model's map, at its own resolution."""
        return self.maps(image)["saliency"]

    def maps(self, image: Pixels) -> dict[str, Map]:
        """All that a saliency model or a detector finds, by name."""
        if self.kind == "detector":
            found = self._guarded(self.instance.detect, image)
        elif offers(self.instance, interfaces.MapsTogether, interfaces.SaliencyModel):
            found = self._guarded(self.instance.maps, image)
        else:
            found = {"saliency": self._guarded(self.instance.saliency, image)}
            if offers(self.instance, interfaces.Outlines):
                found["subject"] = self._guarded(self.instance.subject, image)
        if not isinstance(found, Mapping):
            raise self._fault(f"returned a {type(found).__name__}; expected maps by name")
        maps = {name: self._shares(each, None).astype(np.float32) for name, each in found.items()}
        if self.kind == "detector":
            for name in maps.keys() - DETECTED:
                raise self._fault(f"returned an {unknown_name('map', str(name), DETECTED)}")
        for values in maps.values():
            if values.ndim != 2 or values.size == 0:
                raise self._fault(f"returned shape {values.shape}; expected height × width")
        return maps

    def prepare(self, scene: Scene) -> Looks:
        """For each seed, its picture, or a function that renders its strengths."""
        prepared = None
        if offers(self.instance, interfaces.Prepares, interfaces.Stylizer):
            prepared = self._guarded(self.instance.prepare, scene)

        def look(seed: Seed) -> Painted | Callable[[float], Painted]:
            seed = completed(seed, self.instance)
            if prepared is None:
                found = self._guarded(self.instance.stylize, scene.image.copy(), seed)
            else:
                found = self._guarded(prepared, seed)
            checked = partial(self._painted, seed, scene.image.shape)
            if callable(found):
                return lambda strength: checked(self._guarded(found, strength))
            return checked(found)

        return look

    def graphs(self, seed: Seed) -> Graphs:
        if not offers(self.instance, interfaces.HasGraphs):
            raise _python_only("seed", f"{seed.name} (stylizer {self.name})")
        seed = completed(seed, self.instance)
        return self._made(Graphs, self._guarded(self.instance.graphs, seed))

    def accepts(self, source: Path | IO[bytes]) -> bool:
        plugin = self.instance
        return offers(plugin, interfaces.AcceptsSources) and self._guarded(plugin.accepts, source)

    def make_seed(self, source: Path | IO[bytes], name: str) -> Seed:
        if not offers(self.instance, interfaces.MakesSeeds):
            raise InputError(f"stylizer {self.name!r} doesn't make seeds from files")
        return self._made(Seed, self._guarded(self.instance.make_seed, source, name))

    def refine(self, seed: Seed, photos: Sequence[Path]) -> Seed:
        if not offers(self.instance, interfaces.RefinesSeeds):
            raise InputError(f"stylizer {self.name!r} doesn't refine seeds; add it as it is")
        return self._made(Seed, self._guarded(self.instance.refine, seed, photos))

    def _guarded[**P, T](
        self, function: Callable[P, T], *arguments: P.args, **named: P.kwargs
    ) -> T:
        try:
            return function(*arguments, **named)
        except ScubeError, MemoryError:
            raise
        except Exception as error:
            raise self._fault(f"raised {type(error).__name__}: {one_line(error)}") from error

    def _made[T](self, kind: type[T], made: T) -> T:
        if not isinstance(made, kind):
            raise self._fault(f"returned a {type(made).__name__}; expected a scube.{kind.__name__}")
        return made

    def _painted(self, seed: Seed, shape: tuple[int, ...], returned: Any) -> Painted:
        image, enlarge = returned if isinstance(returned, Painted) else (returned, None)
        styled = self._pixels(seed, shape, image).copy()  # the plugin may reuse its array
        styled.flags.writeable = False
        if enlarge is None:
            return Painted(styled)

        def enlarged(photo: Pixels) -> Pixels:
            return self._pixels(seed, photo.shape, self._guarded(enlarge, photo))

        return Painted(styled, enlarged)

    def _pixels(self, seed: Seed, shape: tuple[int, ...], returned: Any) -> Pixels:
        styled = np.asarray(returned)
        if styled.dtype != np.uint8 or styled.shape != shape:
            raise self._fault(
                f"returned {styled.dtype} {styled.shape} for seed {seed.name!r}; "
                f"expected uint8 {shape}"
            )
        return styled

    def _finite(self, returned: Any, shape: tuple[int, ...] | None) -> NDArray[np.float64]:
        try:
            values = np.asarray(returned, np.float64)
        except TypeError, ValueError, RuntimeError:
            raise self._fault(f"returned a {type(returned).__name__}; expected numbers") from None
        if shape is not None and values.shape != shape:
            raise self._fault(f"returned shape {values.shape}; expected {shape}")
        if not np.isfinite(values).all():
            raise self._fault("returned NaN or infinity")
        return values

    def _shares(self, returned: Any, shape: tuple[int, ...] | None) -> NDArray[np.float64]:
        values = self._finite(returned, shape)
        if (outside := values[(values < -_ROUNDING) | (values > 1 + _ROUNDING)]).size:
            raise self._fault(f"returned {outside[0]:g}; expected numbers from 0 to 1")
        return values.clip(0, 1)

    def _fault(self, what: str) -> PluginError:
        return PluginError(f"{self.kind} {self.name!r} {what}")


def _python_only(kind: str, name: str) -> InputError:
    return InputError(
        f"{kind} {name!r} is Python code, which a bundle can't hold; use an ONNX or data-only one"
    )


def _borrows_identity(instance: object) -> bool:
    """Whether it inherits one from another module's class, which can't vouch for its methods."""
    if "identity" in getattr(instance, "__dict__", ()):
        return False
    modules: set[str] = set()
    for each in type(instance).__mro__:
        if "identity" in vars(each):
            return bool(modules - {each.__module__})
        if any(callable(value) and name[0] != "_" for name, value in vars(each).items()):
            modules.add(each.__module__)
    return False

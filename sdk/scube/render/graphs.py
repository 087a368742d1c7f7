"""Seeds that are ONNX models. Python and every host of a bundle run them by this one rule."""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from scube.errors import ModelError
from scube.interfaces import Look, Painted, Pixels
from scube.render.compositing import in_strips, is_own_proxy, shrink, upscale
from scube.runtime.sessions import OnnxModel, load_model
from scube.scene import MAPS, Scene
from scube.seeds.parameters import completed
from scube.seeds.seed import Seed

Model = OnnxModel | str | os.PathLike[str] | bytes
Values = dict[str, NDArray[Any]]


@dataclass(frozen=True, init=False, eq=False)
class Graphs:
    """Models that run in order. Each input is fed by name, with the latest value of that name.

    `models` can read `image`, the Scene's maps, `strength`, the constants and earlier outputs, and
    give `styled`. If one reads `strength`, the seed renders its own strengths.

    `enlarge` brings the picture to full size. Its models can also read the photo's `height` and
    `width`. Those that depend on `rows`, a strip of the photo, or on `top`, its first row, run for
    each strip, and give `edited`.
    """

    models: tuple[OnnxModel, ...]
    constants: Mapping[str, NDArray[Any]] = field(repr=False)
    """uint8 arrays stay as they are; all else becomes float32."""
    enlarge: tuple[OnnxModel, ...]

    def __init__(
        self,
        models: Iterable[Model],
        constants: Mapping[str, ArrayLike] | None = None,
        enlarge: Iterable[Model] = (),
    ) -> None:
        arrays = {name: np.asarray(value) for name, value in (constants or {}).items()}
        vars(self).update(
            models=tuple(map(_loaded, models)),
            constants={
                name: each if each.dtype == np.uint8 else each.astype(np.float32, copy=False)
                for name, each in arrays.items()
            },
            enlarge=tuple(map(_loaded, enlarge)),
        )


class GraphStylizer(ABC):
    """A Stylizer that only has to say which models and constants make up a seed."""

    full_size = False

    @abstractmethod
    def graphs(self, seed: Seed) -> Graphs: ...

    def prepare(self, scene: Scene) -> Callable[[Seed], Look]:
        return lambda seed: _look(self.graphs(seed), scene)

    def stylize(self, image: Pixels, seed: Seed) -> Pixels:
        """As in a Pipeline, the models see a large picture's proxy, unless `full_size` is set."""
        seen = image if self.full_size or is_own_proxy(image) else shrink(image)
        look = self.prepare(Scene.of(seen))(completed(seed, self))
        painted = look(1) if callable(look) else look
        styled, enlarge = painted if isinstance(painted, Painted) else (painted, None)
        if seen is image:
            return styled
        return enlarge(image) if enlarge else upscale(image, seen, styled)


def _loaded(model: Model) -> OnnxModel:
    return model if isinstance(model, OnnxModel) else load_model(model)


def _look(graphs: Graphs, scene: Scene) -> Look:
    paint = partial(_paint, graphs, scene)
    return paint if any("strength" in each.inputs for each in graphs.models) else paint(1)


def _paint(graphs: Graphs, scene: Scene, strength: float) -> Painted:
    values: Values = {"strength": _scalar(strength), **graphs.constants}
    # Where each value comes from, for those that depend on the photo alone.
    origins: dict[str, Hashable] = {n: n for n in ("image", *MAPS) if n not in values}
    for model in graphs.models:
        run = partial(_run, model, values, scene)
        if all(name in origins for name in model.inputs):
            origin = (model.digest, *(origins[name] for name in model.inputs))
            outputs = scene.once(origin, run)
            origins |= dict.fromkeys(outputs, origin)
        else:
            outputs = run()
            origins = {name: each for name, each in origins.items() if name not in outputs}
        values |= outputs
    enlarge = partial(_enlarge, graphs.enlarge, values, scene) if graphs.enlarge else None
    return Painted(_result(values, "styled"), enlarge)


def _enlarge(models: Sequence[OnnxModel], values: Values, scene: Scene, photo: Pixels) -> Pixels:
    values = values | {"height": _scalar(photo.shape[0]), "width": _scalar(photo.shape[1])}
    varying, for_each_strip = {"rows", "top"}, []
    for model in models:
        if varying.intersection(model.inputs):
            varying.update(each.name for each in model.session.get_outputs())
            for_each_strip.append(model)
        else:
            values |= _run(model, values, scene)

    def strip(rows: slice) -> list[Pixels]:
        own: Values = {**values, "rows": photo[rows], "top": _scalar(rows.start)}
        for model in for_each_strip:
            own |= _run(model, own, scene)
        return [_result(own, "edited")]

    return in_strips(photo, strip)


def _run(model: OnnxModel, values: Values, scene: Scene) -> Values:
    maps = scene.maps([name for name in model.inputs if name in MAPS and name not in values])
    known: Values = {"image": scene.image, **maps, **values}
    for name in model.inputs:
        if name not in known:
            offered = ", ".join(dict.fromkeys(["image", *MAPS, *values]))
            raise ModelError(
                f"{model.path} reads {name!r}, which nothing gives; there are {offered}"
            )
    return model.outputs(**{name: known[name] for name in model.inputs})


def _result(values: Values, name: str) -> Pixels:
    if name not in values:
        raise ModelError(f"none of the seed's models has an output named {name!r}")
    return values[name]


def _scalar(value: float) -> NDArray[np.float32]:
    return np.array(value, np.float32)

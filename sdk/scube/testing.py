"""Contract checks for plugin authors. Each raises a PluginError that says what is wrong.

def test_my_scorer():
    scube.testing.check_scorer(MyScorer())
"""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import numpy as np
from PIL import Image

from scube.errors import PluginError
from scube.interfaces import Detector, HasGraphs, Pixels, SaliencyModel, Scorer, Selector, Stylizer
from scube.plugins.capabilities import offers
from scube.plugins.plugin import Plugin
from scube.plugins.registry import default_registry
from scube.render.graphs import Graphs, GraphStylizer
from scube.scene import Picture, Scene
from scube.seeds.seed import Seed

_SIZES = ((96, 128), (96, 128), (133, 77), (3, 200), (200, 2), (1, 1))
_BUNDLE_TOLERANCE = 2
"""The mean difference allowed between a stylizer's Python and its graphs, in levels of 255."""


def sample_picture(height: int, width: int, number: int = 0) -> Pixels:
    """Smooth shapes under fine grain. The same arguments give the same picture."""
    generator = np.random.default_rng(number)
    shapes = Image.fromarray(generator.integers(20, 235, (9, 9, 3), dtype=np.uint8))
    smooth = np.asarray(shapes.resize((width, height), Image.Resampling.BICUBIC))
    return (smooth + generator.normal(0, 4, smooth.shape)).clip(0, 255).astype(np.uint8)


def check_scorer(scorer: Scorer) -> None:
    """One number in [0, 1] for each picture, whatever else is in the batch."""
    plugin = _plugin("scorer", scorer)
    alone = _check_repeatable(plugin, lambda image: plugin.assess([Picture(image)])[0].score)
    together = plugin.assess([Picture(image) for image in _pictures()])
    if not np.allclose([each.score for each in together], alone, atol=1e-3):
        raise PluginError(f"scorer {plugin.name!r} scores a picture differently in a batch")


def check_stylizer(stylizer: Stylizer, seed: Seed | None = None) -> None:
    """A uint8 picture of the same size. If it has graphs, they must give that picture too."""
    plugin = _plugin("stylizer", stylizer)
    seed = seed or Seed("check", plugin.name)

    def styled(by: Plugin, image: Pixels) -> Pixels:
        look = by.prepare(Scene.of(image))(seed)
        return (look(1) if callable(look) else look).image

    pictures = _check_repeatable(plugin, partial(styled, plugin), tolerance=1)
    if offers(stylizer, HasGraphs):
        bundled = styled(Plugin("stylizer", plugin.name, _GraphsOf(plugin)), _pictures()[0])
        if np.abs(bundled.astype(int) - pictures[0]).mean() > _BUNDLE_TOLERANCE:
            raise PluginError(f"stylizer {plugin.name!r} has graphs that give another picture")


def check_selector(selector: Selector, seeds: Sequence[Seed] | None = None) -> None:
    """Finite gains by seed name, which don't depend on the seeds' order."""
    plugin = _plugin("selector", selector)
    offered = list(seeds or default_registry().seeds(installed=False))

    def gains(image: Pixels, order: Sequence[Seed] = offered) -> dict[str, float]:
        return {name: each.gain for name, each in plugin.forecast(Scene.of(image), order).items()}

    _check_repeatable(plugin, lambda image: list(gains(image).values()))
    forwards, backwards = (gains(_pictures()[0], order) for order in (offered, offered[::-1]))
    if any(abs(gain - backwards.get(name, np.inf)) > 1e-4 for name, gain in forwards.items()):
        raise PluginError(f"selector {plugin.name!r} depends on the order of the seeds")


def check_saliency_model(model: SaliencyModel) -> None:
    """A two-dimensional map in [0, 1], for a blank picture too."""
    _check_maps(_plugin("saliency", model))


def check_detector(detector: Detector) -> None:
    """Two-dimensional maps in [0, 1] by name, for a blank picture too."""
    _check_maps(_plugin("detector", detector))


class _GraphsOf(GraphStylizer):
    def __init__(self, plugin: Plugin) -> None:
        self._plugin = plugin

    def graphs(self, seed: Seed) -> Graphs:
        return self._plugin.graphs(seed)


def _check_maps(plugin: Plugin) -> None:
    _check_repeatable(
        plugin, lambda image: [x for m in plugin.maps(image).values() for x in m.flat]
    )


def _plugin(kind: str, instance: object) -> Plugin:
    return Plugin(kind, type(instance).__name__, instance)


def _pictures() -> list[Pixels]:
    """Odd sizes and blank pictures. They are read-only, so a plugin that edits its input fails."""
    pictures = [sample_picture(*size, number) for number, size in enumerate(_SIZES)]
    pictures += [np.full((40, 60, 3), level, np.uint8) for level in (0, 255)]
    for picture in pictures:
        picture.flags.writeable = False
    return pictures


def _check_repeatable(
    plugin: Plugin, call: Callable[[Pixels], Any], tolerance: float = 1e-4
) -> list[Any]:
    first = [call(picture) for picture in _pictures()]
    with ThreadPoolExecutor(4) as threads:
        again = list(threads.map(call, _pictures()))
    for one, other in zip(first, again, strict=True):
        if np.shape(one) != np.shape(other) or not np.allclose(one, other, 0, tolerance):
            raise PluginError(
                f"{plugin.kind} {plugin.name!r} gave another result on a second call; "
                "it must be repeatable, and safe to call from several threads"
            )
    return first

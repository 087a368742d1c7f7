"""Contract checks for plugin authors. Each raises a PluginError that says what is wrong.

def test_my_scorer():
    scube.testing.check_scorer(MyScorer())
"""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from PIL import Image

from scube.errors import PluginError
from scube.interfaces import Pixels, SaliencyModel, Scorer, Selector, Stylizer
from scube.plugins.plugin import Plugin
from scube.plugins.registry import default_registry
from scube.seeds.seed import Seed

_SIZES = ((96, 128), (96, 128), (133, 77), (3, 200), (200, 2), (1, 1))


def sample_picture(height: int, width: int, number: int = 0) -> Pixels:
    """Smooth shapes under fine grain. The same arguments give the same picture."""
    generator = np.random.default_rng(number)
    shapes = Image.fromarray(generator.integers(20, 235, (9, 9, 3), dtype=np.uint8))
    smooth = np.asarray(shapes.resize((width, height), Image.Resampling.BICUBIC))
    return (smooth + generator.normal(0, 4, smooth.shape)).clip(0, 255).astype(np.uint8)


def check_scorer(scorer: Scorer) -> None:
    """One number in [0, 1] for each picture, whatever else is in the batch."""
    plugin = _plugin("scorer", scorer)
    alone = _check_repeatable(plugin, lambda image: plugin.score([image])[0])
    if not np.allclose(plugin.score(_pictures()), alone, atol=1e-3):
        raise PluginError(f"scorer {plugin.name!r} scores a picture differently in a batch")


def check_stylizer(stylizer: Stylizer, seed: Seed | None = None) -> None:
    """A uint8 picture of the same size."""
    plugin = _plugin("stylizer", stylizer)
    seed = seed or Seed("check", plugin.name)
    _check_repeatable(plugin, lambda image: plugin.stylize(image, seed), tolerance=1)


def check_selector(selector: Selector, seeds: Sequence[Seed] | None = None) -> None:
    """Finite gains by seed name, which don't depend on the seeds' order."""
    plugin = _plugin("selector", selector)
    offered = list(seeds or default_registry().seeds(installed=False))
    _check_repeatable(plugin, lambda image: list(plugin.predict(image, offered).values()))
    image = _pictures()[0]
    forwards, backwards = (plugin.predict(image, order) for order in (offered, offered[::-1]))
    if any(abs(gain - backwards.get(name, np.inf)) > 1e-4 for name, gain in forwards.items()):
        raise PluginError(f"selector {plugin.name!r} depends on the order of the seeds")


def check_saliency_model(model: SaliencyModel) -> None:
    """A two-dimensional map in [0, 1], for a blank picture too."""
    plugin = _plugin("saliency", model)
    _check_repeatable(plugin, plugin.map)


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

"""Seeds made from paintings."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import IO, ClassVar

import scube
from scube_plugins.locations import MODELS

AMOUNTS = ("colour", "strokes", "motifs")

_MODELS = ("sketch", "paint", "prime", "strip")
_FIRST_PAINTERS = ("survey", "model", "style")
"""The files of the seeds that scube 0.1 stored."""


class PainterStylizer(scube.GraphStylizer):
    """A seed has a `tile` of its painting's brushwork, and its own copy of the painter's models."""

    identity = "painter 2"
    parameters: ClassVar = {
        **dict.fromkeys(AMOUNTS, scube.Parameter(1, 0, 2)),
        **dict.fromkeys(("tile", *_MODELS, *_FIRST_PAINTERS), scube.Parameter()),
    }

    def graphs(self, seed: scube.Seed) -> scube.Graphs:
        settings = seed.parameters
        if "style" in settings:
            models = [seed.file(name) for name in ("survey", "model") if name in settings]
            return scube.Graphs(models, {"style": seed.array("style")})
        sketch, paint, *enlarge = map(seed.file, _MODELS)
        amounts = [settings[name] for name in AMOUNTS]
        return scube.Graphs([sketch, paint], {"tile": tile_of(seed), "amounts": amounts}, enlarge)

    def accepts(self, source: Path | IO[bytes]) -> bool:
        return True

    def make_seed(self, source: Path | IO[bytes], name: str) -> scube.Seed:
        """Made exactly as the built-in seeds are."""
        from scube_plugins.stylizers.tile import make_tile

        built_in = scube.load_pack(MODELS / "painting")[0]
        models = {each: built_in.file(each) for each in _MODELS}
        return scube.Seed(name, "painter", {**models, "tile": make_tile(source)})

    def refine(self, seed: scube.Seed, photos: Sequence[Path]) -> scube.Seed:
        return scube.require("scube_training.stylizer.tuning", "train").refine_seed(seed, photos)


def tile_of(seed: scube.Seed) -> scube.Pixels:
    content = seed.parameters.get("tile")
    return _decoded(content if isinstance(content, bytes) else seed.file("tile").read_bytes())


@lru_cache(maxsize=128)
def _decoded(content: bytes) -> scube.Pixels:
    pixels = scube.read_image(content, max_pixels=2048**2).frames[0].pixels
    pixels.flags.writeable = False
    return pixels

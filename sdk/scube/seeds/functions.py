"""Runs seeds that are Python functions. A Pipeline takes them whatever plugins there are."""

from scube.errors import PluginError
from scube.interfaces import Pixels
from scube.seeds.seed import FUNCTION, Seed


class FunctionStylizer:
    identity = FUNCTION
    full_size = True

    def stylize(self, image: Pixels, seed: Seed) -> Pixels:
        try:
            return seed.parameters[FUNCTION](image)
        except Exception as error:
            raise PluginError(f"seed {seed.name!r} raised {error!r}") from error

"""Seeds that are Python functions."""

import scube


class FunctionStylizer:
    identity = "function"
    full_size = True

    def stylize(self, image: scube.Pixels, seed: scube.Seed) -> scube.Pixels:
        try:
            return seed.parameters["function"](image)
        except Exception as error:
            raise scube.PluginError(f"seed {seed.name!r} raised {error!r}") from error

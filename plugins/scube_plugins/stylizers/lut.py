"""Seeds made from `.cube` colour look-up tables."""

from pathlib import Path
from typing import IO

import numpy as np
from PIL import Image, ImageFilter

import scube
from scube.seeds.seed import npy_bytes

_MAX_SIZE = 65
_HEADINGS = ("TITLE", "LUT_3D_SIZE")


class LutStylizer:
    """A seed's `table` is an array indexed by blue, green and red, of RGB values in [0, 1]."""

    full_size = True

    def stylize(self, image: scube.Pixels, seed: scube.Seed) -> scube.Pixels:
        table = seed.array("table")
        return np.asarray(Image.fromarray(image).filter(ImageFilter.Color3DLUT(len(table), table)))

    def accepts(self, source: Path | IO[bytes]) -> bool:
        return str(getattr(source, "name", "")).lower().endswith(".cube")

    def make_seed(self, source: Path | IO[bytes], name: str) -> scube.Seed:
        from pillow_lut import load_cube_file

        cube, content = (
            (source, source.read_bytes())
            if isinstance(source, Path)
            else (source.name, source.read())
        )
        text = content.decode("utf-8-sig", errors="replace")
        lines = [line.partition("#")[0].strip().upper() for line in text.splitlines()]
        for line in lines:
            if (
                line[:1].isalpha()
                and not line.startswith(_HEADINGS)
                and not _is_default_range(line)
            ):
                raise scube.InputError(f"{cube}: {line[:40]!r}; only 3D LUTs over 0 to 1 are read")
        try:
            lut = load_cube_file([line for line in lines if not _is_default_range(line)])
            table = np.array(lut.table, np.float32).reshape(*lut.size, 3)
        except (ValueError, IndexError, TypeError) as error:
            raise scube.InputError(
                f"{cube}: not a 3D .cube LUT of size 2 to {_MAX_SIZE}: {error}"
            ) from error
        if not np.isfinite(table).all():
            raise scube.InputError(f"{cube}: the table holds NaN")
        return scube.Seed(name, "lut", {"table": npy_bytes(table.clip(0, 1))})


def _is_default_range(line: str) -> bool:
    keyword, *values = line.split() or [""]
    default = {"DOMAIN_MIN": [0] * 3, "DOMAIN_MAX": [1] * 3, "LUT_3D_INPUT_RANGE": [0, 1]}
    return keyword in default and [float(value) for value in values] == default[keyword]

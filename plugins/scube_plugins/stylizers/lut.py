"""Seeds that are colour look-up tables."""

from pathlib import Path
from typing import IO

import numpy as np
from numpy.typing import NDArray

import scube
from scube_plugins.locations import MODELS
from scube_plugins.stylizers import cube_files, hald_pictures

_LARGEST = 65
"""The finest table that grading programs write. A finer one is resampled to this."""
_NOT_TEXT = "not a HaldCLUT, nor a .cube LUT, which must be saved as UTF-8 text"


class LutStylizer(scube.GraphStylizer):
    """A seed's `table` holds RGB values, and is indexed by blue, green and red.

    Its `curves`, if any, are 3×256: each level's place along its axis of the table, from 0 to 1.
    """

    identity = "lut 1"
    parameters = dict.fromkeys(("table", "curves"), scube.Parameter())

    def graphs(self, seed: scube.Seed) -> scube.Graphs:
        table = seed.array("table")
        curves = seed.array("curves") if "curves" in seed.parameters else cube_files.STRAIGHT
        size = max([2, *table.shape[:1]])
        if table.shape != (size, size, size, 3) or curves.shape != (3, 256):
            raise scube.InputError(
                f"seed {seed.name!r}: a table is N×N×N×3 and curves are 3×256, "
                f"not {table.shape} and {curves.shape}"
            )
        return scube.Graphs(
            [MODELS / "lut_tables.onnx", MODELS / "lut.onnx"],
            {"table": table, "curves": curves},
            enlarge=[MODELS / "lut_rows.onnx"],
        )

    def accepts(self, source: Path | IO[bytes]) -> bool:
        name = _name(source)
        return name.lower().endswith(".cube") or hald_pictures.is_table(source, name)

    def make_seed(self, source: Path | IO[bytes], name: str) -> scube.Seed:
        table: cube_files.Floats | None = hald_pictures.read_table(source)
        curves = cube_files.STRAIGHT
        if table is None:
            content = source.read_bytes() if isinstance(source, Path) else source.read()
            try:
                table, curves = cube_files.read_cube(content.decode("utf-8-sig", "replace"))
            except ValueError as error:
                fault = _NOT_TEXT if b"\0" in content[:100] else f"not a .cube LUT: {error}"
                raise scube.InputError(f"{_name(source)}: {fault}") from error
        arrays = {"table": _limited(table)}
        if not np.allclose(curves, cube_files.STRAIGHT):
            arrays["curves"] = curves
        files = {key: scube.npy_bytes(each.astype(np.float32)) for key, each in arrays.items()}
        return scube.Seed(name, "lut", files)


def _name(source: Path | IO[bytes]) -> str:
    return str(getattr(source, "name", "the file"))


def _limited(table: NDArray[np.floating]) -> NDArray[np.floating]:
    if (size := len(table)) <= _LARGEST:
        return table
    places = np.linspace(0, size - 1, _LARGEST)
    weights = (1 - np.abs(places[:, None] - np.arange(size))).clip(0).astype(np.float32)
    return np.einsum("Bb,Gg,Rr,bgrc->BGRc", weights, weights, weights, table, optimize=True)

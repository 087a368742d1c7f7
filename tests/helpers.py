"""Plugins with known right answers, and small tools for the tests."""

import json
import os
import subprocess
import sys
import textwrap
from io import BytesIO
from pathlib import Path

import numpy as np
from onnx import save

import scube
from scube_export.onnx_files import parse_graph

ROOT = Path(__file__).parent.parent
EXAMPLE = ROOT / "examples" / "photo.jpg"
STARRY = "van-gogh-the-starry-night"


class Brightness:
    def score(self, images):
        return [image.mean() / 255 for image in images]


class PixelFidelity:
    """One minus the mean change, so that tests can work a floor out by arithmetic."""

    def fidelity(self, original, edits):
        return [1 - np.abs(edit.astype(int) - original).mean() / 255 for edit in edits]


def white(image):
    return np.full_like(image, 255)


def black(image):
    return np.zeros_like(image)


def invert(image):
    return 255 - image


white.identity, black.identity, invert.identity = "white", "black", "invert"


class BundledSeeds(scube.GraphStylizer):
    """Runs seeds from nothing but a bundle's files."""

    def __init__(self, folder):
        self.folder = folder
        manifest = json.loads((folder / "manifest.json").read_text())
        self.entries = {entry["name"]: entry for entry in manifest["seeds"]}

    def graphs(self, seed):
        entry = self.entries[seed.name]
        constants = {
            name: np.fromfile(self.folder / each["file"], each["type"]).reshape(each["shape"])
            for name, each in entry["constants"].items()
        }
        models, enlarge = ([self.folder / f for f in entry[key]] for key in ("models", "enlarge"))
        return scube.Graphs(models, constants, enlarge)


def simple_pipeline(**settings):
    defaults = {"scorer": Brightness(), "fidelity": PixelFidelity(), "seeds": [white, black]}
    return scube.Pipeline(**defaults | settings)


def grey(level, height=40, width=60):
    return np.full((height, width, 3), level, np.uint8)


def difference(first, second):
    return np.abs(np.asarray(first, float) - np.asarray(second, float))


def encoded(image, format, **options):
    image.save(buffer := BytesIO(), format, **options)
    return buffer.getvalue()


def saved(result, format, **options):
    result.save(buffer := BytesIO(), format, **options)
    buffer.seek(0)
    return buffer


def records(output):
    return [json.loads(line) for line in output.splitlines()]


def python(*arguments, path=None, **options):
    environment = {k: v for k, v in os.environ.items() if k != "ORT_DISABLE_TELEMETRY"}
    environment["PYTHONPATH"] = os.pathsep.join(map(str, filter(None, [path, ROOT / "tests"])))
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(
        command, capture_output=True, text=True, env=environment, timeout=120, **options
    )


def script(source, **options):
    """Runs in a fresh interpreter, and returns its stdout."""
    done = python("-c", textwrap.dedent(source), **options)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def write_swapping_lut(path):
    """Swaps red and blue."""
    rows = [f"{b} {g} {r}" for b in (0, 1) for g in (0, 1) for r in (0, 1)]
    path.write_text("\n".join(["# a comment", 'TITLE "Swap"', "LUT_3D_SIZE 2", *rows]))
    return path


def write_inverting_model(path, shape="1,3,H,W", white=255.0):
    source = (
        f"invert (float[{shape}] image) => (float[{shape}] styled) {{ styled = Sub(white, image) }}"
    )
    save(parse_graph(source, white=np.array(white, np.float32)), path)
    return path

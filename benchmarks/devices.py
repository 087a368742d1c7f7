"""Compares a device's pictures and speed with the CPU's, on the same machine.

python benchmarks/devices.py PHOTOS [--device cuda]

PHOTOS is a folder of a few dozen photos. `enhance` always edits them, which is the slower case.
"""

import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import typer
from PIL import Image

import scube
from scube.images.folders import find_images
from scube_training.evaluation.reporting import table

SIZES = {"640×427": (640, 427), "1920×1080": (1920, 1080)}
COPIES = 4


def agreement(cpu: scube.Pipeline, other: scube.Pipeline, paths: list[Path]) -> Iterator[list[str]]:
    scores = np.abs(np.subtract(cpu.score(paths), other.score(paths)))
    yield ["Largest difference in a score", f"{scores.max():.5f}"]
    results = cpu.enhance(paths, min_gain=-1)
    same = [
        a.edit == b.edit for a, b in zip(results, other.enhance(paths, min_gain=-1), strict=True)
    ]
    yield ["The same seed and strength", f"{sum(same)} of {len(same)} photos"]
    errors = [
        np.abs(np.asarray(other.stylize(path, result.edit), int) - np.asarray(result.image))
        for path, result in zip(paths, results, strict=True)
    ]
    yield ["The same Edit: mean difference, of 255", f"{np.mean([e.mean() for e in errors]):.4f}"]
    yield ["Values over 1 apart, in the worst photo", f"{max((e > 1).mean() for e in errors):.3%}"]


def jobs(pipeline: scube.Pipeline, folder: Path) -> dict[str, Callable[[], object]]:
    images = [scube.read_pixels(path) for path in find_images(folder)]

    def enhance_files() -> object:
        with tempfile.TemporaryDirectory() as output:
            return list(scube.enhance_files(folder, output, pipeline=pipeline, min_gain=-1))

    return {
        "`score`, one at a time": lambda: list(map(pipeline.score, images)),
        "`score`, a list": lambda: pipeline.score(images),
        "`score_files`": lambda: list(scube.score_files(folder, pipeline=pipeline)),
        "`enhance`, one at a time": lambda: [
            pipeline.enhance(e, min_gain=-1).image for e in images
        ],
        "`enhance_files`": enhance_files,
    }


def rates(pipelines: list[scube.Pipeline], paths: list[Path]) -> Iterator[list[str]]:
    def rate(job: Callable[[], object]) -> str:
        job()
        start = time.perf_counter()
        job()
        return f"{len(paths) * COPIES / (time.perf_counter() - start):.0f}"

    for label, size in SIZES.items():
        with tempfile.TemporaryDirectory() as folder:
            for number, path in enumerate(paths * COPIES):
                image = Image.fromarray(scube.read_pixels(path)).resize(size)
                image.save(f"{folder}/{number}.jpg", quality=92)
            columns = [jobs(each, Path(folder)) for each in pipelines]
            for name in columns[0]:
                yield [f"{name}, {label}", *(rate(column[name]) for column in columns)]


def main(photos: Path, device: str = "cuda") -> None:
    paths = list(find_images(photos))
    cpu, other = scube.Pipeline(device="cpu"), scube.Pipeline(device=device)
    print(table("Beside the CPU", ["Measure", device], agreement(cpu, other, paths)), flush=True)
    print(table("Photos a second", ["Job", "cpu", device], rates([cpu, other], paths[:16])))


if __name__ == "__main__":
    typer.run(main)

"""JavaScript on WebAssembly beside Python, in one run. Needs an idle machine.

python benchmarks/javascript.py PHOTO [--threads N]

Run `npm install` in js/ first. PHOTO should be a camera's 12 MP photo. Both sides go from decoded
pixels to decoded pixels with warm models, and `enhance` always edits, which is the slower case.
"""

import json
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import typer
from PIL import Image

import scube
from scube.runtime.cpus import usable_cpus
from scube_export.bundle import export_bundle
from scube_training.evaluation.reporting import table

JOBS = [
    ("score", 640, 360, 100),
    ("enhance", 640, 360, 12),
    ("enhance", 1920, 1080, 12),
    ("enhance", 4240, 2830, 8),
]
"""With the number of calls. The first half don't count, as V8 is still optimising the code."""


def timings(call: Callable[[], object], repeats: int) -> list[tuple[float, float]]:
    """Each call's milliseconds, on the clock and of CPU time."""
    taken = []
    for _ in range(repeats):
        start, cpu = time.perf_counter(), time.process_time()
        call()
        taken.append((1000 * (time.perf_counter() - start), 1000 * (time.process_time() - cpu)))
    return taken


def main(photo: Path, threads: int = usable_cpus()) -> None:
    pipeline, source, rows = scube.Pipeline(threads=threads), scube.read_image(photo).image, []
    calls = {
        "score": pipeline.score,
        "enhance": lambda pixels: pipeline.enhance(pixels, min_gain=-1).image,
    }
    with tempfile.TemporaryDirectory() as folder:
        export_bundle(pipeline, folder, fixtures=False)
        for job, width, height, repeats in JOBS:
            image = source.resize((width, height), Image.Resampling.BICUBIC).convert("RGB")
            python = timings(partial(calls[job], np.asarray(image)), repeats)
            words = [folder, job, width, height, threads, repeats]
            command = ["node", Path(__file__).with_suffix(".mjs"), *map(str, words)]
            node = json.loads(
                subprocess.check_output(command, input=image.convert("RGBA").tobytes())
            )
            (ours, our_cpu), (theirs, their_cpu) = (
                map(statistics.median, zip(*each[repeats // 2 :], strict=True))
                for each in (python, node["taken"])
            )
            times = [f"{ours:.0f} ms", f"{theirs:.0f} ms"]
            ratios = [f"{theirs / ours:.1f}x", f"{their_cpu / our_cpu:.1f}x"]
            first = f"{node['first']:.0f} ms"
            rows.append([f"`{job}`, {width}×{height}", *times, *ratios, first])
    header = ["Job", "Python", "JavaScript", "Ratio", "In CPU time", "Load and first call"]
    print(table(f"JavaScript on WebAssembly; threads on each side: {threads}", header, rows))


if __name__ == "__main__":
    typer.run(main)

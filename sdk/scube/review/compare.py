"""Which of these pictures will people remember best?"""

import os
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any

from scube.batch.parallel import run_jobs
from scube.batch.records import Record
from scube.batch.tasks import Paths, Task, as_entries, find_tasks
from scube.errors import InputError
from scube.images.photo import Photo
from scube.images.read import read_frame
from scube.pipeline import Pipeline, Source
from scube.review.flaws import find_flaws
from scube.scene import Scene

CLEAR_CHANCE = 0.6
"""Under this, the order of two pictures is too close to call."""


def compare(images: Paths | Iterable[Source], *, pipeline: Pipeline | None = None) -> list[Record]:
    """A record for each picture, best first, and then one for each that can't be read.

    `chance` is the chance that people remember it better than the next one, and `too_close` says
    when that is no verdict. Both are None for the last, and under a scorer with no calibration.
    `flags` names faults that the score ignores. The `file` of a picture that has none is its place
    in `images`, as in "image 0".
    """
    pipeline = pipeline or Pipeline()
    entries = list(_labelled([images] if getattr(images, "ndim", 0) in (2, 3) else images))
    if len(entries) < 2 and not any(isinstance(each, Task) and each.error for _, each in entries):
        raise InputError("compare needs two pictures or more; for one, use score")

    def load(entry: tuple[str, Any]) -> Any:
        return entry[1].read() if isinstance(entry[1], Task) else entry[1]

    ranked: list[Record] = []
    failed: list[Record] = []
    for (file, _), found in run_jobs(_judge, pipeline, entries, load):
        if isinstance(found, dict):
            ranked.append({"file": file, **found})
        else:
            failed.append({"file": file, "error": str(found)})
    ranked.sort(key=lambda each: -each["score"])
    for better, worse in pairwise(ranked):
        if (chance := pipeline.chance(better["score"], worse["score"])) is not None:
            better |= {"chance": chance, "too_close": chance < CLEAR_CHANCE}
    return ranked + failed


def _labelled(images: Any) -> Iterator[tuple[str, Any]]:
    for place, entry in enumerate(as_entries(images)):
        if isinstance(entry, str | os.PathLike):
            yield from ((task.file, task) for task in find_tasks([entry]))
        else:
            yield f"image {place}", entry


def _judge(pipeline: Pipeline, image: Source) -> Record:
    scene = pipeline.analyse(image if isinstance(image, Scene) else Photo((read_frame(image),)))
    found = pipeline.assess(scene)
    return {
        "score": found.score,
        "chance": None,
        "familiar": found.familiar,
        "too_close": None,
        "flags": find_flaws(scene),
    }

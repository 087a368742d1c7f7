"""Fills the gap table."""

import hashlib
import math
from collections.abc import Callable, Container, Sequence
from functools import partial
from heapq import nlargest
from io import BytesIO
from pathlib import Path

import scube
from scube.batch.parallel import run_jobs
from scube.batch.tasks import read_file
from scube.progress import progress
from scube.search.trials import DEFAULT_MIN_FIDELITY
from scube.seeds.seed import file_digest
from scube.testing import sample_picture
from scube_training.metrics import average_gaps
from scube_training.selector.table import Gap, GapTable

Work = tuple[BytesIO, list[int]]
"""A photo, and the indices of the pipeline's seeds that it still lacks."""
Measure = Callable[[scube.Pipeline, Work], Sequence[Sequence[Gap]]]
"""Returns the new entries for each table."""


def is_sampled(digest: str, fingerprint: str, omega: float, random_seed: int) -> bool:
    """The paper's ω_gs. It depends on the pair alone, so a larger table keeps a smaller one's."""
    draw = hashlib.sha256(f"{random_seed} {digest} {fingerprint}".encode()).digest()
    return int.from_bytes(draw[:6]) < omega * 2**48


def fill_gaps(
    path: Path,
    pipeline: scube.Pipeline,
    photos: Sequence[Path],
    *,
    omega: float = 1,
    best: int | None = None,
    min_fidelity: float = DEFAULT_MIN_FIDELITY,
    random_seed: int = 0,
    scheduler: str | None = None,
) -> int:
    """Give each sampled pair the gain that `enhance` would find. Returns how many were new.

    `best` spends the time on that many seeds: those with the highest mean gain so far.
    """
    # A selector could never recognise a seed that has no identity.
    seeds = tuple(seed for seed in pipeline.seeds if seed.identity)
    if not seeds:
        raise scube.InputError("a gap table needs seeds with an identity; give each function one")
    if best:
        so_far = GapTable(path).read()
        means = dict(zip(so_far.fingerprints, average_gaps(so_far.gains), strict=True))
        seeds = tuple(nlargest(best, seeds, lambda seed: means.get(seed.fingerprint, math.inf)))
    made_by = {
        "objective": pipeline.objective.identity,
        # By name, so that a table outlives a release's better estimate of the same thing.
        "fidelity": pipeline.fidelity_model.name,
        "fidelity floor": str(min_fidelity),
    }
    if not pipeline.objective.is_identified:
        scores = pipeline.score([sample_picture(48, 64, number) for number in range(4)])
        made_by["version of the scorer"] = " ".join(f"{score:.3f}" for score in scores)
    measure = partial(_search, floor=min_fidelity)
    tables = [GapTable(path, made_by)]
    return fill_tables(tables, measure, pipeline, seeds, photos, omega, random_seed, scheduler)


def fill_tables(
    tables: Sequence[GapTable],
    measure: Measure,
    pipeline: scube.Pipeline,
    seeds: Container[scube.Seed],
    photos: Sequence[Path],
    omega: float,
    random_seed: int,
    scheduler: str | None,
) -> int:
    def load(photo: Path) -> Work | None:
        digest = file_digest(photo)
        done = set.intersection(*(table.measured(digest, photo) for table in tables))
        missing = [
            index
            for index, seed in enumerate(pipeline.seeds)
            if seed in seeds
            and seed.fingerprint not in done
            and is_sampled(digest, seed.fingerprint, omega, random_seed)
        ]
        return (read_file(photo), missing) if missing else None

    added = 0
    jobs = run_jobs(measure, pipeline, photos, load, scheduler)
    for photo, outcome in progress(jobs, "Gaps", len(photos)):
        if isinstance(outcome, scube.ScubeError):
            raise outcome
        for table, gaps in zip(tables, outcome or [], strict=False):
            table.add(file_digest(photo), photo, gaps)
            added += len(gaps)
    return added


def _search(pipeline: scube.Pipeline, work: Work, floor: float) -> list[list[Gap]]:
    photo, indices = work
    trials = pipeline.trials(photo, [pipeline.seeds[i] for i in indices], min_fidelity=floor)
    return [
        [
            Gap(t.seed.fingerprint, t.seed.name, t.gain, t.strength, t.fidelity, t.appeal)
            for t in trials
        ]
    ]

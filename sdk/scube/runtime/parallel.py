"""Spreads small jobs over the cores."""

import os
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import replace
from functools import cache

from scube.runtime.devices import active_runtime

MOST_WORKERS = 8


def side_by_side[Job, Value](run: Callable[[Job], Value], jobs: Sequence[Job]) -> list[Value]:
    """The cores take whole jobs. Sharing one would make them wait at every operator."""
    runtime = active_runtime()
    workers = max(1, min(len(jobs), runtime.cores, MOST_WORKERS))
    waiting, results = deque(enumerate(jobs)), {}

    def work() -> None:
        with replace(runtime, threads=runtime.cores // workers).active():
            while True:
                try:
                    number, job = waiting.popleft()
                except IndexError:
                    return
                results[number] = run(job)

    helpers = [_pool(os.getpid()).submit(work) for _ in range(workers - 1)]
    try:
        work()
    finally:
        waiting.clear()
        started = [helper for helper in helpers if not helper.cancel()]
        wait(started)
    for helper in started:
        helper.result()
    return [results[number] for number in range(len(jobs))]


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """Threads don't survive a fork, so each process has its own."""
    return ThreadPoolExecutor(MOST_WORKERS, "scube")

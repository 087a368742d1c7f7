"""Runs one job for each photo: on all cores, or on a Dask cluster."""

import pickle
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import lru_cache, partial
from typing import Any

from scube.errors import InputError, ScubeError, one_line, require
from scube.pipeline import Pipeline

_CONNECT_SECONDS = 10


def run_jobs[Item, Outcome](
    job: Callable[[Pipeline, Any], Outcome],
    pipeline: Pipeline,
    items: Iterable[Item],
    load: Callable[[Item], Any],
    scheduler: str | None = None,
    *,
    few: bool = False,
) -> Iterator[tuple[Item, Outcome | ScubeError | None]]:
    """Yields each item with `job(pipeline, load(item))`, in order, or with its error.

    `load` runs here, so workers need no access to the files; when it returns None, so does the
    job. Only a few items are in flight at once, so memory doesn't grow with their number.
    With `few`, the cores go to one item at a time.
    """
    workers = 1 if few else pipeline.runtime.cores
    call = partial(job, pipeline if few else pipeline.with_threads(1))
    pool = _cluster(call, scheduler) if scheduler else _threads(call, workers)
    waiting: deque[tuple[Item, Any]] = deque()
    with pool as (submit, capacity):
        for item in items:
            try:
                loaded = load(item)
                waiting.append((item, None if loaded is None else submit(loaded)))
            except ScubeError as error:
                waiting.append((item, error))
            while len(waiting) > 3 * capacity():
                yield _finished(*waiting.popleft())
        while waiting:
            yield _finished(*waiting.popleft())


def _finished[Item](item: Item, pending: Any) -> tuple[Item, Any]:
    if pending is None or isinstance(pending, ScubeError):
        return item, pending
    try:
        return item, pending.result()
    except ScubeError as error:
        return item, error
    except Exception as error:  # out of memory, or a photo that keeps killing its worker
        return item, ScubeError(f"{type(error).__name__}: {one_line(error)}")


_Pool = Iterator[tuple[Callable[[Any], Future[Any]], Callable[[], int]]]


@contextmanager
def _threads(call: Callable[[Any], Any], workers: int) -> _Pool:
    """Threads suffice: onnxruntime and Pillow release the interpreter's lock."""
    executor = ThreadPoolExecutor(workers)
    try:
        yield lambda loaded: executor.submit(call, loaded), lambda: workers
    finally:
        executor.shutdown(cancel_futures=True)


@contextmanager
def _cluster(call: Callable[[Any], Any], scheduler: str) -> _Pool:
    distributed = require("distributed", "dask")
    try:
        client = distributed.Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler at {scheduler}: {one_line(error)}") from error
    pickled = require("cloudpickle", "dask").dumps(call)
    with client:
        yield (
            partial(client.submit, _call_on_worker, pickled, pure=False),
            lambda: max(1, sum(client.nthreads().values())),
        )


def _call_on_worker(pickled: bytes, loaded: Any) -> Any:
    return _unpickled(pickled)(loaded)


@lru_cache(maxsize=2)
def _unpickled(pickled: bytes) -> Callable[[Any], Any]:
    """A worker rebuilds the pipeline once, not once for each photo."""
    return pickle.loads(pickled)

from threading import Barrier, get_ident

import pytest

from scube.runtime.devices import Runtime, active_runtime
from scube.runtime.parallel import side_by_side


@pytest.mark.parametrize("count", [0, 1, 50])
@pytest.mark.parametrize("threads", [1, 3])
def test_results_keep_the_order_of_the_jobs(threads, count):
    with Runtime(threads=threads).active():
        assert side_by_side(str, range(count)) == [str(each) for each in range(count)]


@pytest.mark.parametrize(("jobs", "each"), [(1, 6), (2, 3), (4, 1)])
def test_the_jobs_run_at_once_and_share_out_the_cores(jobs, each):
    together = Barrier(jobs, timeout=60)

    def job(_):
        together.wait()
        return active_runtime().threads

    with Runtime(threads=6).active():
        assert side_by_side(job, range(jobs)) == [each] * jobs


def test_one_thread_means_the_callers_own():
    with Runtime(threads=1).active():
        assert set(side_by_side(lambda _: get_ident(), range(9))) == {get_ident()}


def test_a_helpers_error_reaches_the_caller():
    caller, together = get_ident(), Barrier(2, timeout=60)

    def job(_):
        together.wait()
        if get_ident() != caller:
            raise KeyError("helper")

    with Runtime(threads=2).active(), pytest.raises(KeyError, match="helper"):
        side_by_side(job, range(2))


def test_jobs_within_jobs_finish_though_every_helper_is_busy():
    with Runtime(threads=64).active():
        sums = side_by_side(lambda n: sum(side_by_side(abs, range(n))), range(20))
    assert sums == [n * (n - 1) // 2 for n in range(20)]

"""The worker, and what it does when the code that it runs fails."""

import os
import sys

import pytest

from fx.measure import stopwatch
from fx.measure.process import Side, Worker, WorkerError


def tree(folder, **files):
    for name, text in {"__init__": "", **files}.items():
        path = folder.joinpath("fx", *name.split("/")).with_suffix(".py")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    return Side(folder)


def test_any_commit_is_timed_by_todays_code_and_keeps_its_own_kernels(tmp_path):
    files = {"measure/stopwatch": "", "race/peers": "def name(): return __name__"}
    where = "from fx.measure import peers, stopwatch\nnames = [peers.name(), stopwatch.__file__]"
    # Numba's cache outlives the uninstalling of a newer commit.
    (tmp_path / "fx" / "measure" / "peers" / "__pycache__").mkdir(parents=True)
    with Worker(tree(tmp_path, **files, where=where + "\ncopy = names.copy")) as worker:
        assert worker.call("fx.where:copy") == ["fx.race.peers", stopwatch.__file__]


def test_an_error_a_hang_and_a_crash_each_say_so(tmp_path):
    with Worker(tree(tmp_path)) as worker:
        with pytest.raises(WorkerError, match=r"^ZeroDivisionError"):
            worker.call("operator:truediv", 1, 0)
        assert "Traceback" in worker.take_output()
        worker.call("builtins:print", "hello")
        assert worker.take_output() == "hello\n"
        with pytest.raises(WorkerError, match="crashed, with status 9"):
            worker.call("os:_exit", 9)
    with Worker(tree(tmp_path), timeout=0.3) as worker, pytest.raises(WorkerError, match="timed"):
        worker.call("time:sleep", 60)


@pytest.mark.skipif(sys.platform != "linux", reason="needs sched_setaffinity")
def test_openmp_counts_only_the_cpus_that_it_is_given():
    with Worker(Side(), cpus=[min(os.sched_getaffinity(0))]) as worker:
        assert worker.call("fx.core.threads:available_threads") == 1

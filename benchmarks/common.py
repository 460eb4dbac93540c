"""What every benchmark shares: the cases, verification first, and fx's own stopwatch."""

import json
import multiprocessing
import os
import pickle
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from fx import registry
from fx.race import peers
from fx.race.checking import Check, Checker
from fx.race.workloads import FLOOR, Workload

CASES = json.loads(os.environ["FX_CASES"])  # Set by asv_plugin.py, from the working tree.

for plugin in CASES["plugins"]:
    registry.load_plugin(Path(plugin))
# asv forks every benchmark from the process that imports this, so all inherit the machine code.
for peer in peers.ENTRY_POINTS:
    peers.warm_up(peer)


class Suite:
    # By hand, or editing a comment would hide the history. Change it when the method changes.
    version = "1"
    param_names = ("workload", "impl")
    number = 1
    rounds = 2
    repeat = (3, 8, 0.1)
    warmup_time = 0
    elapsed = 0.0

    def setup_cache(self) -> str:
        """asv gives each commit's run a new folder, which keeps verdicts between processes."""
        return str(Path.cwd())

    def timer(self) -> float:
        """A clock that only a benchmark advances, by the time per frame that it measured."""
        return self.elapsed


def verified(folder: str, workload: Workload, impl: str, threads: int | None = 1) -> Check:
    """Raise for n/a, or for a wrong picture, which asv then records as a failure."""
    if impl not in workload.entrants() or workload.is_hopeless(impl):
        raise NotImplementedError
    if impl == FLOOR:
        return Check(0, 0, None)
    path = Path(folder, f"{workload.name} {impl} {threads}.check")
    if not path.exists():
        # Elsewhere, so that the reference's memory does not count towards this process's peak.
        with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
            check = pool.submit(_check, folder, workload, impl, threads).result()
        path.write_bytes(pickle.dumps(check))
    check = pickle.loads(path.read_bytes())
    if check.problem:
        raise AssertionError(f"{impl} is wrong on {workload.name}: {check.problem}")
    return check


def _check(folder: str, workload: Workload, impl: str, threads: int | None) -> Check:
    path = Path(folder, f"{workload.name}.checker")
    if not path.exists():
        path.write_bytes(pickle.dumps(Checker(workload)))
    return pickle.loads(path.read_bytes()).check(impl, threads)

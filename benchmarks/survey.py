"""What asv_plugin.py asks of a worker, which measures many cases in one process."""

import traceback
from time import perf_counter

import numpy as np
from msgspec import to_builtins

from fx.measure import failures, sources, stopwatch

from . import plan

#: glibc asks the system afresh for each large array, until it has seen one as large freed.
WARM_HEAP_BYTES = 30 << 20
JOBS = list(plan.jobs())


def choose(cells):
    """The jobs that give these cells, each as its number and its cells, and a run's other facts."""
    wanted = set(map(tuple, cells))
    keys = [[cell.key for cell in job.cells if cell.key in wanted] for job in JOBS]
    chosen = [(number, each) for number, each in enumerate(keys) if each]
    about = sources.describe(filter(None, (JOBS[number].entrant for number, _ in chosen)))
    is_complete = sum(map(len, keys)) == sum(len(job.cells) for job in JOBS)
    return chosen, to_builtins(about) | {"complete": is_complete}


def measure(number, cells, judged):
    """A value for each cell or else why there is none, the job's seconds, and the stopwatch's."""
    np.empty(WARM_HEAP_BYTES, np.uint8)  # Or numpy's times would depend on what ran before.
    start = perf_counter()
    try:
        values = {cell.key: value for cell, value in JOBS[number].run(judged).items()}
        found = [values[tuple(cell)] for cell in cells]
    except failures.ANY as error:
        traceback.print_exc()
        found = failures.explain(error)
    return found, perf_counter() - start, stopwatch.take_totals()

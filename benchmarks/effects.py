"""The suite as asv sees it: a benchmark for each name in the plan, over a grid of its cases.

`asv run` has asv_plugin.py measure these many to a process. asv itself calls these methods only
to profile a case, or to find its process's peak memory.
"""

from collections import defaultdict

from fx.measure.timing import Trial
from fx.measure.workloads import AUTO, Workload

from . import line_up, plan

#: By hand, or editing a comment would hide the history. Change it when the method changes.
VERSION = "1"
PROCESSES = 5
UNITS = {
    "error": "levels, or % of lit pixels",
    "compile": "seconds",
    "lifetime": "seconds",
    "capacity": "count at 60 frames a second",
}
FIRST_PARAMETERS = {"emit": "count", "pool": "stage", "explosion": "seconds", "lifetime": "seconds"}


class _Planned:
    version = VERSION
    rounds = PROCESSES
    number = repeat = min_run_count = 1
    warmup_time = 0


def _benchmark(name, jobs):
    def benchmark(self, parameter, impl):
        cell = plan.Cell(name, parameter, impl)
        return jobs[cell].run(judged=False)[cell] if cell in jobs else float("nan")

    metric = next(iter(jobs)).metric
    benchmark.params = [list(dict.fromkeys(axis)) for axis in list(zip(*jobs, strict=True))[1:]]
    benchmark.param_names = FIRST_PARAMETERS.get(metric, "workload"), "impl"
    benchmark.unit = UNITS.get(metric, "bytes")
    benchmark.batched = True
    return benchmark


def _peak(workload, impls):
    def peakmem_process(self, workload, impl):
        Trial(Workload.parse(workload), impl).sample()

    peakmem_process.params = [workload.name], impls
    peakmem_process.param_names = "workload", "impl"
    return peakmem_process


def _classes():
    jobs, methods = defaultdict(dict), defaultdict(dict)
    for job in plan.jobs():
        for cell in job.cells:
            jobs[cell.benchmark][cell] = job
    for name in jobs:
        group, method = name.split(".")
        methods[group][method] = _benchmark(name, jobs[name])
    for load in line_up.peaks():
        methods[f"{plan.prefix(load)}Start"]["peakmem_process"] = _peak(load, [AUTO])
    return {group: type(group, (_Planned,), members) for group, members in methods.items()}


globals().update(_classes())

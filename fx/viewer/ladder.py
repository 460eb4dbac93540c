"""Stepping from one implementation to its neighbours, among those that can run a scene."""

from collections.abc import Iterator

from fx.measure.workloads import FLOOR, Workload


def runnable(workload: Workload) -> list[str]:
    return [name for name in workload.entrants() if name != FLOOR]


def parent(workload: Workload, impl: str) -> str | None:
    return next(_ancestors(workload, impl), None)


def child(workload: Workload, impl: str) -> str | None:
    """Where the ladder forks, the rung that leads furthest."""
    lines = [[name, *_ancestors(workload, name)] for name in runnable(workload)]
    below = [line[: line.index(impl)] for line in lines if impl in line[1:]]
    return max(below, key=len)[-1] if below else None


def _ancestors(workload: Workload, impl: str) -> Iterator[str]:
    catalog, names = workload.kind.catalog, runnable(workload)
    record = catalog.get(impl)
    while record := record and catalog.get(record.parent):
        if record.name in names:
            yield record.name

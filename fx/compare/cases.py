"""Which cases a comparison times, and whether the working tree draws them right."""

from collections.abc import Sequence
from pathlib import Path

from fx import registry
from fx.core import arguments
from fx.measure import failures, sources, timing
from fx.measure.results import Case, Progress
from fx.measure.workloads import AUTO, FLOOR, PEERS, QUICK, Workload
from fx.scenery import SCENES


def choose(
    scenes: Sequence[str],
    size: tuple[int, int] | None,
    count: int | None,
    patterns: Sequence[str],
    changed: set[Path],
) -> list[tuple[Workload, str]]:
    """The cases that match, or else `auto` and every implementation whose files have `changed`.

    `auto` is timed on every scene, and any other on the first that it can run.
    """
    names = dict.fromkeys(scenes or [*(load.scene for load in QUICK), *SCENES])
    loads = [Workload.of(name, size, count) for name in names]
    homes: dict[tuple[str, str], Workload] = {}
    for load in loads:
        arguments.whole(f"count, for {load.scene},", load.count, 0, load.kind.most)
        for name in load.entrants():
            if name not in (FLOOR, AUTO) and (name in patterns or not load.is_hopeless(name)):
                homes.setdefault((load.effect, name), load)
    named = registry.select(patterns, [AUTO, *dict.fromkeys(name for _, name in homes)])
    chosen = [(load, AUTO) for load in loads if AUTO in named or not patterns]
    for (_, name), load in homes.items():
        record = load.kind.catalog[name]
        is_edited = record.backend not in PEERS and changed & sources.kernel_files(record)
        if name in named or (is_edited and not patterns):
            chosen.append((load, name))
    return chosen


def verify(cases: Sequence[Case], progress: Progress) -> list[Case]:
    """Fail the cases that the working tree draws wrong: such an edit must not pass for a gain."""
    verified: list[Case] = []
    order = [case.workload for case in cases]
    for case in sorted(cases, key=lambda case: order.index(case.workload)):
        progress(f"verifying {case.workload}", len(verified), len(cases))
        try:
            if case.ratio:
                timing.verify(Workload.parse(case.workload), case.impl)
            verified.append(case)
        except failures.ANY as error:
            verified.append(Case(case.workload, case.impl, "failed", failures.explain(error)))
    return verified

"""What is wrong with a machine's results, and what they lack."""

from collections.abc import Iterator

from fx.measure.standings import Standings
from fx.report.blocks import listed
from fx.report.history import History

SUITE = "`fx race --suite`, or `make bench` in a checkout"
#: By what measures them, the metrics that have a part of the page, and what that part shows.
OPTIONAL = {
    "`fx race --cold`": {"cold": "cold frames"},
    SUITE: {
        "capacity": "counts at 60 frames a second",
        "lifetime": "the time through a whole explosion",
        "pixel": "the ways to put a pixel",
        "classic": "the parts of the classic frame",
    },
}


def warnings(standings: Standings, history: History) -> Iterator[str]:
    newest = history.runs[-1]
    if not any(found.value for found in newest.measurements if found.metric == "frame"):
        advice = " If its build failed, `asv run -e` shows why." * bool(newest.commit)
        yield f"The newest run, {newest.label}, timed no frames.{advice}"
    if standings.run.label != newest.label:
        yield f"The figures are those of {standings.run.label}."
    if newest.busy:
        yield "The machine was busy during the newest run, so trust small differences less."
    older = dict.fromkeys(found.origin for found in standings.run.measurements if found.origin)
    if older:
        yield f"Figures that the newest run lacks are taken from {listed(older)}."


def failures(standings: Standings, workload: str = "") -> Iterator[str]:
    """On one workload, or on all."""
    failed: dict[tuple[str, str | None], list[str]] = {}
    for entry in standings.failures:
        if workload in ("", entry.workload):
            failed.setdefault((entry.impl, entry.failure), []).append(entry.workload)
    for (impl, reason), cases in failed.items():
        first, *others = dict.fromkeys(cases)
        more = f" and {len(others)} more" * bool(others)
        yield f"{impl} failed on {first}{more}, and is not ranked there: {reason}"


def absent(
    standings: Standings, history: History, machines: int, comparisons: int
) -> dict[str, str]:
    """What the page leaves out, by how to get it."""
    measured = {found.metric for found in standings.run.measurements if found.value is not None}
    lacking = {
        how: [what for metric, what in parts.items() if metric not in measured]
        for how, parts in OPTIONAL.items()
    }
    scenes = [workload.partition(" ")[0] for workload in standings.workloads()]
    lacking[SUITE] += ["other sizes and counts"] * (len(set(scenes)) == len(scenes))
    lacking["`fx compare --json FILE`"] = ["whether an edit helped"] * (not comparisons)
    lacking["several results given to `fx report` at once"] = [
        *["history"] * (len(history.runs) < 2),
        *["two machines or compilers side by side"] * (machines < 2),
    ]
    return {how: listed(what) for how, what in lacking.items() if what}

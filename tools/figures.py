"""Print the tables of docs/figures.md as Markdown, from the newest of the stored results."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from fx import units
from fx.measure.standings import Standings
from fx.measure.workloads import AUTO, PEERS
from fx.report import closeups, load, machines, scaling
from fx.report.history import newest
from fx.report.subjects import Subject, best_peer, leaders, subjects

STORED = Path(__file__).parents[1] / "reports" / "results"
BACKENDS = "pure Python", "numpy", "pygame", "Numba", "Cython"

type Rows = Iterable[Sequence[str]]


def markdown(headings: Sequence[str], rows: Rows) -> str:
    lines = [headings, ["---"] + ["--:"] * (len(headings) - 1), *rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def time(workload: str, impl: str | None, metric: str = "frame") -> str:
    return str(standings.timings(workload, metric).get(impl or "", ""))


def gain(workload: str, impl: str, other: str | None, metric: str) -> str:
    timings = standings.timings(workload, metric)
    if impl not in timings or other not in timings:
        return ""
    return units.times(timings[other].median / timings[impl].median)


def winners(workloads: list[str]) -> Rows:
    for workload in workloads:
        best = leaders(standings, workload)
        yield [
            f"`{workload}`",
            *(time(workload, AUTO, metric) for metric in ("frame", "game", "cold", "threaded")),
            *(
                gain(workload, AUTO, best_peer(standings, workload, m), m)
                for m in ("frame", "game")
            ),
            time(workload, best.get("numpy")),
        ]


def capacities() -> Rows:
    for title, table in scaling.capacities(standings).items():
        counts = {row.cells[0].text: row.cells[1].text for row in table.rows}
        yield [title, *(counts.get(backend, "") for backend in BACKENDS)]


def ladder(subject: Subject) -> Rows:
    """Each rung on the first of the subject's workloads where it met its parent."""
    listed: list[str] = []
    for workload in subject.workloads:
        for rung in standings.ladder(workload):
            impl, parent = rung.record.name, rung.record.parent
            has_ratio = not parent or parent in standings.timings(workload)
            if has_ratio and rung.record.backend not in PEERS and impl not in listed:
                name = f"`{impl}`" + f", from `{parent}`" * bool(parent and [parent] != listed[-1:])
                name += f", on `{workload}`" * (workload != subject.workloads[0])
                gains = [gain(workload, impl, parent, metric) for metric in ("frame", "cold")]
                listed.append(impl)
                yield [name, str(rung.timing), *gains]


def sections() -> Iterator[tuple[str, str]]:
    timed = subjects(standings)
    workloads = [workload for subject in timed for workload in subject.workloads]
    ways = "Warm", "In a game", "Cold", "Two cores", "Over Numba", "In a game", "numpy, warm"
    yield "What `auto` takes", markdown(["Workload", *ways], winners(workloads))
    yield "The most that fit in 1/60 s", markdown(["Scene", *BACKENDS], capacities())
    for subject in timed:
        title = f"{subject.name.capitalize()}, on `{subject.workloads[0]}`"
        yield title, markdown(["Rung", "Time", "Gain", "Cold"], ladder(subject))
    rows = [[cell.text for cell in row.cells[:2]] for row in closeups.targets(standings).rows]
    yield "Costs in a game", markdown(["Job", "Time"], rows)


found = load.load([Path(name) for name in sys.argv[1:]] or [STORED])
run = newest(next(iter(found.machines.values())))
standings = Standings(run)
print(", ".join(machines.byline(run)))
for title, table in sections():
    print(f"\n## {title}\n\n{table}")

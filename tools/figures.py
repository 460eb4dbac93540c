"""Print the tables of docs/figures.md as Markdown, from the newest of the stored results."""

import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from fx.measure.standings import Standings
from fx.measure.workloads import AUTO
from fx.report import answers, closeups, ladders, load, machines, rankings, scaling
from fx.report.blocks import CACHES, Cell, Row, Table, versus
from fx.report.history import newest
from fx.report.subjects import Subject, best_peer, featured, leaders, subjects

STORED = Path(__file__).parents[1] / "reports" / "results"
WAYS = {"frame": "`auto`", "game": "In a game", "cold": "Cold", "threaded": "Every core"}


def markdown(table: Table) -> str:
    def text(cell: Cell) -> str:
        mark = "†" * bool(cell.text and "algorithm" in cell.caveat)
        return cell.text + mark

    rows = [[table.headings[place] for place in table.columns]]
    rows += [["---"] + ["--:"] * (len(table.columns) - 1)]
    rows += [[text(row.cells[place]) for place in table.columns] for row in table.rows]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def code(name: str | None) -> Cell:
    return Cell(f"`{name}`" if name else "")


def time(standings: Standings, workload: str, impl: str | None, metric: str = "frame") -> Cell:
    return Cell(str(standings.timings(workload, metric).get(impl or "", "")))


def winners(standings: Standings, workloads: list[str]) -> Table:
    rows = []
    for workload in workloads:
        cells = [code(workload), *(time(standings, workload, AUTO, metric) for metric in WAYS)]
        for metric in "frame", "game", "cold":
            peer = best_peer(standings, workload, metric)
            cells.append(replace(versus(standings, workload, AUTO, peer, metric), caveat=""))
        rows.append(Row(cells))
    against = "Against the best peer", "The same, in a game", "The same, cold"
    return Table(("Workload", *WAYS.values(), *against), rows)


def backends(standings: Standings, workloads: list[str]) -> Table:
    names = {"python": "Pure Python", "numpy": "numpy", "numba": "Numba", "cython": "Cython"}
    rows = []
    for workload in workloads:
        best = leaders(standings, workload)
        times = [time(standings, workload, best.get(backend)) for backend in names]
        rows.append(Row([code(workload), *times, code(next(iter(best.values()), None))]))
    return Table(("Workload", *names.values(), "Winner"), rows)


def ladder(standings: Standings, subject: Subject) -> Table:
    """On the subject's first workload, with each rung's least and greatest gain on the others."""
    home, *others = subject.workloads
    rows = []
    for step in ladders.every_rung(standings, home).steps:
        impl, parent = step.record.name, step.base.impl if step.base else ""
        gains = {
            timings[parent].median / timings[impl].median: versus(standings, other, impl, parent)
            for other in others
            if {impl, parent} <= (timings := standings.timings(other)).keys()
        }
        ends = [gains[end(gains)].text for end in (min, max) if gains]
        cells = [code(impl), code(parent), Cell(str(step.timing))]
        cells += [versus(standings, home, impl, parent, metric) for metric in CACHES]
        rows.append(Row([*cells, Cell(" to ".join(dict.fromkeys(ends)))]))
    return Table(("Rung", "Parent", "Time", "Warm", "Cold", "Warm, on other workloads"), rows)


def sections(standings: Standings) -> Iterator[tuple[str, Table]]:
    timed = subjects(standings)
    workloads = [workload for subject in timed for workload in subject.workloads]
    verdicts = [
        Row([Cell(each.question), Cell(each.verdict), Cell(answers.tally(each.cases))])
        for each in answers.answers(standings, timed)
    ]
    yield "The answers", Table(("Question", "Answer", "Evidence"), verdicts)
    yield "What `auto` takes", winners(standings, workloads)
    yield "Each backend's best", backends(standings, workloads)
    for title, table in scaling.capacities(standings).items():
        yield f"{title}, at 60 frames a second", table
    for subject in timed:
        home = subject.workloads[0]
        yield f"{subject.name.capitalize()}, on `{home}`", ladder(standings, subject)
        yield f"Memory on `{home}`", rankings.memory(standings, home, featured(standings, home))
    yield "Pools", closeups.pools(standings)
    yield from (closeups.pixel_races(standings) | closeups.classic_frames(standings)).items()
    yield "Costs in a game", closeups.targets(standings)


found = load.load([Path(name) for name in sys.argv[1:]] or [STORED])
run = newest(next(iter(found.machines.values())))
print(", ".join(machines.byline(run)) + ". † marks a ratio between different algorithms.")
for title, table in sections(Standings(run)):
    if table:
        print(f"\n## {title}\n\n{markdown(table)}")

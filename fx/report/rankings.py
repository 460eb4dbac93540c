"""Who is fastest and who is smallest: on each workload, and against a baseline."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace

from fx import units
from fx.measure.standings import Standings
from fx.measure.workloads import AUTO, FLOOR, PEERS
from fx.report.blocks import CACHES, Cell, Row, Table, timed, versus
from fx.report.subjects import Subject, best_of_ours, best_peer, describe_error, featured, named

#: The ratio at which a cell of the map has its full colour.
DEEPEST_SHADE = 100

#: By heading: the metric, its case if that is not the workload, and how to write a value.
Costs = Mapping[str, tuple[str, str | None, Callable[[float], str]]]
COSTS: Costs = {
    "On every core": ("threaded", None, units.duration),
    "Moving alone": ("step", None, units.duration),
    "Drawing alone": ("draw", None, units.duration),
    "Setting up": ("setup", None, units.duration),
}
MEMORY: Costs = {
    "Held between frames": ("bytes", None, units.memory),
    "Peak in a frame": ("frame_peak", None, units.memory),
    "Peak while setting up": ("setup_peak", None, units.memory),
    "Whole process": ("process", None, units.memory),
}


def winners(standings: Standings, subject: Subject) -> Table:
    rows = [Row(_winner(standings, subject, w)) for w in subject.workloads if standings.podium(w)]
    headings = (
        *("Workload", "Winner", "Time", "Against the next", "Over the floor"),
        *("fx against the best peer", "fx in a game", "fx, cold"),
    )
    return Table(headings, rows)


def ranking(standings: Standings, workload: str) -> Table:
    timings = standings.timings(workload)
    fastest, *_, slowest = sorted([timing.median for timing in timings.values()] * 2)
    winner = next((timing.impl for timing in standings.podium(workload)), "")
    rows = []
    for impl, timing in timings.items():
        cells = [
            named(standings, workload, impl),
            timed(timing, math.log(2 * timing.median / fastest) / math.log(2 * slowest / fastest)),
            *(timed(standings.timings(workload, way).get(impl)) for way in ("game", "cold")),
            replace(versus(standings, workload, impl, winner), tone=""),
            Cell(describe_error(workload, standings.value("error", workload, impl))),
        ]
        rows.append(Row(cells))
    return Table(
        ("Implementation", "Warm", "In a game", "Cold", f"Against {winner}", "Error"), rows
    )


def untimed(standings: Standings, workload: str) -> list[str]:
    entries = standings.measurements(workload).items()
    return [impl for impl, entry in entries if not (entry.value or entry.failure)]


def peers(standings: Standings, workload: str) -> Table:
    rows = []
    for rung in standings.ladder(workload):
        if rung.record.backend in PEERS and rung.base:
            peer, ours = rung.record.name, rung.base.impl
            compiling = standings.value("compile", "first use", peer)
            cells = [
                replace(named(standings, workload, peer), note=str(rung.timing)),
                replace(named(standings, workload, ours), note=str(rung.base)),
                *(versus(standings, workload, ours, peer, metric) for metric in CACHES),
                Cell(units.duration(compiling) if compiling else ""),
            ]
            rows.append(Row(cells))
    headings = ("Peer", "Rung", "Warm, the rung is", "Cold, the rung is", "The peer compiles in")
    return Table(headings, rows)


def costs(
    standings: Standings, workload: str, columns: Costs = COSTS, impls: Iterable[str] = ()
) -> Table:
    """A row for each of `impls` that has any of these figures. By default, for all that do."""
    found = [
        standings.measurements(case or workload, metric) for metric, case, _ in columns.values()
    ]
    rows = []
    for impl in impls or dict.fromkeys(impl for column in found for impl in column):
        values = [column[impl].value if impl in column else None for column in found]
        cells = [
            Cell("" if value is None else write(value))
            for value, (*_, write) in zip(values, columns.values(), strict=True)
        ]
        if any(cell.text for cell in cells):
            rows.append(Row([Cell(impl), *cells]))
    return Table(("Implementation", *columns), rows)


def memory(standings: Standings, workload: str, impls: Sequence[str] = ()) -> Table:
    """The memory figures, fastest implementation first, with bars on one linear scale."""
    impls = impls or list(standings.timings(workload))
    table = costs(standings, workload, MEMORY, impls)
    metrics = [metric for metric, *_ in MEMORY.values() if metric != "process"]
    sizes = {impl: [standings.value(m, workload, impl) for m in metrics] for impl in impls}
    most = max((size for each in sizes.values() for size in each if size), default=1)
    rows = []
    for first, *cells in (row.cells for row in table.rows):
        for place, size in enumerate(sizes[first.text]):
            cells[place] = replace(cells[place], bar=(size or 0) / most)
        rows.append(Row([named(standings, workload, first.text), *cells]))
    return replace(table, rows=rows)


def speed_up_maps(standings: Standings, subject: Subject) -> dict[str, Table]:
    """By baseline: first a plain, exact rung that ran on most workloads, and then the leaders."""
    columns = {workload: standings.timings(workload) for workload in subject.workloads}
    impls = [*dict.fromkeys(impl for times in columns.values() for impl in times if impl != FLOOR)]
    if len(impls) < 2 or len(columns) < 2:
        return {}
    home = subject.workloads[0]

    def unfitness(impl: str) -> tuple[bool, bool, int, int]:
        record = standings.record(home, impl)
        absences = sum(impl not in times for times in columns.values())
        line = [impl, *standings.ancestors(home, impl)]
        is_ours = record.exact and record.backend not in (*PEERS, AUTO)
        is_plain = record.algorithm == standings.record(home, line[-1]).algorithm
        return not is_ours, not is_plain, absences, len(line)

    leading = [impl for workload in columns for impl in featured(standings, workload)]
    maps = {}
    for baseline in dict.fromkeys([min(impls, key=unfitness), *leading]):
        shared = [workload for workload, times in columns.items() if baseline in times]
        rows = []
        for impl in impls:
            cells = [_shaded(standings, workload, impl, baseline) for workload in shared]
            caveat = standings.caveat(home, impl, baseline, brief=True)
            if any(cell.text for cell in cells):
                rows.append(Row([replace(named(standings, home, impl), caveat=caveat), *cells]))
        maps[baseline] = Table(("Implementation", *shared), rows)
    return maps


def _winner(standings: Standings, subject: Subject, workload: str) -> list[Cell]:
    def against_peer(metric: str) -> Cell:
        ours, peer = (
            best_of_ours(standings, workload, metric),
            best_peer(standings, workload, metric),
        )
        return replace(versus(standings, workload, ours, peer, metric), note=peer)

    def our_time(metric: str) -> Cell:
        timing = standings.timings(workload, metric).get(best_of_ours(standings, workload, metric))
        lead = against_peer(metric)
        return Cell(str(timing or ""), lead.text, caveat=lead.caveat)

    winner, *others = standings.podium(workload)
    second = others[0].impl if others else ""
    floor = standings.timings(workload).get(FLOOR)
    return [
        Cell(workload, href=subject.link("entrants", workload)),
        named(standings, workload, winner.impl),
        Cell(str(winner)),
        replace(versus(standings, workload, winner.impl, second), note=second),
        Cell(units.times(winner.median / floor.median) if floor else ""),
        against_peer("frame"),
        our_time("game"),
        our_time("cold"),
    ]


def _shaded(standings: Standings, workload: str, impl: str, baseline: str) -> Cell:
    timings = standings.timings(workload)
    if impl == baseline:
        return Cell(str(timings[impl]), "baseline")
    cell = replace(versus(standings, workload, impl, baseline), caveat="")
    if not cell.tone:
        return cell
    distance = abs(math.log(timings[impl].median / timings[baseline].median, DEEPEST_SHADE))
    return replace(cell, shade=min(0.1 + distance, 1))

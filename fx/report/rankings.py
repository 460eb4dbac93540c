"""Who is fastest: on each workload, among all entrants, and against any baseline."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from fx import units
from fx.measure.standings import PEERS, Standings
from fx.measure.workloads import AUTO, FLOOR
from fx.report.blocks import CACHES, Cell, Row, Table, joined, link, sentence, timed, versus
from fx.report.subjects import Subject, best_of_ours, best_peer, describe_error, featured

#: How many are shown at first, of a subject's workloads and of a workload's fastest.
FRONT_RUNNERS = 3
#: The ratio at which a cell of the map has its full colour.
DEEPEST_SHADE = 100

#: By heading: the metric, its case if that is not the workload, and how to write a value.
Costs = Mapping[str, tuple[str, str | None, Callable[[float], str]]]
COSTS: Costs = {
    "On every core": ("threaded", None, units.duration),
    "Moving alone": ("step", None, units.duration),
    "Drawing alone": ("draw", None, units.duration),
    "Setting up": ("setup", None, units.duration),
    "Whole process": ("process", None, units.memory),
}


def winners(standings: Standings, subjects: Sequence[Subject]) -> Table:
    rows = [
        Row(_winner(standings, subject, workload), minor=place >= FRONT_RUNNERS)
        for subject in subjects
        for place, workload in enumerate(filter(standings.podium, subject.workloads))
    ]
    headings = (
        *("Workload", "Winner", "Against the next", "Against a plain fill"),
        *("fx against the best peer", "fx, cold", "The same, against the best peer"),
    )
    return Table(headings, rows)


def ranking(standings: Standings, subject: Subject, workload: str) -> Table:
    timings = standings.timings(workload)
    fastest, *_, slowest = sorted([timing.median for timing in timings.values()] * 2)
    winner = next((timing.impl for timing in standings.podium(workload)), "")
    shown = featured(standings, workload) | {*list(timings)[:FRONT_RUNNERS]}
    rows = []
    for impl, timing in timings.items():
        error, held = (standings.value(metric, workload, impl) for metric in ("error", "bytes"))
        caveat = winner and standings.caveat(workload, impl, winner, brief=True)
        cells = [
            _entrant(standings, subject, workload, impl),
            timed(timing, math.log(2 * timing.median / fastest) / math.log(2 * slowest / fastest)),
            timed(standings.timings(workload, "cold").get(impl)),
            replace(versus(standings, workload, impl, winner, "frame", caveat), tone=""),
            Cell("" if error is None else describe_error(workload, error)),
            Cell("" if held is None else units.memory(held)),
        ]
        rows.append(Row(cells, minor=impl not in shown))
    headings = ("Implementation", "Warm", "Cold", f"Against {winner}", "Error", "Memory")
    return Table(headings, rows)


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
                Cell(peer, str(rung.timing)),
                Cell(ours, str(rung.base)),
                *(versus(standings, workload, ours, peer, metric) for metric in CACHES),
                Cell(units.duration(compiling) if compiling else ""),
            ]
            rows.append(Row(cells, sentence(standings.caveat(workload, ours, peer))))
    headings = ("Peer", "Rung", "Warm, the rung is", "Cold, the rung is", "The peer compiles in")
    return Table(headings, rows)


def costs(standings: Standings, workload: str, columns: Costs = COSTS) -> Table:
    entries = [
        (standings.measurements(case or workload, metric), write)
        for metric, case, write in columns.values()
    ]
    rows = []
    for impl in dict.fromkeys(impl for column, _ in entries for impl in column):
        values = [
            (column[impl].value if impl in column else None, write) for column, write in entries
        ]
        if any(value is not None for value, _ in values):
            cells = [Cell("" if value is None else write(value)) for value, write in values]
            rows.append(Row([Cell(impl), *cells]))
    return Table(("Implementation", *columns), rows)


def speed_up_maps(standings: Standings, subject: Subject) -> dict[str, Table]:
    """By baseline, starting with an exact one of the plain algorithm that ran on most workloads."""
    columns = {workload: standings.timings(workload) for workload in subject.workloads}
    impls = [*dict.fromkeys(impl for times in columns.values() for impl in times if impl != FLOOR)]
    if len(impls) < 2 or len(columns) < 2:
        return {}
    any_workload = subject.workloads[0]
    shown = {impl for workload in columns for impl in featured(standings, workload)}

    def unfitness(impl: str) -> tuple[bool, bool, int, int]:
        record = standings.record(any_workload, impl)
        absences = sum(impl not in times for times in columns.values())
        line = [impl, *standings.ancestors(any_workload, impl)]
        is_ours = record.exact and record.backend not in (*PEERS, AUTO)
        is_plain = record.algorithm == standings.record(any_workload, line[-1]).algorithm
        return not is_ours, not is_plain, absences, len(line)

    maps = {}
    for baseline in sorted(impls, key=unfitness):
        rows = []
        for impl in impls:
            cells = [_shaded(standings, workload, impl, baseline) for workload in columns]
            caveat = standings.caveat(any_workload, impl, baseline, brief=True)
            name = Cell(
                impl, joined("not exact" * (not standings.is_exact(any_workload, impl)), caveat)
            )
            if any(cell.text for cell in cells):
                rows.append(Row([name, *cells], minor=impl not in {*shown, baseline}))
        maps[baseline] = Table(("Implementation", *columns), rows)
    return maps


def _winner(standings: Standings, subject: Subject, workload: str) -> list[Cell]:
    winner, *others = standings.podium(workload)
    warm, cold = (best_of_ours(standings, workload, metric) for metric in CACHES)
    everyone = link("entrants", {"effect": subject.name, subject.name: workload})
    return [
        Cell(workload, href=everyone),
        replace(_entrant(standings, subject, workload, winner.impl), note=str(winner)),
        _against(standings, workload, winner.impl, others[0].impl if others else ""),
        replace(versus(standings, workload, winner.impl, FLOOR, "frame"), tone=""),
        _against(standings, workload, warm, best_peer(standings, workload, "frame")),
        Cell(str(standings.timings(workload, "cold").get(cold, "")), cold),
        _against(standings, workload, cold, best_peer(standings, workload, "cold"), "cold"),
    ]


def _against(
    standings: Standings, workload: str, impl: str, other: str, metric: str = "frame"
) -> Cell:
    if not (impl and other):
        return Cell()
    caveat = standings.caveat(workload, impl, other, metric, brief=True)
    return versus(standings, workload, impl, other, metric, joined(other, caveat))


def _entrant(standings: Standings, subject: Subject, workload: str, impl: str) -> Cell:
    if impl == FLOOR:
        return Cell("a plain fill")
    record = standings.record(workload, impl)
    href = "" if record.backend in (*PEERS, AUTO) else subject.link(workload, impl)
    return Cell(impl, joined("not exact" * (not record.exact), record.algorithm), href=href)


def _shaded(standings: Standings, workload: str, impl: str, baseline: str) -> Cell:
    timings = standings.timings(workload)
    if impl == baseline and impl in timings:
        return Cell(str(timings[impl]), "baseline")
    cell = versus(standings, workload, impl, baseline, "frame")
    if not cell.tone:
        return cell
    distance = abs(math.log(timings[impl].median / timings[baseline].median, DEEPEST_SHADE))
    return replace(cell, shade=min(0.1 + distance, 1))

"""Who is fastest: on each workload, among all entrants, and against any baseline."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from fx import units
from fx.race.standings import PEERS, Standings
from fx.race.workloads import FLOOR
from fx.report.blocks import CACHES, Cell, Row, Table, joined, link, sentence, timed, versus
from fx.report.subjects import Subject, best_peer, describe_error, featured

#: How many of the fastest are shown at first, besides each backend's leader.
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
    rows = []
    for subject in subjects:
        for workload in filter(standings.podium, subject.workloads):
            winner, *others = standings.podium(workload)
            peers = {metric: best_peer(standings, workload, metric) for metric in CACHES}
            cold = next(iter(standings.podium(workload, "cold")), None)
            cold_winner = cold.impl if cold else ""
            cells = [
                Cell(
                    workload,
                    href=link("entrants", {"effect": subject.name, subject.name: workload}),
                ),
                Cell(winner.impl, href=subject.link(workload, winner.impl)),
                Cell(str(winner)),
                Cell(str(cold), cold_winner * (cold_winner != winner.impl)) if cold else Cell(),
                _against(standings, workload, winner.impl, others[0].impl if others else ""),
                _against(standings, workload, winner.impl, peers["frame"]),
                _against(standings, workload, cold_winner, peers["cold"], "cold"),
                replace(versus(standings, workload, winner.impl, FLOOR, "frame"), tone=""),
            ]
            rows.append(Row(cells, minor=workload not in _typical(subject)))
    rivals = "the next", "the best peer", "the best peer, cold", "a plain fill"
    return Table(("Workload", "Winner", "Warm", "Cold", *(f"Against {r}" for r in rivals)), rows)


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
    """By baseline, starting with the plainest exact one of those that ran on the most workloads."""
    columns = {workload: standings.timings(workload) for workload in subject.workloads}
    impls = [*dict.fromkeys(impl for times in columns.values() for impl in times if impl != FLOOR)]
    if len(impls) < 2 or len(columns) < 2:
        return {}
    any_workload = subject.workloads[0]
    shown = {impl for workload in columns for impl in featured(standings, workload)}

    def unfitness(impl: str) -> tuple[bool, int, int]:
        record = standings.record(any_workload, impl)
        absences = sum(impl not in times for times in columns.values())
        depth = len(standings.ancestors(any_workload, impl))
        return not record.exact or record.backend in PEERS, absences, depth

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


def _typical(subject: Subject) -> list[str]:
    """A subject's first workloads, which stand for the rest."""
    return subject.workloads[:FRONT_RUNNERS]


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
    href = "" if record.backend in PEERS else subject.link(workload, impl)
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

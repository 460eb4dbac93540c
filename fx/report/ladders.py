"""The staircase charts, and each rung's evidence. Both follow the records' parents."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from fx import units
from fx.measure.results import Entrant
from fx.measure.standings import Rung, Standings, Timing
from fx.measure.workloads import AUTO, FLOOR, PEERS
from fx.report.blocks import (
    CACHES,
    Cell,
    Dot,
    Row,
    Table,
    capitalized,
    link,
    listed,
    ratio,
    versus,
)
from fx.report.subjects import (
    Subject,
    backend_order,
    backend_title,
    describe_error,
    featured,
    subject_of,
)

MOST_TICKS = 6


@dataclass(frozen=True)
class Step:
    """One bar of a staircase."""

    record: Entrant
    title: str
    href: str
    timing: Timing
    #: The time of the rung that it changes.
    base: Timing | None
    #: One for each of the chart's columns.
    ratios: Sequence[Cell]
    #: What else a reader must know to judge those ratios.
    tags: Sequence[str]


@dataclass(frozen=True)
class Staircase:
    """Groups of steps, by heading, on one logarithmic scale."""

    groups: Mapping[str, Sequence[Step]]
    columns: Sequence[str]
    floor: Timing | None

    @property
    def steps(self) -> list[Step]:
        return [step for group in self.groups.values() for step in group]

    @property
    def backends(self) -> list[str]:
        return sorted({step.record.backend for step in self.steps}, key=backend_order)

    @property
    def ticks(self) -> list[Dot]:
        low, high = self._powers()
        powers = range(math.ceil(low), math.floor(high) + 1)
        return [
            Dot(self.position(10**power), text=re.sub(r"\.0+", "", units.duration(10**power)))
            for power in powers[:: math.ceil(len(powers) / MOST_TICKS)]
        ]

    def is_featured(self, group: Sequence[Step]) -> bool:
        """Whether a group has the winner, or the reader's own code."""
        winner = min(self.steps, key=lambda step: (not step.record.exact, step.timing.median))
        return winner in group or group[0].record.backend == "plugin"

    def position(self, seconds: float) -> float:
        """Where a time lies on the scale, from 0 to 1."""
        low, high = self._powers()
        return (math.log10(seconds) - low) / (high - low)

    def _powers(self) -> tuple[float, float]:
        """The ends of the scale, which leaves room for the shortest bar and for one tick."""
        timings = [self.floor, *(step.timing for step in self.steps)]
        logs = [math.log10(timing.median) for timing in timings if timing]
        return min(min(logs) - 0.3, max(logs) - 1), max(logs) + 0.1


@dataclass(frozen=True)
class Climb:
    """The way from the first rung that was timed to the winner."""

    workload: str
    chart: Staircase
    first: Timing
    last: Timing

    @property
    def summary(self) -> str:
        if self.first is self.last:
            return f"{self.last} a frame"
        return f"from {self.first} to {self.last}, {ratio(self.last, self.first).text}"


def climbs(standings: Standings, subjects: Iterable[Subject]) -> dict[str, Climb]:
    found = {subject.name: climb(standings, subject.workloads[0]) for subject in subjects}
    return {name: each for name, each in found.items() if each}


def climb(standings: Standings, workload: str) -> Climb | None:
    """The winner's line of parents, and under it the best of each other backend."""
    timed = rungs(standings, workload)
    ours = [rung for rung in timed.values() if rung.record.backend not in PEERS]
    if not ours:
        return None

    def rank(rung: Rung) -> tuple[bool, bool, float]:
        has_no_ladder = rung.record.backend == "plugin" and not rung.base
        return not rung.record.exact, has_no_ladder, rung.timing.median

    path = [winner := min(ours, key=rank)]
    while base := path[0].base:
        path.insert(0, timed[base.impl])
    steps = [_step(standings, workload, rung, ["frame"]) for rung in path]
    others = [
        _beside(standings, workload, timed[impl], winner)
        for impl in featured(standings, workload)
        if timed[impl] not in path
        and timed[impl].record.backend not in {winner.record.backend} - {"plugin"}
    ]
    groups = {"": steps} | ({"Others, against the last step": others[::-1]} if others else {})
    chart = Staircase(groups, ["Change"], standings.timings(workload).get(FLOOR))
    return Climb(workload, chart, path[0].timing, winner.timing)


def every_rung(standings: Standings, workload: str) -> Staircase:
    """All that were timed but the peers, by backend, each after its parent."""
    metrics = [metric for metric in CACHES if standings.timings(workload, metric).keys() - {AUTO}]
    groups: dict[str, list[Step]] = {}
    timed = rungs(standings, workload)
    # A backend may have several ladders, each with its own first rung. The longest comes first.
    feet: dict[str, str] = {}
    for impl, rung in timed.items():
        base = timed[rung.base.impl].record if rung.base else None
        feet[impl] = feet[base.name] if base and base.backend == rung.record.backend else impl
    lengths = Counter(feet.values())

    def order(rung: Rung) -> tuple[int, int]:
        return backend_order(rung.record.backend), -lengths[feet[rung.record.name]]

    for rung in sorted(timed.values(), key=order):
        if rung.record.backend not in PEERS:
            heading = f"In {backend_title(rung.record.backend)}"
            groups.setdefault(heading, []).append(_step(standings, workload, rung, metrics))
    steps = [step for group in groups.values() for step in group]
    # The rungs themselves are not timed cold on every workload.
    columns = [CACHES[m] for i, m in enumerate(metrics) if any(s.ratios[i].text for s in steps)]
    floor = standings.timings(workload).get(FLOOR)
    return Staircase(groups, [column.capitalize() for column in columns], floor)


def headline(standings: Standings, workload: str) -> Iterator[str]:
    """Sentences on the winner, on those that tie with it, and on `auto`."""
    podium = standings.podium(workload)
    for winner in podium[:1]:
        yield f"The fastest exact one is {winner.impl}, {_takes(standings, workload, winner.impl)}."
        if ties := [rival.impl for rival in podium[1:] if not rival.differs_from(winner)]:
            yield f"It ties with {listed(ties)}."
    if AUTO in standings.timings(workload):
        yield f"The default is auto, {_takes(standings, workload, AUTO)}."


@lru_cache
def rungs(standings: Standings, workload: str) -> dict[str, Rung]:
    return {rung.record.name: rung for rung in standings.ladder(workload)}


def homes(standings: Standings, subject: Subject) -> dict[str, str]:
    """Every implementation of a subject, with the first workload on which it was timed."""
    found: dict[str, str] = {}
    for workload in subject.workloads:
        for impl in rungs(standings, workload):
            found.setdefault(impl, workload)
    return found


def children(standings: Standings, subject: Subject, impl: str) -> list[str]:
    everyone = homes(standings, subject).items()
    return [name for name, home in everyone if standings.record(home, name).parent == impl]


def yardsticks(standings: Standings, workload: str, rung: Rung) -> dict[str, Timing]:
    """The times that a rung is first compared with, by what they are."""
    winner = next(iter(standings.podium(workload)), None)
    found = {
        "its ancestor" if rung.between else "its parent": rung.base,
        "the winner": None if winner in (rung.base, rung.timing) else winner,
        "the floor": standings.timings(workload).get(FLOOR),
    }
    return {role: timing for role, timing in found.items() if timing}


def evidence(standings: Standings, subject: Subject, impl: str) -> Table:
    """A rung against its parent, on every workload."""
    rows = []
    for workload in subject.workloads:
        if rung := rungs(standings, workload).get(impl):
            base = rung.base.impl if rung.base else ""
            shared = standings.timings(workload, "threaded").get(impl)
            cells = [
                Cell(workload, href=subject.link(subject.name, workload)),
                Cell(str(rung.base or ""), _skipped(rung) and f"{base}; {_skipped(rung)}"),
                Cell(str(rung.timing)),
                *(versus(standings, workload, impl, base, metric) for metric in CACHES),
                Cell(str(standings.timings(workload, "game").get(impl, ""))),
                Cell(str(shared), ratio(shared, rung.timing).text) if shared else Cell(),
                Cell(describe_error(workload, standings.value("error", workload, impl))),
            ]
            rows.append(Row(cells))
    headings = (
        "Workload",
        "Its parent",
        "Its time",
        "Warm",
        "Cold",
        "In a game",
        "On every core",
        "Error",
    )
    return Table(headings, rows)


def _title(rung: Rung) -> str:
    """The first clause of its change, or its summary if the chart has nothing before it."""
    record = rung.record
    if rung.base and record.change:
        return re.split(r", | instead of ", record.change)[0].removesuffix(".")
    return capitalized(record.summary) or record.name


def _step(standings: Standings, workload: str, rung: Rung, metrics: Iterable[str]) -> Step:
    record, base = rung.record, rung.base.impl if rung.base else ""
    ratios = [versus(standings, workload, record.name, base, metric) for metric in metrics]
    tags = ["not exact" * (not record.exact), ratios[0].caveat, _skipped(rung)]
    if shared := standings.timings(workload, "threaded").get(record.name):
        tags.append(f"{shared} on every core")
    href = link(subject_of(workload).view(record.name))
    return Step(record, _title(rung), href, rung.timing, rung.base, ratios, [*filter(None, tags)])


def _beside(standings: Standings, workload: str, rung: Rung, winner: Rung) -> Step:
    step = _step(standings, workload, replace(rung, base=winner.timing, between=()), ["frame"])
    is_own = rung.record.backend == "plugin"
    name = (
        f"Your {rung.record.name}"
        if is_own
        else f"The best in {backend_title(rung.record.backend)}"
    )
    return replace(step, title=name, base=None, ratios=[replace(step.ratios[0], tone="")])


def _skipped(rung: Rung) -> str:
    """A ratio across rungs that were not timed includes their changes."""
    return f"with {units.counted(len(rung.between), 'other change')}" if rung.between else ""


def _takes(standings: Standings, workload: str, impl: str) -> str:
    ways = {"frame": "a frame", "game": "in a game", "cold": "cold", "threaded": "on every core"}
    timings = {way: standings.timings(workload, metric).get(impl) for metric, way in ways.items()}
    return "at " + listed(f"{timing} {way}" for way, timing in timings.items() if timing)

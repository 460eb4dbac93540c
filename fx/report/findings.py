"""The report's tables and sentences. Every figure in them comes from the measurements."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from fx import units
from fx.race.results import Run
from fx.race.standings import Standings, Timing, effect_of
from fx.race.workloads import FLOOR, QUICK

#: asv's own threshold for a change between commits.
REGRESSION = 1.1
ASV_METRICS = {"setup", "step", "draw", "emit", "pool", "explosion"}

LADDERS = {
    "blobs": {
        "python-direct": "the formula, in pure Python",
        "python-table": "look it up in a table",
        "python-fixed": "use integers",
        "numpy-direct": "the formula, in numpy",
        "numpy-table": "look it up in a table",
        "numpy-fixed": "use integers",
        "cython-direct": "the formula, compiled",
        "cython-table": "look it up in a table",
        "cython-mirrored": "mirror the table's rows",
        "cython-fixed": "use integers",
        "cython-fixed-interp": "interpolate (not exact: a side step)",
        "cython-multilevel": "change the algorithm",
    },
    "particles": {
        "python-float-static": "pure Python",
        "python-fixed-static": "use integers",
        "numpy-float-static": "numpy",
        "numpy-fixed-static": "use integers",
        "cython-float-static": "compile it",
        "cython-fixed-static": "use integers",
        "cython-fixed-dynamic": "let the pool shrink",
    },
}


@dataclass(frozen=True)
class Cell:
    text: str = ""
    note: str = ""  # in small print under it
    impl: str = ""  # shows this implementation's colour

    @property
    def tone(self) -> str:
        return "loss" if self.text.endswith(("slower", "failed")) else ""


@dataclass(frozen=True)
class Table:
    headings: Sequence[str]
    rows: Sequence[Sequence[Cell]]


def _timed(timing: Timing | None) -> Cell:
    return Cell(str(timing), timing.quartiles) if timing else Cell("n/a")


def _named(impl: str, note: str = "") -> Cell:
    return Cell(impl, note, impl)


def _versus(timing: Timing, other: Timing | None) -> Cell:
    return Cell(timing.against(other), other.impl) if other and other is not timing else Cell()


def classic_first(workloads: Sequence[str]) -> list[str]:
    return sorted(workloads, key=lambda name: name not in [classic.name for classic in QUICK])


def headlines(standings: Standings) -> Iterator[str]:
    for effect in LADDERS:
        ranked = [name for name in standings.workloads(effect) if standings.podium(name)]
        for workload in classic_first(ranked)[:1]:
            winner, *others = standings.podium(workload)
            sentence = f"On {workload}, {winner.impl} takes {winner} a frame"
            if others and winner.differs_from(others[-1]):
                sentence += f", {winner.against(others[-1])} than {others[-1].impl}"
            if others and not winner.differs_from(others[0]):
                sentence += f", with {standings.margin(workload)}"
            yield sentence + "."


def winners(standings: Standings) -> Table:
    rows = []
    for workload in filter(standings.podium, standings.workloads()):
        winner, *others = podium = standings.podium(workload)
        peer = next((timing for timing in podium if timing.impl.startswith("numba-")), None)
        floor = standings.timings(workload).get(FLOOR)
        rows.append(
            [
                Cell(workload),
                _named(winner.impl),
                _timed(winner),
                _versus(winner, others[0] if others else None),
                _versus(winner, peer),
                Cell(units.times(winner.median / floor.median), str(floor)) if floor else Cell(),
            ]
        )
    headings = (
        "Workload",
        "Winner",
        "Per frame",
        "Against the next",
        "Against Numba",
        "Over a plain fill",
    )
    return Table(headings, rows)


def ladder(standings: Standings, workload: str) -> Table:
    timings, rows = standings.timings(workload), []
    first = last = None
    for impl, idea in LADDERS[effect_of(workload)].items():
        if timing := timings.get(impl):
            first = first or timing
            total = Cell(units.times(first.median / timing.median))
            rows.append([_named(impl, idea), _timed(timing), _versus(timing, last), total])
            last = timing if standings.is_exact(workload, impl) else last
        elif (entry := standings.measurements(workload).get(impl)) and entry.failure:
            rows.append([_named(impl, idea), Cell("failed"), Cell(), Cell()])
    if first and last and (shared := standings.timings(workload, "threaded").get(last.impl)):
        total = Cell(units.times(first.median / shared.median))
        rows.append(
            [_named(last.impl, "use every core"), _timed(shared), _versus(shared, last), total]
        )
    return Table(("Rung", "Per frame", "Against the last rung", "In all"), rows)


def peers(standings: Standings, workload: str) -> Table:
    timings, rows = standings.timings(workload), []
    for impl, peer in timings.items():
        ours = timings.get(impl.replace("numba-", "cython-"))
        if ours and ours is not peer:
            compiling = standings.value("compile", "first use", impl)
            first_use = Cell(units.duration(compiling) if compiling else "not measured")
            rows.append(
                [_named(impl), _timed(peer), _timed(ours), Cell(ours.against(peer)), first_use]
            )
    return Table(("Peer", "Numba", "Cython", "Cython is", "Numba's compile time"), rows)


#: By heading: the metric, the case if it is not the workload, and how to write a value.
COSTS: dict[str, tuple[str, str | None, Callable[[float], str]]] = {
    "Frame": ("frame", None, units.duration),
    "All cores": ("threaded", None, units.duration),
    "Step": ("step", None, units.duration),
    "Draw": ("draw", None, units.duration),
    "Set-up": ("setup", None, units.duration),
    "Holds": ("bytes", None, units.memory),
    "Process peak": ("process", None, units.memory),
}
POOL_COSTS: dict[str, tuple[str, str | None, Callable[[float], str]]] = {
    "Emit 10": ("emit", "10", units.duration),
    "Emit 100,000": ("emit", "100000", units.duration),
    "Idle": ("pool", "idle", units.memory),
    "Peak": ("pool", "peak", units.memory),
    "Drained": ("pool", "drained", units.memory),
}


def costs(standings: Standings, workload: str | None) -> Table:
    """Everything measured on a workload, or with none, on the pools."""
    columns = {
        heading: (entries, write)
        for heading, (metric, case, write) in (COSTS if workload else POOL_COSTS).items()
        if (entries := standings.measurements(case or workload or "", metric))
    }
    rows = []
    for impl in dict.fromkeys(impl for entries, _ in columns.values() for impl in entries):
        rows.append([_named(impl)])
        for entries, write in columns.values():
            entry = entries.get(impl)
            if entry is None or entry.value is None:
                rows[-1].append(Cell("" if entry is None else "failed" if entry.failure else "n/a"))
            else:
                spread = f"{write(entry.q1)} to {write(entry.q3)}" if entry.q1 and entry.q3 else ""
                rows[-1].append(Cell(write(entry.value), spread))
    return Table(("Implementation", *columns), rows)


def label(run: Run) -> str:
    return run.commit[:8] if run.commit else f"{run.date:%Y-%m-%d %H:%M:%S}"


def course(history: Sequence[Standings], workload: str, impl: str) -> list[tuple[Run, Timing]]:
    timings = [(each.run, each.timings(workload).get(impl)) for each in history]
    return [(run, timing) for run, timing in timings if timing]


def setbacks(points: Sequence[tuple[Run, Timing]]) -> Iterator[tuple[Run, Timing, Timing]]:
    for (_, before), (run, after) in pairwise(points):
        if after.differs_from(before) and after.median > REGRESSION * before.median:
            yield run, before, after


def regressions(history: Sequence[Standings]) -> Table:
    rows = [
        [
            Cell(label(run), run.subject or ""),
            Cell(workload),
            _named(impl),
            _timed(before),
            _timed(after),
            Cell(after.against(before)),
        ]
        for workload in history[-1].workloads()
        for impl in history[-1].timings(workload)
        for run, before, after in setbacks(course(history, workload, impl))
        if impl != FLOOR
    ]
    return Table(("At", "Workload", "Implementation", "Before", "After", "Change"), rows)


def warnings(history: Sequence[Standings]) -> Iterator[str]:
    """What is wrong with the newest run, or missing from it."""
    latest = history[-1]
    failed: dict[tuple[str, str | None], list[str]] = {}
    for entry in latest.failures:
        failed.setdefault((entry.impl, entry.failure), []).append(
            f"{entry.metric}, {entry.workload}"
        )
    if not latest.workloads():
        yield "The newest run timed no frames. If its build failed, `asv run -e` shows why."
    else:
        for (impl, reason), cases in failed.items():
            more = f" and {len(cases) - 1} more" * (len(cases) > 1)
            yield f"{impl} failed ({cases[0]}{more}) and is not ranked there: {reason}."
    expected = {"frame", "error", "bytes"} | (ASV_METRICS if latest.run.commit else set())
    if missing := sorted(expected - latest.tables.keys()):
        yield f"These results are partial, with no {', '.join(missing)}: `make bench` measures all."
    elif latest.run.commit and (absent := [e for e in LADDERS if not latest.workloads(e)]):
        yield f"These results are partial, with no {absent[0]}: `make bench` measures all."

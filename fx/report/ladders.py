"""A workload's ladders, built from the records' parents."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from fx import units
from fx.measure.results import Entrant
from fx.measure.standings import PEERS, Rung, Standings
from fx.measure.workloads import AUTO
from fx.report.blocks import CACHES, Cell, counted, joined, listed, sentence, versus
from fx.report.subjects import backend_order, backend_title, describe_error, leaders


@dataclass(frozen=True)
class Bar:
    caches: str
    time: Cell
    ratio: Cell


@dataclass(frozen=True)
class Step:
    """A rung as it is drawn."""

    record: Entrant
    bars: Sequence[Bar]
    #: What its ratios are against.
    against: str
    facts: str
    #: Whether it is off the way to the ladder's last rung, and whether it is hidden at first.
    aside: bool
    minor: bool


@dataclass(frozen=True)
class Ladder:
    #: The name of its first rung, timed or not.
    foot: str
    title: str
    summary: str
    steps: Sequence[Step]
    #: Whether it holds the workload's winner or the reader's own code.
    open: bool


def headline(standings: Standings, workload: str) -> Iterator[str]:
    """The winner, against the best of each other backend, and then fx's own choice."""
    timings = standings.timings(workload)
    best = leaders(standings, workload)
    for winner in list(best.values())[:1]:
        yield f"The fastest exact one is {winner}, which {_takes(standings, workload, winner)}."
        rivals = standings.podium(workload)[1:]
        if ties := [rival.impl for rival in rivals if not rival.differs_from(timings[winner])]:
            yield f"There is no clear difference between it and {listed(ties)}."
        for backend, impl in list(best.items())[1:]:
            caveat = standings.caveat(workload, winner, impl, brief=backend not in PEERS)
            ratio = joined(timings[winner].against(timings[impl]), caveat)
            yield f"Against the best in {backend_title(backend)}, {impl}: {ratio}."
    if AUTO in timings:
        yield f"The default, auto, picks one for you, and {_takes(standings, workload, AUTO)}."


def ladders(standings: Standings, workload: str) -> Iterator[Ladder]:
    """By backend, and of a backend's ladders the longest first. All plugins share one."""
    groups: dict[tuple[str, str], list[Rung]] = {}
    for rung in standings.ladder(workload):
        record = rung.record
        if record.backend not in PEERS:
            line = [record.name, *standings.ancestors(workload, record.name)]
            *_, foot = (n for n in line if standings.record(workload, n).backend == record.backend)
            key = record.backend, "plugins" if record.backend == "plugin" else foot
            groups.setdefault(key, []).append(rung)
    ours = [rung for (backend, _), rungs in groups.items() if backend != "plugin" for rung in rungs]
    winner = _fastest(ours) if ours else None
    previous = ""
    for key in sorted(groups, key=lambda key: (backend_order(key[0]), -len(groups[key]))):
        (backend, foot), rungs = key, groups[key]
        is_first, previous = backend != previous, backend
        leads = winner is not None and backend == winner.record.backend
        yield Ladder(
            foot,
            f"{'In' if is_first else 'Also in'} {backend_title(backend)}",
            _summary(standings, workload, rungs),
            list(_steps(standings, workload, rungs)),
            open=backend == "plugin" or winner in rungs or (leads and is_first),
        )


def other_changes(rung: Rung) -> str:
    """A ratio over untimed rungs is not its own change's alone."""
    if not rung.between:
        return ""
    return f"this includes {counted(len(rung.between), 'other change')}, not timed apart"


def _steps(standings: Standings, workload: str, rungs: Sequence[Rung]) -> Iterator[Step]:
    last = max(reversed(rungs), key=lambda rung: (rung.record.exact, rung.depth)).record.name
    main_line = {last, *standings.ancestors(workload, last)}
    inexact = sorted((r for r in rungs if not r.record.exact), key=lambda r: r.timing.median)
    timings = {metric: standings.timings(workload, metric) for metric in CACHES}
    names = [rung.record.name for rung in rungs]
    longest = max(
        times[name].median for times in timings.values() for name in names if name in times
    )
    for rung in rungs:
        impl, base = rung.record.name, rung.base.impl if rung.base else ""
        bars = [
            Bar(
                CACHES[metric] if timings["cold"] else "",
                Cell(str(timing), bar=timing.median / longest),
                versus(standings, workload, impl, base, metric),
            )
            for metric in CACHES
            if (timing := timings[metric].get(impl))
        ]
        is_plugin = rung.record.backend == "plugin"
        yield Step(
            rung.record,
            bars,
            against=_against(standings, workload, rung),
            facts=_facts(standings, workload, rung),
            aside=bool(base) and impl not in main_line and not is_plugin,
            minor=rung in inexact[1:] and not is_plugin,
        )


def _takes(standings: Standings, workload: str, impl: str) -> str:
    ways = {"frame": "a frame", "cold": "cold", "threaded": "on every core"}
    timings = {way: standings.timings(workload, metric).get(impl) for metric, way in ways.items()}
    return "takes " + ", or ".join(f"{timing} {way}" for way, timing in timings.items() if timing)


def _fastest(rungs: Sequence[Rung]) -> Rung:
    return min(rungs, key=lambda rung: (not rung.record.exact, rung.timing.median))


def _against(standings: Standings, workload: str, rung: Rung) -> str:
    if rung.base is None:
        return f"its parent, {rung.record.parent}, was not timed here" * bool(rung.record.parent)
    caveat = standings.caveat(workload, rung.record.name, rung.base.impl)
    return joined(f"against {rung.base.impl}", other_changes(rung), caveat)


def _summary(standings: Standings, workload: str, rungs: Sequence[Rung]) -> str:
    best = _fastest(rungs).timing
    line = [best.impl, *standings.ancestors(workload, best.impl)]
    first = next(rung.timing for rung in rungs if rung.record.name in line)
    if best is first:
        return f"{best.impl} takes {best}" + ", and is the fastest" * (len(rungs) > 1) + "."
    caveat = standings.caveat(workload, best.impl, first.impl, brief=True)
    return (
        f"From {first.impl} ({first}) to {best.impl} ({best}): "
        f"{joined(best.against(first), caveat)}."
    )


def _facts(standings: Standings, workload: str, rung: Rung) -> str:
    impl, timing = rung.record.name, rung.timing
    error, held = (standings.value(metric, workload, impl) for metric in ("error", "bytes"))
    shared, setup = (standings.timings(workload, m).get(impl) for m in ("threaded", "setup"))
    facts = [
        rung.record.change and rung.record.summary,
        f"algorithm: {rung.record.algorithm}",
        timing.q1 < timing.q3 and f"half of its samples took {timing.quartiles}",
        shared and f"on every core it takes {shared} ({shared.against(timing)})",
        setup and f"setting it up takes {setup}",
        held is not None and f"it holds {units.memory(held)}",
        error is not None and f"its error is {describe_error(workload, error)}",
    ]
    return " ".join(sentence(fact) for fact in facts if fact)

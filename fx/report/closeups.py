"""The small races: a whole explosion, putting a pixel, the classic frame, and single costs."""

from collections.abc import Callable
from contextlib import suppress
from statistics import mean

from fx import units
from fx.measure.pixels import WAYS
from fx.measure.standings import Standings
from fx.report import rankings
from fx.report.blocks import Axis, Cell, Chart, Dot, Row, Table, line, ratio, timed

#: The scene that the metrics explosion, lifetime, pool and emit are of.
EXPLOSION = "explosion"
POOL_COSTS: rankings.Costs = {
    "Launching 10": ("emit", "10", units.duration),
    "Launching 100,000": ("emit", "100000", units.duration),
    "Held while empty": ("pool", "idle", units.memory),
    "At its peak": ("pool", "peak", units.memory),
    "After the last death": ("pool", "drained", units.memory),
}


def explosion(standings: Standings) -> dict[str, Chart]:
    """Time and memory from the burst to the last death."""
    times = _over_time(standings, "lifetime", units.duration)
    sizes = _over_time(standings, "explosion", units.memory)
    shown = _featured(standings, times or sizes)
    seconds = Axis("seconds after the burst")
    charts = {}
    for title, unit, curves in ("time per frame", "s", times), ("memory held", "B", sizes):
        if curves:
            lines = [
                line(standings, EXPLOSION, impl, dots, impl in shown or len(curves) < 3)
                for impl, dots in curves.items()
            ]
            charts[title] = Chart(seconds, Axis(title, unit=unit), lines)
    return charts


def pools(standings: Standings) -> Table:
    return rankings.costs(standings, "", POOL_COSTS)


def pixel_races(standings: Standings) -> dict[str, Table]:
    tables = {}
    for case in standings.tables.get("pixel", {}):
        if timings := list(standings.timings(case, "pixel").values()):
            slowest = timings[-1]
            rows = [
                Row(
                    [
                        Cell(timing.impl, WAYS.get(timing.impl, "")),
                        timed(timing, timing.median / slowest.median),
                        Cell() if timing is slowest else ratio(timing, slowest),
                    ]
                )
                for timing in reversed(timings)
            ]
            headings = "Way", "Time per pixel", f"Against {slowest.impl}"
            tables[f"One pixel, {case}"] = Table(headings, rows)
    return tables


def classic_frames(standings: Standings) -> dict[str, Table]:
    """Each case is named for a size, and then for a part of the frame."""
    frames: dict[str, dict[str, float]] = {}
    for case in standings.tables.get("classic", {}):
        size, _, part = case.rpartition(" ")
        for impl, timing in standings.timings(case, "classic").items():
            frames.setdefault(f"{impl} at {size}", {})[part] = timing.median
    tables = {}
    for title, parts in frames.items():
        whole = sum(parts.values())
        rows = [
            Row(
                [
                    Cell(part),
                    Cell(units.duration(time), bar=time / whole),
                    Cell(f"{time / whole:.0%}"),
                ]
            )
            for part, time in [*parts.items(), ("in all", whole)]
        ]
        tables[title] = Table(("Part", "Time", "Share"), rows)
    return tables


def targets(standings: Standings) -> Table:
    """A job named "X, with a difference" is compared with the plain job "X"."""
    timings = {
        job: timing
        for job in standings.tables.get("target", {})
        for timing in standings.timings(job, "target").values()
    }
    rows = []
    for job, timing in timings.items():
        plain = timings.get(job.partition(", ")[0], timing)
        change = Cell() if plain is timing else ratio(timing, plain)
        rows.append(Row([Cell(job), Cell(str(timing)), Cell(timed(timing).note), change]))
    return Table(("What is timed", "Time", "Half of the samples", "Against the plain case"), rows)


def _over_time(
    standings: Standings, metric: str, write: Callable[[float], str]
) -> dict[str, list[Dot]]:
    curves: dict[str, list[Dot]] = {}
    for moment, entries in standings.tables.get(metric, {}).items():
        for impl, entry in entries.items():
            with suppress(ValueError):  # Someone's own benchmark may share the metric's name.
                if entry.value is not None:
                    dot = Dot(float(moment), entry.value, f"after {moment} s", write(entry.value))
                    curves.setdefault(impl, []).append(dot)
    return {impl: sorted(dots, key=lambda dot: dot.x) for impl, dots in curves.items()}


def _featured(standings: Standings, curves: dict[str, list[Dot]]) -> set[str]:
    """The lines to draw first: the best backend's first rung, its leader and its two pools.

    Of the rungs that compile it step by step, only the last counts: the others would dwarf them.
    """
    records = [standings.record(EXPLOSION, impl) for impl in curves]
    records.sort(key=lambda record: mean(dot.y or 0 for dot in curves[record.name]))
    plugins = [record.name for record in records if record.backend == "plugin"]
    if not (ours := [record for record in records if record.backend != "plugin"]):
        return {*plugins}
    ours = [record for record in ours if record.backend == ours[0].backend]
    unfinished = {record.parent for record in ours if record.idea == "compiling"}
    first = min(
        ours, key=lambda r: (r.name in unfinished, len(standings.ancestors(EXPLOSION, r.name)))
    )
    pair = next(([r.name, r.parent or ""] for r in ours if r.idea == "dynamic pool"), [])
    return {first.name, ours[0].name, *pair, *plugins}

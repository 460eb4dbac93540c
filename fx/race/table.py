"""A race's results in the terminal: the ladders, the rankings, and then what went wrong."""

from collections.abc import Callable, Sequence
from functools import partial

from rich.console import Console

from fx import units
from fx.columns import Column, print_table, print_text
from fx.measure.results import Run
from fx.measure.standings import Rung, Standings, Timing, effect_of, is_converted
from fx.measure.statistics import TIE
from fx.measure.workloads import AUTO, FLOOR
from fx.registry import KINDS

LEGEND = (
    "game: a frame on a Surface, with a clock's dt of 16 or 17 ms. "
    "held, peak, set-up: memory between frames, the most in a frame, and the most in setting up."
)


def show(run: Run, console: Console, notes: Sequence[str] = ()) -> None:
    standings = Standings(run)
    for workload in standings.workloads():
        _show_ladder(standings, workload, console)
    _show_extras(standings, console)
    for workload in standings.tables.get("frame", {}):
        _show_ranking(standings, workload, console)
    for found in standings.failures:
        if found.metric != "frame":
            print_text(console, f"FAILED {found.impl}: {found.failure} ({found.metric})", "red")
    if "bytes" in standings.tables:
        console.print()
        print_text(console, LEGEND, "dim")
    if run.busy:
        share = f"The race spent {run.waiting:.0%} of its time waiting for a CPU"
        notes = [*notes, f"{share}: other programs were running, so trust it less."]
    if notes:
        console.print()
    for note in notes:
        print_text(console, note, "yellow")


def _heading(console: Console, text: str) -> None:
    console.print()
    print_text(console, text, "bold")


def _show_ladder(standings: Standings, workload: str, console: Console) -> None:
    rungs = standings.ladder(workload)
    if not any(rung.base for rung in rungs):
        return
    names = [rung.timing.impl for rung in rungs]
    parents = [rung.base.impl if rung.base else "" for rung in rungs]
    cold = standings.timings(workload, "cold")
    remarks = [_remark(standings, workload, rung) for rung in rungs]
    footnotes = {text: f"[{n}]" for n, text in enumerate(dict.fromkeys(filter(None, remarks)), 1)}
    steps = [_step(rung.timing, rung.base) for rung in rungs]
    _heading(console, f"{workload}: each rung against its parent")
    print_table(
        console,
        [
            Column("implementation", names),
            Column("per frame", [str(rung.timing) for rung in rungs], rank=2),
            Column("gain", steps),
            Column("", [footnotes.get(remark, "") for remark in remarks], left=True),
            Column("cold", [*map(_step, map(cold.get, names), map(cold.get, parents))], rank=1),
            Column("parent", parents, left=True),
            Column("change", [rung.record.change or "" for rung in rungs], rank=3, prose=True),
        ],
        ["red" if step.endswith("slower") else "" for step in steps],
    )
    for text, mark in footnotes.items():
        print_text(console, f"{mark} {text}", "dim")


def _step(timing: Timing | None, base: Timing | None) -> str:
    if not (timing and base):
        return ""
    if timing.differs_from(base):
        return timing.against(base)
    ratio = base.median / timing.median
    return f"{units.times(ratio)} ({'tie' if max(ratio, 1 / ratio) <= TIE else 'noisy'})"


def _remark(standings: Standings, workload: str, rung: Rung) -> str:
    """Why a rung's gain is not simply that of one change to the same work."""
    if not rung.base:
        return ""
    metric = "cold" if standings.timings(workload, "cold") else "frame"
    remarks = [standings.caveat(workload, rung.timing.impl, rung.base.impl, metric)]
    if rung.between:
        remarks.append(f"includes the changes of {', '.join(rung.between)}")
    if not rung.record.exact and standings.is_exact(workload, rung.base.impl):
        remarks.append("not exact")
    return "; ".join(filter(None, remarks))


def _show_ranking(standings: Standings, workload: str, console: Console) -> None:
    entries = standings.measurements(workload)
    _heading(console, f"{workload}, threads: {standings.run.threads}")
    if standings.timings(workload):
        _print_ranking(standings, workload, console)
    for metric, how in ("frame", ""), ("game", ", in a game"), ("cold", ", cold"):
        if podium := standings.podium(workload, metric):
            margin = standings.margin(workload, metric)
            aside = ", besides auto" * (AUTO in standings.timings(workload, metric))
            print_text(console, f"Fastest exact{how}{aside}: {podium[0].impl} ({margin})")
    for name, timing in standings.timings(workload, "threaded").items():
        gain = timing.against(standings.timings(workload)[name])
        print_text(console, f"On all cores, {name} takes {timing} ({gain})")
    if skipped := [name for name, entry in entries.items() if not (entry.value or entry.failure)]:
        print_text(console, f"n/a, too slow here unless named: {', '.join(skipped)}", "dim")
    for name, entry in entries.items():
        if entry.failure:
            print_text(console, f"FAILED {name}: {entry.failure}", "red")


def _print_ranking(standings: Standings, workload: str, console: Console) -> None:
    timings = standings.timings(workload)
    slowest = max(timing.median for timing in timings.values())
    winners = [timing.impl for timing in standings.podium(workload)[:1]]

    def column(heading: str, metric: str, describe: Callable[[float], str], rank: int) -> Column:
        values = (standings.value(metric, workload, name) for name in timings)
        return Column(heading, ["" if value is None else describe(value) for value in values], rank)

    exact = [standings.is_exact(workload, name) for name in timings]
    print_table(
        console,
        [
            Column("implementation", list(timings)),
            Column("per frame", list(map(str, timings.values()))),
            column("game", "game", units.duration, rank=1),
            column("cold", "cold", units.duration, rank=0),
            Column("spread", [_spread(timing) for timing in timings.values()], rank=5),
            Column("speed-up", [units.times(slowest / t.median) for t in timings.values()], rank=6),
            column("error", "error", KINDS[effect_of(workload)].describe_error, rank=4),
            column("held", "bytes", units.memory, rank=2),
            column("peak", "frame_peak", units.memory, rank=2),
            column("set-up", "setup_peak", units.memory, rank=3),
        ],
        [
            "bold green" if name in winners else "" if is_exact else "dim"
            for name, is_exact in zip(timings, exact, strict=True)
        ],
    )
    in_games = standings.timings(workload, "game") | standings.timings(workload, "cold")
    if names := [name for name in in_games if is_converted(standings.record(workload, name))]:
        reason = "A game's frames include copying the particles to columns and back, for"
        print_text(console, f"{reason} {', '.join(names)}.", "dim")
    raced = [name for name in timings if name not in (AUTO, FLOOR)]
    if len(algorithms := {standings.record(workload, name).algorithm for name in raced}) > 1:
        mixed = f"These use {len(algorithms)} different algorithms"
        print_text(console, f"{mixed}, so a speed-up is not its backend's alone.", "dim")


def _spread(timing: Timing) -> str:
    return f"±{(timing.q3 - timing.q1) / 2 / timing.median:.1%}"


#: By column, then by row.
Figures = dict[str, dict[str, float | None]]


def _show_extras(standings: Standings, console: Console) -> None:
    def figures(metric: str) -> Figures:
        return {
            case: {name: found.value for name, found in entries.items() if not found.failure}
            for case, entries in standings.tables.get(metric, {}).items()
        }

    def by_second(metric: str) -> Figures:
        moments = {float(case): values for case, values in figures(metric).items()}
        return {f"{when:g} s": values for when, values in moments.items() if when.is_integer()}

    show = partial(_show_figures, console)
    show("Putting one pixel on a Surface", "way", figures("pixel"), units.duration)
    show("The classic program's whole frame", "size", _by_part(figures("classic")), units.duration)
    show(
        "A frame, by time since the burst", "implementation", by_second("lifetime"), units.duration
    )
    show("Memory, by time since the burst", "implementation", by_second("explosion"), units.memory)
    for case, counts in figures("capacity").items():
        unit = KINDS[effect_of(case)].unit
        show(f"{case}: how many fit in 1/60 s", "implementation", {unit: counts}, "{:,.0f}".format)


def _by_part(cases: Figures) -> Figures:
    """From cases such as "320x200 clear", a column for each part and a row for each size."""
    parts: Figures = {}
    for case, values in cases.items():
        size, part = case.split()
        for seconds in values.values():
            parts.setdefault(part, {})[size] = seconds
    return parts


def _show_figures(
    console: Console, title: str, rows: str, figures: Figures, describe: Callable[[float], str]
) -> None:
    if names := list(dict.fromkeys(name for values in figures.values() for name in values)):
        _heading(console, title)
        columns = [Column(rows, names)]
        for rank, (case, values) in enumerate(figures.items()):
            cells = ["" if value is None else describe(value) for value in map(values.get, names)]
            columns.append(Column(case, cells, rank))
        print_table(console, columns)

"""A race's results in the terminal."""

from rich import box
from rich.console import Console
from rich.table import Table

from fx import units
from fx.race.results import Run
from fx.race.standings import Standings, effect_of
from fx.registry import KINDS


def show(run: Run, console: Console) -> None:
    standings = Standings(run)
    for workload, entries in standings.tables["frame"].items():
        console.print(f"\n{workload}, threads: {run.threads}", style="bold")
        if standings.timings(workload):
            console.print(_table(standings, workload))
        if podium := standings.podium(workload):
            console.print(
                f"Fastest exact: {podium[0].impl} ({standings.margin(workload)})", soft_wrap=True
            )
        if skipped := [
            name for name, entry in entries.items() if not (entry.value or entry.failure)
        ]:
            console.print(f"n/a, too slow here unless named: {', '.join(skipped)}", style="dim")
        for name, entry in entries.items():
            if entry.failure:
                console.print(f"FAILED {name}: {entry.failure}", style="red", soft_wrap=True)


def _table(standings: Standings, workload: str) -> Table:
    timings = list(standings.timings(workload).values())
    winners = standings.podium(workload)[:1]
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    table.add_column("implementation", overflow="fold")
    for heading in "per frame", "spread", "speed-up", "error", "memory":
        table.add_column(heading, justify="right", no_wrap=True)
    for timing in timings:
        error, held = (standings.value(name, workload, timing.impl) for name in ("error", "bytes"))
        exact = standings.is_exact(workload, timing.impl)
        table.add_row(
            timing.impl,
            str(timing),
            f"±{(timing.q3 - timing.q1) / 2 / timing.median:.1%}",
            units.times(timings[-1].median / timing.median),
            "" if error is None else KINDS[effect_of(workload)].describe_error(error),
            "" if held is None else units.memory(held),
            style="bold green" if timing in winners else "" if exact else "dim",
        )
    return table

"""`fx race`."""

import sys
from contextlib import ExitStack
from pathlib import Path

import click
from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

from fx.core.team import available_threads
from fx.files import replacing
from fx.race import workloads
from fx.race.options import (
    OUTPUT,
    PLAIN,
    count_option,
    plugin_option,
    scene_argument,
    size_option,
    threads_option,
)


@click.command()
@scene_argument
@click.option(
    "--impl", "patterns", multiple=True, metavar="PATTERN", help="Such as 'cython-*'. Repeatable."
)
@size_option
@count_option
@threads_option
@click.option("--suite", is_flag=True, help="Race every workload that asv does. Takes minutes.")
@click.option("--json", "json_path", type=OUTPUT, help="Also save the results, for `fx report`.")
@plugin_option
def race(
    scene: str | None,
    patterns: tuple[str, ...],
    size: tuple[int, int] | None,
    count: int | None,
    threads: int,
    suite: bool,
    json_path: Path | None,
    plugged_in: list[str],
) -> None:
    """Verify and time the code as it is now. With no SCENE, races blobs and fountain."""
    from fx.race import runner, table

    if suite and (size or count is not None):
        raise click.UsageError("--suite has its own sizes and counts")
    loads = [load for load in workloads.SUITE if scene in (None, load.scene)] if suite else []
    if not loads:
        scenes = [scene] if scene else [load.scene for load in workloads.QUICK]
        loads = [workloads.Workload.of(name, size, count) for name in scenes]
    workloads.enter_peers(patterns)
    errors = Console(stderr=True, **PLAIN)
    columns = BarColumn(20), TimeElapsedColumn(), TextColumn("{task.description}", markup=False)
    with ExitStack() as stack:
        file = stack.enter_context(replacing(json_path)) if json_path else None
        # Redrawn between samples only: a refresh thread would take time from them.
        with Progress(
            *columns, console=errors, auto_refresh=False, transient=True,
            disable=not errors.is_terminal,
        ) as bar:  # fmt: skip
            task = bar.add_task("")

            def progress(what: str, done: int, total: int) -> None:
                bar.update(task, description=what, completed=done, total=total, refresh=True)

            run = runner.race(loads, patterns, min(threads, available_threads()), progress)
        if file:
            file.write(run.model_dump_json(indent=1, exclude_none=True).encode())
    table.show(run, Console(**PLAIN))
    if any(found.failure for found in run.measurements):
        sys.exit(1)

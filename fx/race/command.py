"""`fx race`."""

import sys
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

import click

from fx import plugins, terminal
from fx.core.threads import available_threads
from fx.files import STDOUT, is_open_as, replacing
from fx.measure import workloads
from fx.options import (
    OUTPUT,
    count_option,
    plugin_option,
    size_option,
    threads_option,
)
from fx.scenery import SCENES

if TYPE_CHECKING:
    from fx.measure.results import Run

#: Given in place of a scene, it runs only the races about Surfaces.
PIXELS = "pixels"


@click.command()
@click.argument("scene", type=click.Choice([*SCENES, PIXELS]), metavar="[SCENE]", required=False)
@click.option(
    "--impl", "patterns", multiple=True, metavar="PATTERN", help="Such as 'cython-*'. Repeatable."
)
@size_option
@count_option
@threads_option
@click.option("--cold", is_flag=True, help="Also time frames as a game meets them: caches cold.")
@click.option("--suite", is_flag=True, help="Race every workload that asv does. Takes minutes.")
@click.option("--json", "json_path", type=OUTPUT, help="Also save the results, for `fx report`.")
@plugin_option
def race(
    scene: str | None,
    patterns: tuple[str, ...],
    size: tuple[int, int] | None,
    count: int | None,
    threads: int,
    cold: bool,
    suite: bool,
    json_path: Path | None,
    plugged_in: list[str],
) -> None:
    """Verify and time the code as it is now.

    With no SCENE, races blobs, fountain and pixels: the ways to put a pixel on a Surface.
    """
    from fx.measure import runner
    from fx.race import table

    if suite and (size or count is not None):
        raise click.UsageError("--suite has its own sizes and counts")
    narrowed = bool(patterns or size or count is not None)
    if scene == PIXELS and (narrowed or cold or threads > 1):
        raise click.UsageError(f"{PIXELS} has its own entrants and sizes, warm and on one thread")
    if scene != PIXELS:
        workloads.enter_peers(patterns)
    contest = runner.Race(
        _workloads(scene, size, count, suite),
        patterns,
        min(threads, available_threads()),
        cold,
        extras=suite,
        with_pixels=scene in (None, PIXELS) and not narrowed,
    )
    # Where the JSON goes down a pipe, it goes alone.
    console = terminal.console(stderr=bool(json_path and is_open_as(json_path, STDOUT)))
    run = None
    try:
        with replacing(json_path, plugins.loaded()) if json_path else nullcontext() as file:
            with terminal.progress() as progress:
                run = contest.run(progress)
            if json_path and file:
                _keep_better_results(json_path, run)
                file.write(run.to_json())
    finally:
        # After saving, so that a closed pipe loses no results, and even if saving failed.
        if run:
            table.show(run, console, contest.notes + _left_out(plugged_in, contest.names))
    if any(found.failure for found in run.measurements):
        sys.exit(1)


def _workloads(
    scene: str | None, size: tuple[int, int] | None, count: int | None, suite: bool
) -> list[workloads.Workload]:
    if scene == PIXELS:
        return []
    if suite and (loads := [load for load in workloads.SUITE if scene in (None, load.scene)]):
        return loads
    scenes = [scene] if scene else [load.scene for load in workloads.QUICK]
    return [workloads.Workload.of(name, size, count) for name in scenes]


def _keep_better_results(path: Path, run: Run) -> None:
    timed = any(found.value for found in run.measurements)
    if not timed and path.is_file() and path.stat().st_size and not is_open_as(path, STDOUT):
        raise click.ClickException(f"nothing was timed, so {path} is left as it was")


def _left_out(plugged_in: list[str], raced: set[str]) -> list[str]:
    return [
        f"Not raced: {name}. It is for other scenes, or no --impl names it."
        for name in plugged_in
        if name not in raced
    ]

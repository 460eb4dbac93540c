"""The `fx` command. Each subcommand imports what it alone needs, so that all start quickly."""

import os
import re
import signal
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NoReturn

import click
from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn
from rich.table import Table

from fx import checks, machine, registry
from fx.files import replacing
from fx.race import workloads
from fx.scenes import SCENES

# Names and messages come from users' files, so none of it is markup.
PLAIN: dict[str, Any] = {"markup": False, "highlight": False, "emoji": False}
OUTPUT = click.Path(dir_okay=False, path_type=Path)


def _size(_context: click.Context, _option: click.Parameter, text: str | None) -> Any:
    if text is None:
        return None
    match = re.fullmatch(r"\s*(\d+)\s*[xX]\s*(\d+)\s*", text)
    if match is None:
        raise click.BadParameter(f"write it as WIDTHxHEIGHT, such as 800x600, not {text!r}")
    return checks.size(map(int, match.groups()))


def _load(_context: click.Context, _option: click.Parameter, plugins: tuple[Path, ...]) -> Any:
    return [name for path in dict.fromkeys(plugins) for name in registry.load_plugin(path)]


scene_argument = click.argument(
    "scene", type=click.Choice(list(SCENES)), metavar="[SCENE]", required=False
)
size_option = click.option("--size", callback=_size, metavar="WxH", help="Default: 320x200.")
count_option = click.option(
    "--count",
    type=click.IntRange(0),
    metavar="N",
    help="Charges or particles. Default: 6 or 10,000.",
)
threads_option = click.option(
    "--threads",
    type=click.IntRange(1),
    default=1,
    metavar="N",
    help="At most this many. Default: 1.",
)
plugin_option = click.option(
    "--plugin",
    "plugged_in",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    multiple=True,
    callback=_load,
    help="A Python file that registers a kernel of your own. Repeatable.",
)


@click.group(invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="fx-bench")
@click.pass_context
def commands(context: click.Context) -> None:
    """Race blobs and particle systems in Python, numpy and Cython."""
    if context.invoked_subcommand is None:
        click.echo(context.get_help())


@commands.command("list")
@plugin_option
def list_everything(plugged_in: list[str]) -> None:
    """Show the scenes and the implementations."""
    workloads.enter_peers()
    sections = {"scene": {name: scene.summary for name, scene in SCENES.items()}}
    for effect, catalog in registry.CATALOGS.items():
        sections[effect] = {name: record.summary for name, record in catalog.items()}
    console = Console(**PLAIN)
    for heading, summaries in sections.items():
        table = Table(heading, "", box=None, pad_edge=False)
        table.columns[0].no_wrap, table.columns[0].min_width = True, 21
        for name, summary in summaries.items():
            table.add_row(name, summary, style="green" if name in plugged_in else "")
        console.print(table, "")


@commands.command()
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

            run = runner.race(loads, patterns, min(threads, machine.available_threads()), progress)
        if file:
            file.write(run.model_dump_json(indent=1, exclude_none=True).encode())
    table.show(run, Console(**PLAIN))
    if any(found.failure for found in run.measurements):
        sys.exit(1)


@commands.command()
@scene_argument
@click.option("--impl", "patterns", multiple=True, metavar="NAME", help="One pane each, up to six.")
@size_option
@count_option
@threads_option
@click.option("--mode", type=click.Choice(["grid", "difference", "wipe", "race"]), default="grid")
@click.option("--frames", type=click.IntRange(1), metavar="N", help="Stop after this many frames.")
@click.option("--screenshot", type=OUTPUT, metavar="FILE.png", help="Save the last frame.")
@click.option("--record", type=OUTPUT, metavar="FILE.gif", help="Save an animation.")
@plugin_option
def view(
    mode: str, frames: int | None, screenshot: Path | None, record: Path | None, **cast: Any
) -> None:
    """Watch implementations side by side, each judged against the reference."""
    from fx.viewer import app

    app.view(app.choose_cast(**cast), mode, frames, screenshot, record)


@commands.command()
@click.argument("results", nargs=-1, type=click.Path(exists=True, path_type=Path))
@click.option("--output", type=OUTPUT, default="reports/index.html", show_default=True)
def report(results: tuple[Path, ...], output: Path) -> None:
    """Write one HTML page from asv's results folders or `fx race --json` files.

    RESULTS defaults to reports/results.
    """
    from fx.report import load, page

    found = load.load(results or [Path("reports", "results")])
    if output.resolve() in found.files:
        raise click.UsageError(f"--output would overwrite the results in {output}")
    with replacing(output) as file:
        file.write(page.render(found).encode())
    for problem in found.problems:
        click.echo(f"fx: {problem}", err=True)
    click.echo(f"Wrote {output}")
    if not found.machines:
        _fail(load.NO_RESULTS, 1)


def main() -> None:
    os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        commands(prog_name="fx", standalone_mode=False)
    except click.ClickException as error:
        _fail(error.format_message(), error.exit_code)
    except (click.Abort, KeyboardInterrupt):
        _fail("interrupted", 130)
    except MemoryError:
        _fail("out of memory: try a smaller --size or --count", 1)
    except (ValueError, OSError) as error:
        _fail(str(error), 1)


def _fail(message: str, status: int) -> NoReturn:
    click.echo(f"fx: {' '.join(message.splitlines())}", err=True)
    sys.exit(status)

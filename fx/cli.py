"""The `fx` command. Each subcommand imports what it alone needs, so that all start quickly."""

import os
import signal
import sys
from typing import NoReturn

import click
from rich.console import Console
from rich.table import Table

from fx import registry
from fx.race import workloads
from fx.race.command import race
from fx.race.options import PLAIN, plugin_option
from fx.report.command import report
from fx.scenery import SCENES
from fx.viewer.command import view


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


for command in race, view, report:
    commands.add_command(command)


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

"""The `fx` command. Each subcommand imports what it alone needs, so that all start quickly."""

import faulthandler
import os
import signal
import sys
from typing import NoReturn

import click

from fx import registry, terminal
from fx.build.process import BuildError
from fx.columns import Column, print_table
from fx.compare.command import compare
from fx.explain.command import explain
from fx.measure import workloads
from fx.options import plugin_option
from fx.race.command import race
from fx.report.command import report
from fx.scenery import SCENES
from fx.viewer.command import view


@click.group(invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="fx-bench")
@click.pass_context
def commands(context: click.Context) -> None:
    """Race blobs, particles and goo in Python, numpy and Cython."""
    if context.invoked_subcommand is None:
        click.echo(context.get_help())


@commands.command("list")
@plugin_option
def list_everything(plugged_in: list[str]) -> None:
    """Show the scenes and the implementations."""
    workloads.enter_peers()
    console = terminal.console()
    summaries = Column("summary", [scene.summary for scene in SCENES.values()], prose=True)
    effects = Column("effect", [scene.effect for scene in SCENES.values()], rank=1, left=True)
    print_table(console, [Column("scene", list(SCENES)), effects, summaries])
    for effect, catalog in registry.CATALOGS.items():
        console.print()
        records = catalog.values()
        summaries = Column("summary", [record.summary for record in records], prose=True)
        parents = Column("parent", [record.parent or "" for record in records], rank=1, left=True)
        styles = ["green" if name in plugged_in else "" for name in catalog]
        print_table(console, [Column(effect, list(catalog)), summaries, parents], styles)


for command in race, explain, compare, view, report:
    commands.add_command(command)


def main() -> None:
    os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if sys.__stderr__:
        faulthandler.enable(sys.__stderr__)  # Says which plugin, if one writes out of bounds.
    try:
        commands(prog_name="fx", standalone_mode=False)
    except click.ClickException as error:
        _fail(error.format_message(), error.exit_code)
    except click.Abort, KeyboardInterrupt:
        _fail("interrupted", 130)
    except MemoryError:
        _fail("out of memory: try a smaller --size or --count", 1)
    except BuildError as error:
        headline, *details = str(error).splitlines()
        _fail(headline, 1, *details)
    except (ValueError, OSError) as error:
        _fail(str(error), 1)


def _fail(message: str, status: int, *details: str) -> NoReturn:
    for line in f"fx: {message}", *details:
        click.echo(terminal.printable(line, sys.stderr.encoding), err=True)
    sys.exit(status)

"""`fx compare`."""

import sys
from contextlib import ExitStack
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

import click

from fx import terminal
from fx.files import STDOUT, is_open_as, replacing
from fx.options import OUTPUT, count_option, size_option
from fx.scenery import SCENES

if TYPE_CHECKING:
    from fx.measure.results import Comparison


@click.command()
@click.argument("revision", metavar="[REV]", default="HEAD")
@click.option(
    "--scene",
    "scenes",
    type=click.Choice(list(SCENES)),
    multiple=True,
    metavar="NAME",
    help="Repeatable. Default: all.",
)
@click.option(
    "--impl",
    "patterns",
    multiple=True,
    metavar="PATTERN",
    help="Repeatable. Default: auto, and those whose files differ from REV's.",
)
@size_option
@count_option
@click.option("--json", "json_path", type=OUTPUT, help="Also save the verdicts, for `fx report`.")
def compare(
    revision: str,
    scenes: tuple[str, ...],
    patterns: tuple[str, ...],
    size: tuple[int, int] | None,
    count: int | None,
    json_path: Path | None,
) -> None:
    """Time the working tree against a commit, by default HEAD. Exits 1 if anything is slower."""
    from fx.compare import table
    from fx.measure.sources import PACKAGE

    with ExitStack() as stack:
        file = stack.enter_context(replacing(json_path, [PACKAGE])) if json_path else None
        comparison = _compare(revision, scenes, patterns, size, count)
        piped = json_path is not None and is_open_as(json_path, STDOUT)
        table.show(comparison, terminal.console(stderr=piped))
        verdicts = {case.verdict for case in comparison.cases}
        if "failed" in verdicts:
            raise click.ClickException(
                "the working tree fails" + ", so no file was saved" * bool(file)
            )
        if verdicts == {None}:
            raise click.ClickException(f"{revision} can run none of these cases")
        if file:
            file.write(comparison.to_json())
    if "slower" in verdicts:
        sys.exit(1)


def _compare(
    revision: str,
    scenes: tuple[str, ...],
    patterns: tuple[str, ...],
    size: tuple[int, int] | None,
    count: int | None,
) -> Comparison:
    from fx.compare import cases, trees
    from fx.measure import pairs
    from fx.measure.process import Side
    from fx.measure.results import Comparison, describe_machine
    from fx.measure.sources import ROOT
    from fx.measure.stopwatch import Totals
    from fx.measure.workloads import AUTO, enter_peers

    base, head = trees.commit(ROOT, revision), trees.commit(ROOT, "HEAD")
    if patterns:
        enter_peers(patterns)
    chosen = cases.choose(scenes, size, count, patterns, trees.changed_files(ROOT, base))
    if not trees.place_of(ROOT, base).exists():
        click.echo(f"Building {base.hash[:8]}. This is done once.", err=True)
    before, after, totals = Side(trees.built(ROOT, base)), Side(ROOT), Totals()
    matches = [
        pairs.Match(workload, impl, before, after, optional=impl != AUTO and not patterns)
        for workload, impl in chosen
    ]
    with terminal.progress() as progress:
        found = cases.verify(pairs.play(matches, progress, totals=totals), progress)
    return Comparison(
        date=datetime.now(UTC),
        machine=describe_machine(),
        waiting=totals.waiting,
        base=base,
        head=head,
        dirty=bool(trees.changed_files(ROOT, head)),
        confidence=1 - pairs.RISK,
        cases=found,
    )

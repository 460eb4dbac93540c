"""`fx report`."""

from pathlib import Path

import click

from fx.files import replacing
from fx.race.options import OUTPUT


@click.command()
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
        raise click.ClickException(load.NO_RESULTS)

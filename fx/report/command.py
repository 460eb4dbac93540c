"""`fx report`."""

from pathlib import Path

import click

from fx.files import STDOUT, is_open_as, replacing
from fx.options import OUTPUT

#: The results that come with a checkout, and those that `asv run` adds.
STORED, OWN = Path("reports", "results"), Path("reports", "local")


@click.command()
@click.argument("results", nargs=-1, type=click.Path(exists=True, path_type=Path))
@click.option("--output", type=OUTPUT, default="reports/index.html", show_default=True)
def report(results: tuple[Path, ...], output: Path) -> None:
    """Write one HTML page from asv's folders, and the JSON of `fx race` and `fx compare`.

    RESULTS defaults to reports/results and reports/local.
    """
    from fx.report import load, page

    sources = results or [folder for folder in (STORED, OWN) if folder.exists()]
    found = load.load(sources, OWN)
    for problem in found.problems:
        click.echo(f"fx: {problem}", err=True)
    if not (found.machines or found.comparisons):
        raise click.ClickException(load.NO_RESULTS)
    with replacing(output, [*sources, *found.files]) as file:
        file.write(page.render(found).encode())
    click.echo(f"Wrote {output}", err=is_open_as(output, STDOUT))

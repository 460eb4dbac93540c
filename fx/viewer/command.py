"""`fx view`."""

from pathlib import Path
from typing import Any

import click

from fx.race.options import (
    OUTPUT,
    count_option,
    plugin_option,
    scene_argument,
    size_option,
    threads_option,
)


@click.command()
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

"""`fx view`."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from fx.options import (
    OUTPUT,
    count_option,
    plugin_option,
    scene_argument,
    size_option,
    threads_option,
)


def _named(suffix: str) -> Callable[[click.Context, click.Parameter, Path | None], Path | None]:
    def check(_context: click.Context, _option: click.Parameter, path: Path | None) -> Path | None:
        if path and path.suffix.lower() not in ("", suffix):
            raise click.BadParameter(f"fx writes only {suffix} here, not {path.suffix}")
        return path

    return check


@click.command()
@scene_argument
@click.option("--impl", "patterns", multiple=True, metavar="NAME", help="One pane each, up to six.")
@size_option
@count_option
@threads_option
@click.option("--mode", type=click.Choice(["grid", "difference", "wipe", "race"]), default="grid")
@click.option("--frames", type=click.IntRange(1), metavar="N", help="Stop after this many frames.")
@click.option(
    "--screenshot",
    type=OUTPUT,
    callback=_named(".png"),
    metavar="FILE.png",
    help="Save the last frame.",
)
@click.option(
    "--record", type=OUTPUT, callback=_named(".gif"), metavar="FILE.gif", help="Save an animation."
)
@plugin_option
def view(
    mode: str, frames: int | None, screenshot: Path | None, record: Path | None, **setup: Any
) -> None:
    """Watch implementations side by side, each judged against the reference."""
    import pygame

    if not getattr(pygame, "IS_CE", False):
        raise click.ClickException(
            "classic pygame has overwritten pygame-ce, which installs under the same name: "
            "run `pip uninstall -y pygame pygame-ce`, then `pip install pygame-ce`"
        )
    from fx.viewer import app

    app.view(app.choose_setup(**setup), mode, frames, screenshot, record)

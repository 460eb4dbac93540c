"""The options that several commands share."""

import re
from pathlib import Path
from typing import Any

import click

from fx import plugins
from fx.core import arguments
from fx.measure.workloads import enter_peers
from fx.scenery import SCENES

OUTPUT = click.Path(dir_okay=False, path_type=Path)


def _size(_context: click.Context, _option: click.Parameter, text: str | None) -> Any:
    if text is None:
        return None
    match = re.fullmatch(r"\s*(\d+)\s*[xX]\s*(\d+)\s*", text)
    if match is None:
        raise click.BadParameter(f"write it as WIDTHxHEIGHT, such as 800x600, not {text!r}")
    return arguments.size(map(int, match.groups()))


def _load(_context: click.Context, _option: click.Parameter, paths: tuple[Path, ...]) -> Any:
    files = dict.fromkeys(path.resolve() for path in [*plugins.listed(), *paths])
    if files:
        enter_peers()  # One may be a plugin's parent.
    return [name for path in files for name in plugins.load(path)]


scene_argument = click.argument(
    "scene", type=click.Choice(list(SCENES)), metavar="[SCENE]", required=False
)
size_option = click.option("--size", callback=_size, metavar="WxH", help="Default: 320x200.")
count_option = click.option(
    "--count",
    type=click.IntRange(0),
    metavar="N",
    help="Charges, particles or drops. Default: the scene's own.",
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
    help="A .py or .pyx file with a kernel of your own. Repeatable.",
)

"""Output that any terminal can show. Names and messages come from users' files, and stay text."""

import io
import sys
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich import progress as bars
from rich.console import Console

_AS_ASCII = {"µ": "u", "±": "+-", "“": '"', "”": '"'}
#: Controls, lone surrogates, and marks that turn the direction of the text.
_UNPRINTABLE = ("Cc", "Cs", "Cf", "Zl", "Zp")


def console(stderr: bool = False) -> Console:
    stream = sys.stderr if stderr else sys.stdout
    if isinstance(stream, io.TextIOWrapper):
        stream.reconfigure(errors="backslashreplace")
    return Console(stderr=stderr, markup=False, highlight=False, emoji=False)


@contextmanager
def progress() -> Iterator[Callable[[str, int, int], None]]:
    """Yield a function to call with what is starting, and the steps done and in all."""
    errors = console(stderr=True)
    columns = (
        bars.BarColumn(20),
        bars.TimeElapsedColumn(),
        bars.TextColumn("{task.description}", markup=False),
    )
    # Redrawn between samples only: a refresh thread would take time from them.
    with bars.Progress(
        *columns, console=errors, auto_refresh=False, transient=True, disable=not errors.is_terminal
    ) as bar:
        task = bar.add_task("")
        yield lambda what, done, total: bar.update(
            task,
            description=printable(what, errors.encoding),
            completed=done,
            total=total,
            refresh=True,
        )


def printable(text: str, encoding: str = "utf-8") -> str:
    """One line, with whatever a terminal would obey, or `encoding` lacks, spelled out."""
    return "".join(_character(character, encoding) for character in text)


def _character(character: str, encoding: str) -> str:
    if character in "\t\r\n":
        return " "
    if unicodedata.category(character) not in _UNPRINTABLE and character.encode(encoding, "ignore"):
        return character
    return _AS_ASCII.get(character) or character.encode("unicode_escape").decode()

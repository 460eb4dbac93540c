"""Output that any terminal can show. Names and messages come from users' files, and stay text."""

import io
import sys
import unicodedata

from rich.console import Console

_AS_ASCII = {"µ": "u", "±": "+-", "“": '"', "”": '"'}
#: Controls, lone surrogates, and marks that turn the direction of the text.
_UNPRINTABLE = ("Cc", "Cs", "Cf", "Zl", "Zp")


def console(stderr: bool = False) -> Console:
    stream = sys.stderr if stderr else sys.stdout
    if isinstance(stream, io.TextIOWrapper):
        stream.reconfigure(errors="backslashreplace")
    return Console(stderr=stderr, markup=False, highlight=False, emoji=False)


def printable(text: str, encoding: str = "utf-8") -> str:
    """One line, with whatever a terminal would obey, or `encoding` lacks, spelled out."""
    return "".join(_character(character, encoding) for character in text)


def _character(character: str, encoding: str) -> str:
    if character in "\t\r\n":
        return " "
    if unicodedata.category(character) not in _UNPRINTABLE and character.encode(encoding, "ignore"):
        return character
    return _AS_ASCII.get(character) or character.encode("unicode_escape").decode()

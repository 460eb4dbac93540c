"""Each rung's source, highlighted, and how it differs from its parent's."""

import difflib
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal

import pygments
from markupsafe import Markup
from pygments.formatters import HtmlFormatter
from pygments.lexers import CythonLexer

from fx.measure.results import Entrant
from fx.measure.standings import Standings
from fx.report.load import measured_source

#: Unchanged lines shown around each change.
CONTEXT = 3
#: A diff that adds more than this share of a file is a rewrite, which is easier read whole.
REWRITE = 0.6


@dataclass(frozen=True)
class CodeLine:
    html: Markup
    number: int = 0
    kind: Literal["", "added", "removed", "gap"] = ""


@dataclass(frozen=True)
class Source:
    path: str
    text: str
    as_measured: bool
    #: The lines of its class or function, counted from 0, or none if they cannot be found.
    span: range


@dataclass(frozen=True)
class Listing:
    source: Source
    parent: str | None
    parent_source: Source | None
    diff: list[CodeLine]
    #: By name, the parent's value and its own.
    switches: dict[str, tuple[str, str]]

    @property
    def is_rewrite(self) -> bool:
        added = sum(line.kind == "added" for line in self.diff)
        return added > REWRITE * len(_lines(self.source.text))


class Listings:
    """Gives each distinct listing and file a number, so that the page holds it once."""

    def __init__(self) -> None:
        self.listings: list[Listing] = []
        self.files: dict[str, int] = {}
        self._numbers: dict[tuple[Standings, str, str], int | None] = {}

    def number(self, standings: Standings, workload: str, record: Entrant) -> int | None:
        """None if its source is not to be had."""
        key = standings, record.name, record.source
        if key not in self._numbers:
            self._numbers[key] = None
            if found := listing(standings, workload, record):
                if found not in self.listings:
                    self.listings.append(found)
                self.files.setdefault(found.source.text, len(self.files))
                self._numbers[key] = self.listings.index(found)
        return self._numbers[key]


def listing(standings: Standings, workload: str, record: Entrant) -> Listing | None:
    if not (source := _source(standings, record)):
        return None
    parent = standings.record(workload, record.parent) if record.parent else None
    if not (parent and (before := _source(standings, parent))):
        return Listing(source, record.parent, None, [], {})
    switches = {
        name: (parent.switches.get(name, "not set"), record.switches.get(name, "not set"))
        for name in parent.switches | record.switches
        if parent.switches.get(name) != record.switches.get(name)
    }
    return Listing(source, parent.name, before, list(_diff(before, source)), switches)


@cache
def highlighted(text: str) -> list[CodeLine]:
    """Cython's lexer reads plain Python too."""
    html = pygments.highlight(text, CythonLexer(stripnl=False), HtmlFormatter(nowrap=True))
    return [CodeLine(Markup(line), place + 1) for place, line in enumerate(_lines(html))]


def styles(name: str) -> Markup:
    formatter: Any = HtmlFormatter(style=name)  # Its stubs leave this method untyped.
    return Markup("\n".join(formatter.get_token_style_defs(".code")))


def _source(standings: Standings, record: Entrant) -> Source | None:
    text, as_measured = measured_source(standings.run, record) if record.source else ("", False)
    text = re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff"))
    if not text.strip():
        return None
    # A rung may be a part that it hands to a shared kernel, as a painter of sprites is.
    spans = (_span(text, name) for name in [record.kernel, *record.switches.values()])
    return Source(record.source, text, as_measured, next(filter(None, spans), range(0)))


def _span(text: str, name: str) -> range:
    body = r".*\n(?:(?:[ \t)].*)?\n)*"
    found = re.search(rf"^(?:cdef class|class|def) {re.escape(name)}\b{body}", text + "\n", re.M)
    if not (name and found):
        return range(0)
    start = text.count("\n", 0, found.start())
    return range(start, start + len(_lines(found[0].rstrip())))


def _diff(before: Source, after: Source) -> Iterator[CodeLine]:
    """Between two files, or where two rungs share a file, between their own parts of it."""
    parts = [slice(None)] * 2
    if before.text == after.text and before.span and after.span:
        parts = [slice(source.span.start, source.span.stop) for source in (before, after)]
    old, new = highlighted(before.text)[parts[0]], highlighted(after.text)[parts[1]]
    texts = _lines(before.text)[parts[0]], _lines(after.text)[parts[1]]
    matcher = difflib.SequenceMatcher(None, *texts, autojunk=False)
    for place, group in enumerate(matcher.get_grouped_opcodes(CONTEXT)):
        if place:
            yield CodeLine(Markup(), kind="gap")
        for action, old_start, old_stop, start, stop in group:
            if action == "equal":
                yield from new[start:stop]
            else:
                yield from (CodeLine(x.html, x.number, "removed") for x in old[old_start:old_stop])
                yield from (CodeLine(x.html, x.number, "added") for x in new[start:stop])


def _lines(text: str) -> list[str]:
    """Not `splitlines`, which also breaks at form feeds, as Pygments does not."""
    return text.removesuffix("\n").split("\n")

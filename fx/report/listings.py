"""Each rung's code: what it changes, what the compiler made of it, and its whole file."""

import difflib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, Literal

import pygments
from markupsafe import Markup
from pygments.formatters import HtmlFormatter
from pygments.lexers import CythonLexer

from fx.build.findings import Finding, findings_of
from fx.measure.results import Entrant
from fx.measure.standings import Standings
from fx.report.sources import Source, chosen_sources, chosen_today, installed, measured_source

#: Unchanged lines shown around each change.
CONTEXT = 3


@dataclass(frozen=True)
class CodeLine:
    html: Markup
    number: int = 0
    kind: Literal["", "added", "removed", "marked", "gap"] = ""


@dataclass(frozen=True)
class Excerpt:
    source: Source
    lines: list[CodeLine]


@dataclass(frozen=True)
class Listing:
    source: Source
    parent: Source | None
    #: The names of the switches that differ from its parent's.
    switches: list[str]
    #: The functions that those switches choose. A rung that names any needs no diff.
    excerpts: list[Excerpt]
    diff: list[CodeLine]


def listing(standings: Standings, workload: str, record: Entrant) -> Listing | None:
    """None if the results do not hold its source, and it is not installed either."""
    run = standings.run
    if not (source := measured_source(run, workload, record)):
        return None
    parent = standings.record(workload, record.parent) if record.parent else None
    before = measured_source(run, workload, parent) if parent else None
    changes = changed_switches(parent, record) if parent else {}
    words = [*changes, *(str(after).strip("'") for _, after in changes.values())]
    chosen = chosen_sources(run, record, source)
    # Older results do not say what a switch chooses.
    if not chosen and (changes or record.chooses) and (today := installed(workload, record)):
        chosen = chosen_today(today)
    excerpts = [_excerpt(each, words) for each in chosen]
    diff = list(_diff(before, source)) if before and not excerpts else []
    return Listing(source, before, list(changes), excerpts, diff)


def findings(workload: str, record: Entrant) -> list[Finding]:
    """What `fx explain` says of today's build of a rung's frames, with its own file first."""
    if not (today := installed(workload, record)):
        return []
    found = [each for each in findings_of(today) if each.kind != "removed" and not each.set_up]
    return sorted(found, key=lambda each: each.path != today.source)


def changed_switches(before: Entrant, after: Entrant) -> dict[str, tuple[str | None, str | None]]:
    values = {
        name: (before.switches.get(name), after.switches.get(name))
        for name in before.switches | after.switches
    }
    return {name: (old, new) for name, (old, new) in values.items() if old != new}


@cache
def highlighted(text: str) -> list[CodeLine]:
    """Cython's lexer reads plain Python too."""
    html = pygments.highlight(text, CythonLexer(stripnl=False), HtmlFormatter(nowrap=True))
    lines = html.removesuffix("\n").split("\n")
    return [CodeLine(Markup(line), number) for number, line in enumerate(lines, 1)]


def styles(name: str) -> Markup:
    formatter: Any = HtmlFormatter(style=name)  # Its stubs leave this method untyped.
    return Markup("\n".join(formatter.get_token_style_defs(".code")))


def _excerpt(source: Source, words: list[str]) -> Excerpt:
    """A function's lines. Those whose code mentions a switch or its value are marked."""
    words = [word for word in words if len(word) > 2 and word not in ("True", "False", "None")]
    code = (text.partition("#")[0] for text in source.lines)
    lines = [
        replace(line, kind="marked") if any(word in text for word in words) else line
        for line, text in zip(highlighted(source.text), code, strict=True)
    ]
    return Excerpt(source, lines[source.span.start : source.span.stop])


def _diff(before: Source, after: Source) -> Iterator[CodeLine]:
    """Between two files, or between two classes where the rungs share a file."""
    parts = [slice(None)] * 2
    if before.text == after.text and before.span and after.span:
        parts = [slice(source.span.start, source.span.stop) for source in (before, after)]
    old, new = highlighted(before.text)[parts[0]], highlighted(after.text)[parts[1]]
    texts = before.lines[parts[0]], after.lines[parts[1]]
    matcher = difflib.SequenceMatcher(None, *texts, autojunk=False)
    for place, group in enumerate(matcher.get_grouped_opcodes(CONTEXT)):
        if place:
            yield CodeLine(Markup(), kind="gap")
        for action, old_start, old_stop, start, stop in group:
            if action == "equal":
                yield from new[start:stop]
            else:
                yield from (replace(line, kind="removed") for line in old[old_start:old_stop])
                yield from (replace(line, kind="added") for line in new[start:stop])

"""Find the code that was measured: in the results, in git, or else as it is installed today.

A path from a results file is never opened, since it could name any file.
"""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from fx.core.implementation import Implementation
from fx.measure import git, sources
from fx.measure.results import Entrant, Run
from fx.measure.standings import effect_of
from fx.registry import KINDS


@dataclass(frozen=True)
class Source:
    path: str
    text: str
    as_measured: bool
    #: The lines of the class or function that it is shown for, counted from 0.
    span: range = range(0)

    @property
    def lines(self) -> list[str]:
        """Not `splitlines`, which breaks at form feeds where Pygments does not."""
        return self.text.removesuffix("\n").split("\n")

    def focused_on(self, name: str) -> Source:
        """With the span of a definition such as "fit" or "Pool.fit", or an empty one."""
        lines = self.lines
        span = range(len(lines))
        for part in name.split("."):
            span = _definition(lines, span, part)
        return replace(self, span=span)


def installed(workload: str, entrant: Entrant) -> Implementation | None:
    """Today's record of the same name."""
    return KINDS[effect_of(workload)].catalog.get(entrant.name)


def measured_source(run: Run, workload: str, entrant: Entrant) -> Source | None:
    """The file that holds an entrant's loop."""
    record = installed(workload, entrant)
    todays = _installed(record.source) if record else Source("", "", False)
    texts = run.sources.get(entrant.source, ""), todays.text, _committed(run.commit, entrant.source)
    measured = (text for text in texts if sources.digest(text) == entrant.digest)
    source = next((_measured(entrant.source, text) for text in measured), todays)
    if not source.text.strip():
        return None
    # A rung may be a part that is handed to a shared kernel, as a painter of sprites is.
    focused = map(source.focused_on, [entrant.kernel, *entrant.switches.values()])
    return next((each for each in focused if each.span), source)


def chosen_sources(run: Run, entrant: Entrant, own: Source) -> list[Source]:
    """The functions that an entrant's switch chose when it was measured."""

    def file(path: str) -> Source:
        return _measured(path, run.sources.get(path) or _committed(run.commit, path))

    return _functions(entrant.chooses, own, file)


def chosen_today(record: Implementation) -> list[Source]:
    own = _installed(record.source)
    return _functions(record.chooses, own, lambda path: _installed(sources.ROOT / path))


def _functions(chooses: Iterable[str], own: Source, file: Callable[[str], Source]) -> list[Source]:
    places = (place.rpartition(":") for place in chooses)
    found = [(file(path) if path else own).focused_on(name) for path, _, name in places]
    return [source for source in found if source.span]


def _measured(path: str, text: str) -> Source:
    return Source(path, re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff")), as_measured=True)


def _installed(file: Path) -> Source:
    path = file.relative_to(sources.ROOT) if file.is_relative_to(sources.ROOT) else file
    return Source(path.as_posix(), sources.read(file), as_measured=False)


@cache
def _committed(commit: str | None, path: str) -> str:
    if commit and path.startswith("fx/"):
        with suppress(git.GitError):
            return git.ask(sources.ROOT, "cat-file", "blob", "--end-of-options", f"{commit}:{path}")
    return ""


def _definition(lines: list[str], within: range, name: str) -> range:
    header = re.compile(rf"( *)(?:class|c?p?def)\b[^=#]*?(?<![\w.]){re.escape(name)} *[(:]")
    for start in within if name else ():
        if found := header.match(lines[start]):
            # Its body is blank, further indented, or the bracket that ends its parameters.
            body = re.compile(rf"\s*$|{found[1]}[ \t)]")
            ends = (end for end in range(start + 1, within.stop) if not body.match(lines[end]))
            stop = next(ends, within.stop)
            while not lines[stop - 1].strip():
                stop -= 1
            return range(start, stop)
    return range(0)

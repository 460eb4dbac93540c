"""Which lines in a kernel's loops call Python, and which of its loops were vectorised.

This reads the remarks that the build saved, so it takes milliseconds and compiles nothing.
"""

import re
import sys
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.machinery import ExtensionFileLoader
from pathlib import Path
from types import ModuleType
from typing import Literal

from fx.build import advice, outline, remarks
from fx.build.outline import Statement
from fx.build.plugin import PACKAGES
from fx.core.implementation import Implementation

#: The methods that run when a kernel is made, and not in a frame.
SET_UP = {"prepare", "__init__", "__cinit__"}
OUTCOMES: list[remarks.Topic] = ["vectorised", "missed"]
#: What GCC says of a loop that has vectors in it already.
BY_HAND = re.compile(r"vector\(\d+\)|no vectype.*uint128_t")

type Kind = Literal["python", "vectorised", "not vectorised", "removed"]


@dataclass(frozen=True, order=True)
class Finding:
    """What became of one statement or loop.

    Parameters
    ----------
    path, line
        Where it starts.
    kind
        "python" for a statement. For a loop "vectorised", "not vectorised", or "removed" if the
        compiler left no loop to vectorise.
    text
        That in plain words, with the first reason.
    code
        The statement.
    notes
        What else could be changed there.
    set_up
        Whether it runs only while the kernel is made.

    Examples
    --------
    >>> Finding(Path("kernels/mine.pyx"), 14, "vectorised", "vectorised", "for x in row:").place
    'mine.pyx:14'
    """

    path: Path
    line: int
    kind: Kind
    text: str
    code: str
    notes: tuple[str, ...] = ()
    set_up: bool = False

    @property
    def place(self) -> str:
        return f"{self.path.name}:{self.line}"


def findings_of(record: Implementation) -> list[Finding]:
    """For an implementation, by file and line. One that is not compiled by Cython has none."""
    found = (
        findings_in(remarks.load(binary_of(each)), record.source) for each in modules_of(record)
    )
    return sorted({finding for findings in found for finding in findings})


def modules_of(record: Implementation) -> list[ModuleType]:
    """The compiled modules that hold an implementation's loops, its own first."""
    if record.source.suffix == ".py" and record.backend != "cython":
        return []
    classes = [getattr(part, "func", part) for part in vars(record).values() if callable(part)]
    families = [_compiled(getattr(each, "__mro__", [each])) for each in classes]
    # A record of particles has a kernel and a painter, and its source says which it is about.
    own = [family for family in families if any(_holds(each, record.source) for each in family)]
    modules = [module for family in own or families for module in family]
    helpers = _compiled(value for module in modules for value in vars(module).values())
    beside = [each for each in helpers if binary_of(each).parent == record.source.parent]
    return list(dict.fromkeys(modules + beside))


def binary_of(module: ModuleType) -> Path:
    assert module.__spec__ and isinstance(module.__spec__.loader, ExtensionFileLoader)
    return Path(module.__spec__.loader.path)


def findings_in(saved: remarks.Remarks, source: Path) -> list[Finding]:
    """From the remarks on one module. The files that they name are sought beside `source`."""
    return sorted(_Module(saved, source).findings())


def _compiled(things: Iterable[object]) -> list[ModuleType]:
    """The modules with remarks that define these classes and functions."""
    modules = [
        sys.modules.get(getattr(each, "__module__", "")) for each in things if callable(each)
    ]
    return [
        module
        for module in modules
        if module
        and isinstance(getattr(module.__spec__, "loader", None), ExtensionFileLoader)
        and remarks.path_beside(binary_of(module)).exists()
    ]


def _holds(module: ModuleType, source: Path) -> bool:
    return source in _files(remarks.load(binary_of(module)), source).values()


def _files(names: Collection[str], source: Path) -> dict[str, Path]:
    """Cython names a file from the root of its package, or from the file that asked for it."""
    folders = [PACKAGES, source.parent, *((PACKAGES / name).parent for name in names)]
    found = {}
    for name in names:
        places = [*(folder / name for folder in folders), source.with_name(Path(name).name)]
        if path := next(filter(Path.is_file, places), None):
            found[name] = path.resolve()
    return found


@cache
def _statements(path: Path, _changed: float) -> list[Statement]:
    return outline.read(path)


class _Module:
    """A module's statements, those of the files that it cimports included, with their remarks."""

    def __init__(self, saved: remarks.Remarks, source: Path) -> None:
        self.known: dict[Statement, list[remarks.Remark]] = {}
        for name, path in _files(saved, source).items():
            for statement in _statements(path, path.stat().st_mtime):
                found = [each for line in statement.lines for each in saved[name].get(line, ())]
                self.known.setdefault(statement, []).extend(found)
        #: By the name that calls them, as in `Statement.calls`.
        self.functions = defaultdict(list)
        for statement in filter(lambda each: each.function, self.known):
            is_method = statement.parent and not statement.parent.function
            prefixes = ["self." if is_method else ""]
            # After any other dot, a `def` of that name is more likely to be numpy's.
            prefixes += ["."] * (statement.keyword != "def")
            for prefix in prefixes:
                self.functions[f"{prefix}{statement.function}"].append(statement)

    def findings(self) -> Iterator[Finding]:
        called = {name for statement in self.known for name in statement.calls}
        own = [each for each in self.known if each.path.suffix != ".pxd"]
        # A frame may enter at any method, or at a function that nothing here calls.
        entries = [
            each
            for each in own
            if each.function
            and each.function not in SET_UP
            and (each.parent or each.function not in called)
        ]
        in_frames, used = self.reached(entries), self.reached(own)
        loops = [statement for statement in used if statement.is_loop]
        for statement in self.repeated(loops):
            if self.calls_python(statement):
                yield self.python_finding(statement, statement not in in_frames)
        for loop in loops:
            if verdict := self.verdict(loop):
                kind, text, *notes = verdict
                place = loop.path, loop.lines.start
                yield Finding(*place, kind, text, loop.code, tuple(notes), loop not in in_frames)

    def reached(self, starts: Iterable[Statement]) -> dict[Statement, None]:
        """These statements, what is nested in them, and the functions that those call."""
        found: dict[Statement, None] = {}
        pending = list(starts)
        while pending:
            for statement in pending.pop().walk():
                if statement not in found:
                    found[statement] = None
                    pending += [each for name in statement.calls for each in self.functions[name]]
        return found

    def repeated(self, loops: Sequence[Statement]) -> list[Statement]:
        """What runs on the passes of these loops. A loop in C works out its limits only once."""
        inside = self.reached(statement for loop in loops for statement in loop.block)
        return list(inside | dict.fromkeys(loop for loop in loops if not self.counts_in_c(loop)))

    def counts_in_c(self, loop: Statement) -> bool:
        objects = advice.details("object", [loop], self.known)
        counts = re.search(r" in (reversed\()?p?range\(| from ", loop.code)
        return loop.keyword == "for" and bool(counts) and loop.assigns.isdisjoint(objects)

    def calls_python(self, statement: Statement) -> bool:
        if statement.function or statement.keyword in ("raise", "assert"):
            return False
        return any(topic in ("python", "gil") for topic, _ in self.known[statement])

    def python_finding(self, statement: Statement, set_up: bool) -> Finding:
        around = [statement] * (not self.counts_in_c(statement)) + list(statement.enclosing())
        when = "every pass"
        for each in around:
            if each.is_loop:
                when += " of an outer loop" * any(inner.is_loop for inner in [*each.walk()][1:])
                break
            if each is not statement and each.keyword in ("if", "elif", "else", "except"):
                when = "some passes"
        notes = tuple(dict.fromkeys(advice.for_python(statement, self.known)))
        text, place = f"calls Python on {when}: {statement.code}", statement.lines.start
        return Finding(statement.path, place, "python", text, statement.code, notes, set_up)

    def outcomes(self, loop: Statement, topic: remarks.Topic) -> list[str]:
        """The compiler may name any line of a loop, such as that of a `break`."""
        own = [
            each
            for each in loop.walk()
            if loop is next(outer for outer in (each, *each.enclosing()) if outer.is_loop)
        ]
        return advice.details(topic, own, self.known)

    def verdict(self, loop: Statement) -> tuple[Kind, str, *tuple[str, ...]] | None:
        """The kind, the text and the notes of an innermost loop. None for an outer one."""
        widths, reasons = self.outcomes(loop, "vectorised"), self.outcomes(loop, "missed")
        layout = list(dict.fromkeys(advice.for_layout(loop, self.known)))
        reason = advice.for_reasons(loop, reasons)
        # GCC may give an outer loop's verdict at the line of the first loop inside it.
        if widths and (not reasons or reason == advice.NESTED):
            # GCC also vectorises a loop's remainder, with narrower vectors, and says that second.
            text = f"vectorised, {widths[0]} at a time"
            return "vectorised", f"{text}, but {layout[0]}" if layout else text, *layout[1:]
        body = self.repeated([loop])
        python = any(map(self.calls_python, body))
        if not widths and (inner := [each for each in body if each.is_loop and each is not loop]):
            # It is innermost after all if the compiler unrolled every loop inside it.
            left = any(self.outcomes(each, topic) for each in inner for topic in OUTCOMES)
            if left or python or not reasons or reason in (advice.CALLS, advice.OUT_OF_ORDER):
                return None
        if not reasons and not python:
            return "removed", "no loop is left: it is unrolled, unreachable or now a `memset`"
        if all(map(BY_HAND.search, reasons)) and not python:
            return "vectorised", "vectorised by hand, with vector types"
        causes = ["it calls Python"] if python else list(advice.for_checks(body, self.known))
        if not causes and (
            not layout or reason in (advice.CALLS, advice.BRANCHES, advice.UNCOUNTED)
        ):
            causes = [reason]
        first, *others = causes + layout
        where = " in some of its copies" * bool(widths)
        return "not vectorised", f"not vectorised{where}: {first}", *others

"""What the page is made of. Sections fill these in, and the templates alone write HTML."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal
from urllib.parse import quote, urlencode

from fx.measure.standings import Standings, Timing

Tone = Literal["", "gain", "loss"]

#: The two ways in which frames are timed, by metric.
CACHES = {"frame": "warm", "cold": "cold"}


@dataclass(frozen=True)
class Cell:
    text: str = ""
    #: In small print under it.
    note: str = ""
    tone: Tone = ""
    href: str = ""
    #: The length of a bar beside it, and the strength of its tone as a background, from 0 to 1.
    bar: float | None = None
    shade: float = 0


@dataclass(frozen=True)
class Row:
    cells: Sequence[Cell]
    #: In small print across the table.
    note: str = ""
    #: Hidden until the reader asks for all.
    minor: bool = False


@dataclass(frozen=True)
class Table:
    headings: Sequence[str]
    rows: Sequence[Row]

    def __bool__(self) -> bool:
        return bool(self.rows)

    @property
    def columns(self) -> list[int]:
        """Those that hold anything."""
        places = range(len(self.headings))
        return [place for place in places if any(row.cells[place].text for row in self.rows)]


@dataclass(frozen=True)
class Dot:
    """A place on a chart, and the same in words. With no `y`, a break in a line."""

    x: float
    y: float | None = None
    where: str = ""
    text: str = ""
    tone: Tone = ""


@dataclass(frozen=True)
class Line:
    name: str
    dots: Sequence[Dot]
    #: Whether it is drawn before the reader asks for it.
    featured: bool = True
    exact: bool = True
    algorithm: str = ""
    #: Whether it holds its value from one dot to the next.
    steps: bool = False
    #: The dots to point out.
    marks: Sequence[Dot] = ()


@dataclass(frozen=True)
class Axis:
    title: str
    #: Whether its figures may span many powers of ten.
    wide: bool = False
    #: The SI unit of its figures, or else the places that have labels.
    unit: str = ""
    ticks: Sequence[Dot] = ()


@dataclass(frozen=True)
class Chart:
    x: Axis
    y: Axis
    lines: Sequence[Line]
    #: Rules across it, at a `y`, and bands down it, around an `x`.
    rules: Sequence[Dot] = ()
    bands: Sequence[Dot] = ()

    def __bool__(self) -> bool:
        return bool(self.lines)

    @property
    def mixes_algorithms(self) -> bool:
        return len({line.algorithm for line in self.lines} - {""}) > 1


def link(anchor: str, choices: Mapping[str, str] | None = None) -> str:
    """To a place on the page, with these menus set. page.js reads it."""
    return "#" + "&".join(filter(None, [quote(anchor, safe=""), urlencode(choices or {})]))


def line(standings: Standings, workload: str, impl: str, dots: Sequence[Dot], shown: bool) -> Line:
    record = standings.record(workload, impl)
    return Line(impl, dots, shown, record.exact, record.algorithm)


def listed(words: Iterable[str]) -> str:
    *others, last = words
    return f"{', '.join(others)} and {last}" if others else last


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + "s" * (count != 1)


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:] + "." * (not text.endswith(".")) if text else ""


def joined(*notes: str) -> str:
    return "; ".join(filter(None, notes))


def tone(timing: Timing, other: Timing) -> Tone:
    if not timing.differs_from(other):
        return ""
    return "gain" if timing.median < other.median else "loss"


def timed(timing: Timing | None, bar: float | None = None) -> Cell:
    if timing is None:
        return Cell()
    return Cell(str(timing), timing.quartiles if timing.q1 < timing.q3 else "", bar=bar)


def versus(
    standings: Standings, workload: str, impl: str, other: str, metric: str, note: str = ""
) -> Cell:
    """How `impl` stands to `other`, if both were timed."""
    timings = standings.timings(workload, metric)
    if impl == other or not {impl, other} <= timings.keys():
        return Cell()
    return Cell(timings[impl].against(timings[other]), note, tone(timings[impl], timings[other]))

"""The tables, charts and links that the page is made of. Only the templates write HTML."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import mode
from typing import Literal
from urllib.parse import quote, urlencode

from fx.measure.standings import Standings, Timing

Tone = Literal["", "gain", "loss"]

#: The two ways in which frames are timed, by metric.
CACHES = {"frame": "warm", "cold": "cold"}


@dataclass(frozen=True)
class Cell:
    text: str = ""
    #: Small print under the text.
    note: str = ""
    tone: Tone = ""
    href: str = ""
    #: A reason to read a ratio with care. It becomes a footnote of the table.
    caveat: str = ""
    #: The length of a bar, and the strength of the tone as a background, each from 0 to 1.
    bar: float | None = None
    shade: float = 0


@dataclass(frozen=True)
class Row:
    cells: Sequence[Cell]
    #: The id by which a link can point at this row.
    anchor: str = ""
    #: Whether it is hidden until the reader asks for all rows.
    minor: bool = False


@dataclass(frozen=True)
class Table:
    headings: Sequence[str]
    rows: Sequence[Row]

    def __bool__(self) -> bool:
        return bool(self.rows)

    @property
    def columns(self) -> list[int]:
        """The numbers of the columns that are not empty."""
        places = range(len(self.headings))
        return [place for place in places if any(row.cells[place].text for row in self.rows)]

    @property
    def footnotes(self) -> list[str]:
        cells = (cell for row in self.rows for cell in row.cells)
        return list(dict.fromkeys(cell.caveat for cell in cells if cell.text and cell.caveat))


@dataclass(frozen=True)
class Dot:
    """A point on a chart, with its two coordinates in words. One with no `y` breaks its line."""

    x: float
    y: float | None = None
    where: str = ""
    text: str = ""
    tone: Tone = ""
    #: The lowest and highest `y` that noise alone could give.
    band: tuple[float, float] | None = None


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
    #: The dots that get a label.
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
    #: Horizontal rules, each at a `y`, and shaded gaps, each around an `x`.
    rules: Sequence[Dot] = ()
    gaps: Sequence[Dot] = ()

    def __bool__(self) -> bool:
        return bool(self.lines)

    @property
    def usual_algorithm(self) -> str:
        """The legend names the algorithm of each line that has another."""
        return mode([line.algorithm for line in self.lines if line.algorithm] or [""])


class Numbering(dict[str, int]):
    """Numbers each key on first use, so that the page holds a file or a picture only once."""

    def __missing__(self, key: str) -> int:
        return self.setdefault(key, len(self))


def link(view: str, choices: Mapping[str, str] | None = None, at: str = "") -> str:
    """An address for page.js: a view, its menus' settings, and the id of a place in it.

    With no view, it stays in the present one.
    """
    query = urlencode({**(choices or {}), **({"at": at} if at else {})})
    return "#" + quote(view, safe="") + f"&{query}" * bool(query)


def slug(text: str) -> str:
    return re.sub(r"\W+", "-", text.lower()).strip("-")


def line(standings: Standings, workload: str, impl: str, dots: Sequence[Dot], shown: bool) -> Line:
    record = standings.record(workload, impl)
    return Line(impl, dots, shown, record.exact, record.algorithm)


def listed(words: Iterable[str]) -> str:
    *others, last = words
    return f"{', '.join(others)} and {last}" if others else last


def capitalized(text: str) -> str:
    return text[:1].upper() + text[1:]


def sentence(text: str) -> str:
    return capitalized(text.removesuffix(".")) + "." if text else ""


def joined(*notes: str) -> str:
    return "; ".join(filter(None, notes))


def timed(timing: Timing | None, bar: float | None = None) -> Cell:
    if timing is None:
        return Cell()
    return Cell(str(timing), timing.quartiles if timing.q1 < timing.q3 else "", bar=bar)


def ratio(timing: Timing, other: Timing) -> Cell:
    if not timing.differs_from(other):
        return Cell("a tie")
    return Cell(timing.against(other), tone="gain" if timing.median < other.median else "loss")


def versus(
    standings: Standings, workload: str, impl: str, other: str, metric: str = "frame"
) -> Cell:
    """How `impl` compares with `other`. The cell is empty unless both were timed."""
    timings = standings.timings(workload, metric)
    if impl == other or not {impl, other} <= timings.keys():
        return Cell()
    caveat = standings.caveat(workload, impl, other, metric, brief=True)
    return replace(ratio(timings[impl], timings[other]), caveat=caveat)

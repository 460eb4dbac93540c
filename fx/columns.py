"""A table that fits the terminal by leaving out its least important columns, never its names."""

from collections.abc import Sequence
from typing import NamedTuple

from rich.cells import cell_len
from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from fx.terminal import printable

GAP = 2
#: The least width at which a column of sentences is worth wrapping.
NARROWEST_PROSE = 30


class Column(NamedTuple):
    heading: str
    cells: Sequence[str]
    #: Columns of the highest rank are left out first. A column of rank 0 never is.
    rank: int = 0
    left: bool = False
    prose: bool = False

    @property
    def width(self) -> int:
        widest = max(map(cell_len, [self.heading, *self.cells]))
        return min(widest, NARROWEST_PROSE) if self.prose else widest


def print_table(console: Console, columns: Sequence[Column], styles: Sequence[str] = ()) -> None:
    """The first column holds the names. If the rank 0 columns do not fit, a row takes two lines."""
    encoding = console.encoding
    kept = [
        column._replace(cells=[printable(cell, encoding) for cell in column.cells])
        for column in columns
        if any(column.cells)
    ]
    while _width(kept) > console.width and any(column.rank for column in kept):
        kept.remove(max(reversed(kept), key=lambda column: column.rank))
    rows = zip(*(column.cells for column in kept), strict=True)
    styled = zip(rows, styles or [""] * len(columns[0].cells), strict=True)
    if _width(kept) > console.width:
        for (name, *rest), style in styled:
            console.print(name, style=style, soft_wrap=True)
            if details := "  ".join(filter(None, rest)):
                console.print(Padding.indent(Text(details, overflow="fold"), GAP), style=style)
        return
    table = Table(box=None, pad_edge=False, header_style="underline")
    for column in kept:
        table.add_column(
            column.heading,
            justify="left" if column.left or column.prose or column is kept[0] else "right",
            no_wrap=not column.prose,
            overflow="fold",
        )
    for row, style in styled:
        table.add_row(*row, style=style)
    console.print(table)


def print_text(console: Console, text: str, style: str = "") -> None:
    """Left for the terminal to wrap, so that it stays one line in a file."""
    console.print(printable(text, console.encoding), style=style, soft_wrap=True)


def _width(columns: Sequence[Column]) -> int:
    return sum(column.width + GAP for column in columns) - GAP

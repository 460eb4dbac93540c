"""Every implementation of goo, by name."""

import inspect
from functools import partial
from pathlib import Path
from typing import Any

from fx.core.cpu import load_kernels
from fx.core.implementation import Implementation
from fx.goo.kernels import numpy_drops, python_drops

FASTEST = "cython-tiles"

#: "mixed drops" is a radius or a strength for each drop. One table can serve neither of these.
ANY_DROPS = frozenset({"subpixel", "mixed drops"})

SCATTER, GATHER = "each drop adds to its pixels", "each tile gathers its drops"
FORMULA = "the formula, on the square that each drop reaches"
TABLE = "a float table, stamped on for each drop"
STAMPING = "Compute one drop's picture once, and add that table for every drop."
KERNELS = Path(__file__).parents[1] / "kernels"


def _interpreted(backend: str, module: Any, **first: Any) -> list[Implementation]:
    record = partial(
        Implementation, backend=backend, algorithm=SCATTER, source=Path(inspect.getfile(module))
    )
    return [
        record(
            name=f"{backend}-direct",
            summary=FORMULA,
            kernel=module.Direct,
            features=ANY_DROPS,
            **first,
        ),
        record(
            name=f"{backend}-table",
            summary=TABLE,
            kernel=module.Table,
            parent=f"{backend}-direct",
            change=STAMPING,
            idea="table",
        ),
    ]


def _rung(stem: str, kernel: str, **facts: Any) -> Implementation:
    rung = getattr(load_kernels(f"fx.goo.kernels.ladder.{stem}"), kernel)
    source = KERNELS / "ladder" / f"{stem}.pyx"
    return Implementation(
        name=rung.rung, kernel=rung, backend="cython", algorithm=SCATTER, source=source, **facts
    )


_Tiles = load_kernels("fx.goo.kernels.tiles.cython_tiles").Tiles
_tuned = partial(Implementation, backend="cython", algorithm=GATHER, features=ANY_DROPS)

_RECORDS = [
    *_interpreted("python", python_drops),
    *_interpreted(
        "numpy",
        numpy_drops,
        parent="python-direct",
        change="Compute each drop's whole square with array operations.",
    ),
    _rung(
        "rung1_direct",
        "Direct",
        summary=FORMULA,
        parent="python-direct",
        change="Compile the loops, with C types.",
        idea="compiling",
        features=ANY_DROPS,
    ),
    _rung(
        "rung2_table", "Table", summary=TABLE, parent="cython-direct", change=STAMPING, idea="table"
    ),
    _rung(
        "rung3_sorted",
        "Sorted",
        summary="a float table, stamped on from the top down",
        parent="cython-table",
        change="Sort the drops by row, so that each finds its rows in the cache.",
    ),
    _rung(
        "rung4_slabs",
        "Slabs",
        summary="a float table, stamped on 64 rows at a time",
        parent="cython-sorted",
        change="Add up 64 rows at a time, so that the sums never leave the cache.",
    ),
    _tuned(
        name="cython-bands",
        summary="the formula in floats, in small tiles that are summed in registers",
        kernel=partial(_Tiles, method="floats"),
        source=KERNELS / "tiles" / "formula.pxd",
        parent="cython-direct",
        change="Let each small tile gather its drops, and keep its sums in registers.",
        idea="algorithm",
        chooses=("add_rows",),
    ),
    _tuned(
        name="cython-int16",
        summary="the formula in 16-bit integers, in small tiles",
        kernel=partial(_Tiles, method="int16"),
        source=KERNELS / "tiles" / "int16.pxd",
        parent="cython-bands",
        change="Compute in 16 bits, so that a vector holds twice as many pixels.",
        chooses=("add_drop", "prepare_rows"),
    ),
    _tuned(
        name=FASTEST,
        summary="a table of 16-bit integers, summed in small tiles",
        kernel=partial(_Tiles, method="table"),
        source=KERNELS / "tiles" / "int16.pxd",
        parent="cython-int16",
        change="Look like drops up in a table, which is computed once.",
        idea="table",
        chooses=("add_drop", "fx/goo/kernels/tiles/stamps.pxd:fill_stamp"),
    ),
]
CATALOG = {record.name: record for record in _RECORDS}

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
_tuned = partial(Implementation, backend="cython", features=ANY_DROPS)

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
        "rung3_slabs",
        "Slabs",
        summary="a float table, stamped on 64 rows at a time",
        parent="cython-table",
        change="Sort the drops by row and add up 64 rows at a time, which stay in the cache.",
    ),
    _tuned(
        name="cython-bands",
        summary="the formula, in bands of 8 rows, only where drops reach",
        kernel=partial(_Tiles, stamps=False),
        algorithm=SCATTER,
        source=KERNELS / "tiles" / "formula.pxd",
        parent="cython-direct",
        change="Sort the drops into bands of 8 rows, and leave out the parts that none reaches.",
    ),
    _tuned(
        name=FASTEST,
        summary="16x8 tiles added up in registers, from a table of 16-bit integers",
        kernel=partial(_Tiles, stamps=True),
        algorithm=GATHER,
        source=KERNELS / "tiles" / "stamps.pxd",
        parent="cython-bands",
        change="Let each small tile gather its drops from a 16-bit table, and sum in registers.",
        idea="algorithm",
    ),
]
CATALOG = {record.name: record for record in _RECORDS}

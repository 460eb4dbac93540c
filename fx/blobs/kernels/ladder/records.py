"""The rungs, from the classic program upward."""

from pathlib import Path
from typing import Any

from fx.blobs import features
from fx.blobs.kernels.describe import record
from fx.core.cpu import load_kernels
from fx.core.implementation import Implementation

ANY_TABLE = frozenset({features.TRUECOLOR, features.CHANGING_STRENGTHS})
PREMULTIPLIED_TABLE = frozenset({features.TRUECOLOR})


def _rung(module: str, class_name: str, **facts: Any) -> Implementation:
    kernel = getattr(load_kernels(f"{__package__}.{module}"), class_name)
    source = Path(__file__).with_name(f"{module}.pyx")
    return record(name=kernel.rung, kernel=kernel, backend="cython", source=source, **facts)


RECORDS = [
    _rung(
        "rung1_classic_direct",
        "ClassicDirect",
        summary="the classic program: the formula for each row, pixel and charge",
        parent="python-direct",
        change="Compile the formula, in the classic program's three loops.",
        idea="compiling",
        features=features.ALL,
    ),
    _rung(
        "rung2_classic_table",
        "ClassicTable",
        summary="the classic program with a float table of 1/r",
        parent="cython-classic-direct",
        change="Look 1/r up in a table, instead of taking a square root and dividing.",
        idea="table",
        features=ANY_TABLE,
    ),
    _rung(
        "rung3_loop_order",
        "LoopOrder",
        summary="a float table, added to a whole row a charge at a time",
        parent="cython-classic-table",
        change="Put the loop over pixels innermost, so that one instruction does several.",
        features=ANY_TABLE,
    ),
    _rung(
        "rung4_mirrored_rows",
        "MirroredRows",
        summary="a float table with mirrored rows, a charge at a time",
        parent="cython-loop-order",
        change="Store both halves of each table row, so that it is read forwards in one run.",
        features=ANY_TABLE,
    ),
    _rung(
        "rung5_premultiplied",
        "Premultiplied",
        summary="a float table with the strength multiplied in",
        parent="cython-mirrored-rows",
        change="Multiply the strength into the table, so that the loop only adds.",
        features=PREMULTIPLIED_TABLE,
    ),
    _rung(
        "rung6_int32",
        "Int32",
        summary="a table of 32-bit integers with the strength multiplied in",
        parent="cython-premultiplied",
        change="Use 32-bit integers instead of 32-bit floats.",
        idea="fixed point",
        features=PREMULTIPLIED_TABLE,
    ),
    _rung(
        "rung7_int16",
        "Int16",
        summary="a table of 16-bit integers with the strength multiplied in",
        parent="cython-int32",
        change="Narrow the integers from 32 bits to 16.",
        features=PREMULTIPLIED_TABLE,
    ),
]

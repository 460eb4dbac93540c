"""The short rungs, from plain Python upward."""

from pathlib import Path
from typing import Any

from fx.blobs import features
from fx.blobs.kernels.describe import record
from fx.blobs.kernels.ladder.rung01_loops import Loops
from fx.core.cpu import load_kernels
from fx.core.implementation import Implementation

ANY_TABLE = frozenset({features.TRUECOLOR, features.CHANGING_STRENGTHS})
PREMULTIPLIED_TABLE = frozenset({features.TRUECOLOR})
#: The rungs with Python objects in their inner loop, which are too slow for large frames.
CALLING_PYTHON = ("python-loops", "cython-compiled", "cython-typed-scalars", "cython-memoryviews")


def _rung(module: str, class_name: str, **facts: Any) -> Implementation:
    kernel = getattr(load_kernels(f"{__package__}.{module}"), class_name)
    source = Path(__file__).with_name(f"{module}.pyx")
    facts.setdefault("features", features.ALL)
    return record(name=kernel.rung, kernel=kernel, backend="cython", source=source, **facts)


RECORDS = [
    record(
        name=Loops.rung,
        kernel=Loops,
        backend="python",
        source=Path(__file__).with_name("rung01_loops.py"),
        summary="the formula in three plain loops",
        features=features.ALL,
    ),
    _rung(
        "rung02_compiled",
        "Loops",
        summary="the three Python loops, compiled unchanged",
        parent="python-loops",
        change="Compile the same code with Cython.",
        idea="compiling",
    ),
    _rung(
        "rung03_typed_scalars",
        "TypedScalars",
        summary="the three loops, with C counters and sums",
        parent="cython-compiled",
        change="Give the counters and the sums C types.",
        idea="compiling",
    ),
    _rung(
        "rung04_memoryviews",
        "Memoryviews",
        summary="the three loops over typed memoryviews, with Python's sqrt",
        parent="cython-typed-scalars",
        change="Use typed memoryviews, instead of indexing Python objects.",
        idea="compiling",
    ),
    _rung(
        "rung05_c_sqrt",
        "CSqrt",
        summary="the three loops in C, with Cython's checks",
        parent="cython-memoryviews",
        change="Call C's sqrt instead of Python's, the last Python call in the loop.",
        idea="compiling",
    ),
    _rung(
        "rung06_unchecked",
        "Unchecked",
        summary="the three loops in C, with no checks on indices",
        parent="cython-c-sqrt",
        change="Switch off the bounds and wraparound checks.",
        idea="compiling",
    ),
    _rung(
        "rung07_classic_direct",
        "ClassicDirect",
        summary="the classic program: the formula for each row, pixel and charge",
        parent="cython-unchecked",
        change="Divide as C does, with no test for zero.",
        idea="compiling",
    ),
    _rung(
        "rung08_classic_table",
        "ClassicTable",
        summary="the classic program with a float table of 1/r",
        parent="cython-classic-direct",
        change="Look 1/r up in a table, instead of taking a square root and dividing.",
        idea="table",
        features=ANY_TABLE,
    ),
    _rung(
        "rung09_loop_order",
        "LoopOrder",
        summary="a float table, added to a whole row a charge at a time",
        parent="cython-classic-table",
        change="Put the loop over pixels innermost, in two runs that the compiler can vectorise.",
        features=ANY_TABLE,
    ),
    _rung(
        "rung10_mirrored_rows",
        "MirroredRows",
        summary="a float table with mirrored rows, a charge at a time",
        parent="cython-loop-order",
        change="Store both halves of each table row, so that it is read forwards in one run.",
        features=ANY_TABLE,
    ),
    _rung(
        "rung11_premultiplied",
        "Premultiplied",
        summary="a float table with the strength multiplied in",
        parent="cython-mirrored-rows",
        change="Multiply the strength into the table, so that the loop only adds.",
        features=PREMULTIPLIED_TABLE,
    ),
    _rung(
        "rung12_int32",
        "Int32",
        summary="a table of 32-bit integers with the strength multiplied in",
        parent="cython-premultiplied",
        change="Use 32-bit integers instead of 32-bit floats.",
        idea="fixed point",
        features=PREMULTIPLIED_TABLE,
    ),
    _rung(
        "rung13_int16",
        "Int16",
        summary="a table of 16-bit integers with the strength multiplied in",
        parent="cython-int32",
        change="Narrow the integers from 32 bits to 16.",
        features=PREMULTIPLIED_TABLE,
    ),
    _rung(
        "rung14_prange",
        "Prange",
        summary="the classic program, with its rows shared among threads",
        parent="cython-classic-direct",
        change="Share the rows among threads with prange.",
        threaded=True,
    ),
    _rung(
        "rung15_fused",
        "Fused",
        summary="a float table with mirrored rows, and fused multiply-add",
        parent="cython-mirrored-rows",
        change="Multiply and add in one instruction, which a compiler flag allows.",
        features=ANY_TABLE,
    ),
]

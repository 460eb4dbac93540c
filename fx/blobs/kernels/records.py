"""The row kernels in Python and numpy."""

from functools import partial
from pathlib import Path

from fx.blobs import features
from fx.blobs.kernels import numpy_rows, python_bigint, python_rows
from fx.blobs.kernels.describe import record, with_interpolation

_python = partial(record, backend="python", source=Path(python_rows.__file__))
_numpy = partial(record, backend="numpy", source=Path(numpy_rows.__file__))

_DIRECT = "a square root and a division per charge per pixel"
_TABLE = "a float table indexed by abs(dy) and abs(dx)"
_TO_TABLE = "Look 1/r up in a table, instead of taking a square root and dividing."
_TO_FIXED = "Fill the table with 16-bit integers that have the strength in them, instead of floats."

RECORDS = [
    *with_interpolation(
        _python(
            name="python-direct", summary=_DIRECT, kernel=python_rows.Direct, features=features.ALL
        )
    ),
    *with_interpolation(
        _python(
            name="python-table",
            summary=_TABLE,
            kernel=python_rows.Quadrant,
            parent="python-direct",
            change=_TO_TABLE,
            idea="table",
        )
    ),
    _python(
        name="python-mirrored",
        summary="a float table with mirrored rows",
        kernel=python_rows.Mirrored,
        parent="python-table",
        change="Store both halves of each table row, so that a charge takes one slice of it.",
    ),
    *with_interpolation(
        _python(
            name="python-fixed",
            summary="integers, from a table with mirrored rows",
            kernel=python_rows.Fixed,
            parent="python-mirrored",
            change=_TO_FIXED,
            idea="fixed point",
        )
    ),
    _python(
        name="python-bigint",
        summary="whole frames of table entries, added as big integers",
        kernel=python_bigint.BigInteger,
        source=Path(python_bigint.__file__),
        parent="python-fixed",
        change="Add whole frames as big integers, so that no Python code runs per pixel.",
    ),
    *with_interpolation(
        _numpy(
            name="numpy-direct",
            summary=_DIRECT,
            kernel=numpy_rows.Direct,
            parent="python-direct",
            change="Do each step on a whole array of pixels at once, with numpy.",
            features=features.ALL,
        )
    ),
    *with_interpolation(
        _numpy(
            name="numpy-table",
            summary=_TABLE,
            kernel=numpy_rows.Quadrant,
            parent="numpy-direct",
            change=_TO_TABLE,
            idea="table",
        )
    ),
    _numpy(
        name="numpy-mirrored",
        summary="a float table mirrored both ways",
        kernel=numpy_rows.Mirrored,
        parent="numpy-table",
        change="Store all four quadrants of the table, so that a charge takes one window on it.",
    ),
    *with_interpolation(
        _numpy(
            name="numpy-fixed",
            summary="integers, from a table mirrored both ways",
            kernel=numpy_rows.Fixed,
            parent="numpy-mirrored",
            change=_TO_FIXED,
            idea="fixed point",
        )
    ),
]

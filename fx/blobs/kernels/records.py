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

RECORDS = [
    _python(
        name="python-rows",
        summary="the formula in a list comprehension for each row and charge",
        kernel=python_rows.Rows,
        parent="python-loops",
        change="Work on a row at a time, in list comprehensions that do no indexing.",
        chooses=("Rows.add_direct", "PythonKernel.direct_rows"),
        features=features.ALL,
    ),
    *with_interpolation(
        _python(
            name="python-direct",
            summary=_DIRECT,
            kernel=python_rows.Direct,
            parent="python-rows",
            change="Make one call to hypot, instead of one to max and one to sqrt.",
            chooses=("PythonKernel.add_direct",),
            features=features.ALL,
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
    _python(
        name="python-premultiplied",
        summary="a float table with the strength multiplied in",
        kernel=python_rows.Premultiplied,
        parent="python-mirrored",
        change="Multiply the strength into the table, so that the loop only adds.",
        features=frozenset({features.TRUECOLOR}),
    ),
    *with_interpolation(
        _python(
            name="python-fixed",
            summary="integers, from a table with mirrored rows",
            kernel=python_rows.Fixed,
            parent="python-premultiplied",
            change="Use integers instead of floats, so that a sum needs no conversion.",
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
            change="Work on whole arrays with numpy, in float32, instead of a pixel at a time.",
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
    _numpy(
        name="numpy-int32",
        summary="32-bit integers, from a table mirrored both ways",
        kernel=numpy_rows.Int32,
        parent="numpy-mirrored",
        change="Use 32-bit integers instead of 32-bit floats.",
        idea="fixed point",
    ),
    *with_interpolation(
        _numpy(
            name="numpy-fixed",
            summary="16-bit integers, from a table mirrored both ways",
            kernel=numpy_rows.Fixed,
            parent="numpy-int32",
            change="Narrow the integers from 32 bits to 16.",
            chooses=("Fixed.integer_type", "Int32.integer_type"),
        )
    ),
]

"""The tuned row kernels."""

from pathlib import Path
from typing import Any

from fx.blobs import features
from fx.blobs.kernels.describe import record, with_interpolation
from fx.core.cpu import load_kernels
from fx.core.implementation import Implementation


def _tuned(technique: str, class_name: str, loop: str, **facts: Any) -> Implementation:
    return record(
        name=f"cython-{technique}",
        kernel=getattr(load_kernels(f"{__package__}.cython_{technique}"), class_name),
        backend="cython",
        source=Path(__file__).with_name(loop),
        **facts,
    )


RECORDS = [
    *with_interpolation(
        _tuned(
            "direct",
            "Direct",
            "floats.pxd",
            summary="a square root and a division per charge per pixel",
            parent="numpy-direct",
            change="Compile it, so that each term is made in one pass instead of four.",
            features=features.ALL,
        )
    ),
    *with_interpolation(
        _tuned(
            "table",
            "Quadrant",
            "cython_table.pyx",
            summary="a float table indexed by abs(dy) and abs(dx)",
            parent="cython-direct",
            change="Look 1/r up in a table, with the loop over pixels already innermost.",
        )
    ),
    _tuned(
        "mirrored",
        "Mirrored",
        "runs.pxd",
        summary="a float table with mirrored rows",
        parent="cython-mirrored-rows",
        change="Tune the loop: six charges to a pass, each multiplied and added in one step.",
    ),
    *with_interpolation(
        _tuned(
            "fixed",
            "Fixed",
            "runs.pxd",
            summary="integers, from a table with mirrored rows",
            parent="cython-int16",
            change="Tune the loop: add six charges in each pass over the row.",
        )
    ),
    _tuned(
        "bytes",
        "Bytes",
        "cython_bytes.pyx",
        summary="a table of bytes, summed by averaging, with a patch near each charge",
        parent="cython-fixed",
        change="Narrow the integers from 16 bits to 8, and patch in what is too large for that.",
    ),
]

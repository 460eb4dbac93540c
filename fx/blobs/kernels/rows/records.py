"""The tuned row kernels."""

from functools import partial
from pathlib import Path
from typing import Any

from fx.blobs import features
from fx.blobs.kernels.describe import record, with_interpolation
from fx.core.cpu import load_kernels
from fx.core.implementation import Implementation


def _kernel(technique: str, class_name: str) -> Any:
    return getattr(load_kernels(f"{__package__}.cython_{technique}"), class_name)


def _tuned(name: str, kernel: Any, loop: str, **facts: Any) -> Implementation:
    source = Path(__file__).with_name(loop)
    return record(name=f"cython-{name}", kernel=kernel, backend="cython", source=source, **facts)


_Mirrored, _Fixed = _kernel("mirrored", "Mirrored"), _kernel("fixed", "Fixed")
_NO_NUMPY = "Prepare each frame in Cython, instead of with calls into numpy."
_SIX_PER_PASS = "Add six charges in each pass over the row, so that the sums are stored less often."

RECORDS = [
    *with_interpolation(
        _tuned(
            "direct",
            _kernel("direct", "Direct"),
            "floats.pxd",
            summary="a square root and a division per charge per pixel",
            parent="numpy-direct",
            change="Compile it, so that each term is made in one pass instead of four calls.",
            features=features.ALL,
        )
    ),
    *with_interpolation(
        _tuned(
            "table",
            _kernel("table", "Quadrant"),
            "cython_table.pyx",
            summary="a float table indexed by abs(dy) and abs(dx)",
            parent="cython-direct",
            change="Look 1/r up in a table, with the loop over pixels already innermost.",
            idea="table",
        )
    ),
    _tuned(
        "floats-no-numpy",
        partial(_Mirrored, several_per_pass=False),
        "cython_mirrored.pyx",
        summary="a float table with mirrored rows, and no call into numpy in a frame",
        parent="cython-fused",
        change=_NO_NUMPY,
        chooses=("Mirrored.begin_frame",),
    ),
    _tuned(
        "mirrored",
        _Mirrored,
        "runs.pxd",
        summary="a float table with mirrored rows",
        parent="cython-floats-no-numpy",
        change=_SIX_PER_PASS,
        chooses=("sum_runs", "add_runs"),
    ),
    _tuned(
        "no-numpy",
        partial(_Fixed, narrow_clamp=False, several_per_pass=False),
        "cython_fixed.pyx",
        summary="16-bit integers from a table, with no call into numpy in a frame",
        parent="cython-int16",
        change=_NO_NUMPY,
        chooses=("Fixed.begin_frame",),
    ),
    _tuned(
        "narrow-clamp",
        partial(_Fixed, several_per_pass=False),
        "cython_fixed.pyx",
        summary="16-bit integers from a table, clamped without widening them",
        parent="cython-no-numpy",
        change="Clamp before shifting, which keeps the last pass in 16 bits.",
        chooses=("shift_down", "narrow_level"),
    ),
    *with_interpolation(
        _tuned(
            "fixed",
            _Fixed,
            "runs.pxd",
            summary="integers, from a table with mirrored rows",
            parent="cython-narrow-clamp",
            change=_SIX_PER_PASS,
            chooses=("sum_runs", "add_runs"),
        )
    ),
    _tuned(
        "last-pass",
        partial(_Fixed, clamp_in_last_pass=True),
        "cython_fixed.pyx",
        summary="integers from a table, clamped in the pass that adds the last six charges",
        parent="cython-fixed",
        change="Clamp in the last pass of additions, instead of in a pass of its own.",
        chooses=("sum_and_clamp",),
    ),
    _tuned(
        "bytes",
        _kernel("bytes", "Bytes"),
        "cython_bytes.pyx",
        summary="a table of bytes, summed by averaging, with a patch near each charge",
        parent="cython-last-pass",
        change="Narrow the integers from 16 bits to 8, and patch in what is too large for that.",
    ),
]

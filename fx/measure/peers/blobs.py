"""Blobs in Numba."""

from functools import partial
from typing import Any

import numpy as np

from fx.blobs.kernel import BlobKernel, Floats, Levels
from fx.blobs.tables import FLOAT_ENTRIES, FixedTables, mirrored_table
from fx.measure.peers import blobs_loops as loops
from fx.measure.peers.jit import peer


@peer("numba-direct", "the formula, compiled by Numba", "cython-direct", "blobs", [loops.direct])
class Direct(BlobKernel):
    def prepare(self) -> None:
        self.single, self.double = np.empty(self.width, np.float32), np.empty(self.width)

    @property
    def floats(self) -> Any:
        return self.single if self.charges.fits_float32 else self.double

    def fill(self, levels: Levels, x: Floats, y: Floats, strengths: Floats) -> None:
        loops.direct(levels, x, y, strengths, self.floats)


@peer(
    "numba-mirrored",
    "a float table with mirrored rows, compiled by Numba",
    "cython-mirrored",
    "blobs",
    [loops.mirrored],
)
class Mirrored(Direct):
    def prepare(self) -> None:
        super().prepare()
        self.table = mirrored_table(self.charges, 1, FLOAT_ENTRIES)

    def fill(self, levels: Levels, x: Floats, y: Floats, strengths: Floats) -> None:
        if self.charges.fits_table:
            loops.mirrored(levels, x, y, strengths, self.floats, self.table)
        else:
            super().fill(levels, x, y, strengths)


@peer(
    "numba-fixed",
    "integers from a mirrored table, compiled by Numba",
    "cython-fixed",
    "blobs",
    [loops.fixed],
)
class Fixed(Direct):
    def prepare(self) -> None:
        super().prepare()
        self.tables = FixedTables(self.charges, partial(mirrored_table, self.charges, 1))

    @property
    def nbytes(self) -> int:
        return super().nbytes + sum(table.nbytes for table in self.tables.built.values())

    def fill(self, levels: Levels, x: Floats, y: Floats, strengths: Floats) -> None:
        current = self.tables.current()
        if current is None:
            super().fill(levels, x, y, strengths)
            return
        number_format, table = current
        scale = number_format.weight_scale
        weights = np.rint(strengths * scale).astype(np.int32) if scale else None
        planes = np.array([number_format.planes.get(s, 0) for s in strengths.tolist()], np.intp)
        sums, shift = np.empty(self.width, number_format.sum_code), number_format.shift
        loops.fixed(levels, x, y, strengths, self.floats, table, planes, weights, sums, shift)

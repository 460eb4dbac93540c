"""The classic program with a table: the same loops, and 1/r looked up instead of computed."""

import numpy as np

from fx.blobs.kernel import BlobKernel
from fx.blobs.tables import as_float32, distances

from libc.stdint cimport uint8_t
from libc.stdlib cimport llabs as abs

cdef enum:
    TOP_LEVEL = 255


class ClassicTable(BlobKernel):
    rung = "cython-classic-table"

    def prepare(self):
        dy, dx = np.ogrid[:self.height, :self.width]
        self.table = as_float32(1 / distances(dx, dy))

    def fill(self, uint8_t[:, ::1] levels, charge_xs, charge_ys, charge_strengths):
        cdef const Py_ssize_t[::1] xs = charge_xs.astype(np.intp)
        cdef const Py_ssize_t[::1] ys = charge_ys.astype(np.intp)
        cdef const float[::1] strengths = as_float32(charge_strengths)
        cdef const float[:, ::1] table = self.table
        cdef Py_ssize_t height = levels.shape[0], width = levels.shape[1]
        cdef Py_ssize_t x, y, i
        cdef float total
        with nogil:
            for y in range(height):
                for x in range(width):
                    total = 0
                    for i in range(xs.shape[0]):
                        total += strengths[i] * table[abs(y - ys[i]), abs(x - xs[i])]
                    # With the limit first, min needs no extra instructions for NaN.
                    levels[y, x] = <uint8_t>min(TOP_LEVEL, total)

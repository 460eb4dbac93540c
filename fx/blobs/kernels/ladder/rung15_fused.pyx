# distutils: extra_compile_args = -ffp-contract=fast
"""The flag above lets the compiler multiply and add in one instruction, with one rounding."""

import numpy as np

from fx.blobs.kernel import BlobKernel
from fx.blobs.tables import as_float32, distances

from libc.stdint cimport uint8_t
from libc.stdlib cimport llabs as abs

cdef enum:
    TOP_LEVEL = 255


class Fused(BlobKernel):
    rung = "cython-fused"

    def prepare(self):
        dy, dx = np.ogrid[:self.height, -self.width:self.width]
        self.table = as_float32(1 / distances(dx, dy))
        self.sums = np.empty(self.width, np.float32)

    def fill(self, uint8_t[:, ::1] levels, charge_xs, charge_ys, charge_strengths):
        cdef const Py_ssize_t[::1] xs = charge_xs.astype(np.intp)
        cdef const Py_ssize_t[::1] ys = charge_ys.astype(np.intp)
        cdef const float[::1] strengths = as_float32(charge_strengths)
        cdef const float[:, ::1] table = self.table
        cdef float[::1] sums = self.sums
        cdef Py_ssize_t height = levels.shape[0], width = levels.shape[1]
        cdef Py_ssize_t x, y, i, dy, start
        cdef float strength
        with nogil:
            for y in range(height):
                for x in range(width):
                    sums[x] = 0
                for i in range(xs.shape[0]):
                    dy, start, strength = abs(y - ys[i]), width - xs[i], strengths[i]
                    for x in range(width):
                        sums[x] += strength * table[dy, start + x]
                for x in range(width):
                    # With the limit first, min needs no extra instructions for NaN.
                    levels[y, x] = <uint8_t>min(TOP_LEVEL, sums[x])

"""The table has a plane per strength, with that multiplied in, so the loop only adds."""

import numpy as np

from fx.blobs.kernel import BlobKernel
from fx.blobs.tables import as_float32, distances, plane_strengths

from libc.stdint cimport uint8_t
from libc.stdlib cimport llabs as abs

cdef enum:
    TOP_LEVEL = 255


class Premultiplied(BlobKernel):
    rung = "cython-premultiplied"

    def prepare(self):
        self.strengths = plane_strengths(self.charges, self.rung)
        dy, dx = np.ogrid[:self.height, -self.width:self.width]
        self.table = as_float32(np.divide.outer(self.strengths, distances(dx, dy)))
        self.sums = np.empty(self.width, np.float32)

    def fill(self, uint8_t[:, ::1] levels, charge_xs, charge_ys, charge_strengths):
        cdef const Py_ssize_t[::1] xs = charge_xs.astype(np.intp)
        cdef const Py_ssize_t[::1] ys = charge_ys.astype(np.intp)
        cdef const Py_ssize_t[::1] planes = self.strengths.searchsorted(charge_strengths)
        cdef const float[:, :, ::1] table = self.table
        cdef float[::1] sums = self.sums
        cdef Py_ssize_t height = levels.shape[0], width = levels.shape[1]
        cdef Py_ssize_t x, y, i, plane, dy, start
        with nogil:
            for y in range(height):
                for x in range(width):
                    sums[x] = 0
                for i in range(xs.shape[0]):
                    plane, dy, start = planes[i], abs(y - ys[i]), width - xs[i]
                    for x in range(width):
                        sums[x] += table[plane, dy, start + x]
                for x in range(width):
                    # With the limit first, min needs no extra instructions for NaN.
                    levels[y, x] = <uint8_t>min(TOP_LEVEL, sums[x])

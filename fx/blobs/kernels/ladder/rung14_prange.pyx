"""The rows are shared out among threads. Each has its own x, i, dx, dy and total."""

from fx.blobs.kernel import BlobKernel

from cython.parallel cimport prange
from libc.math cimport sqrt
from libc.stdint cimport uint8_t

cdef enum:
    TOP_LEVEL = 255


class Prange(BlobKernel):
    rung = "cython-prange"

    def fill(self, uint8_t[:, ::1] levels, charge_xs, charge_ys, charge_strengths):
        cdef const double[::1] xs = charge_xs
        cdef const double[::1] ys = charge_ys
        cdef const double[::1] strengths = charge_strengths
        cdef Py_ssize_t height = levels.shape[0], width = levels.shape[1]
        cdef Py_ssize_t x, y, i
        cdef double dx, dy, total
        cdef int threads = self.threads
        with nogil:
            for y in prange(height, num_threads=threads):
                for x in range(width):
                    total = 0.0
                    for i in range(len(xs)):
                        dx, dy = x - xs[i], y - ys[i]
                        # prange would take `total +=` for one sum over all the rows.
                        total = total + strengths[i] / sqrt(max(1.0, dx * dx + dy * dy))
                    levels[y, x] = <uint8_t>min(TOP_LEVEL, max(0.0, total))

# cython: boundscheck=True, wraparound=True, cdivision=False
"""The counters and the arithmetic have C types. The lists still hold Python objects."""

from math import sqrt

from fx.blobs.kernel import BlobKernel, Floats, Levels

cdef enum:
    TOP_LEVEL = 255


class TypedScalars(BlobKernel):
    rung = "cython-typed-scalars"

    def fill(
        self, levels: Levels, charge_xs: Floats, charge_ys: Floats, charge_strengths: Floats
    ) -> None:
        xs = charge_xs.tolist()
        ys = charge_ys.tolist()
        strengths = charge_strengths.tolist()
        cdef Py_ssize_t height = levels.shape[0], width = levels.shape[1]
        cdef Py_ssize_t x, y, i
        cdef double dx, dy, total
        for y in range(height):
            for x in range(width):
                total = 0.0
                for i in range(len(xs)):
                    dx, dy = x - xs[i], y - ys[i]
                    total += strengths[i] / sqrt(max(1.0, dx * dx + dy * dy))
                levels[y, x] = int(min(TOP_LEVEL, max(0.0, total)))

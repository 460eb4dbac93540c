"""Goo by the formula: each drop adds to the square of pixels that it reaches."""

from fx.goo.kernel import GooKernel

from cython cimport floating
from libc.math cimport ceil, floor
from libc.stdint cimport uint8_t

from fx.core.clamping cimport clamped


class Direct(GooKernel):
    rung = "cython-direct"

    def fill(self, levels, x, y, radii, strengths):
        sums = self.scratch(self.height, self.width)
        sums.fill(0)
        add_drops(sums, x, y, radii, strengths)
        clamp(sums, levels)


def add_drops(
    floating[:, ::1] sums, double[::1] x, double[::1] y, double[::1] radii, double[::1] strengths
):
    cdef Py_ssize_t i, row, column, left, right, top, bottom
    cdef floating scale, eighth, fraction, dx, dy, nearness, one = 1
    cdef int whole, across  # Not Py_ssize_t: 32 bits convert to float four at a time.
    for i in range(x.shape[0]):
        left, top = max(<int>ceil(x[i] - radii[i]), 0), max(<int>ceil(y[i] - radii[i]), 0)
        right = min(<int>floor(x[i] + radii[i]) + 1, sums.shape[1])
        bottom = min(<int>floor(y[i] + radii[i]) + 1, sums.shape[0])
        scale, eighth = min(1 / radii[i], 1e15), strengths[i] / 8
        whole = <int>floor(x[i] + 0.5)  # Kept apart, or a float32 would lose the fraction.
        fraction = x[i] - whole
        for row in range(top, bottom):
            dy = (row - y[i]) * scale
            across = left - whole
            for column in range(left, right):
                dx = (across - fraction) * scale
                across += 1
                nearness = one - dy * dy - dx * dx
                nearness += abs(nearness)  # 2 * max(nearness, 0), which would need a comparison
                sums[row, column] += eighth * nearness * nearness * nearness


def clamp(floating[:, ::1] sums, uint8_t[:, ::1] levels):
    cdef Py_ssize_t row, column
    for row in range(levels.shape[0]):
        for column in range(levels.shape[1]):
            levels[row, column] = clamped(sums[row, column], 255)

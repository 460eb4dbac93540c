"""Goo from a table: each drop adds the same stamp, which was computed once."""

from fx.goo.kernel import GooKernel

from cython cimport floating
from libc.stdint cimport uint8_t

from fx.core.clamping cimport clamped


class Table(GooKernel):
    rung = "cython-table"

    def fill(self, levels, x, y, radii, strengths):
        stamp = self.stamp(radii[0], strengths[0])
        sums = self.scratch(self.height, self.width)
        sums.fill(0)
        add_drops(sums, x, y, stamp)
        clamp(sums, levels)


def add_drops(floating[:, ::1] sums, double[::1] x, double[::1] y, floating[:, ::1] stamp):
    cdef Py_ssize_t i, row, column, left, top, side = stamp.shape[0]
    for i in range(x.shape[0]):
        left, top = <int>x[i] - side // 2, <int>y[i] - side // 2
        for row in range(max(top, 0), min(top + side, sums.shape[0])):
            for column in range(max(left, 0), min(left + side, sums.shape[1])):
                sums[row, column] += stamp[row - top, column - left]


def clamp(floating[:, ::1] sums, uint8_t[:, ::1] levels):
    cdef Py_ssize_t row, column
    for row in range(levels.shape[0]):
        for column in range(levels.shape[1]):
            levels[row, column] = clamped(sums[row, column], 255)

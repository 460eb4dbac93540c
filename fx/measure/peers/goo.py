"""Goo in Numba. Slices spare it its checks for negative indices."""

import math

import numpy as np

from fx.goo.kernel import Floats, GooKernel, Levels
from fx.goo.suite.catalog import ANY_DROPS
from fx.measure.peers.jit import Array, inline, jit, peer


@inline
def clamp(line: Array, out: Levels) -> None:
    real = line.dtype.type
    for column in range(len(out)):
        out[column] = np.int32(min(max(line[column], real(0)), real(255)))


@jit
def direct(
    levels: Levels, sums: Array, x: Floats, y: Floats, radii: Floats, strengths: Floats
) -> None:
    real, (height, width) = sums.dtype.type, levels.shape
    sums[:] = 0
    for i in range(len(x)):
        left, right = (
            max(math.ceil(x[i] - radii[i]), 0),
            min(math.floor(x[i] + radii[i]) + 1, width),
        )
        top, bottom = (
            max(math.ceil(y[i] - radii[i]), 0),
            min(math.floor(y[i] + radii[i]) + 1, height),
        )
        scale, strength = real(min(1 / radii[i], 1e15)), real(strengths[i])
        whole = math.floor(x[i] + 0.5)
        first, fraction = np.int32(left - whole), real(x[i] - whole)
        for row in range(top, bottom):
            line, dy = sums[row, left:right], real(row - y[i]) * scale
            for column in range(len(line)):
                dx = (real(np.int32(first + np.int32(column))) - fraction) * scale
                nearness = max(real(1) - dy * dy - dx * dx, real(0))
                line[column] += strength * nearness * nearness * nearness
    for row in range(height):
        clamp(sums[row], levels[row])


@jit
def table(levels: Levels, sums: Array, x: Floats, y: Floats, stamp: Array) -> None:
    """`sums` has a margin of a stamp's side all round, so that nothing needs clipping."""
    side = len(stamp)
    sums[:] = 0
    for i in range(len(x)):
        left, top = int(x[i]) + side // 2, int(y[i]) + side // 2
        for row in range(side):
            line, values = sums[top + row, left : left + side], stamp[row]
            for column in range(side):
                line[column] += values[column]
    for row in range(len(levels)):
        clamp(sums[side + row, side:], levels[row])


@peer(
    "numba-drops",
    "the formula, compiled by Numba",
    "cython-direct",
    "goo",
    [direct],
    features=ANY_DROPS,
)
class Direct(GooKernel):
    def fill(self, levels: Levels, x: Floats, y: Floats, radii: Floats, strengths: Floats) -> None:
        direct(levels, self.scratch(self.height, self.width), x, y, radii, strengths)


@peer(
    "numba-stamps",
    "a float table, compiled by Numba",
    "cython-table",
    "goo",
    [table],
    features=frozenset(),
)
class Table(GooKernel):
    def fill(self, levels: Levels, x: Floats, y: Floats, radii: Floats, strengths: Floats) -> None:
        stamp = self.stamp(radii[0], strengths[0])
        margins = 2 * len(stamp)
        table(levels, self.scratch(self.height + margins, self.width + margins), x, y, stamp)

# cython: boundscheck=True, wraparound=True, cdivision=False
"""The same code, compiled. The line above restores Cython's defaults, which fx changes."""

from math import sqrt

from fx.blobs.kernel import BlobKernel, Floats, Levels

TOP_LEVEL = 255


class Loops(BlobKernel):
    rung = "cython-compiled"

    def fill(
        self, levels: Levels, charge_xs: Floats, charge_ys: Floats, charge_strengths: Floats
    ) -> None:
        xs = charge_xs.tolist()
        ys = charge_ys.tolist()
        strengths = charge_strengths.tolist()
        height, width = levels.shape[0], levels.shape[1]
        for y in range(height):
            for x in range(width):
                total = 0.0
                for i in range(len(xs)):
                    dx, dy = x - xs[i], y - ys[i]
                    total += strengths[i] / sqrt(max(1.0, dx * dx + dy * dy))
                levels[y, x] = int(min(TOP_LEVEL, max(0.0, total)))

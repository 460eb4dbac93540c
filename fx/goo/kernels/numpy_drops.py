"""Goo in numpy: a slice of the frame for each drop."""

import numpy as np

from fx.goo.kernel import Floats, GooKernel, Levels


class Direct(GooKernel):
    def fill(self, levels: Levels, x: Floats, y: Floats, radii: Floats, strengths: Floats) -> None:
        sums = self.scratch(self.height, self.width)
        sums.fill(0)
        self.add_up(sums[None], x, y, radii, strengths[None])
        np.copyto(levels, sums.clip(0, 255, out=sums), "unsafe")


class Table(GooKernel):
    def fill(self, levels: Levels, x: Floats, y: Floats, radii: Floats, strengths: Floats) -> None:
        stamp = self.stamp(radii[0], strengths[0])
        side = len(stamp)
        # With a margin all round, no stamp needs clipping.
        sums = self.scratch(self.height + 2 * side, self.width + 2 * side)
        sums.fill(0)
        lefts, tops = (np.array([x, y], int) + side // 2).tolist()
        for left, top in zip(lefts, tops, strict=True):
            window = sums[top : top + side, left : left + side]
            window += stamp
        levels[:] = sums.clip(0, 255, out=sums)[side:-side, side:-side]

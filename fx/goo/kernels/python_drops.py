"""Goo in pure Python, on a list of sums for each row."""

from math import ceil, floor, sqrt
from operator import add

from fx.goo.kernel import Floats, GooKernel, Levels

Rows = list[list[float]]


class Direct(GooKernel):
    def fill(self, levels: Levels, x: Floats, y: Floats, radii: Floats, strengths: Floats) -> None:
        width, height = self.width, self.height
        sums = [[0.0] * width for _ in range(height)]
        drops = zip(x.tolist(), y.tolist(), radii.tolist(), strengths.tolist(), strict=True)
        for drop_x, drop_y, radius, strength in drops:
            for row in range(
                max(ceil(drop_y - radius), 0), min(floor(drop_y + radius) + 1, height)
            ):
                line, rest = sums[row], 1 - ((row - drop_y) / radius) ** 2
                reach = radius * sqrt(max(rest, 0))
                for column in range(
                    max(ceil(drop_x - reach), 0), min(floor(drop_x + reach) + 1, width)
                ):
                    dx = (column - drop_x) / radius
                    nearness = rest - dx * dx
                    line[column] += strength * nearness * nearness * nearness
        store(levels, sums)


class Table(GooKernel):
    def fill(self, levels: Levels, x: Floats, y: Floats, radii: Floats, strengths: Floats) -> None:
        stamp = self.stamp(radii[0], strengths[0]).tolist()
        side = len(stamp)
        runs = []  # Each row of the stamp, without its empty ends.
        for dy, line in enumerate(stamp):
            if lit := [dx for dx, value in enumerate(line) if value]:
                runs.append((dy, lit[0], lit[-1] + 1, line[lit[0] : lit[-1] + 1]))
        # With a margin all round, no stamp needs clipping.
        sums = [[0.0] * (self.width + 2 * side) for _ in range(self.height + 2 * side)]
        for drop_x, drop_y in zip(x.tolist(), y.tolist(), strict=True):
            left, top = int(drop_x) + side // 2, int(drop_y) + side // 2
            for dy, start, stop, values in runs:
                line, run = sums[top + dy], slice(left + start, left + stop)
                line[run] = map(add, line[run], values)
        store(levels, [line[side:-side] for line in sums[side:-side]])


def store(levels: Levels, sums: Rows) -> None:
    clamped = [0 if s < 1.0 else floor(s) if s < 255.0 else 255 for line in sums for s in line]
    levels.data.cast("B")[:] = bytes(clamped)

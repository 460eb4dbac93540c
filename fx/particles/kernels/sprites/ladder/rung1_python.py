"""Sprites in pure Python: in order, a row of bytes at a time."""

from functools import cache
from operator import add, getitem

from fx.core.blending import Bytes
from fx.particles.looks.frames import Atlas
from fx.particles.looks.painter import Painter, Placed

SATURATED = bytes(range(256)) + bytes([255]) * 255


@cache
def scaled_by(through: int) -> bytes:
    return bytes((value * through + 127) // 255 for value in range(256))


class PythonSprites(Painter):
    rung = "python-sprites"

    def paint(self, pixels: Bytes, atlas: Atlas, sprites: Placed) -> None:
        rows, color, through = [row.data for row in pixels], atlas.color.data, atlas.through.data
        height, width = len(rows), len(rows[0]) // 4
        scaled, saturated = list(map(scaled_by, range(256))).__getitem__, SATURATED.__getitem__
        for x, y, across, down, start, adds, _ in sprites.tolist():
            left, right = max(x, 0), min(x + across, width)
            span, count = slice(4 * left, 4 * right), 4 * (right - left)
            for row in range(max(y, 0), min(y + down, height)):
                first = 4 * (start + (row - y) * across + left - x)
                src, dst = color[first : first + count], rows[row][span]
                # `map` keeps the loop over a row's bytes out of the interpreter.
                if adds:
                    dst[:] = bytes(map(saturated, map(add, dst, src)))
                else:
                    tables = map(scaled, through[first : first + count])
                    dst[:] = bytes(map(add, map(getitem, tables, dst), src))

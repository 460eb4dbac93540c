"""Pure Python with no loop over pixels: a frame of sums is one big integer.

Each pixel is a lane of 2 or 4 bytes. The format leaves room for every sum, so no carry crosses
from one lane into the next, and adding two integers adds two frames.
"""

from array import array
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from fx.blobs.kernel import Floats, Levels
from fx.blobs.kernels import python_rows
from fx.blobs.tables import Entries, premultiplied_format


class BigInteger(python_rows.Fixed):
    """Runs as `Fixed` when a charge is off screen, or the table cannot be premultiplied."""

    def build_table(self, entries: Entries) -> list[array[Any]]:
        # Premultiplied entries must be as wide as the lanes that they are added in.
        number_format = premultiplied_format(self.charges)
        if number_format and entries == number_format.entries:
            entries = replace(entries, code=number_format.sum_code)
        return super().build_table(entries)

    def fill(self, levels: Levels, x: Floats, y: Floats, strengths: Floats) -> None:
        inside, outside = self.split(self.as_tuples(x, y, strengths))
        current = self.tables.current()
        if outside or current is None or not current[0].planes:
            super().fill(levels, x, y, strengths)
            return
        number_format, table = current
        total = 0
        for charge_x, charge_y, strength in inside:
            top = number_format.planes[strength] * (self.height + 1)
            rows = table[top + charge_y : top : -1] + table[top : top + self.height - charge_y]
            run = slice(self.width - charge_x, 2 * self.width - charge_x)
            total += _from_bytes(b"".join([row[run] for row in rows]))
        out = levels.data.cast("B")
        out[:] = _to_levels(total, len(out), table[0].itemsize, number_format.shift)


def _to_levels(total: int, pixels: int, lane_bytes: int, shift: int) -> bytes:
    # The shift leaves a level in each lane's lowest byte, and the next lane's fraction at its top.
    lanes = (total >> shift).to_bytes(pixels * lane_bytes, "little")
    levels = _from_bytes(lanes[::lane_bytes])
    for byte in range(1, lane_bytes):
        own_bits = max(8 * (lane_bytes - byte) - shift, 0)
        saturate = bytes([255 if value % 2**own_bits else 0 for value in range(256)])
        levels |= _from_bytes(lanes[byte::lane_bytes].translate(saturate))
    return levels.to_bytes(pixels, "little")


def _from_bytes(data: Iterable[int]) -> int:
    return int.from_bytes(data, "little")

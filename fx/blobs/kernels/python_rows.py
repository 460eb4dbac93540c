"""Blobs in pure Python, a row at a time, with as much as possible left to built-in loops."""

from abc import abstractmethod
from array import array
from collections.abc import Iterable, Iterator
from itertools import product, repeat
from math import hypot
from operator import add
from typing import Any

from fx.blobs.kernel import BlobKernel, Floats, Levels
from fx.blobs.tables import SATURATION, Entries, FixedTables

Charge = tuple[float, float, float]


class PythonKernel(BlobKernel):
    @abstractmethod
    def sample_rows(self, charges: list[Charge]) -> Iterator[bytes]:
        """The levels of each computed row, from the top."""

    def fill(self, levels: Levels, x: Floats, y: Floats, strengths: Floats) -> None:
        rows = self.sample_rows(self.listed(x, y, strengths))
        if self.stride == 2:
            rows = self.interpolate(rows)
        out = levels.data.cast("B")
        for start, row in zip(range(0, len(out), self.width), rows, strict=False):
            out[start : start + self.width] = row

    @staticmethod
    def listed(x: Floats, y: Floats, strengths: Floats) -> list[Charge]:
        return list(zip(x.tolist(), y.tolist(), strengths.tolist(), strict=True))

    def interpolate(self, rows: Iterator[bytes]) -> Iterator[bytes]:
        above = None
        for samples in rows:
            wide = bytearray(2 * len(samples) - 1)
            wide[::2] = samples
            wide[1::2] = average(samples, samples[1:])
            row = bytes(wide[: self.width])
            if above is not None:
                yield average(above, row)
            yield row
            above = row

    def sample_ys(self) -> range:
        return range(0, self.rows * self.stride, self.stride)

    def split(self, charges: list[Charge]) -> tuple[list[tuple[int, int, float]], list[Charge]]:
        """Those that a table covers, and those beyond it."""
        covered, beyond = [], []
        for x, y, strength in charges:
            if 0 <= x < self.width and 0 <= y < self.height:
                covered.append((int(x), int(y), strength))
            else:
                beyond.append((x, y, strength))
        return covered, beyond

    def add_direct(self, sums: Iterable[float], y: int, charges: list[Charge]) -> Iterable[float]:
        for charge_x, charge_y, strength in charges:
            dy = y - charge_y
            cells = zip(sums, self.sample_xs, strict=False)
            if abs(dy) >= 1:
                sums = [total + strength / hypot(x - charge_x, dy) for total, x in cells]
            else:
                sums = [total + strength / max(hypot(x - charge_x, dy), 1) for total, x in cells]
        return sums

    def direct_rows(self, charges: list[Charge]) -> Iterator[bytes]:
        for y in self.sample_ys():
            yield to_levels(self.add_direct(repeat(0.0, self.columns), y, charges))

    def prepare(self) -> None:
        self.sample_xs = [float(i * self.stride) for i in range(self.columns)]


class Direct(PythonKernel):
    def sample_rows(self, charges: list[Charge]) -> Iterator[bytes]:
        return self.direct_rows(charges)


class Quadrant(PythonKernel):
    def prepare(self) -> None:
        super().prepare()
        self.table = [
            array("f", [1 / (hypot(dx, dy) or 1) for dx in range(self.width + 1)])
            for dy in range(self.height + 1)
        ]

    @property
    def nbytes(self) -> int:
        return super().nbytes + sum(len(row) * row.itemsize for row in self.table)

    def run(self, row: array[float], centre: int) -> array[float]:
        """The entries for a row of samples: backwards to the charge, and then forwards."""
        stride, last = self.stride, (self.columns - 1) * self.stride
        return row[centre:0:-stride] + row[-centre % stride : last - centre + 1 : stride]

    def sample_rows(self, charges: list[Charge]) -> Iterator[bytes]:
        if not self.charges.fits_table:
            yield from self.direct_rows(charges)
            return
        covered, beyond = self.split(charges)
        common = self.charges.common_strength
        for y in self.sample_ys():
            runs = [self.run(self.table[abs(y - charge_y)], x) for x, charge_y, _ in covered]
            sums: Iterable[float] = repeat(0.0, self.columns)
            if common and runs:
                sums = [common * total for total in map(sum, zip(*runs, strict=False))]
            else:
                for run, (_, _, strength) in zip(runs, covered, strict=True):
                    sums = [total + strength * unit for total, unit in zip(sums, run, strict=False)]
            yield to_levels(self.add_direct(sums, y, beyond))


class Mirrored(Quadrant):
    def prepare(self) -> None:
        super().prepare()
        self.table = [half[:0:-1] + half for half in self.table]

    def run(self, row: array[float], centre: int) -> array[float]:
        return row[self.width - centre : 2 * self.width - centre]


class Fixed(PythonKernel):
    def prepare(self) -> None:
        super().prepare()
        self.tables = FixedTables(self.charges, self.build_table)

    def build_table(self, entries: Entries) -> list[array[Any]]:
        """Every plane's rows, one plane after another."""
        ceiling, table = entries.ceiling, []
        for numerator, dy in product(entries.numerators, range(self.height + 1)):
            values = [numerator / (hypot(dx, dy) or 1) for dx in range(self.width + 1)]
            half = [round(value if value < ceiling else ceiling) for value in values]
            table.append(array(entries.code, half[:0:-1] + half))
        return table

    @property
    def nbytes(self) -> int:
        rows = (row for table in self.tables.built.values() for row in table)
        return super().nbytes + sum(len(row) * row.itemsize for row in rows)

    def sample_rows(self, charges: list[Charge]) -> Iterator[bytes]:
        covered, beyond = self.split(charges)
        current = self.tables.current()
        if current is None or not covered:
            yield from self.direct_rows(charges)
            return
        number_format, table = current
        shift, scale = number_format.shift, number_format.weight_scale
        weights = [round(strength * scale) for _, _, strength in covered]
        length, full = self.columns * self.stride, SATURATION << shift
        sources = [
            (
                number_format.planes.get(strength, 0) * (self.height + 1),
                charge_y,
                slice(self.width - x, self.width - x + length, self.stride),
            )
            for x, charge_y, strength in covered
        ]
        for y in self.sample_ys():
            runs = [table[plane + abs(y - charge_y)][run] for plane, charge_y, run in sources]
            sums: Iterable[int] = repeat(0)
            if scale:
                for run, weight in zip(runs, weights, strict=True):
                    sums = [total + weight * unit for total, unit in zip(sums, run, strict=False)]
            else:
                sums = map(sum, zip(*runs, strict=False))
            if beyond:
                yield to_levels(self.add_direct([total / 2**shift for total in sums], y, beyond))
            else:
                yield bytes([255 if t >= full else t >> shift if t > 0 else 0 for t in sums])


def to_levels(sums: Iterable[float]) -> bytes:
    return bytes([255 if total >= 255.0 else int(total) if total > 0.0 else 0 for total in sums])


def average(first: bytes, second: bytes) -> bytes:
    return bytes([total >> 1 for total in map(add, first, second)])

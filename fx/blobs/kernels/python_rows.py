"""Blobs in pure Python, a row at a time, with as much as possible left to built-in loops."""

from abc import abstractmethod
from array import array
from collections.abc import Iterable, Iterator
from itertools import product, repeat
from math import hypot, sqrt
from operator import add
from typing import Any

from fx.blobs.kernel import BlobKernel, Floats, Levels
from fx.blobs.tables import OVERWHELMING, SATURATION, Entries, FixedTables, plane_strengths

Charge = tuple[float, float, float]


class PythonKernel(BlobKernel):
    """Computes rows of samples, and interpolates between them if `stride` is 2."""

    def prepare(self) -> None:
        self.sample_xs = [float(i * self.stride) for i in range(self.columns)]

    @abstractmethod
    def sample_rows(self, charges: list[Charge]) -> Iterator[bytes]:
        """The levels of each computed row, from the top."""

    def fill(self, levels: Levels, x: Floats, y: Floats, strengths: Floats) -> None:
        rows = self.sample_rows(self.as_tuples(x, y, strengths))
        if self.stride == 2:
            rows = self.interpolate(rows)
        out = levels.data.cast("B")
        for start, row in zip(range(0, len(out), self.width), rows, strict=False):
            out[start : start + self.width] = row

    @staticmethod
    def as_tuples(x: Floats, y: Floats, strengths: Floats) -> list[Charge]:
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
        """The charges inside the frame, which a table covers, and the charges outside it."""
        inside, outside = [], []
        for x, y, strength in charges:
            if 0 <= x < self.width and 0 <= y < self.height:
                inside.append((int(x), int(y), strength))
            else:
                outside.append((x, y, strength))
        return inside, outside

    def add_direct(self, sums: Iterable[float], y: int, charges: list[Charge]) -> Iterable[float]:
        """Add these charges to row `y` by the formula. Most rows are too far off to need `max`."""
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


class Direct(PythonKernel):
    """The formula, with one call to `hypot` for each term."""

    def sample_rows(self, charges: list[Charge]) -> Iterator[bytes]:
        return self.direct_rows(charges)


class Rows(Direct):
    """The formula as the plain loops have it, with a call to `max` and one to `sqrt`."""

    def add_direct(self, sums: Iterable[float], y: int, charges: list[Charge]) -> Iterable[float]:
        for charge_x, charge_y, strength in charges:
            dy_squared = (y - charge_y) ** 2
            sums = [
                total + strength / sqrt(max(1.0, (x - charge_x) * (x - charge_x) + dy_squared))
                for total, x in zip(sums, self.sample_xs, strict=False)
            ]
        return sums


class Quadrant(PythonKernel):
    """A table of 1/r for positive dx and dy, which is read backwards left of a charge."""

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
        inside, outside = self.split(charges)
        common = self.charges.common_strength
        for y in self.sample_ys():
            runs = [self.run(self.table[abs(y - charge_y)], x) for x, charge_y, _ in inside]
            sums: Iterable[float] = repeat(0.0, self.columns)
            if common and runs:
                sums = [common * total for total in map(sum, zip(*runs, strict=False))]
            else:
                for run, (_, _, strength) in zip(runs, inside, strict=True):
                    sums = [total + strength * unit for total, unit in zip(sums, run, strict=False)]
            yield to_levels(self.add_direct(sums, y, outside))


class Mirrored(Quadrant):
    """Each row of the table holds its left half too, so that a charge takes one slice."""

    def prepare(self) -> None:
        super().prepare()
        self.table = [half[:0:-1] + half for half in self.table]

    def run(self, row: array[float], centre: int) -> array[float]:
        return row[self.width - centre : 2 * self.width - centre]


class Premultiplied(Mirrored):
    """A table for each strength, with that multiplied in, so that `sum` does all the arithmetic."""

    def prepare(self) -> None:
        super().prepare()
        self.first_rows, rows = {}, list[array[float]]()
        for strength in plane_strengths(self.charges, "python-premultiplied").tolist():
            self.first_rows[strength], factor = len(rows), min(strength, OVERWHELMING)
            rows += [array("f", [factor * unit for unit in row]) for row in self.table]
        self.table = rows

    def sample_rows(self, charges: list[Charge]) -> Iterator[bytes]:
        sources = [
            (self.first_rows[strength], int(y), slice(self.width - int(x), 2 * self.width - int(x)))
            for x, y, strength in charges
        ]
        for y in self.sample_ys():
            runs = [self.table[first + abs(y - charge_y)][run] for first, charge_y, run in sources]
            yield to_levels(map(sum, zip(*runs, strict=True))) if runs else bytes(self.width)


class Fixed(PythonKernel):
    """Integer entries: premultiplied if the strengths allow it, and otherwise weighted."""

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
        inside, outside = self.split(charges)
        current = self.tables.current()
        if current is None or not inside:
            yield from self.direct_rows(charges)
            return
        number_format, table = current
        shift, scale = number_format.shift, number_format.weight_scale
        weights = [round(strength * scale) for _, _, strength in inside]
        length, full = self.columns * self.stride, SATURATION << shift
        sources = [
            (
                number_format.planes.get(strength, 0) * (self.height + 1),
                charge_y,
                slice(self.width - x, self.width - x + length, self.stride),
            )
            for x, charge_y, strength in inside
        ]
        for y in self.sample_ys():
            runs = [table[plane + abs(y - charge_y)][run] for plane, charge_y, run in sources]
            sums: Iterable[int] = repeat(0)
            if scale:
                for run, weight in zip(runs, weights, strict=True):
                    sums = [total + weight * unit for total, unit in zip(sums, run, strict=False)]
            else:
                sums = map(sum, zip(*runs, strict=False))
            if outside:
                yield to_levels(self.add_direct([total / 2**shift for total in sums], y, outside))
            else:
                yield bytes([255 if t >= full else t >> shift if t > 0 else 0 for t in sums])


def to_levels(sums: Iterable[float]) -> bytes:
    return bytes([255 if total >= 255.0 else int(total) if total > 0.0 else 0 for total in sums])


def average(first: bytes, second: bytes) -> bytes:
    return bytes([total >> 1 for total in map(add, first, second)])

"""Blobs in numpy, in bands of rows small enough for the temporaries to stay in cache."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fx.blobs.kernel import BlobKernel, Floats, Levels
from fx.blobs.tables import FLOAT_ENTRIES, Entries, FixedTables, quadrant_table, window_table

BAND_PIXELS = 65_536

Charge = tuple[float, float, float]


class NumpyKernel(BlobKernel):
    """Computes bands of samples, and interpolates between them if `stride` is 2."""

    @abstractmethod
    def sample(self, out: Levels, top: int, charges: list[Charge]) -> None:
        """Fill a band of the computed rows, the first of which is number `top`."""

    def prepare(self) -> None:
        self.band = min(self.rows, max(1, BAND_PIXELS // self.columns))
        self.scratch = np.empty((3, self.band * self.columns * 8), np.uint8)
        if self.stride == 2:
            self.samples = np.empty((self.rows, self.columns), np.uint8)

    def temporary(self, slot: int, like: Levels, dtype: Any) -> NDArray[Any]:
        """An array shaped as `like`, in one of the scratch buffers, so that none is allocated."""
        return np.ndarray(like.shape, dtype, self.scratch[slot])

    def fill(self, levels: Levels, x: Floats, y: Floats, strengths: Floats) -> None:
        charges = list(zip(x.tolist(), y.tolist(), strengths.tolist(), strict=True))
        samples = self.samples if self.stride == 2 else levels
        with np.errstate(over="ignore"):  # A sum that overflows has saturated all the same.
            for top in range(0, self.rows, self.band):
                self.sample(samples[top : top + self.band], top, charges)
        if self.stride == 2:
            interpolate(samples, levels)

    @property
    def float_type(self) -> type[np.floating[Any]]:
        return np.float32 if self.charges.fits_float32 else np.float64

    def zeros(self, out: Levels) -> NDArray[Any]:
        sums = self.temporary(0, out, self.float_type)
        sums.fill(0)
        return sums

    def finish(self, out: Levels, top: int, sums: NDArray[Any], direct: list[Charge]) -> None:
        """Add these charges by the formula, and turn the sums into levels."""
        if direct:
            xs = np.arange(self.columns, dtype=sums.dtype) * self.stride
            ys = np.arange(top, top + len(out), dtype=sums.dtype)[:, None] * self.stride
            term = self.temporary(1, out, sums.dtype)
            for x, y, strength in direct:
                np.add(np.square(xs - x), np.square(ys - y), out=term)
                nearest = int(y // self.stride) - top
                under_one_pixel = term[max(nearest, 0) : max(nearest + 2, 0)]
                np.maximum(under_one_pixel, 1, out=under_one_pixel)
                np.sqrt(term, out=term)
                sums += np.divide(strength, term, out=term)
        out[...] = sums.clip(0, 255, out=sums)

    def covers(self, charge: Charge) -> bool:
        return 0 <= charge[0] < self.width and 0 <= charge[1] < self.height

    def window(self, plane: NDArray[Any], x: float, y: float, top: int, rows: int) -> NDArray[Any]:
        """What a charge adds to a band, from a table that is mirrored both ways."""
        first = self.height + top * self.stride - int(y)
        start, phase = divmod(self.width - int(x), self.stride)
        last = first + rows * self.stride
        return plane[first : last : self.stride, phase, start : start + self.columns]

    def halves(self, centre: float, first: int, count: int) -> Iterator[tuple[slice, slice]]:
        """Pairs of slices, one for each side of `centre`: the samples, and their distances."""
        distance = int(centre) - first * self.stride
        before = min(max(-(-distance // self.stride), 0), count)
        if before:
            stop = distance - (before - 1) * self.stride - 1
            yield slice(before), slice(distance, stop, -self.stride)
        if before < count:
            start = before * self.stride - distance
            stop = start + (count - before) * self.stride
            yield slice(before, count), slice(start, stop, self.stride)


class Direct(NumpyKernel):
    """The formula, in four passes over a band for each charge."""

    def sample(self, out: Levels, top: int, charges: list[Charge]) -> None:
        self.finish(out, top, self.zeros(out), charges)


class Quadrant(NumpyKernel):
    """A table of 1/r for positive dx and dy, which is read in four pieces round a charge."""

    def prepare(self) -> None:
        super().prepare()
        self.table = self.build_table()

    def build_table(self) -> NDArray[np.float32]:
        return quadrant_table(self.charges)

    def look_up(self, x: float, y: float, top: int, term: NDArray[Any]) -> NDArray[Any]:
        """1/r for each sample of the band. It may be written into `term`."""
        # Copying the quadrants together first is quicker than adding them where they lie.
        for rows, dy in self.halves(y, top, len(term)):
            for columns, dx in self.halves(x, 0, self.columns):
                term[rows, columns] = self.table[dy, dx]
        return term

    def sample(self, out: Levels, top: int, charges: list[Charge]) -> None:
        sums, outside = self.zeros(out), []
        term = self.temporary(1, out, np.float32)
        common = self.charges.common_strength
        for charge in charges:
            if not (self.charges.fits_table and self.covers(charge)):
                outside.append(charge)
                continue
            x, y, strength = charge
            potential = self.look_up(x, y, top, term)
            sums += potential if common else np.multiply(potential, strength, out=term)
        if common:
            sums *= common
        self.finish(out, top, sums, outside)


class Mirrored(Quadrant):
    """The table holds all four quadrants, so that a charge takes one window on it."""

    def build_table(self) -> NDArray[np.float32]:
        return window_table(self.charges, self.stride, FLOAT_ENTRIES).squeeze(0)

    def look_up(self, x: float, y: float, top: int, term: NDArray[Any]) -> NDArray[Any]:
        return self.window(self.table, x, y, top, len(term))


class Int32(NumpyKernel):
    """Integer entries: premultiplied if the strengths allow it, and otherwise weighted."""

    def prepare(self) -> None:
        super().prepare()
        self.tables = FixedTables(self.charges, self.build_table)

    def integer_type(self, narrowest: str) -> str:
        """At least 32 bits, as the floats had, even where 16 would hold the numbers."""
        return {"H": "I", "h": "i"}.get(narrowest, narrowest)

    def build_table(self, entries: Entries) -> NDArray[Any]:
        entries = replace(entries, code=self.integer_type(entries.code))
        return window_table(self.charges, self.stride, entries)

    @property
    def nbytes(self) -> int:
        return super().nbytes + sum(table.nbytes for table in self.tables.built.values())

    def sample(self, out: Levels, top: int, charges: list[Charge]) -> None:
        current = self.tables.current()
        if current is None:
            self.finish(out, top, self.zeros(out), charges)
            return
        number_format, table = current
        sum_type = self.integer_type(number_format.sum_code)
        sums, term = (self.temporary(slot, out, sum_type) for slot in (2, 1))
        sums.fill(0)
        outside = []
        for charge in charges:
            if not self.covers(charge):
                outside.append(charge)
                continue
            x, y, strength = charge
            window = self.window(table[number_format.planes.get(strength, 0)], x, y, top, len(out))
            if number_format.weight_scale:
                weight = sums.dtype.type(round(strength * number_format.weight_scale))
                window = np.multiply(window, weight, out=term)
            sums += window
        if outside:
            floats = self.temporary(0, out, self.float_type)
            self.finish(out, top, np.multiply(sums, 0.5**number_format.shift, out=floats), outside)
        else:
            sums >>= number_format.shift
            out[...] = sums.clip(sums.dtype.type(0), sums.dtype.type(255), out=sums)


class Fixed(Int32):
    def integer_type(self, narrowest: str) -> str:
        """16 bits wherever they hold the numbers: half the bytes, and twice as many to a vector."""
        return narrowest


def interpolate(samples: Levels, levels: Levels) -> None:
    height, width = levels.shape
    even = np.empty((len(samples), width), np.uint8)
    even[:, ::2] = samples[:, : (width + 1) // 2]
    even[:, 1::2] = average(samples[:, :-1], samples[:, 1:])
    levels[::2] = even[: (height + 1) // 2]
    levels[1::2] = average(even[:-1], even[1:])


def average(first: Levels, second: Levels) -> Levels:
    """(first + second) >> 1 without leaving eight bits."""
    return (first & second) + ((first ^ second) >> 1)

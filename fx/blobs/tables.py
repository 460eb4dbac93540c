"""Tables of potential, and the fixed-point format that a set of charges needs."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from fx.blobs.charges import Charges

Table = TypeVar("Table")


@dataclass(frozen=True)
class Entries:
    """A table has a plane of min(numerator / r, ceiling) per numerator, rounded unless float."""

    code: str  # as the array module and numpy both spell it
    numerators: tuple[float, ...] = (1.0,)
    ceiling: float = math.inf


FLOAT_ENTRIES = Entries("f")
#: For weighted sums: the types of entries and of sums, and an entry's fraction bits.
WEIGHTED_TYPES = [("h", "i", 14), ("i", "q", 28)]
#: Planes for several strengths beat multiplying only for as long as they stay in cache.
MOST_PLANE_BYTES = 3_000_000


@dataclass(frozen=True)
class FixedFormat:
    """level = sum of entry * round(strength * weight_scale) >> shift.

    Or, if `weight_scale` is 0, each strength is multiplied in already: `planes` says in which.
    """

    entries: Entries
    sum_code: str
    shift: int
    weight_scale: float = 0
    planes: dict[float, int] = field(default_factory=dict)


def premultiplied_format(charges: Charges) -> FixedFormat | None:
    """16-bit entries for a few strengths, none negative, and 16-bit sums if they will do."""
    strengths, count = np.unique(charges.channel_strengths).tolist(), charges.count
    too_large = (len(strengths) - 1) * 4 * charges.width * charges.height > MOST_PLANE_BYTES
    if not strengths or strengths[0] < 0 or too_large or len(strengths) > 24:
        return None
    peak = min(strengths[-1], 256)  # More than this only saturates further.
    for sum_code, sum_bits in ("H", 16), ("I", 32):
        for shift in range(sum_bits - 8, -1, -1):
            entry = math.ceil(peak * 2**shift)
            fits = entry < 2**16 and count * entry < 2**sum_bits
            if fits and count / 2 < 0.98 * 2**shift:
                numerators = tuple(min(strength, 1e30) * 2**shift for strength in strengths)
                planes = {strength: plane for plane, strength in enumerate(strengths)}
                return FixedFormat(Entries("H", numerators, entry), sum_code, shift, planes=planes)
    return None


@lru_cache(maxsize=64)
def weighted_format(count: int, largest: float, total: float) -> FixedFormat | None:
    """Entries times strengths in sums of twice their width: the narrowest within a level."""
    for code, sum_code, entry_bits in WEIGHTED_TYPES:
        width = 8 * np.dtype(code).itemsize
        sum_room = 2 ** (2 * width - 1 - entry_bits) - count  # Rounding can add to each weight.
        room = min(sum_room / (total + 256), (2 ** (width - 1) - 1) / (largest + 1))
        if room >= 1:
            bits = int(math.log2(room))
            if count / 2 ** (bits + 1) + (total + count) / 2 ** (entry_bits + 1) < 0.9:
                entries = Entries(code, (2.0**entry_bits,))
                return FixedFormat(entries, sum_code, entry_bits + bits, 2.0**bits)
    return None


class FixedTables(Generic[Table]):
    """A premultiplied table for the strengths that the effect began with, and others on demand."""

    def __init__(self, charges: Charges, build: Callable[[Entries], Table]) -> None:
        self._charges, self._build = charges, build
        self._first_strengths = charges.channel_strengths.tobytes()
        self._premultiplied = premultiplied_format(charges)
        self.built: dict[str, Table] = {}
        self.current()

    def current(self) -> tuple[FixedFormat, Table] | None:
        """This frame's format and table, or None if the charges are beyond any table."""
        chosen, charges = self._premultiplied, self._charges
        if chosen is None or charges.channel_strengths.tobytes() != self._first_strengths:
            chosen = weighted_format(charges.count, charges.largest, charges.total)
        if chosen is None:
            return None
        code = chosen.entries.code
        if code not in self.built:
            self.built[code] = self._build(chosen.entries)
        return chosen, self.built[code]


def quadrant_table(charges: Charges) -> NDArray[np.float32]:
    """table[abs(dy), abs(dx)], reaching one step past the frame for interpolation."""
    return _tabulate(charges.height, np.arange(charges.width + 1), FLOAT_ENTRIES).squeeze(0)


def mirrored_table(charges: Charges, stride: int, entries: Entries) -> NDArray[Any]:
    """table[plane, abs(dy), phase, k], where dx = k * stride + phase - width.

    A charge at x reads one contiguous run, from `k, phase = divmod(width - x, stride)`.
    """
    steps = np.arange(2 * charges.width // stride + 1) * stride
    return _tabulate(charges.height, np.arange(stride)[:, None] + steps - charges.width, entries)


def _tabulate(height: int, dx: NDArray[Any], entries: Entries) -> NDArray[Any]:
    table = np.empty((len(entries.numerators), height + 1, *dx.shape), entries.code)
    squares = np.square(dx, dtype=np.float64)
    rows = max(1, 16_384 // dx.size)  # Blocks keep the float64 temporaries small and in cache.
    for top in range(0, height + 1, rows):
        dy = np.arange(top, min(top + rows, height + 1), dtype=np.float64)
        radius = np.sqrt(np.maximum(np.add.outer(dy * dy, squares), 1))
        for plane, numerator in zip(table, entries.numerators, strict=True):
            values = np.minimum(numerator / radius, entries.ceiling)
            plane[top : top + rows] = values if entries.code == "f" else np.rint(values)
    return table

"""Tables of potential, and the fixed-point format that a set of charges needs."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from fx.blobs.charges import Charges

Table = TypeVar("Table")


@dataclass(frozen=True)
class Entries:
    """What a table holds: min(numerator / r, ceiling), rounded if `code` is an integer type."""

    code: str  # as the array module and numpy both spell it
    numerator: float = 1.0
    ceiling: float = math.inf


FLOAT_ENTRIES = Entries("f")
WIDE_BITS = 28
WIDE_ENTRIES = Entries("i", 2.0**WIDE_BITS)


@dataclass(frozen=True)
class FixedFormat:
    """level = sum of entry * round(strength * weight_scale) >> shift.

    A narrow table has the strength multiplied in already, and its `weight_scale` is 0.
    """

    entries: Entries
    sum_code: str
    shift: int
    weight_scale: float = 0


def narrow_format(strength: float, count: int) -> FixedFormat | None:
    """16-bit entries for equal charges, with 16-bit sums if they cannot overflow."""
    peak = min(strength, 256)  # With no negative charge, more than this only saturates further.
    for sum_code, sum_bits in ("H", 16), ("I", 32):
        for shift in range(sum_bits - 8, -1, -1):
            entry = math.ceil(peak * 2**shift)
            fits = entry < 2**16 and count * entry < 2**sum_bits
            if fits and count / 2 < 0.98 * 2**shift:
                entries = Entries("H", min(strength, 1e30) * 2**shift, entry)
                return FixedFormat(entries, sum_code, shift)
    return None


def wide_format(charges: Charges) -> FixedFormat | None:
    """32-bit entries times 32-bit strengths in 64-bit sums, if that stays within a level."""
    room = min(2**33 / (charges.total + 256), 2**30 / (charges.largest + 1))
    if room < 1:
        return None
    bits = int(math.log2(room))
    error = charges.count / 2 ** (bits + 1) + charges.total / 2 ** (WIDE_BITS + 1)
    return FixedFormat(WIDE_ENTRIES, "q", WIDE_BITS + bits, 2.0**bits) if error < 0.9 else None


class FixedTables(Generic[Table]):
    """A narrow table for the strength that the effect began with, and a wide one on demand."""

    def __init__(self, charges: Charges, build: Callable[[Entries], Table]) -> None:
        self._charges, self._build = charges, build
        self._strength = charges.common_strength
        self._narrow = narrow_format(self._strength, charges.count) if self._strength else None
        self.built: dict[str, Table] = {}
        self.current()

    def current(self) -> tuple[FixedFormat, Table] | None:
        """This frame's format and table, or None if the charges are beyond any table."""
        chosen = self._narrow
        if chosen is None or self._charges.common_strength != self._strength:
            chosen = wide_format(self._charges)
        if chosen is None:
            return None
        code = chosen.entries.code
        if code not in self.built:
            self.built[code] = self._build(chosen.entries)
        return chosen, self.built[code]


def quadrant_table(charges: Charges) -> NDArray[np.float32]:
    """table[abs(dy), abs(dx)], reaching one step past the frame for interpolation."""
    return _tabulate(charges.height, np.arange(charges.width + 1), FLOAT_ENTRIES)


def mirrored_table(charges: Charges, stride: int, entries: Entries) -> NDArray[Any]:
    """table[abs(dy), phase, k], where dx = k * stride + phase - width.

    A charge at x reads one contiguous run, from `k, phase = divmod(width - x, stride)`.
    """
    steps = np.arange(2 * charges.width // stride + 1) * stride
    return _tabulate(charges.height, np.arange(stride)[:, None] + steps - charges.width, entries)


def _tabulate(height: int, dx: NDArray[Any], entries: Entries) -> NDArray[Any]:
    table = np.empty((height + 1, *dx.shape), entries.code)
    squares = np.square(dx, dtype=np.float64)
    rows = max(1, 16_384 // dx.size)  # Blocks keep the float64 temporaries small and in cache.
    for top in range(0, height + 1, rows):
        dy = np.arange(top, min(top + rows, height + 1), dtype=np.float64)
        radius = np.sqrt(np.maximum(np.add.outer(dy * dy, squares), 1))
        values = np.minimum(entries.numerator / radius, entries.ceiling)
        table[top : top + rows] = values if entries.code == "f" else np.rint(values)
    return table

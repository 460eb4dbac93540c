"""Tables of potential, and the fixed-point format that a set of charges needs.

Types are named by their codes, which the array module and numpy spell alike.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fx.blobs.charges import Charges

#: A sum of this much is past the top level, so no entry need hold more.
SATURATION = 256
#: A strength that saturates any frame from anywhere, with room to spare in a float32.
OVERWHELMING = 1e30
#: The most that rounding may add up to, in levels. The rest is for charges beyond the table.
PREMULTIPLIED_ERROR, WEIGHTED_ERROR = 0.98, 0.9
#: Planes for several strengths beat multiplying only for as long as they stay in cache.
MOST_PLANES, MOST_PLANE_BYTES = 24, 3_000_000
#: Averaging more bytes than this would lose over a level.
MOST_BYTE_CHARGES = 8
#: Entries computed at a time, which keeps the float64 temporaries in cache.
BLOCK_ENTRIES = 16_384


@dataclass(frozen=True)
class Entries:
    """A table has a plane of min(numerator / r, ceiling) per numerator, rounded unless float."""

    code: str
    numerators: tuple[float, ...] = (1.0,)
    ceiling: float = math.inf


FLOAT_ENTRIES = Entries("f")
#: For weighted sums: the types of entries and of sums, and an entry's fraction bits.
WEIGHTED_TYPES = [("h", "i", 14), ("i", "q", 28)]


@dataclass(frozen=True)
class FixedFormat:
    """level = sum of entry * round(strength * weight_scale) >> shift.

    If `weight_scale` is 0, the strengths are in the entries, and `planes` gives the plane of each.
    """

    entries: Entries
    sum_code: str
    shift: int
    weight_scale: float = 0
    planes: dict[float, int] = field(default_factory=dict)


@dataclass(frozen=True)
class ByteFormat:
    """level = the average of 2**shift entries, from a plane of bytes for each of `strengths`."""

    strengths: tuple[float, ...]
    shift: int


def fraction_bits(count: int) -> int:
    """The fewest bits with which `count` rounded terms add up to under a level of error."""
    return max(count.bit_length() - 1, 0)


def plane_strengths(charges: Charges, impl: str) -> NDArray[np.float64]:
    """The different strengths in rising order, for a kernel that needs a plane for each."""
    strengths: NDArray[np.float64] = np.unique(charges.channel_strengths)
    if len(strengths) > MOST_PLANES:
        raise ValueError(f"{impl} cannot hold more than {MOST_PLANES} different strengths")
    return strengths


def planes_pay(charges: Charges, planes: int, entry_bytes: int) -> bool:
    """Whether a plane of the table for each strength is small enough to be worth having."""
    extra_bytes = (planes - 1) * charges.height * 2 * charges.width * entry_bytes
    return planes <= MOST_PLANES and extra_bytes <= MOST_PLANE_BYTES


def byte_format(charges: Charges) -> ByteFormat | None:
    """8-bit entries for a few strengths, none negative. Charges that are switched off are free."""
    count = int(np.count_nonzero(charges.channel_strengths.any(axis=0)))
    if charges.any_negative or count > MOST_BYTE_CHARGES:
        return None
    strengths = sorted(set(charges.channel_strengths.ravel().tolist()) - {0})
    if not planes_pay(charges, len(strengths), entry_bytes=1):
        return None
    return ByteFormat(tuple(strengths), (max(count, 2) - 1).bit_length())


def premultiplied_format(charges: Charges) -> FixedFormat | None:
    """16-bit entries for a few strengths, none negative, and 16-bit sums if they will do."""
    strengths, count = np.unique(charges.channel_strengths).tolist(), charges.count
    if not strengths or strengths[0] < 0 or not planes_pay(charges, len(strengths), entry_bytes=2):
        return None
    peak = min(strengths[-1], SATURATION)
    for sum_code in "HI":
        sum_bits = _bits_in(sum_code)
        for shift in range(sum_bits - _bits_in("B"), -1, -1):
            entry = math.ceil(peak * 2**shift)
            fits = entry < 2 ** _bits_in("H") and count * entry < 2**sum_bits
            if fits and count / 2 < PREMULTIPLIED_ERROR * 2**shift:
                numerators = tuple(min(each, OVERWHELMING) * 2**shift for each in strengths)
                planes = {strength: plane for plane, strength in enumerate(strengths)}
                return FixedFormat(Entries("H", numerators, entry), sum_code, shift, planes=planes)
    return None


@lru_cache(maxsize=64)
def weighted_format(count: int, largest: float, total: float) -> FixedFormat | None:
    """Entries times strengths in sums of twice their width: the narrowest within a level."""
    for code, sum_code, entry_bits in WEIGHTED_TYPES:
        # Rounding can add to each weight.
        sum_room = 2 ** (_bits_in(sum_code) - 1 - entry_bits) - count
        weight_room = 2 ** (_bits_in(code) - 1) - 1
        room = min(sum_room / (total + SATURATION), weight_room / (largest + 1))
        if room >= 1:
            bits = int(math.log2(room))
            if count / 2 ** (bits + 1) + (total + count) / 2 ** (entry_bits + 1) < WEIGHTED_ERROR:
                entries = Entries(code, (2.0**entry_bits,))
                return FixedFormat(entries, sum_code, entry_bits + bits, 2.0**bits)
    return None


def _bits_in(code: str) -> int:
    return 8 * np.dtype(code).itemsize


class FixedTables[Built]:
    """A premultiplied table for the strengths that the effect began with, and others on demand."""

    def __init__(self, charges: Charges, build: Callable[[Entries], Built]) -> None:
        self._charges, self._build = charges, build
        self._first_strengths = charges.channel_strengths.tobytes()
        self._premultiplied = premultiplied_format(charges)
        self.built: dict[str, Built] = {}
        self.current()

    def current(self) -> tuple[FixedFormat, Built] | None:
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


def distances(dx: NDArray[Any], dy: NDArray[Any]) -> NDArray[np.float64]:
    """The formula's max(r, 1), for whole offsets that broadcast against each other."""
    squares: NDArray[np.float64] = np.square(dx, dtype=float) + np.square(dy, dtype=float)
    return np.sqrt(np.maximum(squares, 1, out=squares), out=squares)


def as_float32(values: NDArray[np.float64]) -> NDArray[np.float32]:
    """Strengths or potentials, none negative, without overflow."""
    return np.minimum(values, OVERWHELMING).astype(np.float32)


def quadrant_table(charges: Charges) -> NDArray[np.float32]:
    """table[abs(dy), abs(dx)], reaching one step past the frame for interpolation."""
    return _tabulate(charges.height, np.arange(charges.width + 1), FLOAT_ENTRIES).squeeze(0)


def mirrored_table(charges: Charges, stride: int, entries: Entries) -> NDArray[Any]:
    """table[plane, abs(dy), phase, k], where dx = k * stride + phase - width.

    A charge at x reads one contiguous run, from `k, phase = divmod(width - x, stride)`.
    """
    steps = np.arange(2 * charges.width // stride + 1) * stride
    return _tabulate(charges.height, np.arange(stride)[:, None] + steps - charges.width, entries)


def window_table(charges: Charges, stride: int, entries: Entries) -> NDArray[Any]:
    """Mirrored top to bottom too: table[plane, height + dy, phase, k]."""
    below = mirrored_table(charges, stride, entries)
    return np.concatenate([below[:, :0:-1], below], axis=1)


def _tabulate(height: int, dx: NDArray[Any], entries: Entries) -> NDArray[Any]:
    table = np.empty((len(entries.numerators), height + 1, *dx.shape), entries.code)
    dy = np.arange(height + 1).reshape(-1, *[1] * dx.ndim)
    rows = max(1, BLOCK_ENTRIES // dx.size)
    for top in range(0, height + 1, rows):
        radius = distances(dx, dy[top : top + rows])
        for plane, numerator in zip(table, entries.numerators, strict=True):
            values = np.minimum(numerator / radius, entries.ceiling)
            plane[top : top + rows] = values if entries.code == "f" else np.rint(values)
    return table

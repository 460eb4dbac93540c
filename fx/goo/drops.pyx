"""A checked snapshot of the drops, taken once a frame, which is all that a kernel sees."""

import numpy as np

cimport cython
from libc.math cimport floor, isfinite
from libc.string cimport memmove

MAX_DROPS = 1_000_000
MAX_RADIUS = 1_024
MAX_STRENGTH = 1_000_000

cdef object NDARRAY = np.ndarray, FLOAT64 = np.dtype(np.float64)
cdef double FLOAT32_ROUNDING = 2.0**-24
cdef int ROUNDINGS_PER_DROP = 16


@cython.final
cdef class Drops:
    """The `count` drops that reach the frame, with positions counted from its corner.

    alike    they share one radius and one strength
    colored  each has a colour
    """

    def __cinit__(self, size, bint subpixel):
        self.width, self.height = size
        self.subpixel = subpixel

    def follow(self, positions, radii, strengths, colors):
        """Take snapshots of these from now on. One radius or strength may stand for all."""
        self.given_positions, self.given_colors = positions, colors
        self.given_radii, self.given_strengths = radii, strengths
        self.colored, self.count = colors is not None, 0
        cdef Py_ssize_t needed = len(positions), rows = 7 if self.colored else 4
        if self.table is None or len(self.table) != rows or not needed <= len(self.x) <= 2 * needed:
            self.table = np.empty((rows, needed + needed // 4))
            self.x, self.y, self.radii, self.strengths = self.table[:4]
            self.colors = self.table[4:] if self.colored else None

    def move(self, positions):
        """Overwrite the positions that are followed, if these are just such an array, and finite.

        A short cut for what games do on every frame: numpy takes microseconds to check as much.
        """
        if type(positions) is not NDARRAY or positions.dtype is not FLOAT64:
            return False
        cdef const double[:, ::1] moved
        cdef double[:, ::1] held = self.given_positions
        if positions.shape != (held.shape[0], 2) or not positions.flags.carray:
            return False
        moved = positions
        cdef Py_ssize_t i
        for i in range(held.shape[0]):
            if not (isfinite(moved[i, 0]) and isfinite(moved[i, 1])):
                return False
        if held.shape[0]:
            memmove(&held[0, 0], &moved[0, 0], held.shape[0] * 2 * sizeof(double))
        return True

    cpdef refresh(self, double left, double top):
        """Take the snapshot, with the point (left, top) at the frame's corner."""
        cdef const double[:, ::1] positions = self.given_positions
        cdef const double[::1] radii = self.given_radii, strengths = self.given_strengths
        cdef double[::1] xs = self.x, ys = self.y
        cdef double[::1] kept_radii = self.radii, kept_strengths = self.strengths
        cdef bint own_radius = radii.shape[0] > 1, own_strength = strengths.shape[0] > 1
        cdef double x, y, radius, strength, last_x = self.width - 1, last_y = self.height - 1
        cdef Py_ssize_t i, channel, kept = 0
        self.largest_radius, radius = span("radius", radii, 0, MAX_RADIUS)
        self.alike = radius == self.largest_radius
        strongest, weakest = span("strengths", strengths, -MAX_STRENGTH, MAX_STRENGTH)
        self.alike &= strongest == weakest
        self.largest_strength, self.any_negative = max(strongest, -weakest), weakest < 0
        if not self.subpixel:
            left, top = floor(left), floor(top)
        for i in range(positions.shape[0]):
            x, y = positions[i, 0], positions[i, 1]
            if not (isfinite(x) and isfinite(y)):
                raise ValueError(f"positions must be finite, but row {i} is ({x}, {y})")
            if not self.subpixel:
                x, y = floor(x), floor(y)
            x, y = x - left, y - top
            radius, strength = radii[i * own_radius], strengths[i * own_strength]
            if 0 < radius and -radius < min(x, y) and max(x - last_x, y - last_y) < radius:
                xs[kept], ys[kept], kept_radii[kept], kept_strengths[kept] = x, y, radius, strength
                for channel in range(3 * self.colored):
                    self.colors[channel, kept] = self.given_colors[i, channel]
                kept += 1
        self.count = kept

    cpdef bint fits_float32(self, double overlapping) noexcept nogil:
        """Whether a float32 sum of this many drops is right to half a level."""
        # Without negative drops, a sum that grows past the last level no longer matters.
        cdef double largest_sum = overlapping * self.largest_strength if self.any_negative else 128
        return (overlapping + ROUNDINGS_PER_DROP) * largest_sum * FLOAT32_ROUNDING < 0.5

    @property
    def columns(self):
        """Rows of x, y, radius and strength, and then of red, green and blue if `colored`."""
        return self.table[:, : self.count]

    @property
    def nbytes(self):
        return self.table.nbytes


cdef (double, double) span(str name, const double[::1] values, double low, double high):
    """The largest and the smallest of values that may have been written in place."""
    cdef double largest = low, smallest = high
    cdef Py_ssize_t i
    for i in range(values.shape[0]):
        if not low <= values[i] <= high:
            raise ValueError(f"{name} must be from {low:,.0f} to {high:,.0f}, not {values[i]:,}")
        largest, smallest = max(largest, values[i]), min(smallest, values[i])
    return (largest, smallest) if values.shape[0] else (0.0, 0.0)

"""A checked snapshot of the charges, taken once a frame, which is all that a kernel sees."""

import numpy as np

cimport cython
from libc.math cimport fabs, floor, isfinite

# From this far a charge looks the same on every pixel, and its squared distance fits a float32.
cdef double HORIZON = 1e17
cdef double FLOAT32_ROUNDING = 2.0**-24
cdef double FLOAT32_STRENGTH = 1e30  # leaves room to add up the most charges allowed
cdef double LEVELS = 256
# The levels that rounding may cost a sum, and a table that is summed in float64.
cdef double SUM_BUDGET = 0.9, TABLE_BUDGET = 0.25
cdef double ROUNDINGS_PER_TERM = 8  # from the coordinates to strength / r


@cython.final
cdef class Charges:
    """The charges as they lie in the frame, with the offset and the zoom already applied.

    x, y                   each charge's position, in pixels
    channel_strengths      a row of strengths for each channel, which Cython reads as `weights`
    on_screen, off_screen  how many lie inside the frame and outside it, not counting strength 0
    any_off_screen         whether any lies outside it, whatever its strength
    version                goes up whenever `channel_strengths` change
    common_strength        the strength of every charge if they share a positive one, else 0
    largest, total         the maximum and the sum of the absolute strengths
    term_bound             a bound on the terms summed at any pixel that does not saturate
    fits_float32           float32 sums stay within a level
    fits_table             a float32 table of 1/r stays within a level
    """

    def __cinit__(self, size, positions, strengths, shares, bint subpixel):
        self.width, self.height = size
        self.positions, self.strengths, self.shares = positions, strengths, shares
        self.count, self.channels = len(positions), len(shares)
        self.subpixel = subpixel
        self.xs = self.x = np.empty(self.count)
        self.ys = self.y = np.empty(self.count)
        self.magnitudes = np.empty(self.count)
        self.active = np.empty(self.count, np.int32)
        self.weights = self.channel_strengths = np.zeros((self.channels, self.count))
        self.distinct_index = np.empty((self.channels, self.count), np.int8)
        self.distinct_version = -1
        self.refresh()
        self.frames_unchanged = STEADY_FRAMES

    cpdef refresh(self, double offset_x=0, double offset_y=0, double zoom=1):
        """Take the snapshot, for a frame whose top left is at the offset.

        A term is a strength over a distance, so multiplying both by `zoom` magnifies the picture.
        """
        cdef double x, y, strength, weight, scale, additions, horizon = HORIZON / zoom
        cdef double positive = 0, negative = 0, largest = 0, total = 0
        cdef bint inside, all_inside = True, equal = self.channels == 1
        cdef int i, channel, active = 0, on_screen = 0
        cdef int64_t next_version = self.version + 1
        cdef double left = floor(offset_x * zoom), top = floor(offset_y * zoom)
        self.frames_unchanged += 1
        for i in range(self.count):
            x, y, strength = self.positions[i, 0], self.positions[i, 1], self.strengths[i]
            if not (isfinite(x) and isfinite(y)):
                raise ValueError(f"positions must be finite, but row {i} is ({x}, {y})")
            if not isfinite(strength):
                raise ValueError(f"strengths must be finite, but item {i} is {strength}")
            scale = zoom
            if fabs(x - offset_x) > horizon or fabs(y - offset_y) > horizon:
                scale = HORIZON / max(fabs(x - offset_x), fabs(y - offset_y))
            if self.subpixel or scale != zoom:
                x, y = (x - offset_x) * scale, (y - offset_y) * scale
            else:
                x, y = floor(x * zoom) - left, floor(y * zoom) - top
            strength *= scale
            if not isfinite(strength):
                raise ValueError(f"strengths times zoom must be finite, but item {i} overflows")
            self.xs[i], self.ys[i], self.magnitudes[i] = x, y, fabs(strength)
            for channel in range(self.channels):
                weight = strength * self.shares[channel, i]
                if weight != self.weights[channel, i]:
                    self.weights[channel, i], self.version = weight, next_version
                    self.frames_unchanged = 0
            equal &= self.weights[0, i] == self.weights[0, 0]
            largest = max(largest, fabs(strength))
            total += fabs(strength)
            inside = self.is_on_screen(i)
            all_inside &= inside
            if strength:
                self.active[active] = i
                active += 1
                on_screen += inside
            if not inside:  # From here on, it is the most that the charge adds to a pixel.
                strength /= max(1.0, -x, x - self.width, -y, y - self.height)
            if strength > 0:
                positive += strength
            else:
                negative -= strength
        self.active_count, self.on_screen, self.off_screen = active, on_screen, active - on_screen
        self.any_off_screen = not all_inside
        self.common_strength = max(self.weights[0, 0], 0) if equal and self.count else 0
        self.largest, self.total, self.any_negative = largest, total, negative > 0
        self.term_bound = LEVELS + 2 * min(positive, negative)
        # A fractional coordinate in float32 is off by as much as that many additions would be.
        additions = self.count / 2.0 + self.subpixel * max(self.width, self.height)
        cdef double rounding = self.term_bound * FLOAT32_ROUNDING
        self.fits_table = largest < FLOAT32_STRENGTH and rounding < TABLE_BUDGET
        self.fits_float32 = (
            self.fits_table and (additions + ROUNDINGS_PER_TERM) * rounding < SUM_BUDGET
        )

    cdef int count_distinct(self) noexcept:
        """How many different weights there are, not counting 0. It stops at MOST_DISTINCT + 1."""
        cdef int channel, i, index
        cdef double weight
        if self.distinct_version == self.version:
            return self.distinct_count
        self.distinct_version, self.distinct_count = self.version, 0
        for channel in range(self.channels):
            for i in range(self.count):
                weight, index = self.weights[channel, i], 0
                if weight == 0:
                    self.distinct_index[channel, i] = NO_STRENGTH
                    continue
                while index < self.distinct_count and self.distinct[index] != weight:
                    index += 1
                self.distinct_count = max(self.distinct_count, index + 1)
                if index == MOST_DISTINCT:
                    return self.distinct_count
                self.distinct[index], self.distinct_index[channel, i] = weight, index
        return self.distinct_count

    @property
    def nbytes(self):
        floats = (6 + 2 * self.channels) * self.count * sizeof(double)
        return floats + self.active.nbytes + self.distinct_index.nbytes

"""The near parts of a frame's charges, as tables of 16-bit pixels with the strength multiplied in.

Charges must be positive and on whole pixels. Charges with the same strength and radius share a
table, which takes about a microsecond to make and is kept until the strengths change.
"""

import numpy as np

cimport cython
from cpython.mem cimport PyMem_Free, PyMem_Malloc
from libc.math cimport sqrtf
from libc.stdint cimport uint16_t
from libc.string cimport memcpy

from fx.blobs.charges cimport MOST_DISTINCT, NO_STRENGTH, Charges
from fx.blobs.kernels.formula cimport capped_strength, mirror
from fx.blobs.kernels.multilevel.fixed_point cimport LARGEST, PIXEL_BITS, to_fixed
from fx.blobs.kernels.multilevel.layers cimport CELL
from fx.core.compiler cimport unaliased

cdef enum:
    MOST_KEPT = 1 << 20  # entries. Radii change as charges move, and so old tables pile up.


@cython.final
cdef class Patches:
    """A table has the rows from dy = 1 - CELL down. Bands above the charge read them backwards."""

    def __cinit__(self, Charges charges not None):
        self.charges, self.version = charges, -1
        self.placed = <Patch *>PyMem_Malloc(charges.count * sizeof(Patch))
        if self.placed == NULL:
            raise MemoryError
        self.entries = np.empty(0, np.uint16)
        self.quadrant = np.empty((0, 0), np.float32)
        most_distinct = min(charges.channels * charges.count, MOST_DISTINCT)
        self.made = np.empty((most_distinct, MOST_RADIUS + 1), np.int32)

    def __dealloc__(self):
        PyMem_Free(self.placed)

    @property
    def nbytes(self):
        tables = self.entries.nbytes + self.made.nbytes + self.quadrant.nbytes
        return tables + self.charges.count * sizeof(Patch)

    cdef void clear(self) noexcept:
        """Begin a frame."""
        self.count = 0
        if self.version != self.charges.version or self.used > MOST_KEPT:
            self.made[:, :] = 0
            self.version, self.used = self.charges.version, 0

    cdef int add(self, int charge, int radius) except -1:
        """Give a charge its patch, if that reaches the frame. `count_distinct` must have run."""
        cdef Charges charges = self.charges
        cdef double x = charges.xs[charge], y = charges.ys[charge]
        cdef int channel, index
        cdef Patch *patch = &self.placed[self.count]
        if not (-radius < x < charges.width + radius and -radius < y < charges.height + radius):
            return 0
        for channel in range(charges.channels):
            index = charges.distinct_index[channel, charge]
            if index != NO_STRENGTH and not self.made[index, radius]:
                self.made[index, radius] = self.tabulate(charges.distinct[index], radius)
            patch.centres[channel] = 0 if index == NO_STRENGTH else self.made[index, radius]
        patch.x, patch.y = <int>x, <int>y
        patch.radius, patch.row_length = radius, row_length(radius)
        self.count += 1
        return 0

    cdef int tabulate(self, double strength, int radius) except -1:
        """Make a table, and return where its centre is."""
        cdef int length = row_length(radius), half = length // 2, dy
        cdef Py_ssize_t end = self.used + length * (radius + 2 * CELL - 1)
        if end > self.entries.shape[0]:
            grown = np.empty(max(end, 2 * self.used), np.uint16)
            grown[:self.used] = self.entries[:self.used]
            self.entries = grown
        if radius != self.quadrant_radius:
            if self.quadrant.shape[0] < radius + CELL:
                self.quadrant = np.empty((radius + CELL, half), np.float32)
            for dy in range(radius + CELL):
                near_parts(&self.quadrant[dy, 0], half, dy, radius)
            self.quadrant_radius = radius
        cdef int centre = self.used + (CELL - 1) * length + half
        cdef uint16_t *row
        for dy in range(radius + CELL):
            row = &self.entries[centre + dy * length]
            scale(row, &self.quadrant[dy, 0], half, capped_strength(strength))
            mirror(row - half, row, half)
            if 0 < dy < CELL:
                memcpy(row - 2 * dy * length - half, row - half, length * sizeof(uint16_t))
        self.used = end
        return centre


cdef inline int row_length(int radius) noexcept:
    """A tile is read whole, however little of it the patch reaches. Each half is whole vectors."""
    return 2 * ((radius + 2 * TILE - 2) // TILE * TILE)


cdef inline void near_parts(unaliased out, int count, int dy, int radius) noexcept nogil:
    """1/r, less the parabola that meets it at the radius. Beyond that, the rest is 0."""
    cdef int dx, square, limit = radius * radius, one = 1
    cdef float at_radius = <float>1 / sqrtf(limit), slope = <float>0.5 / (limit * radius)
    for dx in range(count):  # vectorised
        square = min(dx * dx + dy * dy, limit)
        (<float *>out)[dx] = (
            <float>1 / sqrtf(max(square, one)) - at_radius - slope * (limit - square)
        )


cdef inline void scale(
    unaliased out, const float *parts, Py_ssize_t count, float strength
) noexcept nogil:
    cdef Py_ssize_t x
    for x in range(count):  # vectorised
        (<uint16_t *>out)[x] = to_fixed(strength * parts[x], PIXEL_BITS, LARGEST)

"""Multilevel with only one grid, whose nodes are summed from a table. It suits small frames.

Each term is split at a radius. The far part is smooth, so it is summed only at nodes CELL pixels
apart, and interpolated. The near part is a patch. No plan is needed: the radius is one that would
do even if all the charges lay on one spot.
"""

import numpy as np

from fx.blobs import tables
from fx.blobs.kernels.multilevel import splitting
from fx.core.cpu import load_kernels

cimport cython
from libc.math cimport cbrt, ceil, sqrt, sqrtf
from libc.stdint cimport int64_t, uint16_t
from libc.stdlib cimport llabs as abs
from libc.string cimport memcpy, memset

from fx.blobs.charges cimport NO_STRENGTH, Charges
from fx.blobs.kernels.formula cimport capped_strength, larger
from fx.blobs.kernels.multilevel.bands cimport Band, draw_bands, nodes_across
from fx.blobs.kernels.multilevel.fixed_point cimport LARGEST, NODE_BITS, rounding_error, to_fixed
from fx.blobs.kernels.multilevel.layers cimport CELL
from fx.blobs.kernels.multilevel.patches cimport (
    MOST_CHANNELS,
    MOST_OVERLAPS,
    Patches,
    fits_two_levels,
)
from fx.blobs.kernels.multilevel.tiles cimport interpolate
from fx.core.canvas cimport Canvas
from fx.core.compiler cimport prefetch, unaliased
from fx.core.lanes cimport SHORT_LANES, VECTORS_OF_16, add_saturating, load_lanes, short_lanes
from fx.core.threads cimport ThreadLimit

cdef double LINEAR_ERROR = splitting.LINEAR.error, LEAST_RADIUS = splitting.LEAST_RADIUS
cdef double PIXEL_NANOSECONDS = 0.06  # roughly, to decide on threads

# A charge's run of the table for dy = 0, and its y.
cdef struct Run:
    const uint16_t *entries
    Py_ssize_t y

# A channel's charges: those that the table covers, and the numbers of the others.
cdef struct Sources:
    int covered, beyond
    Run runs[MOST_OVERLAPS]
    int others[MOST_OVERLAPS]


@cython.final
cdef class TwoLevel:
    cdef Charges charges
    cdef ThreadLimit thread_limit
    cdef FarParts far
    cdef Patches patches
    cdef list bands
    cdef object general  # multilevel, for the charges that this cannot draw

    def __cinit__(self, Charges charges not None, ThreadLimit thread_limit not None):
        self.charges, self.thread_limit = charges, thread_limit
        self.far, self.patches = FarParts(charges), Patches(charges)
        self.bands = [TableBand(self.patches, self.far) for _ in range(thread_limit.most)]

    @property
    def nbytes(self):
        held = [self.far.table, self.patches, self.general, *self.bands]
        return sum([each.nbytes for each in held if each is not None])

    def draw(self, Canvas canvas not None):
        cdef Charges charges = self.charges
        cdef int k
        if not fits_two_levels(charges):
            if self.general is None:
                module = load_kernels("fx.blobs.kernels.multilevel.cython_multilevel")
                self.general = module.Multilevel(charges, self.thread_limit)
            self.general.draw(canvas)
            return
        self.far.begin_frame()
        self.patches.clear()
        for k in range(charges.active_count):
            self.patches.add(charges.active[k], self.far.radius)
        cdef double samples = <double>charges.width * charges.height * charges.channels
        cdef int threads = self.thread_limit.size_for(samples * PIXEL_NANOSECONDS / 1000)
        draw_bands(self.bands, &canvas.pixels, threads)


@cython.final
cdef class TableBand(Band):
    cdef FarParts far

    def __init__(self, Patches patches not None, FarParts far not None):
        super().__init__(patches)
        self.far = far

    cdef void read_nodes(self, int row, uint16_t *nodes) noexcept nogil:
        self.far.sum_row(nodes, row * CELL, self.channel, &self.halfway[0])

    cdef void fill(self) noexcept nogil:
        interpolate(self)


@cython.final
cdef class FarParts:
    """The table holds just what the formula gives, so having it or not changes no pixel."""

    cdef Charges charges
    cdef int64_t version  # of the strengths that the radius and the table are for
    cdef int radius
    cdef int columns  # nodes in a row, in whole vectors
    # [distinct strength, x % CELL, abs(dy), columns + node - x // CELL], for a charge at x.
    cdef uint16_t[:, :, :, ::1] table
    cdef bint may_tabulate, has_table
    cdef Sources sources[MOST_CHANNELS]

    def __cinit__(self, Charges charges not None):
        self.charges, self.columns, self.version = charges, nodes_across(charges.width), -1
        self.table = np.empty((0, 0, 0, 0), np.uint16)
        if fits_two_levels(charges):
            self.begin_frame()

    cdef int begin_frame(self) except -1:
        """A plane costs as much as 128 frames' nodes, so strengths that keep changing get none."""
        if self.version != self.charges.version:
            self.choose_radius()
        if self.may_tabulate and self.charges.are_steady():
            self.tabulate()
        self.sort_charges()
        return 0

    cdef void choose_radius(self) noexcept:
        """The smaller of two that keep the error in a level, as `Plan.radius_for` explains."""
        cdef int count = self.charges.active_count
        cdef double budget = 1 - rounding_error(count) - count * 0.5 / (1 << NODE_BITS)
        cdef double scale = LINEAR_ERROR * CELL * CELL / budget
        cdef double by_total = cbrt(scale * self.charges.total)
        cdef double radius = min(by_total, sqrt(scale * self.charges.term_bound))
        self.radius = <int>ceil(max(radius, LEAST_RADIUS * CELL))
        self.version, self.may_tabulate, self.has_table = self.charges.version, True, False

    cdef int tabulate(self) except -1:
        cdef int planes = self.charges.count_distinct(), plane, phase, dy
        self.may_tabulate = False
        if not tables.planes_pay(self.charges, planes, entry_bytes=2):
            return 0
        if self.table.shape[0] != planes:
            shape = planes, CELL, self.charges.height + CELL, 2 * self.columns
            self.table = np.empty(shape, np.uint16)
        for plane in range(planes):
            for phase in range(CELL):
                for dy in range(self.table.shape[2]):
                    far_parts(
                        &self.table[plane, phase, dy, 0], 2 * self.columns,
                        self.columns * CELL + phase, dy, self.charges.distinct[plane], self.radius,
                    )
        self.has_table = True
        return 0

    cdef void sort_charges(self) noexcept:
        """List for each channel the charges that the table covers, and the others."""
        cdef Charges charges = self.charges
        cdef Sources *sources
        cdef int channel, k, i, plane, x
        for channel in range(charges.channels):
            sources = &self.sources[channel]
            sources.covered = sources.beyond = 0
            for k in range(charges.active_count):
                i = charges.active[k]
                plane = charges.distinct_index[channel, i]
                if plane == NO_STRENGTH:
                    continue
                if self.has_table and charges.is_on_screen(i):
                    x = <int>charges.xs[i]
                    sources.runs[sources.covered] = Run(
                        &self.table[plane, x % CELL, 0, self.columns - x // CELL],
                        <Py_ssize_t>charges.ys[i],
                    )
                    sources.covered += 1
                else:
                    sources.others[sources.beyond] = i
                    sources.beyond += 1

    cdef void sum_row(self, uint16_t *nodes, int y, int channel, uint16_t *spare) noexcept nogil:
        """The nodes on pixel row `y`."""
        cdef const Sources *sources = &self.sources[channel]
        cdef const uint16_t *rows[MOST_OVERLAPS]
        cdef const uint16_t *next_row
        cdef Py_ssize_t columns = self.columns, length = 2 * columns, k, i
        for k in range(sources.covered):
            rows[k] = sources.runs[k].entries + abs(y - sources.runs[k].y) * length
            next_row = sources.runs[k].entries + abs(y + CELL - sources.runs[k].y) * length
            for i in range(0, columns, 32):  # each cache line
                prefetch(next_row + i, False)
            prefetch(next_row + columns - 1, False)
        sum_rows(nodes, rows, sources.covered, columns)
        rows[0], rows[1] = nodes, spare
        for k in range(sources.beyond):
            i = sources.others[k]
            far_parts(
                spare, columns, <float>self.charges.xs[i], <float>(y - self.charges.ys[i]),
                self.charges.weights[channel, i], self.radius,
            )
            sum_rows(nodes, rows, 2, columns)


cdef inline void sum_rows(
    uint16_t *sums, const uint16_t **rows, Py_ssize_t count, Py_ssize_t columns
) noexcept nogil:
    cdef short_lanes totals[VECTORS_OF_16]
    cdef Py_ssize_t x, k, v
    for x in range(0, columns, 16):
        memset(totals, 0, sizeof(totals))
        for k in range(count):
            for v in range(VECTORS_OF_16):
                totals[v] = add_saturating(totals[v], load_lanes(rows[k] + x + v * SHORT_LANES))
        memcpy(sums + x, totals, sizeof(totals))


cdef void far_parts(
    unaliased out, int count, float x, float dy, double strength, float radius
) noexcept nogil:
    """Of a charge at `x`, on a row of nodes `dy` away: 1/r, but inside the radius a parabola."""
    cdef float limit = radius * radius, slope = <float>0.5 / (limit * radius)
    cdef float numerator = capped_strength(strength), dx, square, outside
    cdef int i
    for i in range(count):  # vectorised
        dx = <float>(i * CELL) - x
        square = dx * dx + dy * dy
        outside = larger(square, limit)
        (<uint16_t *>out)[i] = to_fixed(
            numerator / sqrtf(outside) + numerator * slope * (outside - square), NODE_BITS, LARGEST
        )

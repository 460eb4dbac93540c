# distutils: extra_compile_args = -ffp-contract=fast
"""Goo in bands of 8 rows: sort the drops, and add up only where some drop reaches.

Like drops are gathered by each 16x8 tile, whose sums then never leave the processor. Others are
computed by the formula. Threads share out slabs of a few bands.
"""

import numpy as np

cimport cython
from cython.parallel cimport prange, threadid
from libc.stdint cimport int32_t, uint8_t, uint16_t
from libc.string cimport memset

from fx.core.threads cimport ThreadLimit
from fx.goo.brush cimport Brush
from fx.goo.drops cimport Drops
from fx.goo.kernels.tiles cimport formula
from fx.goo.kernels.tiles.boxes cimport (
    BAND,
    SLAB,
    TILE_WIDTH,
    Box,
    Span,
    deal_to_slabs,
    keep_rows,
    measure_slabs,
    reach_of,
    sort_boxes,
    take_cluster,
    tile_of,
    whole_tiles,
)
from fx.goo.kernels.tiles.stamps cimport (
    FRACTION_BITS,
    FULL,
    LARGEST_STAMPED_RADIUS,
    STAMP_STRIDE,
    TILE_PIXELS,
    stamp_tile,
)

cdef enum:
    CACHE_LINE = 64

# Rough costs in microseconds, which decide how many threads repay their start.
cdef double PER_STAMP = 0.006, PER_FORMULA = 0.03, PER_PIXEL = 0.00005

cdef object BOX = np.dtype(
    [*[(edge, np.int16) for edge in ("left", "right", "top", "bottom")], ("drop", np.int32)]
)


@cython.final
cdef class Tiles:
    """Without `stamps`, it computes like drops by the formula too."""

    cdef Drops drops
    cdef ThreadLimit thread_limit
    cdef bint stamps
    # About this frame.
    cdef bint stamping, coloring
    cdef uint16_t[:, ::1] picture
    cdef const uint16_t *stamp  # its corner, within the margin
    cdef double stamp_radius, stamp_strength
    cdef Box[::1] boxes, lists
    cdef Py_ssize_t[::1] ends
    cdef int32_t[::1] places
    # One of each per thread.
    cdef Box[:, ::1] band_boxes
    cdef int32_t[:, ::1] entering, leaving
    cdef uint8_t[:, :, ::1] bands
    cdef double[:, ::1] sums

    def __cinit__(self, Drops drops not None, ThreadLimit thread_limit not None, stamps=True):
        self.drops, self.thread_limit, self.stamps = drops, thread_limit, stamps
        cdef int tiles = drops.width // TILE_WIDTH + 1
        self.entering, self.leaving = np.zeros((2, thread_limit.most, tiles + CACHE_LINE), np.int32)
        self.bands, self.sums = np.empty((0, 0, 0), np.uint8), np.empty((0, 0))
        self.picture, self.places = np.empty((0, 0), np.uint16), np.empty(0, np.int32)
        self.boxes = self.lists = np.empty(0, BOX)
        self.band_boxes = np.empty((0, 0), BOX)
        self.ends = np.empty((drops.height + SLAB - 1) // SLAB + 1, np.intp)

    @property
    def nbytes(self):
        boxes = self.boxes.shape[0] + self.lists.shape[0]
        boxes += self.band_boxes.shape[0] * self.band_boxes.shape[1]
        tallies = self.places.nbytes + self.ends.nbytes + self.entering.nbytes + self.leaving.nbytes
        pictures = self.picture.nbytes + self.bands.nbytes + self.sums.nbytes
        return boxes * sizeof(Box) + tallies + pictures

    def draw(self, Brush brush not None):
        cdef Drops drops = self.drops
        self.coloring = drops.colored and brush.blends
        self.stamping = (
            self.stamps and drops.alike and drops.largest_radius <= LARGEST_STAMPED_RADIUS
            and not (drops.subpixel or drops.any_negative or self.coloring)
        )
        cdef int threads = self.thread_limit.size_for(self.microseconds(brush))
        self.prepare(threads)
        self.sort(threads)
        cdef int slab, first = brush.top // SLAB, last = (brush.bottom + SLAB - 1) // SLAB
        with nogil:
            if threads == 1:
                for slab in range(first, last):
                    self.draw_slab(brush, slab, 0)
            else:
                # From the bottom up, where liquids gather, so that the last slabs are light ones.
                for slab in prange(last - first, num_threads=threads, schedule="dynamic"):
                    self.draw_slab(brush, last - 1 - slab, threadid())

    cdef double microseconds(self, Brush brush) noexcept:
        cdef double pixels = self.drops.width * (brush.bottom - brush.top)
        cdef double side = 2 * self.drops.largest_radius
        cdef double reached = self.drops.count * (side + TILE_WIDTH) * (side + BAND)
        cdef double painted = min(reached, pixels) if brush.leaves_gaps else pixels
        return (
            reached / TILE_PIXELS * (PER_STAMP if self.stamping else PER_FORMULA)
            + painted * PER_PIXEL * (8 if brush.blends else 1)
        )

    cdef int prepare(self, int threads) except -1:
        cdef Drops drops = self.drops
        cdef int columns = whole_tiles(drops.width), rows = BAND * (4 if self.coloring else 1)
        if self.bands.shape[0] < threads or self.bands.shape[1] < rows:
            self.bands = np.empty((threads, rows, columns), np.uint8)
        cdef int blocks = (TILE_WIDTH if self.stamping else columns) // formula.BLOCK_WIDTH
        cdef int sums = blocks * (formula.COLORED_BLOCK if self.coloring else formula.BLOCK)
        if self.sums.shape[0] < threads or self.sums.shape[1] < sums:
            self.sums = np.empty((threads, sums))
        if self.stamping and (
            self.stamp == NULL
            or drops.largest_radius != self.stamp_radius
            or drops.largest_strength != self.stamp_strength
        ):
            self.make_stamp(drops.largest_radius, drops.largest_strength)
        return 0

    cdef int sort(self, int threads) except -1:
        """List the boxes that reach each slab, from left to right."""
        cdef Py_ssize_t count = self.drops.count
        cdef Py_ssize_t edges = self.drops.width + 2 * reach_of(self.drops.largest_radius) + 4
        if not suits(self.places.shape[0], edges):
            self.places = np.empty(edges + 1, np.int32)
        if not suits(self.boxes.shape[0], count) or threads > self.band_boxes.shape[0]:
            self.boxes = np.empty(with_room(count), BOX)
            self.band_boxes = np.empty((threads, with_room(count)), BOX)
        sort_boxes(self.drops, self.boxes, self.places)
        cdef Py_ssize_t listed = measure_slabs(self.boxes[:count], self.ends)
        if not suits(self.lists.shape[0], listed):
            self.lists = np.empty(with_room(listed), BOX)
        deal_to_slabs(self.boxes[:count], self.ends, self.lists)
        return 0

    cdef int make_stamp(self, double radius, double strength) except -1:
        cdef int dx, dy, reach = reach_of(radius), side = 2 * reach + 1
        cdef double nearness, value, scale = 1 / max(radius * radius, 1.0)
        cdef uint16_t[:, ::1] picture = np.zeros((side + 2 * BAND, STAMP_STRIDE), np.uint16)
        for dy in range(-reach, reach + 1):
            for dx in range(-reach, reach + 1):
                nearness = max(1 - (dx * dx + dy * dy) * scale, 0.0)
                value = strength * nearness * nearness * nearness * (1 << FRACTION_BITS)
                picture[BAND + reach + dy, TILE_WIDTH + reach + dx] = <uint16_t>min(
                    value + 0.5, <double>FULL
                )
        self.picture, self.stamp_radius, self.stamp_strength = picture, radius, strength
        self.stamp = &picture[BAND, TILE_WIDTH]
        return 0

    cdef void draw_slab(self, Brush brush, int slab, int thread) noexcept nogil:
        cdef Py_ssize_t count, start = self.ends[slab - 1] if slab else 0, stop = self.ends[slab]
        cdef Box *in_band = &self.band_boxes[thread, 0]
        cdef Span span = Span(0, 0, 0, NULL, 0, &self.bands[thread, 0, 0], self.bands.shape[2])
        cdef int band
        for band in range(SLAB // BAND):
            span.top, span.boxes = slab * SLAB + band * BAND, in_band
            if span.top + BAND <= brush.top or span.top >= brush.bottom:
                continue
            count = keep_rows(&self.lists[start], stop - start, span.top, span.top + BAND, in_band)
            if brush.leaves_gaps:
                while count:
                    take_cluster(&span, count, self.drops.width)
                    self.draw_span(brush, &span, thread)
                    span.boxes += span.count
                    count -= span.count
            else:
                span.right, span.count = whole_tiles(self.drops.width), count
                self.draw_span(brush, &span, thread)

    cdef void draw_span(self, Brush brush, const Span *span, int thread) noexcept nogil:
        if self.stamping:
            self.stamp_span(span[0], thread)
        else:
            self.compute_span(span[0], thread)
        cdef Py_ssize_t row, plane = BAND * span.stride
        cdef const uint8_t *levels
        cdef const uint8_t *hues = NULL
        for row in range(BAND):
            levels = span.levels + row * span.stride
            if self.coloring:
                hues = levels + plane
            brush.paint_row(span.top + row, span.left, span.right, levels, hues, plane)

    cdef void stamp_span(self, Span span, int thread) noexcept nogil:
        """Sweep from left to right. Boxes of one size leave in the order in which they entered."""
        cdef int32_t *entering = &self.entering[thread, 0]
        cdef int32_t *leaving = &self.leaving[thread, 0]
        cdef const uint16_t *stamp = self.stamp
        cdef Py_ssize_t i, first = tile_of(span.left), stop = tile_of(span.right)
        memset(entering + first, 0, (stop - first) * sizeof(int32_t))
        memset(leaving + first, 0, (stop - first) * sizeof(int32_t))
        for i in range(span.count):
            entering[tile_of(span.boxes[i].left)] += 1
            leaving[tile_of(min(span.boxes[i].right, span.right) + TILE_WIDTH - 1)] += 1
        cdef Span tile = span
        tile.count = 0
        for i in range(first, stop):
            tile.left, tile.right = i * TILE_WIDTH, (i + 1) * TILE_WIDTH
            tile.boxes += leaving[i]
            tile.count += entering[i] - leaving[i]
            if not stamp_tile(&tile, stamp):
                self.compute_span(tile, thread)

    cdef void compute_span(self, Span span, int thread) noexcept nogil:
        cdef double *sums = &self.sums[thread, 0]
        if self.drops.fits_float32(span.count):
            formula.add_up(&span, self.drops, self.coloring, <float *>sums)
        else:
            formula.add_up(&span, self.drops, self.coloring, sums)


cdef inline Py_ssize_t with_room(Py_ssize_t needed) noexcept:
    return needed + needed // 4 + CACHE_LINE


cdef inline bint suits(Py_ssize_t length, Py_ssize_t needed) noexcept:
    """Whether scratch of this length will do, with a slot to spare, and is not wasteful."""
    return needed < length <= 2 * with_room(needed)

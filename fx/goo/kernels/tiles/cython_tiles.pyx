"""Goo gathered by tile: sort the drops, and add up each 16x8 tile from those that reach it.

A tile's sums never leave the processor, and a tile that no drop reaches costs next to nothing.
Slabs of rows are shared among threads. A slab is drawn in bands one tile high.
"""

import numpy as np

cimport cython
from cython.parallel cimport prange, threadid
from libc.stdint cimport int32_t, uint8_t, uint16_t
from libc.string cimport memset

from fx.core.team cimport Team
from fx.goo.brush cimport Brush
from fx.goo.drops cimport Drops
from fx.goo.kernels.tiles.boxes cimport (
    SLAB,
    Box,
    deal_to_slabs,
    forget_passed,
    keep_rows,
    measure_slabs,
    reach_of,
    sort_boxes,
)
from fx.goo.kernels.tiles.sums cimport (
    BATCH,
    FRACTION_BITS,
    FULL,
    LARGEST_STAMPED_RADIUS,
    STAMP_STRIDE,
    TILE_HEIGHT,
    TILE_PIXELS,
    TILE_WIDTH,
    Tile,
    colored_tile,
    formula_tile,
    stamp_crowd,
    stamp_few,
)

cdef enum:
    CACHE_LINE = 64

# Rough costs in microseconds, which decide how many threads repay their start.
cdef double PER_STAMP = 0.007, PER_FORMULA = 0.04, PER_PIXEL = 0.00005

cdef object BOX = np.dtype(
    [*[(edge, np.int16) for edge in ("left", "right", "top", "bottom")], ("drop", np.int32)]
)


@cython.final
cdef class Tiles:
    """`stops_early` leaves a tile once it is saturated. `stamps` adds like drops in integers."""

    cdef Drops drops
    cdef Team team
    cdef bint stops_early, stamps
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

    def __cinit__(self, Drops drops not None, Team team not None, stops_early=True, stamps=True):
        self.drops, self.team, self.stops_early, self.stamps = drops, team, stops_early, stamps
        cdef int tiles = drops.width // TILE_WIDTH + 1
        self.entering, self.leaving = np.zeros((2, team.most, tiles + CACHE_LINE), np.int32)
        self.bands = np.zeros((team.most, TILE_HEIGHT, tiles * TILE_WIDTH), np.uint8)
        self.picture, self.places = np.empty((0, 0), np.uint16), np.empty(0, np.int32)
        self.boxes = self.lists = np.empty(0, BOX)
        self.band_boxes = np.empty((0, 0), BOX)
        self.ends = np.empty((drops.height + SLAB - 1) // SLAB + 1, np.intp)

    @property
    def nbytes(self):
        boxes = self.boxes.shape[0] + self.lists.shape[0]
        boxes += self.band_boxes.shape[0] * self.band_boxes.shape[1]
        tallies = self.places.nbytes + self.ends.nbytes + self.entering.nbytes + self.leaving.nbytes
        return boxes * sizeof(Box) + tallies + self.picture.nbytes + self.bands.nbytes

    def draw(self, Brush brush not None):
        cdef Drops drops = self.drops
        self.coloring = drops.colored and brush.blends
        self.stamping = (
            self.stamps and drops.alike and drops.largest_radius <= LARGEST_STAMPED_RADIUS
            and not (drops.subpixel or drops.any_negative or self.coloring)
        )
        cdef int threads = self.team.size_for(self.microseconds(brush))
        self.prepare()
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
        cdef double reached = self.drops.count * (side + TILE_WIDTH) * (side + TILE_HEIGHT)
        cdef double painted = min(reached, pixels) if brush.leaves_gaps else pixels
        return (
            reached / TILE_PIXELS * (PER_STAMP if self.stamping else PER_FORMULA)
            + painted * PER_PIXEL * (8 if brush.blends else 1)
        )

    cdef int prepare(self) except -1:
        cdef Drops drops = self.drops
        if self.coloring and self.bands.shape[1] == TILE_HEIGHT:
            self.bands = np.zeros((self.team.most, 4 * TILE_HEIGHT, self.bands.shape[2]), np.uint8)
        if self.stamping and (
            drops.largest_radius != self.stamp_radius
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
        cdef uint16_t[:, ::1] picture = np.zeros((side + 2 * TILE_HEIGHT, STAMP_STRIDE), np.uint16)
        for dy in range(-reach, reach + 1):
            for dx in range(-reach, reach + 1):
                nearness = max(1 - (dx * dx + dy * dy) * scale, 0.0)
                value = strength * nearness * nearness * nearness * (1 << FRACTION_BITS)
                picture[TILE_HEIGHT + reach + dy, TILE_WIDTH + reach + dx] = <uint16_t>min(
                    value + 0.5, <double>FULL
                )
        self.picture, self.stamp_radius, self.stamp_strength = picture, radius, strength
        self.stamp = &picture[TILE_HEIGHT, TILE_WIDTH]
        return 0

    cdef void draw_slab(self, Brush brush, int slab, int thread) noexcept nogil:
        cdef Py_ssize_t count, start = self.ends[slab - 1] if slab else 0, stop = self.ends[slab]
        cdef Box *in_band = &self.band_boxes[thread, 0]
        cdef int band, y
        for band in range(SLAB // TILE_HEIGHT):
            y = slab * SLAB + band * TILE_HEIGHT
            if brush.top < y + TILE_HEIGHT and y < brush.bottom:
                count = keep_rows(&self.lists[start], stop - start, y, y + TILE_HEIGHT, in_band)
                if count or not brush.leaves_gaps:
                    self.draw_band(brush, y, in_band, count, thread)

    cdef void draw_band(
        self, Brush brush, int top, Box *boxes, Py_ssize_t count, int thread
    ) noexcept nogil:
        """Sweep from left to right. boxes[start:stop] are those that reach the current tile."""
        cdef int32_t *entering = &self.entering[thread, 0]
        cdef int32_t *leaving = &self.leaving[thread, 0]
        cdef uint8_t *band = &self.bands[thread, 0, 0]
        cdef int width = self.drops.width, tiles = (width + TILE_WIDTH - 1) // TILE_WIDTH
        cdef int unpainted = 0, few = BATCH if self.stamping else 0
        cdef const uint16_t *stamp = self.stamp
        cdef bint alike = self.drops.alike, leaves_gaps = brush.leaves_gaps
        cdef Py_ssize_t i, row, start = 0, stop = 0
        cdef Tile tile = Tile(0, top, boxes, 0, band, self.bands.shape[2])
        memset(entering, 0, tiles * sizeof(int32_t))
        memset(leaving, 0, tiles * sizeof(int32_t))
        for i in range(count):
            entering[<size_t>max(boxes[i].left, 0) // TILE_WIDTH] += 1
            leaving[<size_t>(min(boxes[i].right, width) + TILE_WIDTH - 1) // TILE_WIDTH] += 1
        i = 0
        while i < tiles:
            tile.left = i * TILE_WIDTH
            stop += entering[i]
            if alike:
                start += leaving[i]  # Boxes of one size leave in the order in which they came.
            elif leaving[i]:
                start = forget_passed(boxes, start, stop, tile.left)
            tile.boxes, tile.count, tile.levels = boxes + start, stop - start, band + tile.left
            if 0 < tile.count <= few:
                stamp_few(&tile, stamp)
            elif tile.count:
                self.add_up(tile)
            elif leaves_gaps:
                self.paint(brush, band, top, unpainted, tile.left)
                if stop == count:
                    return
                i = boxes[stop].left // TILE_WIDTH  # Jump the gap.
                unpainted = i * TILE_WIDTH
                continue
            else:
                for row in range(TILE_HEIGHT):
                    memset(tile.levels + row * tile.stride, 0, TILE_WIDTH)
            i += 1
        self.paint(brush, band, top, unpainted, width)

    cdef void add_up(self, Tile tile) noexcept nogil:
        if self.stamping and stamp_crowd(&tile, self.stamp):
            return
        cdef bint single = self.drops.fits_float32(tile.count)
        cdef bint stops_early = self.stops_early and not self.drops.any_negative
        if self.coloring and single:
            colored_tile[float](&tile, self.drops, 0)
        elif self.coloring:
            colored_tile[double](&tile, self.drops, 0)
        elif single:
            formula_tile[float](&tile, self.drops, stops_early, 0)
        else:
            formula_tile[double](&tile, self.drops, stops_early, 0)

    cdef void paint(
        self, Brush brush, const uint8_t *band, int top, int left, int right
    ) noexcept nogil:
        cdef Py_ssize_t row, stride = self.bands.shape[2], plane = TILE_HEIGHT * stride
        cdef const uint8_t *levels
        for row in range(TILE_HEIGHT if left < right else 0):
            levels = band + row * stride
            brush.paint_row(
                top + row, left, right, levels, levels + plane if self.coloring else NULL, plane
            )


cdef inline Py_ssize_t with_room(Py_ssize_t needed) noexcept:
    return needed + needed // 4 + CACHE_LINE


cdef inline bint suits(Py_ssize_t length, Py_ssize_t needed) noexcept:
    """Whether scratch of this length will do, with a slot to spare, and is not wasteful."""
    return needed < length <= 2 * with_room(needed)

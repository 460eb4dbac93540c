# distutils: extra_compile_args = -ffp-contract=fast -fno-schedule-insns
# GCC's scheduler would start all of a tile's rows at once, and run out of registers for its sums.
"""Goo in small tiles, each of which gathers the drops that reach it and sums them in registers.

The drops are sorted into slabs of rows, which threads share out. A slab is swept from left to
right, a column of tiles at a time, and painted only where some drop reached.
"""

import numpy as np

cimport cython
from cython.parallel cimport prange, threadid
from libc.stdint cimport int32_t, uint8_t, uint16_t, uint32_t
from libc.string cimport memchr, memset

cimport fx.goo.kernels.tiles.formula as formula
cimport fx.goo.kernels.tiles.int16 as int16
from fx.core.compiler cimport always_inline_void, never_inline_void
from fx.core.threads cimport ThreadLimit
from fx.goo.brush cimport Brush
from fx.goo.drops cimport Drops
from fx.goo.kernels.tiles.boxes cimport (
    BAND,
    BANDS,
    COLUMN,
    SLAB,
    STEPS,
    USUAL_SLABS,
    Box,
    Slab,
    Tile,
    list_by_slab,
    make_boxes,
    measure_slabs,
    narrow,
    sort_by_column,
)
from fx.goo.kernels.tiles.stamps cimport (
    LARGEST_STAMPED_RADIUS,
    Stamp,
    drop_part,
    fill_stamp,
    stamp_shape,
    tile_part,
)
from fx.goo.kernels.tiles.sweep cimport Disc, Window, list_disc, list_stamps, prepare_disc

cdef enum:
    CACHE_LINE = 64
    WINDOW = 2 * BANDS + 2
    # A zooming camera needs a new table on every frame. That repays itself if it is this small,
    # or if this many drops share it.
    SMALL_RADIUS = 32
    MANY_DROPS = 32

# What a sweep adds up, and how. The first three give levels, and each is quicker than the last.
cdef enum Method:
    FLOATS
    INT16
    TABLE
    HUES
    TABLE_HUES

# Rough costs in microseconds, which decide how many threads repay their start: for each pixel that
# a drop's tiles cover, by method, and for each pixel that is painted.
cdef double[5] PER_SUM = [0.00025, 0.0001, 0.00003, 0.00035, 0.0002]
cdef double PER_PIXEL = 0.00005

cdef object BOX = np.dtype(
    [(name, np.int32) for name in ("x", "y", "radius")]
    + [(name, np.uint16) for name in ("first_column", "last_column", "first_band", "last_band")]
)


@cython.final
cdef class Tiles:
    """`method` is the quickest that it may use: "floats", "int16" or "table"."""

    cdef Drops drops
    cdef ThreadLimit thread_limit
    cdef Method quickest
    cdef int columns
    # About this frame.
    cdef Method method, hue_method
    cdef bint coloring
    cdef Stamp stamp
    cdef uint16_t[::1] stamp_memory
    cdef Box[::1] boxes
    cdef int32_t[::1] starts, order, lists
    cdef Py_ssize_t[::1] ends
    # One of each per thread.
    cdef uint8_t[:, ::1] prepared  # the slab's drops, as the method needs them
    cdef int32_t[:, :, ::1] entries  # a list for each band, and one of the drops being swept
    cdef int32_t[:, ::1] windows
    cdef uint8_t[:, :, ::1] levels, reached
    cdef uint32_t[:, :, ::1] hues

    def __cinit__(self, Drops drops not None, ThreadLimit thread_limit not None, method="table"):
        self.drops, self.thread_limit = drops, thread_limit
        self.quickest = {"floats": FLOATS, "int16": INT16, "table": TABLE}[method]
        self.columns = (drops.width + COLUMN - 1) // COLUMN
        self.starts = np.empty(2 * self.columns + 2, np.int32)
        self.ends = np.empty((drops.height + SLAB - 1) // SLAB + USUAL_SLABS, np.intp)
        self.stamp_memory, self.boxes = np.empty(0, np.uint16), np.empty(0, BOX)
        self.order = self.lists = np.empty(0, np.int32)
        self.prepared, self.entries = np.empty((0, 0), np.uint8), np.empty((0, 0, 0), np.int32)
        self.windows = np.empty((0, 0), np.int32)
        self.levels = self.reached = np.empty((0, 0, 0), np.uint8)
        self.hues = np.empty((0, 0, 0), np.uint32)

    @property
    def nbytes(self):
        return self.boxes.shape[0] * sizeof(Box) + sum([
            self.stamp_memory.nbytes, self.starts.nbytes, self.order.nbytes, self.lists.nbytes,
            self.ends.nbytes, self.prepared.nbytes, self.entries.nbytes, self.windows.nbytes,
            self.levels.nbytes, self.reached.nbytes, self.hues.nbytes,
        ])

    def draw(self, Brush brush not None):
        self.method = self.choose_method()
        self.hue_method = TABLE_HUES if self.method == TABLE else HUES
        self.coloring = self.drops.colored and brush.blends
        cdef int threads = self.thread_limit.size_for(self.microseconds(brush))
        if self.method == TABLE:
            self.update_stamp()
        self.make_room(threads, self.sort())
        cdef int slab, first = brush.top // SLAB, last = (brush.bottom + SLAB - 1) // SLAB
        with nogil:
            if threads == 1:
                for slab in range(first, last):
                    self.draw_slab(brush, slab, 0)
            else:
                # From the bottom up, where liquids gather, so that the last slabs are light ones.
                for slab in prange(last - first, num_threads=threads, schedule="dynamic"):
                    self.draw_slab(brush, last - 1 - slab, threadid())

    cdef Method choose_method(self) noexcept:
        cdef Drops drops = self.drops
        if self.quickest == FLOATS or drops.any_negative:
            return FLOATS
        cdef bint few = drops.zoomed and drops.count < MANY_DROPS
        if self.quickest == TABLE and drops.alike and not drops.subpixel:
            if drops.largest_radius <= (SMALL_RADIUS if few else LARGEST_STAMPED_RADIUS):
                return TABLE
        return INT16 if drops.largest_strength <= int16.LARGEST_INT16_STRENGTH else FLOATS

    cdef double microseconds(self, Brush brush) noexcept:
        cdef double pixels = self.drops.width * (brush.bottom - brush.top)
        cdef double side = 2 * self.drops.largest_radius + BAND
        cdef double summed = self.drops.count * min(side * side, pixels)
        cdef double painted = min(summed, pixels) if brush.leaves_gaps else pixels
        return (
            summed * (PER_SUM[<int>self.method] + self.coloring * PER_SUM[<int>self.hue_method])
            + painted * PER_PIXEL * (8 if brush.blends else 1)
        )

    cdef int update_stamp(self) except -1:
        cdef double radius = self.drops.largest_radius, strength = self.drops.largest_strength
        cdef bint complete = self.stamp.values and (self.stamp.floats or not self.coloring)
        if complete and self.stamp.radius == radius and self.stamp.strength == strength:
            return 0
        cdef Stamp stamp = stamp_shape(radius, strength)
        cdef Py_ssize_t size = stamp.strips * stamp.strip_size
        cdef Py_ssize_t needed = size * (3 if self.coloring else 1) + CACHE_LINE
        if not suits(self.stamp_memory.shape[0], needed):
            self.stamp_memory = np.empty(with_room(needed), np.uint16)
        cdef size_t start = <size_t>&self.stamp_memory[0]
        stamp.values = <uint16_t *>(start + -start % <size_t>CACHE_LINE)
        fill_stamp(&stamp, stamp.values)
        if self.coloring:
            stamp.floats = <float *>(stamp.values + size)
            fill_stamp(&stamp, stamp.floats)
        self.stamp = stamp
        return 0

    cdef Py_ssize_t sort(self) except -1:
        """List the drops that reach each slab, from left to right. Return the longest's length."""
        cdef Py_ssize_t listed, longest, count = self.drops.count
        if not suits(self.boxes.shape[0], count):
            room = with_room(count)
            self.boxes, self.order = np.empty(room, BOX), np.empty(room, np.int32)
        cdef Box[::1] boxes = self.boxes[:count]
        make_boxes(self.drops, boxes)
        sort_by_column(boxes, self.method == TABLE, self.starts, self.order)
        listed, longest = measure_slabs(boxes, self.ends)
        if not suits(self.lists.shape[0], listed):
            self.lists = np.empty(with_room(listed), np.int32)
        list_by_slab(boxes, self.order, self.ends, self.lists)
        return longest

    cdef int make_room(self, int threads, Py_ssize_t drops) except -1:
        """For each thread to sweep a slab of this many drops."""
        cdef Method largest = self.hue_method if self.coloring else self.method
        cdef Py_ssize_t size = drops * prepared_size(largest)
        if self.prepared.shape[0] < threads or not suits(self.prepared.shape[1], size):
            self.prepared = np.empty((threads, with_room(size) // 8 * 8), np.uint8)
        if self.entries.shape[0] < threads or not suits(self.entries.shape[2], drops):
            self.entries = np.empty((threads, BANDS + 1, with_room(drops)), np.int32)
        # An odd number of cache lines to a row, so that the rows do not compete for the same sets.
        cdef Py_ssize_t stride = (self.columns * COLUMN // CACHE_LINE + 1 | 1) * CACHE_LINE
        if self.levels.shape[0] < threads:
            self.windows = np.empty((threads, with_room(self.columns * WINDOW)), np.int32)
            self.reached = np.zeros((threads, BANDS, self.columns + CACHE_LINE), np.uint8)
            self.levels = np.empty((threads, SLAB, stride), np.uint8)
        if self.coloring and self.hues.shape[0] < threads:
            self.hues = np.zeros((threads, SLAB, stride), np.uint32)
        return 0

    cdef void draw_slab(self, Brush brush, int number, int thread) noexcept nogil:
        cdef Py_ssize_t start = self.ends[number - 1] + 1 if number else 0
        cdef Slab slab = Slab(
            number * SLAB, 0, self.columns, &self.boxes[0], &self.lists[start],
            self.ends[number] - start, brush.own_rows(number * SLAB, SLAB, self.columns * COLUMN),
            brush.pixels.row_stride,
        )
        cdef bint in_place = slab.levels != NULL
        if not in_place:
            slab.levels, slab.stride = &self.levels[thread, 0, 0], self.levels.shape[2]
        if brush.leaves_gaps:
            if not slab.count:
                return
            narrow(&slab)
        memset(&self.reached[thread, 0, 0], False, BANDS * self.reached.shape[2])
        add_up(self, brush, slab, thread, self.method)
        if self.coloring:
            add_up(self, brush, slab, thread, self.hue_method)
        cdef int band
        for band in range(0 if in_place else BANDS):
            self.paint_band(brush, &slab, band, thread)

    cdef void paint_band(self, Brush brush, Slab *slab, int band, int thread) noexcept nogil:
        """Paint each stretch of columns that drops reached, or all if the brush leaves no gaps."""
        cdef uint8_t *reached = &self.reached[thread, band, 0]
        cdef uint8_t *found
        cdef int row, start = 0, stop = slab.first_column
        while stop < slab.stop_column:
            if brush.leaves_gaps:
                found = <uint8_t *>memchr(reached + stop, True, slab.stop_column - stop)
                if found == NULL:
                    return
                start = stop = found - reached
                while reached[stop]:
                    stop += 1
            else:
                stop = slab.stop_column
            for row in range(band * BAND, (band + 1) * BAND):
                brush.paint_row(
                    slab.top + row, start * COLUMN, stop * COLUMN, &self.levels[thread, row, 0],
                    &self.hues[thread, row, 0] if self.coloring else NULL,
                )


cdef never_inline_void add_up(
    Tiles self, Brush brush, Slab slab, int thread, Method method
) noexcept nogil:
    """Fill the slab's levels or the thread's hues. Each method gets loops compiled for it alone."""
    if method == TABLE:
        stamp_slab(self, brush, slab, thread, False)
    elif method == TABLE_HUES:
        stamp_slab(self, brush, slab, thread, True)
    elif method == INT16:
        sweep(self, brush, slab, thread, INT16)
    elif method == FLOATS:
        sweep(self, brush, slab, thread, FLOATS)
    else:
        sweep(self, brush, slab, thread, HUES)


cdef inline always_inline_void stamp_slab(
    Tiles self, Brush brush, Slab slab, int thread, bint hues
) noexcept nogil:
    """Add up from the table, a band of tiles at a time."""
    cdef Window *windows = <Window *>&self.windows[thread, 0]
    cdef uint8_t *memory = &self.prepared[thread, 0]
    cdef Stamp stamp = self.stamp
    cdef int band, column, offset, start, stop
    cdef bint exact, gaps = brush.leaves_gaps
    cdef int32_t *entries
    cdef uint8_t *reached
    cdef Tile tile
    if hues:
        prepare_colors(self.drops, slab, &stamp, <formula.StampedDrop *>memory)
    list_stamps(
        slab, stamp, &self.entries[thread, 0, 0], self.entries.shape[2], windows,
        prepared_size(TABLE_HUES if hues else TABLE),
    )
    tile.stride = slab.stride
    for band in range(BANDS):
        entries, reached = &self.entries[thread, band, 0], &self.reached[thread, band, 0]
        for column in range(slab.first_column, slab.stop_column):
            start, stop = windows[column].start[band], windows[column].stop[band]
            if start == stop and (gaps or hues):
                continue
            tile.levels = slab.levels + band * BAND * slab.stride + column * COLUMN
            tile.entries, tile.count = entries + start, stop - start
            if not tile.count:
                clear(&tile, COLUMN)
                continue
            offset = tile_part(&stamp, column, band)
            if hues:
                tile.hues = &self.hues[thread, band * BAND, column * COLUMN]
                exact = tile.count <= formula.MOST_HUES
                if exact:
                    stamp_hues(tile, memory, stamp.floats + offset, brush)
            else:
                reached[column] = exact = True
                int16.add_levels(&tile, True, <uint8_t *>(stamp.values + offset), 0, &exact)
            if not exact:
                tile.left, tile.top = column * COLUMN, slab.top + band * BAND
                tile.entries = <int32_t *>slab.drops + windows[column].slab_start
                tile.count = windows[column].slab_stop - windows[column].slab_start
                add_crowd(self, brush, tile, COLUMN, hues)


cdef inline void prepare_colors(
    Drops drops, Slab slab, const Stamp *stamp, formula.StampedDrop *stamped
) noexcept nogil:
    cdef Py_ssize_t i, channel
    for i in range(slab.count):
        stamped[i].offset = drop_part(stamp, &slab.boxes[slab.drops[i]], slab.top)
        for channel in range(3):
            stamped[i].color[channel] = drops.colors[channel, slab.drops[i]]


cdef inline void stamp_hues(
    Tile tile, const uint8_t *memory, const float *table, Brush brush
) noexcept nogil:
    cdef int half
    for half in range(COLUMN // formula.FLOAT_WIDTH):
        formula.add_hues(&tile, memory, True, table + half * formula.FLOAT_WIDTH, brush)
        tile.levels += formula.FLOAT_WIDTH
        tile.hues += formula.FLOAT_WIDTH


cdef inline always_inline_void sweep(
    Tiles self, Brush brush, Slab slab, int thread, Method method
) noexcept nogil:
    """Add up by the formula, a column of tiles at a time.

    The drops that may reach the column are `swept[first:last]`, as offsets into `memory`.
    """
    cdef uint8_t *memory = &self.prepared[thread, 0]
    cdef int32_t *swept = &self.entries[thread, BANDS, 0]
    cdef int32_t *entered = &self.windows[thread, 0]
    cdef int32_t *lists[BANDS]
    cdef int32_t *ends[BANDS]
    cdef uint8_t *reached = &self.reached[thread, 0, 0]
    cdef Py_ssize_t first = 0, last = 0, step
    cdef int band, width = COLUMN if method == INT16 else formula.FLOAT_WIDTH
    cdef int doublings = prepare_drops(self.drops, slab, method, memory, swept, entered)
    cdef Tile tile
    tile.stride = slab.stride
    for band in range(BANDS):
        lists[band] = &self.entries[thread, band, 0]
    for step in range(slab.first_column * COLUMN // width, slab.stop_column * COLUMN // width):
        tile.left, last = step * width, max(last, entered[step * width // COLUMN])
        if first == last and (method == HUES or brush.leaves_gaps and tile.left % COLUMN == 0):
            continue
        first = list_column(memory, swept, first, last, tile.left, width, method, lists, ends)
        for band in range(BANDS):
            tile.row, tile.top = band * BAND, slab.top + band * BAND
            tile.entries, tile.count = lists[band], ends[band] - lists[band]
            tile.levels = slab.levels + tile.row * tile.stride + tile.left
            if method == HUES:
                tile.hues = &self.hues[thread, tile.row, tile.left]
            if tile.count:
                reached[band * self.reached.shape[2] + step * width // COLUMN] = True
                add_tile(self, brush, &tile, width, method, memory, doublings)
            elif method != HUES:
                clear(&tile, width)


cdef inline int prepare_drops(
    Drops drops, Slab slab, Method method, uint8_t *memory, int32_t *swept, int32_t *entered
) noexcept nogil:
    """Compute each drop's terms for the rows, and count those that have entered by each column."""
    cdef int16.Unit unit = int16.unit_for(drops.largest_strength)
    cdef uint8_t *drop
    cdef Py_ssize_t i
    cdef const Box *box
    memset(entered, 0, (slab.stop_column + 1) * sizeof(int32_t))
    for i in range(slab.count):
        box, swept[i] = &slab.boxes[slab.drops[i]], i * prepared_size(method)
        drop, entered[box.first_column] = memory + swept[i], i + 1
        prepare_disc(<Disc *>drop, box, slab.drops[i], slab.top)
        if method == INT16:
            int16.prepare_rows(<int16.Int16Drop *>drop, drops, slab.top, &unit)
        else:
            formula.prepare_rows(<formula.FloatDrop *>drop, drops, slab.top, method == HUES)
    return unit.doublings


cdef inline Py_ssize_t list_column(
    uint8_t *memory, int32_t *swept, Py_ssize_t first, Py_ssize_t last, int left, int width,
    Method method, int32_t **lists, int32_t **list_ends,
) noexcept nogil:
    """List each tile's drops, and compute their terms for the columns.

    The drops that go on to the next column close up towards `last`. Return where they start.
    """
    cdef int32_t *ends[BANDS]
    cdef Py_ssize_t i, band, kept = last
    cdef int32_t entry
    cdef Disc *disc
    for band in range(BANDS):
        ends[band] = lists[band]
    for i in range(last - 1, first - 1, -1):
        entry = swept[i]
        disc = <Disc *>(memory + entry)
        if method == INT16:
            int16.prepare_columns(<int16.Int16Drop *>disc, left)
        else:
            formula.prepare_columns(<formula.FloatDrop *>disc, left)
        list_disc(disc, entry, left, width, ends)
        swept[kept - 1] = entry
        kept -= disc.right > (left + width) * STEPS
    for band in range(BANDS):
        list_ends[band] = ends[band]
    return kept


cdef inline always_inline_void add_tile(
    Tiles self, Brush brush, Tile *tile, int width, Method method, uint8_t *memory, int doublings
) noexcept nogil:
    cdef bint exact = True
    cdef Py_ssize_t i
    if method == INT16:
        int16.add_levels(tile, False, memory, doublings, &exact)
    elif method == FLOATS and self.drops.fits_float32(tile.count):
        formula.add_levels(tile, memory)
    elif method == HUES and tile.count <= formula.MOST_HUES:
        formula.add_hues(tile, memory, False, NULL, brush)
    else:
        exact = False
    if not exact:
        for i in range(tile.count):
            tile.entries[i] = (<Disc *>(memory + tile.entries[i])).drop
        add_crowd(self, brush, tile[0], width, method == HUES)


cdef never_inline_void add_crowd(
    Tiles self, Brush brush, Tile tile, int width, bint hues
) noexcept nogil:
    cdef float floats[BAND][COLUMN]
    cdef double doubles[BAND][COLUMN]
    if hues:
        formula.add_crowd_hues(&tile, width, self.drops, brush)
    elif self.drops.fits_float32(tile.count):
        formula.add_crowd_levels(&tile, width, self.drops, <float *>floats)
    else:
        formula.add_crowd_levels(&tile, width, self.drops, <double *>doubles)


cdef inline void clear(const Tile *tile, int width) noexcept nogil:
    cdef Py_ssize_t row
    for row in range(BAND):
        memset(tile.levels + row * tile.stride, 0, width)


cdef inline size_t prepared_size(Method method) noexcept nogil:
    if method == TABLE:
        return 0
    if method == TABLE_HUES:
        return sizeof(formula.StampedDrop)
    return sizeof(int16.Int16Drop) if method == INT16 else sizeof(formula.FloatDrop)


cdef inline Py_ssize_t with_room(Py_ssize_t needed) noexcept:
    return needed + needed // 4 + CACHE_LINE


cdef inline bint suits(Py_ssize_t length, Py_ssize_t needed) noexcept:
    """Whether scratch of this length will do, with a slot to spare, and is not wasteful."""
    return needed < length <= 2 * with_room(needed)

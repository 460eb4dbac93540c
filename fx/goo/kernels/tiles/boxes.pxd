# Sorting the drops: into slabs of rows, and within each slab from left to right.

from libc.math cimport ceil, floor
from libc.stdint cimport int32_t, uint8_t, uint16_t, uint32_t

from fx.goo.drops cimport Drops


cdef enum:
    # A tile is a column wide and a band high. Its 16-bit sums fill 16 registers of 128 bits.
    COLUMN_BITS = 4
    COLUMN = 1 << COLUMN_BITS
    BAND = 8
    BANDS = 4
    SLAB = BANDS * BAND  # rows that one thread draws at a time
    # Most drops reach at most this many slabs. Each is written to as many lists, and counted only
    # where it belongs, which is quicker than a loop whose length cannot be predicted.
    USUAL_SLABS = 3
    STEP_BITS = 4
    STEPS = 1 << STEP_BITS  # to a pixel


cdef struct Box:
    int32_t x, y, radius  # in steps. The drop adds nothing `radius` or more from (x, y).
    uint16_t first_column, last_column, first_band, last_band  # of the frame, that it reaches


cdef struct Slab:
    int top
    int first_column, stop_column  # Outside these, nothing will be painted.
    const Box *boxes  # of the whole frame
    const int32_t *drops  # the numbers of those that reach it, from left to right
    Py_ssize_t count
    uint8_t *levels
    Py_ssize_t stride


cdef struct Tile:
    int left, top  # in the frame
    int row  # of its top, in the slab
    # For each drop that reaches it, where to find what that adds: its meaning is the method's.
    int32_t *entries
    Py_ssize_t count
    uint8_t *levels
    uint32_t *hues
    Py_ssize_t stride  # of both, in pixels


cdef inline size_t first_pixel(int centre, int radius) noexcept nogil:
    return max(((centre - radius) >> STEP_BITS) + 1, 0)


cdef inline size_t last_pixel(int centre, int radius, int pixels) noexcept nogil:
    return min((centre + radius - 1) >> STEP_BITS, pixels - 1)


cdef inline void make_boxes(Drops drops, Box[::1] boxes) noexcept nogil:
    if boxes.shape[0] == 0:
        return
    cdef const double *xs = &drops.x[0]
    cdef const double *ys = &drops.y[0]
    cdef const double *radii = &drops.radii[0]
    cdef int x, y, radius, width = drops.width, height = drops.height
    cdef int slack = 2 * drops.subpixel  # for rounding the centre to a step
    cdef Py_ssize_t i
    for i in range(boxes.shape[0]):
        x, y = <int>floor(xs[i] * <double>STEPS), <int>floor(ys[i] * <double>STEPS)
        radius = <int>ceil(radii[i] * <double>STEPS) + slack
        boxes[i] = Box(
            x, y, radius,
            first_pixel(x, radius) // COLUMN, last_pixel(x, radius, width) // COLUMN,
            first_pixel(y, radius) // BAND, last_pixel(y, radius, height) // BAND,
        )


cdef inline void sort_by_column(
    const Box[::1] boxes, bint alike, int32_t[::1] starts, int32_t[::1] order
) noexcept nogil:
    """A counting sort, which lists the boxes in `order`. `starts` has two slots to a column.

    The key is the first column. If the drops are `alike`, it orders the last column too.
    """
    cdef Py_ssize_t i, key
    cdef int total = 0
    for key in range(starts.shape[0]):
        starts[key] = 0
    for i in range(boxes.shape[0]):
        starts[boxes[i].first_column + alike * boxes[i].last_column] += 1
    for key in range(starts.shape[0]):
        starts[key], total = total, total + starts[key]
    for i in range(boxes.shape[0]):
        key = boxes[i].first_column + alike * boxes[i].last_column
        order[starts[key]] = i
        starts[key] += 1


cdef inline (Py_ssize_t, Py_ssize_t) measure_slabs(
    const Box[::1] boxes, Py_ssize_t[::1] ends
) noexcept nogil:
    """Set `ends` to where each slab's list will start. Return their total and longest length.

    Each list has a slot to spare, and `ends` has USUAL_SLABS to spare.
    """
    cdef Py_ssize_t i, slab, change, length = 0, total = 0, longest = 0
    for slab in range(ends.shape[0]):
        ends[slab] = 0
    for i in range(boxes.shape[0]):
        ends[boxes[i].first_band // BANDS] += 1
        ends[boxes[i].last_band // BANDS + 1] -= 1
    for slab in range(ends.shape[0]):
        change, ends[slab] = ends[slab], total
        length += change
        total, longest = total + length + 1, max(longest, length)
    return total, longest


cdef inline void list_by_slab(
    const Box[::1] boxes, const int32_t[::1] order, Py_ssize_t[::1] ends, int32_t[::1] lists
) noexcept nogil:
    """List each box, in order, in every slab that it reaches. That moves `ends` to their ends."""
    cdef Py_ssize_t i, slab, first, last
    cdef int32_t drop
    for i in range(boxes.shape[0]):
        drop = order[i]
        first, last = boxes[drop].first_band // BANDS, boxes[drop].last_band // BANDS
        for slab in range(USUAL_SLABS):
            lists[ends[first + slab]] = drop
            ends[first + slab] += first + slab <= last
        for slab in range(first + USUAL_SLABS, last + 1):
            lists[ends[slab]] = drop
            ends[slab] += 1


cdef inline void narrow(Slab *slab) noexcept nogil:
    """Leave out the columns on either side of a slab's drops."""
    cdef Py_ssize_t i = slab.count, columns = slab.stop_column
    slab.first_column, slab.stop_column = slab.boxes[slab.drops[0]].first_column, 0
    while i and slab.stop_column < columns:
        i -= 1
        slab.stop_column = max(slab.stop_column, slab.boxes[slab.drops[i]].last_column + 1)

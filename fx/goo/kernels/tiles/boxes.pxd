# The squares that drops reach, and how those near a tile are picked out of them.

from libc.math cimport ceil, floor
from libc.stdint cimport int16_t, int32_t, uint8_t

from fx.goo.drops cimport Drops


cdef enum:
    # 16-bit sums for a tile, which is one band high, fill 16 registers of 128 bits or 8 of 256.
    BAND = 8
    TILE_WIDTH = 16
    SLAB = 4 * BAND  # rows that one thread draws at a time


cdef struct Box:
    int16_t left, right, top, bottom  # right and bottom are the first that it does not reach
    int32_t drop


cdef struct Span:
    # Whole tiles of one band, and the boxes that reach them.
    int left, right, top
    const Box *boxes
    Py_ssize_t count
    # Column 0 of the band's levels. Planes of red, green and blue may follow, BAND rows apart.
    uint8_t *levels
    Py_ssize_t stride


cdef inline int reach_of(double radius) noexcept nogil:
    """How many pixels a drop reaches on each side of its own."""
    return <int>ceil(radius) - 1


cdef inline void sort_boxes(Drops drops, Box[::1] boxes, int32_t[::1] places) noexcept nogil:
    """Fill `boxes` from left to right, by a counting sort. `places` has a slot per left edge."""
    cdef double[::1] xs = drops.x, ys = drops.y, radii = drops.radii
    cdef Py_ssize_t i, margin = places.shape[0] - drops.width - 1
    cdef int x, y, reach, tally, total = 0, past = 1 + drops.subpixel
    for i in range(places.shape[0]):
        places[i] = 0
    for i in range(drops.count):
        places[<int>floor(xs[i]) - reach_of(radii[i]) + margin] += 1
    for i in range(places.shape[0]):
        tally, places[i] = places[i], total
        total += tally
    for i in range(drops.count):
        x, y, reach = <int>floor(xs[i]), <int>floor(ys[i]), reach_of(radii[i])
        boxes[places[x - reach + margin]] = Box(
            x - reach, x + reach + past, y - reach, y + reach + past, i
        )
        places[x - reach + margin] += 1


cdef inline Py_ssize_t measure_slabs(const Box[::1] boxes, Py_ssize_t[::1] ends) noexcept nogil:
    """Set `ends` to where each slab's list will start, and return the length of them all."""
    cdef Py_ssize_t i, slab, change, length = 0, total = 0, slabs = ends.shape[0] - 1
    for slab in range(slabs + 1):
        ends[slab] = 0
    for i in range(boxes.shape[0]):
        ends[first_slab(boxes[i])] += 1
        ends[last_slab(boxes[i], slabs) + 1] -= 1
    for slab in range(slabs):
        change, ends[slab] = ends[slab], total
        length += change
        total += length
    return total


cdef inline void deal_to_slabs(
    const Box[::1] boxes, Py_ssize_t[::1] ends, Box[::1] lists
) noexcept nogil:
    """List each box, in order, in every slab that it reaches. That moves `ends` to their ends."""
    cdef Py_ssize_t i, slab
    cdef Box box
    for i in range(boxes.shape[0]):
        box = boxes[i]
        for slab in range(first_slab(box), last_slab(box, ends.shape[0] - 1) + 1):
            lists[ends[slab]] = box
            ends[slab] += 1


cdef inline Py_ssize_t first_slab(Box box) noexcept nogil:
    return <size_t>max(box.top, 0) // SLAB


cdef inline Py_ssize_t last_slab(Box box, Py_ssize_t slabs) noexcept nogil:
    return min((box.bottom - 1) // SLAB, slabs - 1)


cdef inline Py_ssize_t keep_rows(
    const Box *boxes, Py_ssize_t count, int top, int bottom, Box *kept
) noexcept nogil:
    """Copy the boxes that reach these rows. Each is written, so that no branch is mispredicted."""
    cdef Py_ssize_t i, total = 0
    cdef Box box
    for i in range(count):
        box = boxes[i]
        kept[total] = box
        total += (box.top < bottom) & (box.bottom > top)
    return total


cdef inline void take_cluster(Span *span, Py_ssize_t available, int width) noexcept nogil:
    """Make the span the tiles that its first boxes reach, up to the next gap."""
    cdef const Box *boxes = span.boxes
    cdef int right = boxes[0].right
    cdef Py_ssize_t count = 1
    while count < available and boxes[count].left < whole_tiles(right):
        right = max(right, boxes[count].right)
        count += 1
    span.left = tile_of(boxes[0].left) * TILE_WIDTH
    span.right, span.count = whole_tiles(min(right, width)), count


cdef inline size_t tile_of(int x) noexcept nogil:
    return <size_t>max(x, 0) // TILE_WIDTH


cdef inline int whole_tiles(int pixels) noexcept nogil:
    return tile_of(pixels + TILE_WIDTH - 1) * TILE_WIDTH

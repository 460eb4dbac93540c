# Drawing one-pixel particles, a block at a time. A vector loop finds each one's spot, which is its
# row in the view times the pitch, plus its column. A scalar loop then has only to store colours.

from libc.stdint cimport UINT16_MAX, uint8_t, uint16_t, uint32_t

from fx.core.canvas cimport Pixels
from fx.core.compiler cimport always_inline_void, prefetch, unaliased
from fx.particles.kernels.tuned.bands cimport Bands, append
from fx.particles.kernels.tuned.raster cimport (
    ADD_WORD,
    OVER_WORD,
    SET_BYTES,
    SET_INDEX,
    SET_WORD,
    Ink,
    coord,
    index_of,
    pixel_of,
    put,
    step_of,
)
from fx.particles.physics cimport Box
from fx.particles.pool cimport BLOCK, Columns

cdef enum:
    GROUP = 16  # particles that a vector loop takes between runs of stores
    FETCH_AHEAD = 32  # particles
    SAMPLES = 8
    SAMPLE_LENGTH = 32
    EVENT_ROW = 0xFFFF  # the row of the spot of a particle whose tick is not finished

cdef struct View:
    Box box
    uint16_t pitch

cdef struct Target:
    Pixels pixels
    Ink ink
    View view
    size_t limit  # the first spot past the view
    bint prefetching
    Bands *bands  # where to send pixels instead, or NULL

# What a loop needs of a Target. It is a copy that no store can reach, so it stays in registers.
cdef struct Pen:
    Ink ink  # This and the next three are constants in each copy of a loop.
    bint sorting, prefetching, all_seen
    Pixels pixels
    size_t first  # the spot of the view that the loop counts from
    size_t data, step  # the address of that spot, and the bytes from one to the next
    size_t limit
    size_t unseen  # a spot off the target, for the unseen: a branch on them could not be predicted
    Bands *bands
    uint32_t *words
    uint32_t shift


cdef inline bint set_view(Target *target, int left, int top) noexcept:
    """Return whether spots can address the target: its rows must be whole pixels apart."""
    cdef const Pixels *pixels = &target.pixels
    if pixels.pixel_stride <= 0 or pixels.row_stride % pixels.pixel_stride:
        return False
    cdef Py_ssize_t pitch = pixels.row_stride // pixels.pixel_stride
    target.view.box = Box(<uint16_t>left, <uint16_t>top, pixels.width, pixels.height)
    target.view.pitch, target.limit = <uint16_t>pitch, pitch * pixels.height
    return max(pixels.width, 2) <= pitch <= UINT16_MAX


cdef inline uint32_t spot_of(
    const View *view, uint16_t x, uint16_t y, bint dead, bint event
) noexcept nogil:
    """A particle that is dead or out of view gets a spot in the row after the last."""
    cdef uint16_t column = x - view.box.left, row = y - view.box.top, event_row = EVENT_ROW
    row = view.box.height if (column >= view.box.width) | dead else min(row, view.box.height)
    row = event_row if event else row
    return <uint32_t>row * view.pitch + column


cdef inline always_inline_void locate(
    View view, Py_ssize_t count, const coord *xs, const coord *ys, const uint32_t *heats,
    unaliased spots,
) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(count):  # vectorised
        (<uint32_t *>spots)[i] = spot_of(&view, pixel_of(xs[i]), pixel_of(ys[i]), heats[i] == 0, 0)


cdef inline Pen pen_for(
    const Target *target, Ink ink, bint sorting, bint prefetching, bint all_seen, size_t first,
    const uint32_t *nowhere,
) noexcept nogil:
    """The unseen are stored in `nowhere`."""
    cdef Pen pen
    pen.ink, pen.sorting, pen.prefetching, pen.all_seen = ink, sorting, prefetching, all_seen
    pen.pixels, pen.limit, pen.step = target.pixels, target.limit, step_of(&target.pixels, ink)
    pen.first, pen.data = first, <size_t>target.pixels.data + first * pen.step
    pen.unseen, pen.bands = (<size_t>nowhere - pen.data) // pen.step, target.bands
    pen.words, pen.shift = target.bands.words if sorting else NULL, 0
    if sorting:
        pen.shift = target.bands.shift
    return pen


cdef inline always_inline_void draw_spot(
    const Pen *pen, size_t spot, bint seen, const uint32_t *heat
) noexcept nogil:
    if pen.sorting:
        spot = pen.first + spot if pen.all_seen else min(spot, pen.limit)
        append(pen.bands, pen.words, pen.shift, spot, index_of(heat), seen)
    elif seen or pen.ink < SET_BYTES:  # Strided bytes would not all land in one word.
        spot = spot if seen else pen.unseen
        put(&pen.pixels, pen.ink, <uint8_t *>(pen.data + spot * pen.step), index_of(heat))


cdef inline void draw_points(
    const Target *target, const coord *xs, const Columns *block, Py_ssize_t count
) noexcept nogil:
    """Each common ink has a loop of its own."""
    if target.bands != NULL:
        store_points(target, target.ink, True, False, xs, block, count)
    elif target.ink == SET_WORD and target.prefetching:
        store_points(target, SET_WORD, False, True, xs, block, count)
    elif target.ink == SET_WORD:
        store_points(target, SET_WORD, False, False, xs, block, count)
    elif target.ink == ADD_WORD:
        store_points(target, ADD_WORD, False, True, xs, block, count)
    elif target.ink == OVER_WORD:
        store_points(target, OVER_WORD, False, True, xs, block, count)
    elif target.ink == SET_INDEX:
        store_points(target, SET_INDEX, False, False, xs, block, count)
    else:
        store_points(target, target.ink, False, False, xs, block, count)


cdef inline always_inline_void store_points(
    const Target *target, Ink ink, bint sorting, bint prefetching, const coord *xs,
    const Columns *block, Py_ssize_t count,
) noexcept nogil:
    """Spots are found a few groups before they are stored, so that the CPU does both at once."""
    cdef uint32_t spots[BLOCK + FETCH_AHEAD]
    cdef const coord *ys = <const coord *>block.y
    cdef const uint32_t *heats = block.heat
    cdef uint32_t nowhere = target.pixels.opaque
    cdef View view = target.view
    cdef Pen pen = pen_for(target, ink, sorting, prefetching, False, 0, &nowhere)
    cdef Py_ssize_t i, k, found = min(count, FETCH_AHEAD + GROUP + count % GROUP)
    locate(view, found, xs, ys, heats, spots)
    if prefetching:
        for i in range(FETCH_AHEAD):
            spots[count + i] = 0
            prefetch(<void *>(pen.data + spots[i] * pen.step), 1)
    for i in range(0, count - 3, 4):  # Four at a time, so that the loop is unrolled.
        if i % GROUP == 0 and found < count:
            locate(view, GROUP, xs + found, ys + found, heats + found, spots + found)
            found += GROUP
        for k in range(i, i + 4):
            if prefetching:
                prefetch(<void *>(pen.data + spots[k + FETCH_AHEAD] * pen.step), 1)
            draw_spot(&pen, spots[k], spots[k] < pen.limit, heats + k)
    for k in range(count - count % 4, count):
        draw_spot(&pen, spots[k], spots[k] < pen.limit, heats + k)


cdef inline void draw_plainly(
    const Target *target, const coord *xs, const Columns *block, Py_ssize_t count
) noexcept nogil:
    """What the rungs before `vector_draw` do: test each particle, and store a 32-bit pixel."""
    cdef const coord *ys = <coord *>block.y
    cdef const uint32_t *heats = block.heat
    cdef const uint32_t *colors = target.pixels.colors
    cdef uint32_t *words = <uint32_t *>target.pixels.data
    cdef View view = target.view
    cdef uint16_t column, row
    cdef Py_ssize_t i
    for i in range(count):
        column, row = pixel_of(xs[i]) - view.box.left, pixel_of(ys[i]) - view.box.top
        if heats[i] and column < view.box.width and row < view.box.height:
            words[<size_t>row * view.pitch + column] = colors[index_of(heats + i)]


cdef inline size_t typical_area(
    const Target *target, const coord *xs, const Columns *pool, Py_ssize_t used
) noexcept nogil:
    """How many pixels a run of consecutive particles is spread over, from a few samples."""
    cdef uint32_t spots[SAMPLE_LENGTH]
    cdef uint32_t spot, column, first, last, left, right, pitch = target.view.pitch
    cdef const coord *ys = <const coord *>pool.y
    cdef size_t total = 0
    cdef Py_ssize_t sample, start
    for sample in range(SAMPLES):
        start = (used - SAMPLE_LENGTH) * (2 * sample + 1) // (2 * SAMPLES)
        locate(target.view, SAMPLE_LENGTH, xs + start, ys + start, pool.heat + start, spots)
        first, last, left, right = target.limit, 0, pitch, 0
        for spot in spots:
            if spot < target.limit:
                column = spot % pitch
                first, last = min(first, spot), max(last, spot)
                left, right = min(left, column), max(right, column)
        if first < last:
            total += <size_t>((last - first) // pitch) * (right - left)
    return total // SAMPLES

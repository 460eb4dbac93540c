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
    FETCH_AHEAD = 32  # particles
    SAMPLES = 8
    SAMPLE_LENGTH = 32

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


cdef inline bint set_view(Target *target, int left, int top) noexcept:
    """Return whether spots can address the target: its rows must be whole pixels apart."""
    cdef const Pixels *pixels = &target.pixels
    if pixels.pixel_stride <= 0 or pixels.row_stride % pixels.pixel_stride:
        return False
    cdef Py_ssize_t pitch = pixels.row_stride // pixels.pixel_stride
    target.view.box = Box(<uint16_t>left, <uint16_t>top, pixels.width, pixels.height)
    target.view.pitch, target.limit = <uint16_t>pitch, pitch * pixels.height
    return max(pixels.width, 2) <= pitch <= UINT16_MAX


cdef inline always_inline_void locate(
    View view, Py_ssize_t count, const coord *xs, const coord *ys, const uint32_t *heats,
    unaliased spots,
) noexcept nogil:
    """A particle that is dead or out of view gets a spot in the row after the last."""
    cdef uint16_t column, row, past = view.box.height
    cdef Py_ssize_t i
    for i in range(count):  # vectorised
        column, row = pixel_of(xs[i]) - view.box.left, pixel_of(ys[i]) - view.box.top
        row = past if (column >= view.box.width) | (heats[i] == 0) else min(row, past)
        (<uint32_t *>spots)[i] = <uint32_t>row * view.pitch + column


cdef inline void draw_points(
    const Target *target, const coord *xs, const Columns *block, Py_ssize_t count
) noexcept nogil:
    """Each common ink has a loop of its own."""
    cdef uint32_t spots[BLOCK + FETCH_AHEAD]
    cdef const uint32_t *heats = block.heat
    locate(target.view, count, xs, <const coord *>block.y, heats, spots)
    if target.bands != NULL:
        sort_points(target, spots, heats, count)
    elif target.ink == SET_WORD and target.prefetching:
        store_points(target, SET_WORD, True, spots, heats, count)
    elif target.ink == SET_WORD:
        store_points(target, SET_WORD, False, spots, heats, count)
    elif target.ink == ADD_WORD:
        store_points(target, ADD_WORD, True, spots, heats, count)
    elif target.ink == OVER_WORD:
        store_points(target, OVER_WORD, True, spots, heats, count)
    elif target.ink == SET_INDEX:
        store_points(target, SET_INDEX, False, spots, heats, count)
    else:
        store_points(target, target.ink, False, spots, heats, count)


cdef inline always_inline_void store_points(
    const Target *target, Ink ink, bint prefetching, uint32_t *spots, const uint32_t *heats,
    Py_ssize_t count,
) noexcept nogil:
    # Copies, which the compiler can keep in registers because no store could reach them.
    cdef Pixels pixels = target.pixels
    cdef size_t limit = target.limit, step = step_of(&pixels, ink), data = <size_t>pixels.data
    # The unseen are stored here, since a branch on them could not be predicted.
    cdef uint32_t nowhere = pixels.opaque
    cdef size_t spot, unseen = (<size_t>&nowhere - data) // step
    cdef Py_ssize_t i, k
    if prefetching:
        for i in range(FETCH_AHEAD):
            spots[count + i] = 0
            prefetch(<void *>(data + spots[i] * step), 1)
    for i in range(0, count - 3, 4):  # Four at a time by hand, since no compiler is sure to.
        for k in range(i, i + 4):
            if prefetching:
                prefetch(<void *>(data + spots[k + FETCH_AHEAD] * step), 1)
            spot = spots[k] if spots[k] < limit else unseen
            if ink < SET_BYTES or spots[k] < limit:  # Strided bytes would not fit in one word.
                put(&pixels, ink, <uint8_t *>(data + spot * step), index_of(heats + k))
    for i in range(count - count % 4, count):
        if spots[i] < limit:
            put(&pixels, ink, pixels.data + spots[i] * step, index_of(heats + i))


cdef inline void sort_points(
    const Target *target, const uint32_t *spots, const uint32_t *heats, Py_ssize_t count
) noexcept nogil:
    cdef Bands *bands = target.bands
    cdef uint32_t *words = bands.words
    cdef uint32_t shift = bands.shift, limit = target.limit
    cdef Py_ssize_t i
    for i in range(count):
        append(bands, words, shift, min(spots[i], limit), index_of(heats + i), spots[i] < limit)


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

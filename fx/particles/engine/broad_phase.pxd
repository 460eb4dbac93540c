# Finding the few particles of a block whose move may have met something. Only those go to
# `collide`, so the loops that move the rest need no branch.

from libc.math cimport floor, floorf
from libc.stdint cimport int16_t, int32_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from fx.core.compiler cimport always_inline_void, trailing_zeros
from fx.particles.physics cimport POSITION_BITS, X, Y, Bounds, Box, Constants, Grid, number
from fx.particles.pool cimport BLOCK

cdef enum:
    # Added to a whole float32 of magnitude under 2**22, this leaves the integer in the low bits.
    INTEGER_MAGIC = 3 << 22
    INTEGER_MAGIC_BITS = 0x4B400000
    WORD_FLAGS = 64
    USUAL_FLAGGED = 3  # among WORD_FLAGS

ctypedef fused lane:
    int16_t
    int32_t

cdef struct Flagged:
    uint8_t flags[BLOCK]  # 1 for each particle that needs a closer look
    uint16_t indices[BLOCK + 1]
    Py_ssize_t count


cdef inline int32_t whole_pixel(number place) noexcept nogil:
    """It is right for live particles. Unlike a cast, it is defined however far the dead drift."""
    cdef float whole
    cdef double furthest = 2e9
    cdef int32_t bits
    if number is int32_t:
        return place >> POSITION_BITS
    elif number is float:
        whole = floorf(place) + <float>INTEGER_MAGIC
        memcpy(&bits, &whole, sizeof(bits))
        return bits - INTEGER_MAGIC_BITS
    else:
        return <int32_t>floor(min(max(place, -furthest), furthest))


cdef inline bint is_off(uint16_t first, uint16_t count, int32_t place) noexcept nogil:
    """Whether a place is in none of `count` pixels, from the pixel `first` on."""
    return <uint16_t>(whole_pixel(place) - first) >= count


cdef inline bint is_outside(Bounds bounds, Box pixels, number x, number y) noexcept nogil:
    """Fixed point tests only the upper halves, which fit twice as many to an instruction."""
    if number is int32_t:
        return is_off(pixels.left, pixels.width, x) | is_off(pixels.top, pixels.height, y)
    else:
        return (
            (x < <number>bounds.low[X]) | (x >= <number>bounds.high[X])
            | (y < <number>bounds.low[Y]) | (y >= <number>bounds.high[Y])
        )


cdef inline lane cell_of(
    lane zero, const Grid *grid, int axis, number place, double pixel
) noexcept nogil:
    cdef lane whole, offset = grid.pixel_offset[axis]
    cdef lane first = -offset, last = grid.last_pixel[axis] - offset
    if number is double:
        whole = whole_pixel(<double>(place * pixel))
    else:
        whole = whole_pixel(place)
    whole = min(max(whole, first), last) + offset
    if lane is int16_t:
        return <uint32_t><uint16_t>whole * grid.reciprocal >> grid.reciprocal_bits
    else:
        return <int32_t>(<float>whole * grid.cells_per_pixel)


cdef inline always_inline_void find_spans(
    lane zero, const Constants *c, int axis, const number *starts, const number *ends,
    Py_ssize_t count, lane *spans,
) noexcept nogil:
    """Set twice the lower cell of each move, plus 1 if it crosses into the next. One that crosses
    more gets -1."""
    cdef Grid grid = c.grid
    cdef double pixel = c.pixel
    cdef lane first, last, lower, crossed, span, one = 1, long_move = -1
    cdef Py_ssize_t i
    for i in range(count):  # vectorised
        first = cell_of(zero, &grid, axis, starts[i], pixel)
        last = cell_of(zero, &grid, axis, ends[i], pixel)
        lower = min(first, last)
        crossed = max(first, last) - lower
        span = lower + lower + crossed
        spans[i] = long_move if crossed > one else span


cdef inline always_inline_void look_up_cells(
    lane zero, const Constants *c, const number *from_x, const number *from_y, const number *x,
    const number *y, Py_ssize_t count, uint8_t *near,
) noexcept nogil:
    cdef lane across[BLOCK]
    cdef lane down[BLOCK]
    cdef uint32_t places[BLOCK]
    cdef lane row_length = 2 * c.grid.cells[X], either
    cdef uint32_t place, long_move = 4 * c.grid.cells[X] * c.grid.cells[Y] - 1
    cdef const uint8_t *table = c.grid.near
    cdef Py_ssize_t i, k
    find_spans(zero, c, X, from_x, x, count, &across[0])
    find_spans(zero, c, Y, from_y, y, count, &down[0])
    for i in range(count):
        either, place = across[i] | down[i], down[i] * row_length + across[i]
        places[i] = long_move if either < zero else place
    for i in range(0, count - 3, 4):  # Four at a time, so that the loop is unrolled.
        for k in range(i, i + 4):
            near[k] = table[places[k]]
    for k in range(count - count % 4, count):
        near[k] = table[places[k]]


cdef inline void flag_near_tiles(
    const Constants *c, const number *from_x, const number *from_y, const number *x,
    const number *y, const uint32_t *coolings, Py_ssize_t count, uint8_t *flags,
) noexcept nogil:
    """Also flag each live move whose first and last cells span a solid, or are not neighbours."""
    cdef uint8_t near[BLOCK]
    cdef Py_ssize_t i
    if c.grid.solid == NULL:
        return
    if number is not double and c.grid.reciprocal:  # Twice as many fit in a vector.
        look_up_cells(<int16_t>0, c, from_x, from_y, x, y, count, near)
    else:
        look_up_cells(<int32_t>0, c, from_x, from_y, x, y, count, near)
    for i in range(count):
        flags[i] |= near[i] & <uint8_t>coolings[i]  # Cooling is odd in the living.


cdef inline Py_ssize_t list_flagged(Flagged *flagged, Py_ssize_t count) noexcept nogil:
    """Fill `indices` from the flags of `count` particles, and return how many there are."""
    cdef uint64_t eight, bits, last_bit = 1ULL << WORD_FLAGS - 1
    cdef size_t bit, found = 0
    cdef Py_ssize_t _, word, start, group
    if count % WORD_FLAGS:
        memset(flagged.flags + count, 0, WORD_FLAGS - count % WORD_FLAGS)
    for word in range((count + WORD_FLAGS - 1) // WORD_FLAGS):
        start, bits = word * WORD_FLAGS, 0
        for group in range(8):  # Bit 8 * i + j is flag i of group j.
            memcpy(&eight, flagged.flags + start + 8 * group, 8)
            bits |= eight << group
        # The first few are taken whether they are there or not: a branch could not be predicted.
        while True:
            for _ in range(USUAL_FLAGGED):
                bit = trailing_zeros(bits | last_bit)
                flagged.indices[found] = start + bit % 8 * 8 + bit // 8
                found += bits != 0
                bits &= bits - 1
            if not bits:
                break
    flagged.count = found
    return found

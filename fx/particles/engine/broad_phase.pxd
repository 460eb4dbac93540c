# Finding the few particles of a block whose move may have met something. Only those go to
# `collide`, so the loops that move the rest need no branch.

from libc.math cimport floor, floorf
from libc.stdint cimport int32_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from fx.core.compiler cimport trailing_zeros
from fx.particles.physics cimport POSITION_BITS, X, Y, Bounds, Box, Constants, Grid, number
from fx.particles.pool cimport BLOCK

cdef enum:
    # Added to a whole float32 of magnitude under 2**22, this leaves the integer in the low bits.
    INTEGER_MAGIC = 3 << 22
    INTEGER_MAGIC_BITS = 0x4B400000
    WORD_FLAGS = 64
    USUAL_FLAGGED = 3  # among WORD_FLAGS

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


cdef inline int32_t cell_of(const Grid *grid, int axis, number place, double pixel) noexcept nogil:
    cdef int32_t whole, first = 0  # A literal would widen the comparison to 64 bits.
    if number is double:
        whole = whole_pixel(<double>(place * pixel))
    else:
        whole = whole_pixel(place)
    whole = min(max(<int32_t>(whole + grid.pixel_offset[axis]), first), grid.last_pixel[axis])
    return <int32_t>(<float>whole * grid.cells_per_pixel)


cdef inline void flag_near_tiles(
    const Constants *c, const number *from_x, const number *from_y, const number *x,
    const number *y, const uint32_t *coolings, Py_ssize_t count, uint8_t *flags,
) noexcept nogil:
    """Also flag each live move whose first and last cells span a solid, or are not neighbours."""
    if c.grid.solid == NULL:
        return
    cdef Grid grid = c.grid
    cdef double pixel = c.pixel
    cdef int32_t places[BLOCK]
    cdef uint8_t near[BLOCK]
    cdef int32_t first, last, crossed, place, row_length = 4 * grid.cells[X]
    cdef int32_t long_move = 4 * grid.cells[X] * grid.cells[Y] - 1, one = 1
    cdef Py_ssize_t i
    # An axis at a time, as short loops keep more in flight. A long move overshoots the table.
    for i in range(count):
        first, last = cell_of(&grid, X, from_x[i], pixel), cell_of(&grid, X, x[i], pixel)
        crossed = max(first, last) - min(first, last)
        places[i] = long_move if crossed > one else 4 * min(first, last) + crossed
    for i in range(count):
        first, last = cell_of(&grid, Y, from_y[i], pixel), cell_of(&grid, Y, y[i], pixel)
        crossed = max(first, last) - min(first, last)
        place = long_move if crossed > one else row_length * min(first, last) + 2 * crossed
        places[i] = min(<int32_t>(places[i] + place), long_move)
    for i in range(count):
        near[i] = grid.near[places[i]]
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

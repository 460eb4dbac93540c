# Linear interpolation across a row of cells in 16-bit fixed point, which is most of the pixels.
# These loops take pointers, since only a pointer can be declared `unaliased`.

from libc.limits cimport CHAR_BIT
from libc.stdint cimport uint8_t, uint16_t

from fx.blobs.kernels.formula cimport TOP_LEVEL, real
from fx.blobs.kernels.multilevel.layers cimport CELL, CELL_GRID
from fx.core.clamping cimport clamped
from fx.core.compiler cimport unaliased

cdef enum:
    # Nodes leave room to be multiplied by CELL, which brings the level into the top byte.
    FRACTION_BITS = 8 - CELL_GRID
    FULL = ((TOP_LEVEL + 1) << FRACTION_BITS) - 1

# What a cell needs.
cdef enum:
    SMOOTH = 0
    STRADDLING = 1  # an end of the range of levels
    SATURATED = 2
    OPEN = 3  # It has its floats, and is listed in `Band.opened`.


cdef inline void quantise(unaliased out, const real *nodes, Py_ssize_t count) noexcept nogil:
    """One unit is added, to offset what this and the halvings round off."""
    cdef float scale = 1 << FRACTION_BITS, unit = 1
    cdef Py_ssize_t i
    for i in range(count):
        (<uint16_t *>out)[i] = <uint16_t>clamped(<float>nodes[i] * scale + unit, FULL)


cdef inline void halve_steps(
    unaliased out, const uint16_t *values, Py_ssize_t steps
) noexcept nogil:
    """Put the mean between each two values."""
    cdef uint16_t left, right
    cdef Py_ssize_t i
    for i in range(steps):
        left, right = values[i], values[i + 1]  # Clang vectorises only if both loads come first.
        (<uint16_t *>out)[2 * i] = left
        (<uint16_t *>out)[2 * i + 1] = <uint16_t>(left + right) >> 1
    (<uint16_t *>out)[2 * steps] = values[steps]


cdef inline void spread_down(
    unaliased row0, unaliased row1, unaliased row2, unaliased row3,
    unaliased row4, unaliased row5, unaliased row6, unaliased row7,
    const uint16_t *above, const uint16_t *below, Py_ssize_t width,
) noexcept nogil:
    """All the rows in one pass, so that each pixel takes an addition and no load."""
    cdef uint16_t value, step
    cdef Py_ssize_t x
    for x in range(width):
        value, step = above[x] * CELL, below[x] - above[x]
        value = put_level(row0, x, value) + step
        value = put_level(row1, x, value) + step
        value = put_level(row2, x, value) + step
        value = put_level(row3, x, value) + step
        value = put_level(row4, x, value) + step
        value = put_level(row5, x, value) + step
        value = put_level(row6, x, value) + step
        put_level(row7, x, value)


cdef inline uint16_t put_level(void *row, Py_ssize_t x, uint16_t value) noexcept nogil:
    (<uint8_t *>row)[x] = value >> CHAR_BIT
    return value


cdef inline void classify(
    unaliased states, const uint16_t *above, const uint16_t *below, Py_ssize_t cells
) noexcept nogil:
    """Clamped corners interpolate rightly only if all four were clamped alike, or none was."""
    cdef uint16_t low, high, full = FULL, dark = 0
    cdef uint8_t state
    cdef Py_ssize_t i
    for i in range(cells):
        low = min(min(above[i], above[i + 1]), min(below[i], below[i + 1]))
        high = max(max(above[i], above[i + 1]), max(below[i], below[i + 1]))
        state = STRADDLING if (high == full) | ((low == dark) & (high != dark)) else SMOOTH
        (<uint8_t *>states)[i] = SATURATED if low == full else state

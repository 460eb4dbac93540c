# The multilevel technique's last step, from grid 0 to pixels, one band of 4x4 cells at a time.
# Most cells are interpolated in 8.8 fixed point. Those near a charge, or across the edge of the
# range of levels, are then done again in floats.

from libc.math cimport ceil, floor
from libc.stdint cimport int32_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.stdlib cimport abs
from libc.string cimport memcpy

from fx.blobs.kernels.formula cimport clamped, real, root
from fx.blobs.kernels.multilevel.grids cimport Softening
from fx.blobs.kernels.multilevel.radii cimport CELL
from fx.core.compiler cimport always_inline_void, four_floats, trailing_zeros, unaliased

cdef enum:
    AREA = CELL * CELL
    # The near part of a unit charge on a whole pixel, tabulated by abs(dy) and dx + TABLE_REACH.
    TABLE_RADIUS = 92
    TABLE_REACH = TABLE_RADIUS + CELL
    TABLE_WIDTH = 2 * TABLE_REACH + CELL

# What a cell needs. An OPEN one has its floats, and is listed in `Band.opened`.
cdef enum:
    SMOOTH = 0
    STRADDLING = 1
    SATURATED = 2
    OPEN = 4

cdef struct Band:
    int cells, open_count
    const void *above  # grid 0's nodes along the band's top and bottom
    const void *below
    uint8_t *states
    int32_t *opened
    # For each of a cell's pixels: x, then y, then x / CELL, then y / CELL.
    const void *offsets


cdef inline void quantise(unaliased out, const real *nodes, Py_ssize_t count) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(count):
        (<uint16_t *>out)[i] = <uint16_t>clamped(nodes[i] * <real>256, 65535)


cdef inline void spread_along(
    unaliased out, const uint16_t *nodes, Py_ssize_t cells
) noexcept nogil:
    """Leaves the pixels a quarter of their size, which is one step of `spread_down`."""
    cdef uint16_t value, step
    cdef Py_ssize_t i, k
    for i in range(cells):
        value, step = nodes[i], (nodes[i + 1] >> 2) - (nodes[i] >> 2)
        for k in range(CELL):
            (<uint16_t *>out)[CELL * i + k] = value >> 2
            value += step


cdef inline void spread_down(
    unaliased first, unaliased second, unaliased third, unaliased fourth,
    const uint16_t *above, const uint16_t *below, Py_ssize_t count,
) noexcept nogil:
    cdef uint16_t value, step
    cdef Py_ssize_t x
    for x in range(count):
        value, step = above[x] << 2, below[x] - above[x]
        (<uint8_t *>first)[x] = value >> 8
        value += step
        (<uint8_t *>second)[x] = value >> 8
        value += step
        (<uint8_t *>third)[x] = value >> 8
        value += step
        (<uint8_t *>fourth)[x] = value >> 8


cdef inline void classify(
    unaliased states, const uint16_t *above, const uint16_t *below, Py_ssize_t cells,
    uint8_t saturated,
) noexcept nogil:
    cdef uint16_t low, high
    cdef uint8_t flat, full, empty
    cdef Py_ssize_t i
    for i in range(cells):
        low = min(min(above[i], above[i + 1]), min(below[i], below[i + 1]))
        high = max(max(above[i], above[i + 1]), max(below[i], below[i + 1]))
        flat, full, empty = low == high, high == 65535, low == 0
        (<uint8_t *>states)[i] = (saturated if full else 0) if flat else full | empty


cdef inline always_inline_void open_cell(Band *band, real *floats, Py_ssize_t cell) noexcept nogil:
    cdef const real *above = <const real *>band.above + cell
    cdef const real *below = <const real *>band.below + cell
    cdef const real *across = <const real *>band.offsets + 2 * AREA
    cdef real corner = above[0], rightward = above[1] - above[0], downward = below[0] - above[0]
    cdef real twist = below[1] - below[0] - rightward
    band.states[cell] = OPEN
    band.opened[band.open_count] = cell
    band.open_count += 1
    fill_cell(floats + cell * AREA, across, corner, rightward, downward, twist)


cdef inline always_inline_void fill_cell(
    unaliased out, const real *across, real corner, real rightward, real downward, real twist
) noexcept nogil:
    cdef int k
    for k in range(AREA):
        (<real *>out)[k] = (
            corner + across[k] * rightward + across[AREA + k] * (downward + across[k] * twist)
        )


cdef inline void open_straddling(Band *band, real *floats) noexcept nogil:
    cdef uint64_t eight
    cdef int cell, first
    for first in range(0, band.cells, 8):
        memcpy(&eight, band.states + first, 8)
        eight &= 0x0101010101010101ULL
        while eight:
            cell = first + trailing_zeros(eight) // 8
            if cell < band.cells:
                open_cell(band, floats, cell)
            eight &= eight - 1


cdef inline real near_part(real square, real radius2, real level, real slope) noexcept nogil:
    """What softening takes from a unit charge at this squared distance."""
    cdef real unit = 1, zero = 0
    cdef real value = unit / root(square)
    value = (value if value < unit else unit) - (level + slope * square)
    return value if square < radius2 else zero


cdef inline void tabulate_near(float *table, const Softening *softening) noexcept nogil:
    cdef float radius2 = softening.radius**2, level = softening.terms[0], slope = softening.terms[1]
    cdef int dx, dy, reach = <int>softening.radius + CELL
    cdef float *row
    for dy in range(reach):
        row = table + dy * TABLE_WIDTH + TABLE_REACH
        for dx in range(-reach, reach + 1):
            row[dx] = near_part(<float>(dx * dx + dy * dy), radius2, level, slope)


cdef inline void stamp_near(
    Band *band, real *floats, double x, double y, real strength, const Softening *softening,
    const float *table,
) noexcept nogil:
    """Add the near part of a charge at (x, y) from the band's corner. `table` may be NULL."""
    cdef double gap = max(-y, y - (CELL - 1), 0.0), radius2 = softening.radius * softening.radius
    if gap * gap >= radius2:
        return
    cdef double chord = root(radius2 - gap * gap)
    cdef double left = max(ceil((x - chord - (CELL - 1)) / CELL), 0.0)
    cdef double right = min(floor((x + chord) / CELL), band.cells - 1.0)
    if left > right:
        return
    cdef const float *rows[CELL]
    cdef const real *offsets = <const real *>band.offsets
    cdef real level = softening.terms[0], slope = softening.terms[1]
    cdef Py_ssize_t k, cell
    if table != NULL:
        for k in range(CELL):
            rows[k] = table + abs(<int>k - <int>y) * TABLE_WIDTH + TABLE_REACH - <int>x
    for cell in range(<int>left, <int>right + 1):
        if band.states[cell] == SATURATED:
            continue
        if band.states[cell] == SMOOTH:
            open_cell(band, floats, cell)
        if sizeof(real) == sizeof(float) and table != NULL:
            add_from_table(<float *>floats + cell * AREA, rows, cell * CELL, strength)
        else:
            add_computed(
                floats + cell * AREA, offsets, <real>(x - cell * CELL), <real>y, strength,
                <real>radius2, level, slope,
            )


cdef inline always_inline_void add_from_table(
    float *out, const float **rows, Py_ssize_t x, float strength
) noexcept nogil:
    cdef four_floats sums, part  # Compilers do not vectorise runs this short by themselves.
    cdef Py_ssize_t row
    for row in range(CELL):
        memcpy(&sums, out + row * CELL, sizeof(sums))
        memcpy(&part, rows[row] + x, sizeof(part))
        sums = sums + part * strength
        memcpy(out + row * CELL, &sums, sizeof(sums))


cdef inline always_inline_void add_computed(
    unaliased out, const real *offsets, real x, real y, real strength, real radius2,
    real level, real slope,
) noexcept nogil:
    cdef real dx, dy
    cdef int k
    for k in range(AREA):
        dx, dy = offsets[k] - x, offsets[AREA + k] - y
        (<real *>out)[k] += strength * near_part(dx * dx + dy * dy, radius2, level, slope)


cdef inline void close_cells(Band *band, const real *floats, uint8_t **rows) noexcept nogil:
    cdef uint8_t levels[AREA]
    cdef const real *values
    cdef Py_ssize_t i, k, cell
    for i in range(band.open_count):
        cell = band.opened[i]
        values = floats + cell * AREA
        for k in range(AREA):
            levels[k] = <uint8_t>clamped(values[k], 255)
        for k in range(CELL):
            memcpy(rows[k] + cell * CELL, levels + k * CELL, sizeof(uint32_t))
    band.open_count = 0

# distutils: extra_compile_args = -ffp-contract=fast
"""Multilevel's bands: its finest grid is interpolated in 16 bits, and the near parts are added.

Where it can, the plan has them added as patches. Otherwise the cells near a charge, or across an
end of the range of levels, are opened: done again in floats, with the near parts added. A cell's
floats go by pointer, which lets them be copied to and from vectors whole.
"""

import numpy as np

cimport cython
from libc.limits cimport CHAR_BIT
from libc.math cimport ceil, floor, sqrt
from libc.stdint cimport int32_t, uint8_t, uint16_t
from libc.stdlib cimport abs
from libc.string cimport memchr, memcpy

from fx.blobs.kernels.formula cimport larger, real, root, smaller
from fx.blobs.kernels.multilevel.bands cimport Band
from fx.blobs.kernels.multilevel.fixed_point cimport (
    LARGEST,
    LEVEL_256,
    NODE_BITS,
    PIXEL_BITS,
    to_fixed,
)
from fx.blobs.kernels.multilevel.grids cimport LANES, Grid, add_scaled, copy_of, row_start
from fx.blobs.kernels.multilevel.groups cimport REMOTE, Groups, Span
from fx.blobs.kernels.multilevel.layers cimport CELL, CELL_GRID, MARGIN, NOTHING, TABULATED, Layer
from fx.blobs.kernels.multilevel.patches cimport Patches
from fx.blobs.kernels.multilevel.stamps cimport table_origin
from fx.blobs.kernels.multilevel.tiles cimport interpolate
from fx.blobs.kernels.multilevel.workspace cimport Workspace
from fx.core.compiler cimport HAS_GNU_EXTENSIONS, always_inline_void, four_floats, unaliased

cdef enum:
    AREA = CELL * CELL

# What a cell needs.
cdef enum:
    SMOOTH = 0
    STRADDLING = 1  # an end of the range of levels
    SATURATED = 2
    OPEN = 3  # It has its floats, and is listed in `opened`.

# Of each pixel in a cell. Loading these is quicker than working them out.
cdef float[AREA] COLUMN_OF = list(range(CELL)) * CELL
cdef float[AREA] ROW_OF = sorted(list(range(CELL)) * CELL)


@cython.final
cdef class GridBand(Band):
    cdef Workspace workspace
    cdef Groups groups
    cdef int thread, open_count
    # Where the grid's nodes along its top and bottom are, and the open cells' floats.
    cdef Py_ssize_t above, below, floats
    cdef uint8_t[::1] states
    cdef int32_t[::1] opened

    def __init__(self, Patches patches not None, Workspace workspace not None, int thread):
        super().__init__(patches)
        self.workspace, self.groups, self.thread = workspace, workspace.plan.groups, thread
        self.states = np.zeros(self.cells + 1, np.uint8)
        self.opened = np.zeros(self.cells, np.int32)

    @property
    def nbytes(self):
        return super().nbytes + self.states.nbytes + self.opened.nbytes

    cdef Py_ssize_t start_of(self, int row) noexcept nogil:
        cdef Grid grid = copy_of(&self.workspace.grids[<int>CELL_GRID], self.channel)
        return row_start(&grid, row + MARGIN) + MARGIN

    cdef void read_nodes(self, int row, uint16_t *nodes) noexcept nogil:
        cdef int most = LARGEST if self.workspace.plan.patched else LEVEL_256 - 1
        if self.workspace.in_doubles:
            quantise(nodes, &self.workspace.doubles[self.start_of(row)], self.cells + 1, most)
        else:
            quantise(nodes, &self.workspace.floats[self.start_of(row)], self.cells + 1, most)

    cdef void fill(self) noexcept nogil:
        interpolate(self)
        if self.workspace.plan.patched:
            return
        if self.workspace.in_doubles:
            redo_in_floats(self, self.workspace.doubles)
        else:
            redo_in_floats(self, self.workspace.floats)


cdef inline void quantise(
    unaliased out, const real *nodes, Py_ssize_t count, int most
) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(count):  # vectorised
        (<uint16_t *>out)[i] = to_fixed(<float>nodes[i], NODE_BITS, most)


cdef void redo_in_floats(GridBand band, real[::1] nodes) noexcept nogil:
    band.above, band.below = band.start_of(band.number), band.start_of(band.number + 1)
    band.floats = copy_of(&band.workspace.cells, band.thread).start
    classify(
        &band.states[0], &band.nodes[band.channel, 0, 0], &band.nodes[band.channel, 1, 0],
        band.cells,
    )
    open_straddling(band, nodes)
    # Negative charges first, since they can bring a saturated cell back into range.
    if band.charges.any_negative:
        add_near_parts(band, nodes, -1)
    add_near_parts(band, nodes, 1)
    close_cells(band, nodes)


cdef inline void classify(
    unaliased states, const uint16_t *above, const uint16_t *below, Py_ssize_t cells
) noexcept nogil:
    """Clamped corners interpolate rightly only if all four were clamped alike, or none was."""
    cdef uint16_t low, high, full = LEVEL_256 - 1, dark = 0
    cdef uint8_t state
    cdef Py_ssize_t i
    for i in range(cells):  # vectorised
        low = min(min(above[i], above[i + 1]), min(below[i], below[i + 1]))
        high = max(max(above[i], above[i + 1]), max(below[i], below[i + 1]))
        state = STRADDLING if (high == full) | ((low == dark) & (high != dark)) else SMOOTH
        (<uint8_t *>states)[i] = SATURATED if low == full else state


cdef inline void open_straddling(GridBand band, real[::1] nodes) noexcept nogil:
    cdef uint8_t *states = &band.states[0]
    cdef Py_ssize_t cell = 0
    states[band.cells] = STRADDLING  # ends the search
    while True:
        cell = <uint8_t *>memchr(states + cell, STRADDLING, band.cells + 1 - cell) - states
        if cell == band.cells:
            return
        open_cell(band, nodes, cell)


cdef inline always_inline_void open_cell(
    GridBand band, real[::1] nodes, Py_ssize_t cell
) noexcept nogil:
    band.states[cell] = OPEN
    band.opened[band.open_count] = cell
    band.open_count += 1
    fill_cell(
        &nodes[band.floats + cell * AREA], &nodes[band.above + cell], &nodes[band.below + cell]
    )


cdef inline always_inline_void fill_cell(
    real *out, const real *above, const real *below
) noexcept nogil:
    """Bilinear: the top row and the step down from it each change evenly along the row."""
    cdef real per_pixel = <real>1 / CELL, corner = above[0]
    cdef real rightward = (above[1] - corner) * per_pixel
    cdef real downward = (below[0] - corner) * per_pixel
    cdef real twist = ((below[1] - below[0]) * per_pixel - rightward) * per_pixel
    cdef real steps[CELL]
    cdef Py_ssize_t i, x
    for i in range(CELL // LANES):
        x = i * LANES
        ramp(out + x, corner + x * rightward, rightward)
        ramp(steps + x, downward + x * twist, twist)
    for i in range(CELL // LANES, AREA // LANES):
        x = i * LANES
        add_scaled(out + x, out + x - CELL, steps + x % CELL, <real>1)


cdef inline always_inline_void ramp(real *out, real first, real step) noexcept nogil:
    """LANES values. One vector of them, so that `add_scaled` can take it from a register."""
    cdef four_floats values
    cdef int i
    if real is float and HAS_GNU_EXTENSIONS:
        memcpy(&values, COLUMN_OF, sizeof(values))
        values = values * step + first
        memcpy(out, &values, sizeof(values))
    else:
        for i in range(LANES):
            out[i] = first + i * step


cdef inline void add_near_parts(GridBand band, real[::1] nodes, int sign) noexcept nogil:
    cdef const Layer *layer
    cdef double top = band.number * CELL, strength
    cdef Span span
    cdef int group, place, i
    for group in range(REMOTE):
        layer = &band.workspace.plan.layers[group][0]
        if layer.method == NOTHING:
            continue
        span = band.groups.between(group, top - layer.reach, top + CELL + layer.reach)
        for place in range(span.first, span.end):
            i = band.groups.order[place]
            strength = band.charges.weights[band.channel, i]
            if strength * sign > 0:
                add_near_part(
                    band, nodes, layer, &band.workspace.layer_memory[group][0].table,
                    band.charges.xs[i], band.charges.ys[i] - top, <real>strength,
                )


cdef inline always_inline_void add_near_part(
    GridBand band, real[::1] nodes, const Layer *layer, const Grid *table,
    double x, double y, real strength,
) noexcept nogil:
    """Of a charge at (x, y) from the band's corner."""
    cdef double gap = max(-y, y - (CELL - 1), 0.0)
    if gap >= layer.reach:
        return
    cdef double chord = sqrt(layer.reach * layer.reach - gap * gap)
    cdef double left = max(ceil((x - chord - (CELL - 1)) / CELL), 0.0)
    cdef double right = min(floor((x + chord) / CELL), band.cells - 1.0)
    if left > right:
        return
    cdef Py_ssize_t cell, row
    cdef const real *sources[CELL]
    cdef bint tabulated = layer.method == TABULATED
    cdef real *floats
    if tabulated:
        for row in range(CELL):
            sources[row] = &nodes[table_origin(table, 0) + abs(<int>row - <int>y) * table.stride]
    for cell in range(<Py_ssize_t>left, <Py_ssize_t>right + 1):
        if band.states[cell] == SATURATED and strength > 0:
            continue
        if band.states[cell] != OPEN:
            open_cell(band, nodes, cell)
        floats = &nodes[band.floats + cell * AREA]
        if tabulated:
            add_from_table(floats, sources, cell * CELL - <int>x, strength)
        else:
            add_computed(floats, layer, <real>(x - cell * CELL), <real>y, strength)


cdef inline always_inline_void add_from_table(
    real *out, const real **sources, Py_ssize_t dx, real strength
) noexcept nogil:
    cdef real *sums
    cdef Py_ssize_t y, x
    for y in range(CELL):
        for x in range(CELL // LANES):
            sums = out + y * CELL + x * LANES
            add_scaled(sums, sums, sources[y] + dx + x * LANES, strength)


cdef inline always_inline_void add_computed(
    unaliased out, const Layer *layer, real x, real y, real strength
) noexcept nogil:
    cdef real reach2 = <real>layer.reach**2, slope = <real>(strength * layer.outer.terms[1])
    cdef real at_reach = strength / root(reach2), one = 1, dx, dy, square
    cdef Py_ssize_t i
    for i in range(AREA):  # vectorised
        dx, dy = COLUMN_OF[i] - x, ROW_OF[i] - y
        square = smaller(dx * dx + dy * dy, reach2)
        (<real *>out)[i] += (
            strength / root(larger(square, one)) - at_reach - slope * (reach2 - square)
        )


cdef inline void close_cells(GridBand band, real[::1] nodes) noexcept nogil:
    cdef uint8_t levels[AREA]
    cdef uint8_t *rows = band.out
    cdef Py_ssize_t place, i, cell, floats, stride = band.out_stride
    for place in range(band.open_count):
        cell = band.opened[place]
        floats = band.floats + cell * AREA
        for i in range(AREA):  # vectorised
            levels[i] = to_fixed(<float>nodes[floats + i], PIXEL_BITS, LARGEST) >> CHAR_BIT
        for i in range(CELL):
            memcpy(rows + i * stride + cell * CELL, levels + i * CELL, CELL)
    band.open_count = 0

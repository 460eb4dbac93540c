# distutils: extra_compile_args = -ffp-contract=fast
"""From the cells' grid to pixels, one band of CELL rows at a time.

Most cells are interpolated in 16-bit fixed point. Those near a charge, or across an end of the
range of levels, are then opened: done again in floats, with the near parts added. A cell's floats
go by pointer, which lets them be copied to and from vectors whole.
"""

import numpy as np

cimport cython
from cpython.object cimport PyObject
from cpython.sequence cimport PySequence_Fast_ITEMS
from cython.parallel cimport prange, threadid
from libc.math cimport ceil, floor, sqrt
from libc.stdint cimport int32_t, uint8_t, uint16_t
from libc.stdlib cimport abs
from libc.string cimport memchr, memcpy

from fx.blobs.charges cimport Charges
from fx.blobs.kernels.formula cimport TOP_LEVEL, real, root
from fx.blobs.kernels.multilevel.fixed_point cimport (
    OPEN,
    SATURATED,
    STRADDLING,
    classify,
    halve_steps,
    quantise,
    spread_down,
)
from fx.blobs.kernels.multilevel.grids cimport LANES, Grid, add_scaled, copy_of, row_start
from fx.blobs.kernels.multilevel.groups cimport REMOTE, Groups, Places
from fx.blobs.kernels.multilevel.layers cimport CELL, CELL_GRID, MARGIN, NOTHING, TABULATED, Layer
from fx.blobs.kernels.multilevel.stamps cimport table_origin
from fx.blobs.kernels.multilevel.workspace cimport Workspace
from fx.blobs.paint cimport paint_row
from fx.core.canvas cimport Canvas, Pixels
from fx.core.clamping cimport clamped
from fx.core.compiler cimport HAS_GNU_EXTENSIONS, always_inline_void, four_floats, unaliased

cdef enum:
    AREA = CELL * CELL
    BANDS_PER_TURN = 16  # that a thread takes

# Of each pixel in a cell. Loading these is quicker than working them out.
cdef float[AREA] COLUMN_OF = list(range(CELL)) * CELL
cdef float[AREA] ROW_OF = sorted(list(range(CELL)) * CELL)


@cython.final
cdef class Cells:
    cdef Workspace workspace
    cdef list bands

    def __cinit__(self, Workspace workspace not None):
        self.workspace = workspace
        self.bands = [Band(workspace, thread) for thread in range(workspace.threads)]

    @property
    def nbytes(self):
        return sum([band.nbytes for band in self.bands])

    def draw(self, Canvas canvas not None, int threads):
        cdef const Pixels *pixels = &canvas.pixels
        cdef PyObject **bands = PySequence_Fast_ITEMS(self.bands)  # A list would need the GIL.
        cdef int top = pixels.top // CELL, end = (pixels.top + pixels.height + CELL - 1) // CELL
        cdef int first, turn, turns = (end - top + BANDS_PER_TURN - 1) // BANDS_PER_TURN
        if threads == 1:
            with nogil:
                (<Band>bands[0]).draw(pixels, top, end)
            return
        for turn in prange(turns, nogil=True, num_threads=threads, schedule="dynamic"):
            first = top + turn * BANDS_PER_TURN
            (<Band>bands[threadid()]).draw(pixels, first, min(first + BANDS_PER_TURN, end))


@cython.final
cdef class Band:
    """The row of cells that one thread is working on."""

    cdef Workspace workspace
    cdef Charges charges
    cdef Groups groups
    cdef int thread, cells, number, channel, open_count
    # Where the grid's nodes along its top and bottom are, and the open cells' floats.
    cdef Py_ssize_t above, below, floats
    # By channel and parity of the row of nodes: those nodes in fixed point, and the same widened.
    cdef uint16_t[:, :, ::1] corners, edges
    cdef uint16_t[::1] halfway
    cdef uint8_t[::1] states
    cdef int32_t[::1] opened
    cdef uint8_t[:, :, ::1] levels

    def __cinit__(self, Workspace workspace not None, int thread):
        self.workspace, self.thread = workspace, thread
        self.charges, self.groups = workspace.plan.charges, workspace.plan.groups
        self.cells = (self.charges.width + CELL - 1) // CELL
        channels, width = self.charges.channels, self.cells * CELL
        self.corners = np.zeros((channels, 2, self.cells + 1), np.uint16)
        self.edges = np.zeros((channels, 2, width + CELL), np.uint16)
        self.halfway = np.zeros(width // 2 + 1, np.uint16)
        self.states = np.zeros(self.cells + 1, np.uint8)
        self.opened = np.zeros(self.cells, np.int32)
        self.levels = np.zeros((channels, CELL, width), np.uint8)

    @property
    def nbytes(self):
        held = [self.corners, self.edges, self.halfway, self.states, self.opened, self.levels]
        return sum([view.nbytes for view in held])

    cdef void draw(self, const Pixels *pixels, int first, int end) noexcept nogil:
        if self.workspace.in_doubles:
            draw_bands(self, self.workspace.doubles, pixels, first, end)
        else:
            draw_bands(self, self.workspace.floats, pixels, first, end)

    cdef void move_to(self, int number, int channel) noexcept nogil:
        cdef Grid grid = copy_of(&self.workspace.grids[<int>CELL_GRID], channel)
        self.number, self.channel = number, channel
        self.above = row_start(&grid, number + MARGIN) + MARGIN
        self.below = self.above + grid.stride
        self.floats = copy_of(&self.workspace.cells, self.thread).start


cdef void draw_bands(
    Band band, real[::1] nodes, const Pixels *pixels, int first, int end
) noexcept nogil:
    cdef int channels = band.charges.channels, number, channel, row
    cdef Py_ssize_t plane = band.levels.strides[0]
    for channel in range(channels):
        band.move_to(first - 1, channel)
        read_bottom_edge(band, nodes)
    for number in range(first, end):
        for channel in range(channels):
            band.move_to(number, channel)
            read_bottom_edge(band, nodes)
            interpolate(band)
            open_straddling(band, nodes)
            # Negative charges first, since they can bring a saturated cell back into range.
            if band.charges.any_negative:
                add_near_parts(band, nodes, -1)
            add_near_parts(band, nodes, 1)
            close_cells(band, nodes)
        for row in range(CELL):
            paint_row(pixels, number * CELL + row, &band.levels[0, row, 0], plane, channels)


cdef inline void read_bottom_edge(Band band, real[::1] nodes) noexcept nogil:
    """Each band's bottom edge is the next one's top."""
    cdef uint16_t *corners = &band.corners[band.channel, (band.number + 1) & 1, 0]
    cdef uint16_t *edge = &band.edges[band.channel, (band.number + 1) & 1, 0]
    quantise(corners, &nodes[band.below], band.cells + 1)
    halve_steps(edge, corners, band.cells)
    halve_steps(&band.halfway[0], edge, 2 * band.cells)
    halve_steps(edge, &band.halfway[0], 4 * band.cells)


cdef inline void interpolate(Band band) noexcept nogil:
    cdef int channel = band.channel, top = band.number & 1
    cdef uint8_t *rows = &band.levels[channel, 0, 0]
    cdef Py_ssize_t width = band.levels.shape[2]
    spread_down(
        rows, rows + width, rows + 2 * width, rows + 3 * width,
        rows + 4 * width, rows + 5 * width, rows + 6 * width, rows + 7 * width,
        &band.edges[channel, top, 0], &band.edges[channel, 1 - top, 0], width,
    )
    classify(
        &band.states[0], &band.corners[channel, top, 0], &band.corners[channel, 1 - top, 0],
        band.cells,
    )


cdef inline void open_straddling(Band band, real[::1] nodes) noexcept nogil:
    cdef uint8_t *states = &band.states[0]
    cdef Py_ssize_t cell = 0
    states[band.cells] = STRADDLING  # ends the search
    while True:
        cell = <uint8_t *>memchr(states + cell, STRADDLING, band.cells + 1 - cell) - states
        if cell == band.cells:
            return
        open_cell(band, nodes, cell)


cdef inline always_inline_void open_cell(
    Band band, real[::1] nodes, Py_ssize_t cell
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


cdef inline void add_near_parts(Band band, real[::1] nodes, int sign) noexcept nogil:
    cdef const Layer *layer
    cdef double top = band.number * CELL, strength
    cdef Places places
    cdef int group, place, i
    for group in range(REMOTE):
        layer = &band.workspace.plan.layers[group][0]
        if layer.method == NOTHING:
            continue
        places = band.groups.between(group, top - layer.reach, top + CELL + layer.reach)
        for place in range(places.first, places.end):
            i = band.groups.order[place]
            strength = band.charges.weights[band.channel, i]
            if strength * sign > 0:
                add_near_part(
                    band, nodes, layer, &band.workspace.aids[group][0].table,
                    band.charges.xs[i], band.charges.ys[i] - top, <real>strength,
                )


cdef inline always_inline_void add_near_part(
    Band band, real[::1] nodes, const Layer *layer, const Grid *table,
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
    cdef real level = <real>layer.outer.terms[0], slope = <real>layer.outer.terms[1]
    cdef real reach2 = <real>layer.reach**2, one = 1, zero = 0, dx, dy, square, value
    cdef Py_ssize_t i
    for i in range(AREA):
        dx, dy = COLUMN_OF[i] - x, ROW_OF[i] - y
        square = dx * dx + dy * dy
        value = one / root(square)
        value = (value if value < one else one) - level - slope * square
        (<real *>out)[i] += strength * (value if square < reach2 else zero)


cdef inline void close_cells(Band band, real[::1] nodes) noexcept nogil:
    cdef uint8_t levels[AREA]
    cdef uint8_t *rows = &band.levels[band.channel, 0, 0]
    cdef Py_ssize_t place, i, cell, floats, width = band.levels.shape[2]
    for place in range(band.open_count):
        cell = band.opened[place]
        floats = band.floats + cell * AREA
        for i in range(AREA):
            levels[i] = <uint8_t>clamped(<float>nodes[floats + i], TOP_LEVEL)
        for i in range(CELL):
            memcpy(rows + i * width + cell * CELL, levels + i * CELL, CELL)
    band.open_count = 0

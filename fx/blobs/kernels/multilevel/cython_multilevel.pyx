# distutils: extra_compile_args = -ffp-contract=fast
"""Blobs at a cost of pixels + charges.

1/r is split into a sharp near part and ever smoother far parts. Each is stamped on a grid twice as
coarse as the last, and the grids are upsampled and added from the coarsest down. Grid 0 and the
pixels are made a slab of rows at a time, so nothing frame-sized is held.
"""

import numpy as np

from fx.core.cpu import load_kernels

cimport cython
from cython.parallel cimport prange, threadid
from libc.stdint cimport int32_t, uint8_t, uint16_t
from libc.string cimport memset

from fx.blobs.kernels.multilevel.cells cimport (
    AREA,
    SATURATED,
    SMOOTH,
    TABLE_RADIUS,
    TABLE_REACH,
    TABLE_WIDTH,
    Band,
    classify,
    close_cells,
    open_straddling,
    quantise,
    spread_along,
    spread_down,
    stamp_near,
    tabulate_near,
)
from fx.blobs.charges cimport Charges
from fx.blobs.kernels.formula cimport real
from fx.blobs.kernels.multilevel.grids cimport LANES, Grid, Softening, soften, stamp, upsample
from fx.blobs.paint cimport levels_row, paint_row
from fx.blobs.kernels.multilevel.radii cimport CELL, GROUPS, MARGIN, MAX_GRIDS, Radii
from fx.core.team cimport Team
from fx.core.canvas cimport Canvas, Pixels

cdef enum:
    SLAB = 16  # bands of cells
    TOP_NODES = 320  # a grid this small is cheaper to evaluate whole than to split again

cdef double ROUNDING_BUDGET = 0.08  # The 16-bit steps take up to 0.03 more.

# One thread's memory. `nodes`, `fixed`, `wide` and `lines` have a part for each channel.
cdef struct Scratch:
    uint8_t *nodes
    uint8_t *floats
    uint16_t *fixed
    uint16_t *wide
    uint8_t *lines
    uint8_t *states
    int32_t *opened
    int32_t *near


@cython.final
cdef class Multilevel:
    cdef Charges charges
    cdef Radii radii
    cdef Team team
    cdef int grid_count, cells, itemsize
    cdef Py_ssize_t line, coarse_nodes
    cdef Grid grids[MAX_GRIDS]
    cdef Softening softenings[GROUPS][MAX_GRIDS]
    cdef double offsets[4 * AREA]
    cdef uint8_t[::1] coarse
    cdef uint8_t[:, ::1] scratch
    cdef float[::1] table
    cdef double table_radius
    cdef const float *near_tables[GROUPS]
    cdef object direct

    def __cinit__(self, Charges charges not None, Team team not None):
        self.charges, self.team = charges, team
        self.cells = (charges.width + CELL - 1) // CELL
        self.line = (self.cells // 16 + 1) * 16
        columns, rows = self.cells + 1 + MARGIN, (charges.height + CELL - 1) // CELL + 1 + MARGIN
        while True:
            stride = (columns // LANES + 2) * LANES
            spacing = CELL << self.grid_count
            self.grids[self.grid_count] = Grid(NULL, stride, spacing, columns, 0, rows - 1)
            self.coarse_nodes += stride * rows if self.grid_count else 0
            self.grid_count += 1
            if columns * rows <= TOP_NODES:
                break
            columns, rows = (columns + 1) // 2 + 3, (rows + 1) // 2 + 3
        self.radii = Radii(charges, self.grid_count)
        self.table = np.empty(TABLE_REACH * TABLE_WIDTH, np.float32)
        self.use_floats(4)

    @property
    def nbytes(self):
        held = self.coarse.nbytes + self.scratch.nbytes + self.table.nbytes + self.radii.nbytes
        return held + (0 if self.direct is None else self.direct.nbytes)

    def draw(self, Canvas canvas not None):
        cdef int group, grid
        cdef double rounding = 1e300
        if self.charges.total < 1e100:
            self.radii.choose()
            rounding = (self.charges.count / 2 + 64) * min(self.radii.magnitude, self.charges.swing)
        if rounding * 2.0**-53 > ROUNDING_BUDGET:
            # Strengths so large, or so nearly cancelling, that no grid of floats can hold them.
            if self.direct is None:
                rows = load_kernels("fx.blobs.kernels.rows.cython_direct")
                self.direct = rows.Direct(self.charges, self.team)
            self.direct.draw(canvas)
            return
        for group in range(GROUPS):
            for grid in range(self.grid_count):
                self.softenings[group][grid] = soften(self.radii.radius[group][grid], grid > 0)
        if rounding * 2.0**-24 < ROUNDING_BUDGET and self.charges.total < 1e12:
            self.use_floats(4)
            self.ready_table()
            draw_frame(self, <float *>&self.coarse[0], &canvas.pixels)
        else:
            self.use_floats(8)
            draw_frame(self, <double *>&self.coarse[0], &canvas.pixels)

    cdef void ready_table(self) noexcept:
        """Most charges are in group 0, and on whole pixels they all share one near part."""
        cdef const Softening *softening = &self.softenings[0][0]
        self.near_tables[0] = NULL
        if not self.charges.subpixel and softening.radius <= TABLE_RADIUS:
            self.near_tables[0] = &self.table[0]
            if softening.radius != self.table_radius:
                tabulate_near(&self.table[0], softening)
                self.table_radius = softening.radius

    cdef int use_floats(self, int itemsize) except -1:
        if itemsize == self.itemsize:
            return 0
        cdef Scratch unused
        needed = self.lay_out(NULL, &unused, itemsize)
        self.coarse, self.scratch = (
            np.zeros((self.coarse_nodes * self.charges.channels + 1) * itemsize, np.uint8),
            np.zeros((self.team.most, needed), np.uint8),
        )
        self.itemsize = itemsize
        cdef int k
        for k in range(4 * AREA):
            pixel = k % CELL if k // AREA % 2 == 0 else k % AREA // CELL
            if itemsize == 4:
                (<float *>self.offsets)[k] = pixel / (1.0 if k < 2 * AREA else CELL)
            else:
                self.offsets[k] = pixel / (1.0 if k < 2 * AREA else CELL)
        return 0

    cdef size_t lay_out(self, uint8_t *memory, Scratch *scratch, int itemsize) noexcept nogil:
        """Divide up a thread's memory, and return how much that takes."""
        cdef size_t start = <size_t>memory, end = start, channels = self.charges.channels
        scratch.floats = take(&end, self.line * AREA * itemsize)
        scratch.nodes = take(&end, channels * (SLAB + 1) * self.grids[0].stride * itemsize)
        scratch.fixed = <uint16_t *>take(&end, channels * 2 * self.line * 2)
        scratch.wide = <uint16_t *>take(&end, channels * 2 * self.line * CELL * 2)
        scratch.lines = take(&end, channels * self.line * AREA)
        scratch.states = take(&end, self.line)
        scratch.opened = <int32_t *>take(&end, self.line * 4)
        scratch.near = <int32_t *>take(&end, self.charges.count * 4)
        return end - start

    cdef Scratch scratch_of(self, int thread) noexcept nogil:
        cdef Scratch scratch
        self.lay_out(&self.scratch[thread, 0], &scratch, self.itemsize)
        return scratch

    cdef Grid coarse_grid(self, int grid, int channel) noexcept nogil:
        cdef Grid found = self.grids[grid]
        cdef Py_ssize_t start = channel * self.coarse_nodes
        cdef int finer
        for finer in range(1, grid):
            start += self.grids[finer].stride * (self.grids[finer].last + 1)
        found.nodes = &self.coarse[start * self.itemsize]
        return found


cdef inline uint8_t *take(size_t *end, size_t length) noexcept nogil:
    cdef size_t start = end[0]
    end[0] += (length + 63) // 64 * 64
    return <uint8_t *>start


cdef void draw_frame(Multilevel kernel, real *coarse, const Pixels *pixels) noexcept:
    cdef int top = pixels.top // CELL, bottom = (pixels.top + pixels.height + CELL - 1) // CELL
    cdef int slabs = (bottom - top + SLAB - 1) // SLAB, grid, part
    cdef double work = kernel.cells * (bottom - top) * 0.002 + kernel.charges.count * 2.0
    cdef int team = kernel.team.size_for(work * kernel.charges.channels)
    if team == 1:
        with nogil:
            for grid in range(kernel.grid_count - 1, 0, -1):
                fill_coarse(kernel, coarse, grid, 0, 1)
            for part in range(slabs):
                draw_slab(kernel, coarse, pixels, top + part * SLAB, bottom, 0)
        return
    for grid in range(kernel.grid_count - 1, 0, -1):
        if kernel.grids[grid].stride * kernel.grids[grid].last + 400 * kernel.charges.count < 20000:
            fill_coarse(kernel, coarse, grid, 0, 1)
            continue
        for part in prange(team, nogil=True, num_threads=team, schedule="static"):
            fill_coarse(kernel, coarse, grid, part, team)
    for part in prange(slabs, nogil=True, num_threads=team, schedule="guided"):
        draw_slab(kernel, coarse, pixels, top + part * SLAB, bottom, threadid())


cdef void fill_coarse(
    Multilevel kernel, real *_type, int index, int part, int parts
) noexcept nogil:
    cdef Grid grid
    cdef int channel, rows = kernel.grids[index].last + 1
    for channel in range(kernel.charges.channels):
        grid = kernel.coarse_grid(index, channel)
        grid.first, grid.last = rows * part // parts, rows * (part + 1) // parts - 1
        fill_grid(kernel, <real *>grid.nodes, &grid, index, channel, part)


cdef void fill_grid(
    Multilevel kernel, real *nodes, const Grid *grid, int index, int channel, int thread
) noexcept nogil:
    cdef bint is_top = index == kernel.grid_count - 1
    cdef const Softening *inner
    cdef Grid coarser
    cdef real strength
    cdef double x, y
    cdef double top = (grid.first - MARGIN) * grid.spacing
    cdef double bottom = (grid.last - MARGIN) * grid.spacing
    cdef int i
    if is_top:
        memset(
            nodes + grid.first * grid.stride, 0,
            (grid.last + 1 - grid.first) * grid.stride * sizeof(real),
        )
    else:
        coarser = kernel.coarse_grid(index + 1, channel)
        upsample(nodes, grid, &coarser, <real *>kernel.scratch_of(thread).floats)
    for i in range(kernel.charges.count):
        x, y = kernel.charges.xs[i], kernel.charges.ys[i]
        strength = <real>kernel.charges.weights[channel, i]
        inner = &kernel.softenings[kernel.radii.group_of[i]][index]
        if is_top:
            if strength:
                stamp(nodes, grid, x, y, strength, inner, NULL)
        elif max(top - y, y - bottom) < inner[1].radius and strength and inner.radius:
            stamp(nodes, grid, x, y, strength, inner, inner + 1)


cdef void draw_slab(
    Multilevel kernel, real *_type, const Pixels *pixels, int first, int end, int thread
) noexcept nogil:
    """Draw up to SLAB bands, from number `first` and before number `end`."""
    cdef Scratch scratch = kernel.scratch_of(thread)
    cdef int channels = kernel.charges.channels, cells = kernel.cells, last = min(first + SLAB, end)
    cdef Py_ssize_t line = kernel.line, plane = line * AREA
    cdef Grid grid = kernel.grids[0]
    cdef real *nodes[4]
    cdef uint8_t *rows[CELL]
    cdef uint16_t *fixed[2]
    cdef uint16_t *wide[2]
    cdef int i, k, channel, number, near_count = 0
    cdef uint8_t saturated = SATURATED
    cdef double y, radius
    grid.first, grid.last = first + MARGIN, last + MARGIN
    for channel in range(channels):
        nodes[channel] = <real *>scratch.nodes + (channel * (SLAB + 1) - grid.first) * grid.stride
        fill_grid(kernel, nodes[channel], &grid, 0, channel, thread)
        nodes[channel] += MARGIN * grid.stride + MARGIN
    for i in range(kernel.charges.count):
        y, radius = kernel.charges.ys[i], kernel.softenings[kernel.radii.group_of[i]][0].radius
        if radius and max(first * CELL - y, y - last * CELL) < radius:
            scratch.near[near_count] = i
            near_count += 1
    if kernel.charges.any_negative:
        saturated = SMOOTH  # A near part could bring the cell back into range.
    cdef Band band = Band(
        cells, 0, NULL, NULL, scratch.states, scratch.opened, &kernel.offsets[0]
    )
    for number in range(first - 1, last):
        for channel in range(channels):
            for k in range(2):
                fixed[k] = scratch.fixed + (2 * channel + (number + k & 1)) * line
                wide[k] = scratch.wide + (2 * channel + (number + k & 1)) * line * CELL
            band.below = nodes[channel] + (number + 1) * grid.stride
            quantise(fixed[1], <const real *>band.below, cells + 1)
            spread_along(wide[1], fixed[1], cells)
            if number < first:
                continue
            band.above = <const real *>band.below - grid.stride
            for k in range(CELL):
                rows[k] = scratch.lines + channel * plane + k * line * CELL
                rows[k] = levels_row(pixels, number * CELL + k, cells * CELL, rows[k])
            spread_down(rows[0], rows[1], rows[2], rows[3], wide[0], wide[1], cells * CELL)
            classify(band.states, fixed[0], fixed[1], cells, saturated)
            open_straddling(&band, <real *>scratch.floats)
            for k in range(near_count):
                i = scratch.near[k]
                stamp_near(
                    &band, <real *>scratch.floats,
                    kernel.charges.xs[i], kernel.charges.ys[i] - number * CELL,
                    <real>kernel.charges.weights[channel, i],
                    &kernel.softenings[kernel.radii.group_of[i]][0],
                    kernel.near_tables[kernel.radii.group_of[i]],
                )
            close_cells(&band, <real *>scratch.floats, rows)
        if number >= first:
            for k in range(CELL):
                rows[k] -= (channels - 1) * plane  # back from the last channel to the first
                paint_row(pixels, number * CELL + k, rows[k], plane, channels)

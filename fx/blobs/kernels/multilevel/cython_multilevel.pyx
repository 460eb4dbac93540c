# distutils: extra_compile_args = -ffp-contract=fast
"""Blobs from a stack of ever coarser grids.

1/r is split into layers: a sharp one of short reach, and ever smoother and wider ones. Each goes on
a grid twice as coarse as the last, and the grids are upsampled and added from the coarsest down.
A `Plan` picks the radii, how each layer is put on, and the route from the last grid to the pixels.
"""

import numpy as np

from fx.core.clamping cimport clamped
from fx.core.cpu import load_kernels

cimport cython
from cython.parallel cimport prange, threadid
from libc.stdint cimport uint8_t

from fx.blobs.charges cimport Charges
from fx.blobs.kernels.formula cimport TOP_LEVEL, real
from fx.blobs.kernels.multilevel.bands cimport draw_bands
from fx.blobs.kernels.multilevel.grids cimport Grid, clear, copy_of, row_start, to_pixels, upsample
from fx.blobs.kernels.multilevel.groups cimport GROUPS, Groups, Span
from fx.blobs.kernels.multilevel.layers cimport (
    CONVOLVED,
    MARGIN,
    NOTHING,
    PATCHED,
    SLAB_GRID,
    TABULATED,
    TAPS,
    Layer,
)
from fx.blobs.kernels.multilevel.mesh cimport convolve, spread, tabulate_quadrant
from fx.blobs.kernels.multilevel.patches cimport Patches
from fx.blobs.kernels.multilevel.plan cimport CELLS, DIRECT, FLAT, Plan
from fx.blobs.kernels.multilevel.stamps cimport stamp_computed, stamp_tabulated, tabulate
from fx.blobs.kernels.multilevel.workspace cimport SLAB, LayerMemory, Workspace
from fx.blobs.paint cimport paint_row
from fx.core.canvas cimport Canvas, Pixels
from fx.core.compiler cimport unaliased
from fx.core.threads cimport ThreadLimit

cdef double SHARED_NANOSECONDS = 20_000  # A grid that takes less is not worth dividing.

GridBand = load_kernels("fx.blobs.kernels.multilevel.cython_cells").GridBand


@cython.final
cdef class Multilevel:
    cdef Charges charges
    cdef ThreadLimit thread_limit
    cdef readonly Plan plan
    cdef Groups groups
    cdef Workspace workspace
    cdef Patches patches
    cdef list bands
    cdef object direct
    cdef uint8_t[:, :, :, ::1] levels  # by thread, channel, row of a slab and column

    def __cinit__(self, Charges charges not None, ThreadLimit thread_limit not None, patches=True):
        self.charges, self.thread_limit, self.plan = charges, thread_limit, Plan(charges, patches)
        self.groups, self.workspace = self.plan.groups, Workspace(self.plan, thread_limit.most)
        self.patches = Patches(charges)
        self.bands = [GridBand(self.patches, self.workspace, k) for k in range(thread_limit.most)]
        self.levels = np.empty((1, charges.channels, 1, charges.width), np.uint8)

    @property
    def nbytes(self):
        parts = self.plan, self.workspace, self.patches, self.levels, self.direct, *self.bands
        return sum([part.nbytes for part in parts if part is not None])

    def draw(self, Canvas canvas not None):
        self.plan.update()
        self.draw_as_planned(canvas)

    cpdef draw_as_planned(self, Canvas canvas):
        """For a caller that has updated the plan since the charges were last refreshed."""
        if self.plan.route == FLAT:
            self.draw_flat(&canvas.pixels)
        elif self.plan.route == DIRECT:
            if self.direct is None:
                rows = load_kernels("fx.blobs.kernels.rows.cython_direct")
                self.direct = rows.Direct(self.charges, self.thread_limit)
            self.direct.draw(canvas)
        else:
            self.workspace.arrange()
            if self.plan.in_doubles:
                draw_grids(self, self.workspace.doubles, canvas)
            else:
                draw_grids(self, self.workspace.floats, canvas)

    cdef void draw_flat(self, const Pixels *pixels) noexcept:
        cdef int channel, y
        for channel in range(self.charges.channels):
            self.levels[0, channel, 0, :] = self.plan.flat_levels[channel]
        with nogil:
            for y in range(pixels.top, pixels.top + pixels.height):
                self.paint(pixels, y, 0, 0)

    cdef int place_patches(self) except -1:
        cdef const Layer *layer
        cdef Span span
        cdef int group, place
        self.patches.clear()
        for group in range(GROUPS):
            layer, span = &self.plan.layers[group][0], self.groups.whole(group)
            if layer.method == PATCHED:
                for place in range(span.first, span.end):
                    self.patches.add(self.groups.order[place], <int>layer.reach)
        return 0

    cdef void paint(self, const Pixels *pixels, int y, int thread, int row) noexcept nogil:
        paint_row(
            pixels, y, &self.levels[thread, 0, row, 0], self.levels.strides[1],
            self.charges.channels,
        )


cdef int draw_grids(Multilevel kernel, real[::1] nodes, Canvas canvas) except -1:
    cdef const Pixels *pixels = &canvas.pixels
    cdef int threads = kernel.thread_limit.size_for(kernel.plan.nanoseconds / 1000)
    cdef int grid, group, part, slab, slabs = (pixels.height + SLAB - 1) // SLAB
    with nogil:
        for grid in range(kernel.plan.top_grid, -1, -1):
            for group in range(GROUPS):
                prepare_layer(kernel, nodes, group, grid)
            if grid < kernel.workspace.first_whole:
                continue
            if threads == 1 or kernel.plan.grid_nanoseconds[grid] < SHARED_NANOSECONDS:
                fill_whole(kernel, nodes, grid, 0, 1)
            else:
                for part in prange(threads, num_threads=threads, schedule="static"):
                    fill_whole(kernel, nodes, grid, part, threads)
    if kernel.plan.route == CELLS:
        kernel.place_patches()
        draw_bands(kernel.bands, pixels, threads)
        return 0
    if kernel.levels.shape[2] < SLAB:
        shape = kernel.thread_limit.most, kernel.charges.channels, SLAB, kernel.charges.width
        kernel.levels = np.empty(shape, np.uint8)
    if threads == 1:
        with nogil:
            for slab in range(slabs):
                draw_slab(kernel, nodes, pixels, pixels.top + slab * SLAB, 0)
    else:
        for slab in prange(slabs, nogil=True, num_threads=threads, schedule="dynamic"):
            draw_slab(kernel, nodes, pixels, pixels.top + slab * SLAB, threadid())
    return 0


cdef void prepare_layer(Multilevel kernel, real[::1] nodes, int group, int grid) noexcept nogil:
    """Make a layer's table and spread its charges on its mesh, if it has those."""
    cdef const Layer *layer = &kernel.plan.layers[group][grid]
    cdef LayerMemory *memory = &kernel.workspace.layer_memory[group][grid]
    cdef Span span = kernel.groups.whole(group)
    cdef Grid mesh
    cdef int channel, place, i
    if layer.method == TABULATED and not memory.is_tabulated:
        tabulate(nodes, &memory.table, layer)
    elif layer.method == CONVOLVED:
        if not memory.is_tabulated:
            tabulate_quadrant(nodes, &memory.table, layer)
        for channel in range(kernel.charges.channels):
            mesh = copy_of(&memory.mesh, channel)
            clear(nodes, &mesh)
            for place in range(span.first, span.end):
                i = kernel.groups.order[place]
                if kernel.groups.gap(i) <= 0:
                    spread(
                        nodes, &mesh, kernel.charges.xs[i], kernel.charges.ys[i],
                        <real>kernel.charges.weights[channel, i],
                    )
    memory.is_tabulated = layer.method in (TABULATED, CONVOLVED)


cdef void fill_whole(
    Multilevel kernel, real[::1] nodes, int grid, int part, int parts
) noexcept nogil:
    """One thread's rows of a grid that is held whole."""
    cdef Grid *grids = kernel.workspace.grids
    cdef Grid rows, coarser
    cdef int channel, count = grids[grid].last + 1
    for channel in range(kernel.charges.channels):
        rows = copy_of(&grids[grid], channel)
        rows.first, rows.last = count * part // parts, count * (part + 1) // parts - 1
        coarser = copy_of(&grids[min(grid + 1, kernel.plan.top_grid)], channel)
        fill(kernel, nodes, &rows, &coarser, grid, channel, part)


cdef void draw_slab(
    Multilevel kernel, real[::1] nodes, const Pixels *pixels, int top, int thread
) noexcept nogil:
    """Take the finest grids down to SLAB rows of pixels, so that nothing frame-sized is held."""
    cdef Grid slabs[SLAB_GRID + 1]
    cdef int rows = min(SLAB, pixels.top + pixels.height - top), grid, channel, row
    cdef int first = top + MARGIN, last = first + rows - 1
    for grid in range(SLAB_GRID):
        slabs[grid] = copy_of(&kernel.workspace.grids[grid], thread)
        slabs[grid].start -= first * slabs[grid].stride
        slabs[grid].first, slabs[grid].last = first, last
        first, last = first // 2, last // 2 + TAPS - 1
    for channel in range(kernel.charges.channels):
        slabs[<int>SLAB_GRID] = copy_of(&kernel.workspace.grids[<int>SLAB_GRID], channel)
        for grid in range(SLAB_GRID - 1, -1, -1):
            fill(kernel, nodes, &slabs[grid], &slabs[grid + 1], grid, channel, thread)
        for row in range(rows):
            to_levels(
                &kernel.levels[thread, channel, row, 0],
                &nodes[row_start(&slabs[0], slabs[0].first + row) + MARGIN], kernel.charges.width,
            )
    for row in range(rows):
        kernel.paint(pixels, top + row, thread, row)


cdef void fill(
    Multilevel kernel, real[::1] nodes, const Grid *rows, const Grid *coarser,
    int grid, int channel, int thread,
) noexcept nogil:
    """Some rows of a grid: the coarser grid upsampled, plus this one's layer of each group."""
    cdef Grid mesh, spare = copy_of(&kernel.workspace.spare, thread)
    cdef const Layer *layer
    cdef const LayerMemory *memory
    cdef Span span
    cdef real strength
    cdef double x, y
    cdef int group, place, i
    if grid == kernel.plan.top_grid:
        clear(nodes, rows)
    else:
        upsample(nodes, rows, coarser, &spare)
    for group in range(GROUPS):
        layer = &kernel.plan.layers[group][grid]
        memory = &kernel.workspace.layer_memory[group][grid]
        if layer.method == NOTHING:
            continue
        if layer.method == CONVOLVED:
            mesh = copy_of(&memory.mesh, channel)
            convolve(nodes, rows, layer, &mesh, &memory.table, &spare)
            if not kernel.charges.off_screen:
                continue
        span = kernel.groups.between(
            group,
            to_pixels(rows, rows.first) - layer.reach, to_pixels(rows, rows.last) + layer.reach,
        )
        for place in range(span.first, span.end):
            i = kernel.groups.order[place]
            x, y = kernel.charges.xs[i], kernel.charges.ys[i]
            strength = <real>kernel.charges.weights[channel, i]
            if not strength or layer.method == CONVOLVED and kernel.groups.gap(i) <= 0:
                continue
            if layer.method == TABULATED:
                stamp_tabulated(nodes, rows, layer, &memory.table, x, y, strength)
            else:
                stamp_computed(nodes, rows, layer, x, y, strength)


cdef inline void to_levels(unaliased out, const real *sums, Py_ssize_t count) noexcept nogil:
    cdef Py_ssize_t x
    for x in range(count):  # vectorised
        (<uint8_t *>out)[x] = <uint8_t>clamped(<float>sums[x], TOP_LEVEL)

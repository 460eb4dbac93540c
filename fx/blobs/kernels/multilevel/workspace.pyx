"""Where a plan's grids, tables and meshes lie in the one array that holds them all."""

import numpy as np

cimport cython
from libc.string cimport memcmp

from fx.blobs.kernels.multilevel.grids cimport LANES, Grid
from fx.blobs.kernels.multilevel.groups cimport GROUPS
from fx.blobs.kernels.multilevel.layers cimport (
    CELL,
    CELL_GRID,
    CONVOLVED,
    SLAB_GRID,
    TABULATED,
    TAPS,
    Layer,
    Softening,
    nodes_along,
)
from fx.blobs.kernels.multilevel.plan cimport CELLS, Plan

cdef double HEADROOM = 1.25  # Radii change from frame to frame, and so does the size of tables.


@cython.final
cdef class Workspace:
    """`floats` and `doubles` are the same memory, which only grows."""

    def __cinit__(self, Plan plan not None, int threads):
        self.plan, self.threads = plan, threads
        self.allocate(0)

    @property
    def nbytes(self):
        return self.doubles.nbytes

    cdef int arrange(self) except -1:
        cdef Plan plan = self.plan
        cdef int width = plan.charges.width, height = plan.charges.height, group, grid, rows = SLAB
        cdef int cells
        self.used = 0
        self.first_whole = CELL_GRID if plan.route == CELLS else SLAB_GRID
        for grid in range(self.first_whole, plan.top_grid + 1):
            self.grids[grid] = self.reserve(
                grid, nodes_along(width, grid), nodes_along(height, grid), plan.charges.channels
            )
        if plan.route == CELLS:
            cells = 0 if plan.patched else nodes_along(width, CELL_GRID)
            self.cells = self.reserve(0, cells * CELL * CELL, 1, self.threads)
        else:
            for grid in range(SLAB_GRID):
                self.grids[grid] = self.reserve(grid, nodes_along(width, grid), rows, self.threads)
                rows = rows // 2 + TAPS
        # Long enough to upsample to the pixels, and to convolve any grid that is held whole.
        cdef int length = 3 * (nodes_along(width, SLAB_GRID) + 2 * LANES)
        self.spare = self.reserve(0, length, 1, self.threads)
        for group in range(GROUPS):
            for grid in range(plan.top_grid + 1):
                self.arrange_layer(group, grid)
        cdef Py_ssize_t needed = self.used if plan.in_doubles else self.used // 2
        cdef bint outgrown = needed > self.doubles.shape[0]
        if outgrown or plan.in_doubles != self.in_doubles:
            for group in range(GROUPS):
                for grid in range(plan.top_grid + 1):
                    self.layer_memory[group][grid].is_tabulated = False
        self.in_doubles = plan.in_doubles
        if outgrown:
            self.allocate(<Py_ssize_t>(needed * HEADROOM))
        return 0

    cdef void arrange_layer(self, int group, int grid) noexcept:
        cdef const Layer *layer = &self.plan.layers[group][grid]
        cdef LayerMemory *memory = &self.layer_memory[group][grid]
        cdef Py_ssize_t old_start = memory.table.start
        cdef int side, columns, rows
        if layer.method == TABULATED:
            # A cell is read whole, however little of it a charge reaches.
            side = <int>layer.outer.radius + (CELL if grid == 0 else 1)
            memory.table = self.reserve(grid, 2 * side, side << grid, 1 << grid)
        elif layer.method == CONVOLVED:
            columns, rows = self.grids[grid].columns, self.grids[grid].last + 1
            memory.mesh = self.reserve(grid, columns, rows, self.plan.charges.channels)
            side = <int>min(layer.outer.radius + 1, max(columns, rows))
            memory.table = self.reserve(grid, min(side, columns), min(side, rows), 1)
        else:
            memory.is_tabulated = False
            return
        if memory.table.start != old_start or not is_same(layer, &memory.layer):
            memory.is_tabulated, memory.layer = False, layer[0]

    cdef int allocate(self, Py_ssize_t doubles) except -1:
        memory = np.zeros(doubles)
        self.doubles, self.floats = memory, memory.view(np.float32)
        return 0

    cdef Grid reserve(self, int grid, int columns, int rows, int copies) noexcept:
        cdef Py_ssize_t stride = (columns // LANES + 2) * LANES
        cdef Grid taken = Grid(
            start=self.used, stride=stride, size=stride * rows, per_pixel=1.0 / (1 << grid),
            spacing=1 << grid, columns=columns, first=0, last=rows - 1,
        )
        self.used += taken.size * copies
        return taken


cdef inline bint is_same(const Layer *first, const Layer *second) noexcept:
    return (
        first.method == second.method
        and memcmp(&first.inner, &second.inner, sizeof(Softening)) == 0
        and memcmp(&first.outer, &second.outer, sizeof(Softening)) == 0
    )

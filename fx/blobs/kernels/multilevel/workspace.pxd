cimport cython

from fx.blobs.kernels.multilevel.grids cimport Grid
from fx.blobs.kernels.multilevel.groups cimport GROUPS
from fx.blobs.kernels.multilevel.layers cimport MAX_GRIDS, Layer
from fx.blobs.kernels.multilevel.plan cimport Plan

cdef enum:
    SLAB = 64  # rows of pixels

# What a layer needs beside its grid.
cdef struct LayerMemory:
    Grid table, mesh
    bint is_tabulated  # whether the table is still there from the frame before
    Layer layer  # as it was on that frame


@cython.final
cdef class Workspace:
    cdef Plan plan
    cdef int threads
    cdef float[::1] floats
    cdef double[::1] doubles
    cdef bint in_doubles
    cdef Py_ssize_t used
    cdef int first_whole  # the finest grid that is held whole
    cdef Grid grids[MAX_GRIDS]
    cdef Grid spare, cells
    cdef LayerMemory layer_memory[GROUPS][MAX_GRIDS]

    cdef int arrange(self) except -1
    cdef void arrange_layer(self, int group, int grid) noexcept
    cdef int allocate(self, Py_ssize_t doubles) except -1
    cdef Grid reserve(self, int grid, int columns, int rows, int copies) noexcept

cimport cython
from libc.stdint cimport uint8_t

from fx.blobs.charges cimport Charges
from fx.blobs.kernels.multilevel.groups cimport GROUPS, Groups
from fx.blobs.kernels.multilevel.layers cimport MAX_GRIDS, Layer, Method

cdef enum Route:
    FLAT  # every pixel has one level
    CELLS  # grids down to CELL_GRID, then linear interpolation
    SLABS  # grids all the way down to the pixels
    DIRECT  # no grid of floats can hold these strengths


@cython.final
cdef class Plan:
    cdef Charges charges
    cdef Groups groups
    cdef int top_grid
    cdef Route route
    cdef bint in_doubles
    cdef bint may_patch, patched  # whether the near parts can be patches, and whether they are
    cdef readonly double nanoseconds
    cdef double channel_nanoseconds
    cdef uint8_t[::1] flat_levels
    cdef double radii[GROUPS][MAX_GRIDS]
    cdef Layer layers[GROUPS][MAX_GRIDS]
    cdef double grid_nanoseconds[MAX_GRIDS]

    cpdef void update(self) noexcept
    cdef double planning_nanoseconds(self) noexcept
    cdef bint fit_grids(self) noexcept
    cdef bint fits(self, double rounding_budget) noexcept
    cdef double choose_route(self, double budget) noexcept
    cdef double try_cells(self, double budget) noexcept
    cdef bint patches_fit(self) noexcept
    cdef bint is_flat(self) noexcept
    cdef double try_route(self, Route route, double budget) noexcept
    cdef void split(self, int group, double budget) noexcept
    cdef double radius_for(self, int group, int grid, double budget) noexcept
    cdef Method cheapest_method(self, int group, int grid) noexcept
    cdef void set_layer(self, int group, int grid, double inner, double outer) noexcept
    cdef double rebuilt_share(self) noexcept
    cdef double stamp_area(self, const Layer *layer, int grid) noexcept
    cdef double layer_nanoseconds(self, int group, int grid) noexcept
    cdef double roundings(self) noexcept
    cdef double node_count(self, int grid) noexcept

cimport cython
from libc.stdint cimport int32_t, uint8_t

from fx.blobs.charges cimport Charges

cdef enum:
    CELL = 4  # pixels between the nodes of grid 0; each further grid doubles it
    MARGIN = 2  # nodes that each grid has before the frame's corner
    MAX_GRIDS = 12
    MAX_SHELLS = 80
    REMOTE = 3  # the group after those sorted by strength
    GROUPS = 4

cdef struct Group:
    int count
    double total, largest, left, top, right, bottom

# No disc of radius reach[i] holds more strength than mass[i]. The last reach is infinite.
cdef struct Crowding:
    int shells
    double reach[MAX_SHELLS]
    double mass[MAX_SHELLS]


@cython.final
cdef class Radii:
    cdef Charges charges
    cdef int grids
    cdef uint8_t[::1] group_of
    cdef int32_t[::1] bins
    cdef double radius[GROUPS][MAX_GRIDS]
    cdef double magnitude

    cdef void choose(self) noexcept
    cdef void sort_into(self, Group *groups) noexcept
    cdef void measure(self, int index, const Group *group, Crowding *crowding) noexcept

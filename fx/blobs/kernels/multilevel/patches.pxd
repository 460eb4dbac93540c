cimport cython
from libc.stdint cimport int32_t, int64_t, uint16_t

from fx.blobs.charges cimport MOST_DISTINCT, Charges

cdef enum:
    TILE = 16  # pixels across a tile, which is CELL rows high
    MOST_OVERLAPS = 64  # patches on any one pixel, each of which adds its rounding
    MOST_RADIUS = 128
    MOST_CHANNELS = 4

cdef struct Patch:
    int32_t x, y, radius, row_length
    int32_t centres[MOST_CHANNELS]  # where each channel's table has dx = dy = 0, or 0 for none


@cython.final
cdef class Patches:
    cdef Charges charges
    cdef Patch *placed
    cdef int count

    cdef uint16_t[::1] entries  # every table
    cdef Py_ssize_t used
    cdef int64_t version  # of the strengths that the tables are for
    cdef int32_t[:, ::1] made  # the centres of those tables, by distinct strength and radius
    cdef float[:, ::1] quadrant  # the near part of a unit charge, by dy and dx
    cdef int quadrant_radius

    cdef void clear(self) noexcept
    cdef int add(self, int charge, int radius) except -1
    cdef int tabulate(self, double strength, int radius) except -1


cdef inline bint can_patch(Charges charges) noexcept:
    """Saturating sums cannot subtract, and each different strength needs its own table."""
    return (
        not charges.any_negative and not charges.subpixel
        and charges.count_distinct() <= MOST_DISTINCT
    )


cdef inline bint fits_two_levels(Charges charges) noexcept:
    """With no plan to say how they crowd, every patch may lie on the same tile."""
    return charges.active_count <= MOST_OVERLAPS and can_patch(charges)

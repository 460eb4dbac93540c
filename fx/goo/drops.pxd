cimport cython


@cython.final
cdef class Drops:
    # As the program set them. One radius or strength may stand for all.
    cdef readonly object all_positions, all_radii, all_strengths, all_colors
    cdef const double[:, ::1] position_view, color_view
    cdef const double[::1] radius_view, strength_view
    # The snapshot, in rows of `table`.
    cdef object table
    cdef double[::1] x, y, radii, strengths
    cdef double[:, ::1] colors
    cdef readonly int width, height, count
    cdef readonly bint subpixel, colored, alike, zoomed, any_negative
    cdef readonly double largest_radius, largest_strength

    cpdef refresh(self, double left, double top, double zoom)
    cpdef bint fits_float32(self, double overlapping) noexcept nogil

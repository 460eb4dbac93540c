cimport cython


@cython.final
cdef class Drops:
    cdef double[:, ::1] given_positions
    cdef const double[:, ::1] given_colors
    cdef const double[::1] given_radii, given_strengths
    cdef double[::1] x, y, radii, strengths
    cdef double[:, ::1] colors
    cdef object table
    cdef readonly int width, height, count
    cdef readonly bint subpixel, colored, alike, any_negative
    cdef readonly double largest_radius, largest_strength

    cpdef refresh(self, double left, double top)
    cpdef bint fits_float32(self, double overlapping) noexcept nogil

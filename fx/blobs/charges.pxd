cimport cython
from libc.stdint cimport int32_t, int64_t


@cython.final
cdef class Charges:
    cdef const double[:, ::1] positions
    cdef const double[::1] strengths
    cdef const double[:, ::1] shares
    cdef double[::1] xs, ys, magnitudes
    cdef double[:, ::1] weights
    cdef int32_t[::1] active  # the numbers of those whose strength is not 0
    cdef int active_count
    cdef readonly object x, y, channel_strengths
    cdef readonly int width, height, count, channels
    cdef readonly int on_screen, off_screen
    cdef readonly int64_t edition
    cdef readonly bint subpixel
    cdef readonly double common_strength, largest, total, swing
    cdef readonly bint any_off_screen, any_negative, fits_float32, fits_table

    cpdef refresh(self, double offset_x=*, double offset_y=*)

cimport cython
from libc.stdint cimport int8_t, int32_t, int64_t

cdef enum:
    MOST_DISTINCT = 64  # different strengths that `count_distinct` tells apart
    NO_STRENGTH = -1
    STEADY_FRAMES = 60  # a second of a game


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
    cdef readonly int64_t version
    cdef int64_t frames_unchanged  # since the version went up
    cdef readonly bint subpixel
    cdef readonly double common_strength, largest, total, term_bound
    cdef readonly bint any_off_screen, any_negative, fits_float32, fits_table

    # Set by `count_distinct`: the different weights but 0, and the index of each among them.
    cdef double distinct[MOST_DISTINCT]
    cdef int8_t[:, ::1] distinct_index
    cdef int distinct_count
    cdef int64_t distinct_version

    cpdef refresh(self, double offset_x=*, double offset_y=*, double zoom=*)
    cdef int count_distinct(self) noexcept

    cdef inline bint are_steady(self) noexcept:
        """Whether the strengths are the first, or have lasted long enough to repay a table."""
        return self.frames_unchanged >= STEADY_FRAMES

    cdef inline bint is_on_screen(self, int charge) noexcept nogil:
        return 0 <= self.xs[charge] < self.width and 0 <= self.ys[charge] < self.height

cimport cython
from libc.stdint cimport uint8_t, uint32_t

from fx.core.canvas cimport Canvas, Pixels


@cython.final
cdef class Brush:
    cdef Canvas canvas
    cdef Pixels pixels
    cdef int top, bottom, alpha_shift
    cdef bytes colors  # the canvas's, from which `inks` were made
    cdef uint32_t inks[256]  # the palette, premultiplied, with its alpha at `alpha_shift`
    cdef uint32_t alphas[256]  # the palette's alpha, in all four bytes
    cdef uint8_t visible_from, see_through_to  # levels
    cdef readonly bint blends
    cdef bint leaves_gaps, layer, in_words

    cdef int make_inks(self, const uint8_t[:, ::1] rgba) except -1
    cdef uint8_t *own_rows(self, int top, int rows, int width) noexcept nogil
    cdef void paint_row(
        self, int y, int left, int right, const uint8_t *levels, const uint32_t *hues
    ) noexcept nogil

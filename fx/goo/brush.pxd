cimport cython
from libc.stdint cimport uint8_t, uint32_t

from fx.core.canvas cimport Canvas, Pixels


@cython.final
cdef class Brush:
    cdef Canvas canvas
    cdef Pixels pixels
    cdef int top, bottom, alpha_shift
    cdef uint32_t inks[256]  # the palette, premultiplied, with its alpha at `alpha_shift`
    cdef uint8_t visible_from, see_through_to  # levels
    cdef readonly bint blends
    cdef bint leaves_gaps, layer, in_words

    cdef void paint_row(
        self, int y, int left, int right, const uint8_t *levels, const uint8_t *hues,
        Py_ssize_t plane_stride,
    ) noexcept nogil

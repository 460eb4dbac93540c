from libc.stdint cimport uint8_t

from fx.core.canvas cimport Pixels


cdef void paint_row(
    const Pixels *pixels, int y, const uint8_t *levels, Py_ssize_t plane_stride, int channels
) noexcept nogil


cdef inline bint takes_levels(const Pixels *pixels, int top, int rows, int width) noexcept nogil:
    """Whether these rows of levels can be written straight into the target, with no painting."""
    return (
        pixels.depth == 1 and pixels.pixel_stride == 1 and pixels.left == 0
        and pixels.width == width and pixels.top <= top <= pixels.top + pixels.height - rows
    )


cdef inline uint8_t *levels_row(
    const Pixels *pixels, int y, int width, uint8_t *scratch
) noexcept nogil:
    """Where to put row y's levels."""
    if takes_levels(pixels, y, 1, width):
        return pixels.data + (y - pixels.top) * pixels.row_stride
    return scratch

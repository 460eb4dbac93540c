from libc.stdint cimport uint8_t

from fx.core.canvas cimport Pixels


cdef void paint_row(
    const Pixels *pixels, int y, const uint8_t *levels, Py_ssize_t plane_stride, int channels
) noexcept nogil


cdef inline uint8_t *levels_row(
    const Pixels *pixels, int y, int width, uint8_t *scratch
) noexcept nogil:
    """Where to put row y's levels: straight in the target, if it takes them as they are."""
    if (
        pixels.depth == 1 and pixels.pixel_stride == 1 and pixels.width == width
        and pixels.top <= y < pixels.top + pixels.height
    ):
        return pixels.data + (y - pixels.top) * pixels.row_stride
    return scratch

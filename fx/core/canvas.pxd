cimport cython
from libc.stdint cimport uint8_t, uint32_t, uint64_t


cdef struct Pixels:
    # The part of the target that may be written: `data` is its corner, (left, top) in the frame.
    uint8_t *data
    Py_ssize_t row_stride, pixel_stride, channel_stride
    int left, top, width, height
    int depth  # bytes to write per pixel: 1, 3 or 4
    bint words  # whether each pixel is one aligned uint32
    const uint32_t *colors
    const uint64_t *pairs  # Palette.paired, or NULL
    int shifts[3]
    uint32_t opaque  # the alpha bits of a layer, which is a target whose alpha counts; or else 0
    # The alpha bits of the pixel format, even if the target ignores them, as a display on macOS
    # does. Set them in any pixel that is put together from red, green and blue.
    uint32_t alpha_mask


@cython.final
cdef class Canvas:
    cdef Pixels pixels
    cdef Py_buffer source  # of an array
    cdef object target, locked_surface, stand_in
    cdef readonly bint indexed  # whether the target has 8 bits a pixel
    cdef Py_ssize_t shape[3]
    cdef Py_ssize_t strides[3]
    cdef readonly tuple shifts
    cdef readonly bytes colors
    cdef bytes pairs
    cdef tuple format_shifts  # as `shifts`, but with the alpha of `alpha_mask`

    cpdef close(self)
    cdef int open_array(self, array, int width, int height, int planes) except -1
    cdef int open_surface(self, surface, int width, int height, palette, int planes) except -1
    cdef int find_pixels(self, surface, whole, int width, int height) except -1
    cdef int hold_indices(self, int planes) except -1


cdef inline void put_bytes(const Pixels *pixels, uint8_t *pixel, uint32_t color) noexcept nogil:
    cdef Py_ssize_t step = pixels.channel_stride, depth = pixels.depth
    pixel[0] = <uint8_t>color
    if depth > 1:
        pixel[step], pixel[2 * step] = <uint8_t>(color >> 8), <uint8_t>(color >> 16)
    if depth > 3:
        pixel[3 * step] = <uint8_t>(color >> 24)


cdef inline uint32_t get_bytes(const Pixels *pixels, const uint8_t *pixel) noexcept nogil:
    cdef Py_ssize_t step = pixels.channel_stride
    cdef uint32_t color = pixel[0]
    if pixels.depth > 1:
        color |= <uint32_t>pixel[step] << 8 | <uint32_t>pixel[2 * step] << 16
    if pixels.depth > 3:
        color |= <uint32_t>pixel[3 * step] << 24
    return color

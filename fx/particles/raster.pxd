# Writing particles' pixels in Cython.

from libc.stdint cimport int16_t, uint8_t, uint32_t

from fx.compiler cimport always_inline_void
from fx.particles.motion cimport coord, pixel_of
from fx.particles.pool cimport Columns
from fx.target cimport Pixels, put_bytes

# How to write a pixel. Passed as a constant, so that each gets a loop of its own.
cdef enum Ink:
    SET_WORD, ADD_WORD, SET_INDEX, ADD_INDEX, SET_BYTES, ADD_BYTES


cdef inline Ink ink_for(const Pixels *pixels, bint additive) noexcept nogil:
    return <Ink>((SET_WORD if pixels.words else SET_INDEX if pixels.depth == 1 else SET_BYTES)
                 + additive)


cdef inline uint8_t add_byte(uint8_t first, uint8_t second) noexcept nogil:
    return min(first, <uint8_t>~second) + second


cdef inline uint32_t add_word(uint32_t first, uint32_t second) noexcept nogil:
    """Four saturating byte additions at once."""
    cdef uint32_t top = 0x80808080u
    cdef uint32_t low = (first & ~top) + (second & ~top), either = first | second
    cdef uint32_t carries = ((first & second) | (either & low)) & top
    return low | (either & top) | (carries - (carries >> 7))


cdef inline always_inline_void put(
    const Pixels *pixels, Ink ink, uint8_t *pixel, uint32_t color
) noexcept nogil:
    cdef int channel
    if ink == SET_WORD:
        (<uint32_t *>pixel)[0] = color
    elif ink == ADD_WORD:
        (<uint32_t *>pixel)[0] = add_word((<uint32_t *>pixel)[0], color)
    elif ink == SET_INDEX:
        pixel[0] = <uint8_t>color
    elif ink == ADD_INDEX:
        pixel[0] = add_byte(pixel[0], <uint8_t>color)
    elif ink == SET_BYTES:
        put_bytes(pixels, pixel, color)
    else:
        for channel in range(pixels.depth):
            pixel[channel * pixels.channel_stride] = add_byte(
                pixel[channel * pixels.channel_stride], <uint8_t>(color >> 8 * channel)
            )


cdef inline always_inline_void fill_squares(
    Pixels pixels, Ink ink, const coord *xs, const coord *ys, const uint32_t *heats,
    Py_ssize_t count, int left, int top, int size,
) noexcept nogil:
    cdef Py_ssize_t i, x, y, column, row, columns
    cdef uint32_t color
    cdef uint8_t *line
    for i in range(count):
        if not heats[i]:
            continue
        x = <int16_t>pixel_of(xs[i]) - left - size // 2
        y = <int16_t>pixel_of(ys[i]) - top - size // 2
        color = pixels.colors[heats[i] >> 24]
        columns = min(x + size, <Py_ssize_t>pixels.width) - max(x, 0)
        if columns <= 0:
            continue
        for row in range(max(y, 0), min(y + size, <Py_ssize_t>pixels.height)):
            line = pixels.data + row * pixels.row_stride + max(x, 0) * pixels.pixel_stride
            for column in range(columns):
                put(&pixels, ink, line + column * pixels.pixel_stride, color)


cdef inline void draw_squares(
    const Pixels *pixels, Ink ink, const coord *xs, const Columns *pool, Py_ssize_t count,
    int left, int top, int size,
) noexcept nogil:
    cdef const coord *ys = <const coord *>pool.y
    if ink == SET_WORD:
        fill_squares(pixels[0], SET_WORD, xs, ys, pool.heat, count, left, top, size)
    else:
        fill_squares(pixels[0], ink, xs, ys, pool.heat, count, left, top, size)

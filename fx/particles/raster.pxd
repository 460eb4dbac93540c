# Writing particles' pixels in Cython.

from libc.stdint cimport int16_t, uint8_t, uint32_t

from fx.compiler cimport always_inline_void
from fx.particles.motion cimport coord, pixel_of
from fx.particles.pool cimport Columns
from fx.target cimport Pixels, put_bytes

# How to write a pixel. Passed as a constant, so that each gets a loop of its own. The first four
# are for pixels that lie side by side.
cdef enum Ink:
    SET_WORD, ADD_WORD, SET_INDEX, ADD_INDEX, SET_BYTES, ADD_BYTES


cdef inline Ink ink_for(const Pixels *pixels, bint additive) noexcept nogil:
    if pixels.pixel_stride == pixels.depth and (pixels.words or pixels.depth == 1):
        return <Ink>((SET_WORD if pixels.words else SET_INDEX) + additive)
    return <Ink>(SET_BYTES + additive)


cdef inline Py_ssize_t step_of(const Pixels *pixels, Ink ink) noexcept nogil:
    return 4 if ink <= ADD_WORD else 1 if ink <= ADD_INDEX else pixels.pixel_stride


cdef inline uint8_t add_byte(uint8_t first, uint8_t second) noexcept nogil:
    cdef uint8_t room = ~second
    return min(first, room) + second


cdef inline uint32_t add_word(uint32_t first, uint32_t second) noexcept nogil:
    """Four saturating byte additions at once."""
    cdef uint32_t top = 0x80808080u
    cdef uint32_t low = (first & ~top) + (second & ~top), either = first | second
    cdef uint32_t carries = ((first & second) | (either & low)) & top
    return low | (either & top) | (carries - (carries >> 7))


cdef inline always_inline_void put(
    const Pixels *pixels, Ink ink, uint8_t *pixel, uint8_t index
) noexcept nogil:
    cdef uint32_t color = pixels.colors[index]
    cdef int channel
    if ink == SET_WORD:
        (<uint32_t *>pixel)[0] = color
    elif ink == ADD_WORD:
        (<uint32_t *>pixel)[0] = add_word((<uint32_t *>pixel)[0], color)
    elif ink == SET_INDEX:
        pixel[0] = index
    elif ink == ADD_INDEX:
        pixel[0] = add_byte(pixel[0], index)
    elif ink == SET_BYTES:
        put_bytes(pixels, pixel, color)
    else:
        for channel in range(pixels.depth):
            pixel[channel * pixels.channel_stride] = add_byte(
                pixel[channel * pixels.channel_stride], <uint8_t>(color >> 8 * channel)
            )


cdef inline uint8_t index_of(const uint32_t *heat) noexcept nogil:
    return (<const uint8_t *>heat)[3]


cdef inline always_inline_void fill_box(
    const Pixels *pixels, Ink ink, uint8_t *corner, Py_ssize_t columns, Py_ssize_t rows,
    uint8_t index,
) noexcept nogil:
    cdef Py_ssize_t row, column, step = step_of(pixels, ink)
    cdef uint32_t color = pixels.colors[index]
    cdef uint8_t *line
    for row in range(rows):
        line = corner + row * pixels.row_stride
        for column in range(columns):
            if ink == SET_WORD:
                (<uint32_t *>line)[column] = color
            elif ink == ADD_WORD:
                (<uint32_t *>line)[column] = add_word((<uint32_t *>line)[column], color)
            else:
                put(pixels, ink, line + column * step, index)


cdef inline always_inline_void fill_squares(
    Pixels pixels, Ink ink, const coord *xs, const Columns *pool, Py_ssize_t count,
    Py_ssize_t left, Py_ssize_t top, Py_ssize_t size,
) noexcept nogil:
    cdef const coord *ys = <const coord *>pool.y
    cdef const uint32_t *heats = pool.heat
    cdef Py_ssize_t i, x, y, columns, rows, step = step_of(&pixels, ink)
    cdef Py_ssize_t width = pixels.width, height = pixels.height
    cdef uint8_t *corner
    for i in range(count):
        x = <int16_t>pixel_of(xs[i]) - left - size // 2
        y = <int16_t>pixel_of(ys[i]) - top - size // 2
        columns, rows = min(x + size, width) - max(x, 0), min(y + size, height) - max(y, 0)
        if (columns <= 0) | (rows <= 0) | (heats[i] == 0):
            continue
        corner = pixels.data + max(y, 0) * pixels.row_stride + max(x, 0) * step
        if columns + rows == 2 * size:
            fill_box(&pixels, ink, corner, size, size, index_of(heats + i))
        else:
            fill_box(&pixels, ink, corner, columns, rows, index_of(heats + i))


cdef inline always_inline_void fill_sized(
    const Pixels *pixels, Ink ink, const coord *xs, const Columns *pool, Py_ssize_t count,
    int left, int top, int size,
) noexcept nogil:
    """The smallest squares get loops of their own, which unroll."""
    if size == 2:
        fill_squares(pixels[0], ink, xs, pool, count, left, top, 2)
    elif size == 3:
        fill_squares(pixels[0], ink, xs, pool, count, left, top, 3)
    elif size == 4:
        fill_squares(pixels[0], ink, xs, pool, count, left, top, 4)
    else:
        fill_squares(pixels[0], ink, xs, pool, count, left, top, size)


cdef inline void draw_squares(
    const Pixels *pixels, Ink ink, const coord *xs, const Columns *pool, Py_ssize_t count,
    int left, int top, int size,
) noexcept nogil:
    """For any size and any strides."""
    if ink == SET_WORD:
        fill_sized(pixels, SET_WORD, xs, pool, count, left, top, size)
    elif ink == ADD_WORD:
        fill_sized(pixels, ADD_WORD, xs, pool, count, left, top, size)
    elif ink == SET_INDEX:
        fill_sized(pixels, SET_INDEX, xs, pool, count, left, top, size)
    elif ink == ADD_INDEX:
        fill_sized(pixels, ADD_INDEX, xs, pool, count, left, top, size)
    elif size == 1:
        fill_squares(pixels[0], ink, xs, pool, count, left, top, 1)
    else:
        fill_squares(pixels[0], ink, xs, pool, count, left, top, size)

# Writing particles' pixels in Cython.

cimport cython
from libc.stdint cimport int16_t, int32_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memcpy

from fx.core.blending cimport add_byte, add_layer, add_word, common_bits, over_layer, over_word
from fx.core.compiler cimport (
    HAS_GNU_EXTENSIONS,
    always_inline_void,
    eight_bytes,
    prefetch,
)
from fx.particles.engine.broad_phase cimport whole_pixel
from fx.particles.pool cimport Columns
from fx.core.canvas cimport Pixels, get_bytes, put_bytes

# Positions as they are drawn: 16.16 fixed point, or float32.
ctypedef fused coord:
    int32_t
    float

cdef enum:
    PREFETCH_FROM_BYTES = 1_500_000  # A smaller frame stays in cache by itself.
    SQUARES_AHEAD = 8

cdef enum Blend:
    SET, ADD, OVER

# How to write a pixel: a Blend, for 32-bit or 8-bit pixels that lie side by side, or for any.
# Passed as a constant, so that each gets a loop of its own.
cdef enum Ink:
    SET_WORD, ADD_WORD, OVER_WORD, SET_INDEX, ADD_INDEX, SET_BYTES, ADD_BYTES, OVER_BYTES


cdef inline uint16_t pixel_of(coord place) noexcept nogil:
    """Modulo 2**16, which fits twice as many to an instruction."""
    return <uint16_t>whole_pixel(place)


cdef inline Ink ink_for(const Pixels *pixels, Blend blend) noexcept nogil:
    if pixels.pixel_stride == pixels.depth and (pixels.words or pixels.depth == 1):
        return <Ink>((SET_WORD if pixels.words else SET_INDEX) + <int>blend)
    return <Ink>(SET_BYTES + <int>blend)


cdef inline Py_ssize_t step_of(const Pixels *pixels, Ink ink) noexcept nogil:
    return 4 if ink < SET_INDEX else 1 if ink < SET_BYTES else pixels.pixel_stride


cdef inline int alpha_shift(const Pixels *pixels) noexcept nogil:
    """The byte that red, green and blue leave free."""
    return (0 + 8 + 16 + 24) - pixels.shifts[0] - pixels.shifts[1] - pixels.shifts[2]


cdef inline uint32_t added(const Pixels *pixels, uint32_t under, uint32_t color) noexcept nogil:
    if cython.unlikely(~under & pixels.opaque):
        return add_layer(under, color, alpha_shift(pixels))
    return <uint32_t>add_bytes(under, color)


cdef inline uint32_t laid_over(const Pixels *pixels, uint32_t under, uint32_t color) noexcept nogil:
    if cython.unlikely(~under & pixels.opaque):
        return over_layer(under, color, alpha_shift(pixels))
    return over_word(under, color, <uint8_t>(color >> alpha_shift(pixels)))


cdef inline uint64_t add_bytes(uint64_t first, uint64_t second) noexcept nogil:
    """Eight saturating additions at once."""
    if not HAS_GNU_EXTENSIONS:
        return <uint64_t>add_word(first >> 32, second >> 32) << 32 | add_word(first, second)
    cdef eight_bytes ours, theirs
    memcpy(&ours, &first, 8)
    memcpy(&theirs, &second, 8)
    theirs = theirs + ours
    theirs = theirs | <eight_bytes>(theirs < ours)
    memcpy(&first, &theirs, 8)
    return first


cdef inline always_inline_void put(
    const Pixels *pixels, Ink ink, uint8_t *pixel, uint8_t index
) noexcept nogil:
    cdef uint32_t color = pixels.colors[index]
    if ink == SET_WORD:
        (<uint32_t *>pixel)[0] = color
    elif ink == ADD_WORD:
        (<uint32_t *>pixel)[0] = added(pixels, (<uint32_t *>pixel)[0], color)
    elif ink == OVER_WORD:
        (<uint32_t *>pixel)[0] = laid_over(pixels, (<uint32_t *>pixel)[0], color)
    elif ink == SET_INDEX:
        pixel[0] = index
    elif ink == ADD_INDEX:
        pixel[0] = add_byte(pixel[0], index)
    elif ink == SET_BYTES:
        put_bytes(pixels, pixel, color)
    elif ink == ADD_BYTES:
        put_bytes(pixels, pixel, added(pixels, get_bytes(pixels, pixel), color))
    else:
        put_bytes(pixels, pixel, laid_over(pixels, get_bytes(pixels, pixel), color))


cdef inline uint8_t index_of(const uint32_t *heat) noexcept nogil:
    """heat >> INDEX_SHIFT, as one load of its top byte."""
    return (<const uint8_t *>heat)[3]


cdef inline bint is_opaque(
    const Pixels *pixels, const uint8_t *line, Py_ssize_t count
) noexcept nogil:
    return not (pixels.opaque and ~common_bits(<const uint32_t *>line, count) & pixels.opaque)


cdef inline always_inline_void fill_box(
    const Pixels *pixels, Ink ink, uint8_t *corner, Py_ssize_t columns, Py_ssize_t rows,
    uint8_t index,
) noexcept nogil:
    cdef Py_ssize_t row, column, step = step_of(pixels, ink)
    cdef uint32_t color = pixels.colors[index]
    cdef uint8_t *line
    cdef uint64_t two, both = <uint64_t>color << 32 | color
    cdef uint8_t alpha = color >> alpha_shift(pixels) if ink == OVER_WORD else 0
    cdef bint solid, triples = step == 3 == pixels.depth and pixels.channel_stride == 1
    if SET_BYTES <= ink <= ADD_BYTES and triples and columns >= 3:
        fill_triples(corner, pixels.row_stride, 3 * columns, rows, color, ink == ADD_BYTES)
        return
    for row in range(rows):
        line = corner + row * pixels.row_stride
        solid = ink != ADD_WORD and ink != OVER_WORD or is_opaque(pixels, line, columns)
        if ink == OVER_WORD and solid:
            for column in range(columns):
                (<uint32_t *>line)[column] = over_word((<uint32_t *>line)[column], color, alpha)
            continue
        if ink == ADD_WORD and solid:
            for column in range(columns // 2):
                memcpy(&two, line + 8 * column, 8)
                two = add_bytes(two, both)
                memcpy(line + 8 * column, &two, 8)
            if columns & 1:
                put(pixels, ink, line + 4 * (columns - 1), index)
            continue
        for column in range(columns):
            if ink == SET_WORD:
                (<uint32_t *>line)[column] = color
            else:
                put(pixels, ink, line + column * step, index)


cdef inline void fill_triples(
    uint8_t *corner, Py_ssize_t row_stride, Py_ssize_t length, Py_ssize_t rows, uint32_t color,
    bint additive,
) noexcept nogil:
    """24-bit pixels, eight bytes at a time. The last eight of a row may overlap those before."""
    cdef uint64_t rgb = color & 0xFFFFFF, value, last
    cdef uint64_t patterns[3]
    cdef Py_ssize_t row, at
    cdef uint8_t *line
    for at in range(3):
        patterns[at] = rgb | rgb << 24 | rgb << 48
        rgb = rgb >> 8 | (rgb & 0xFF) << 16
    for row in range(rows):
        line = corner + row * row_stride
        memcpy(&last, line + length - 8, 8)
        last = add_bytes(last, patterns[1]) if additive else patterns[1]
        for at in range(0, length - 8, 8):
            memcpy(&value, line + at, 8)
            value = add_bytes(value, patterns[at % 3]) if additive else patterns[at % 3]
            memcpy(line + at, &value, 8)
        memcpy(line + length - 8, &last, 8)


cdef inline always_inline_void fill_squares(
    Pixels pixels, Ink ink, const coord *xs, const Columns *pool, Py_ssize_t count,
    Py_ssize_t left, Py_ssize_t top, Py_ssize_t size,
) noexcept nogil:
    cdef const coord *ys = <const coord *>pool.y
    cdef const uint32_t *heats = pool.heat
    cdef Py_ssize_t i, x, y, columns, rows, step = step_of(&pixels, ink)
    cdef Py_ssize_t width = pixels.width, height = pixels.height
    cdef uint8_t *corner
    cdef bint fetching = pixels.row_stride * height >= PREFETCH_FROM_BYTES and size <= 8
    for i in range(count):
        if fetching and i + SQUARES_AHEAD < count:
            x = <int16_t>pixel_of(xs[i + SQUARES_AHEAD]) - left
            y = <int16_t>pixel_of(ys[i + SQUARES_AHEAD]) - top - size // 2
            x, y = min(max(x, 0), width), min(max(y, 0), height)
            for rows in range(y, y + size):
                prefetch(pixels.data + rows * pixels.row_stride + x * step, 1)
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
    elif ink == OVER_WORD:
        fill_sized(pixels, OVER_WORD, xs, pool, count, left, top, size)
    elif ink == SET_INDEX:
        fill_sized(pixels, SET_INDEX, xs, pool, count, left, top, size)
    elif ink == ADD_INDEX:
        fill_sized(pixels, ADD_INDEX, xs, pool, count, left, top, size)
    elif size == 1:
        fill_squares(pixels[0], ink, xs, pool, count, left, top, 1)
    else:
        fill_squares(pixels[0], ink, xs, pool, count, left, top, size)

# Painters know one kind of pixel: premultiplied 0xAARRGGBB words, side by side. Other targets are
# staged: loaded in that form, painted, and stored back. That costs per pixel of the target, not per
# pixel of every sprite, and rounds a layer's colours once instead of at each blend.

from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy

from fx.core.blending cimport onto_layer, premultiplied, straightened
from fx.core.canvas cimport Pixels, get_bytes, put_bytes
from fx.core.compiler cimport trailing_zeros

cdef enum:
    # A tile's chosen rows, a bit each, are gathered end to end to be converted in one long loop.
    TILE_WIDTH = 16
    TILE_HEIGHT = 64
    TILE_PIXELS = TILE_WIDTH * TILE_HEIGHT
    ALPHA_SHIFT = 24

cdef enum Content:
    # Pixels that are all zeros, or all opaque, are the same premultiplied as they are straight.
    CLEAR
    OPAQUE
    MIXED


cdef inline bint is_argb(const Pixels *pixels) noexcept nogil:
    return pixels.shifts[0] == 16 and pixels.shifts[1] == 8 and pixels.shifts[2] == 0


cdef inline bint is_native(const Pixels *pixels) noexcept nogil:
    """Whether it can be painted in place, wherever it has no alpha or is opaque."""
    return pixels.words and pixels.pixel_stride == 4 and is_argb(pixels)


cdef inline Content content_of(
    const Pixels *pixels, int left, int right, int top, int bottom
) noexcept nogil:
    """For a rectangle of a native layer."""
    cdef Content content = MIXED, first = MIXED
    cdef Py_ssize_t y
    for y in range(top, bottom):
        content = content_of_words(row_of(pixels, y) + left, right - left)
        first = content if y == top else first
        if content == MIXED or content != first:
            return MIXED
    return content


cdef inline Content content_of_words(const uint32_t *words, Py_ssize_t count) noexcept nogil:
    cdef uint32_t some = 0, every = 0xFFFFFFFFu
    cdef Py_ssize_t i
    for i in range(count):  # vectorised
        some |= words[i]
        every &= words[i]
    return CLEAR if not some else OPAQUE if every >> ALPHA_SHIFT == 255 else MIXED


cdef inline uint32_t *row_of(const Pixels *pixels, Py_ssize_t y) noexcept nogil:
    return <uint32_t *>(pixels.data + y * pixels.row_stride)


cdef inline void straighten(uint32_t *words, Py_ssize_t count) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(count):  # vectorised
        words[i] = straightened(words[i], ALPHA_SHIFT)


cdef inline uint64_t row_bits(int first, int last) noexcept nogil:
    return ~<uint64_t>0 >> (TILE_HEIGHT - (last - first)) << first


cdef inline bint load_tile(
    const Pixels *pixels, int x, int top, uint64_t rows, uint32_t *stage
) noexcept nogil:
    """`stage` is as wide as the target, and starts at row `top`. Return whether all was clear."""
    cdef uint32_t words[TILE_PIXELS]
    cdef Py_ssize_t width = min(<int>TILE_WIDTH, pixels.width - x), done = 0
    cdef Py_ssize_t i, count = gather(pixels, x, top, rows, words)
    cdef Content content = content_of_words(words, count) if pixels.opaque else OPAQUE
    if content == MIXED:
        for i in range(count):  # vectorised
            words[i] = premultiplied(words[i], ALPHA_SHIFT)
    while rows:
        copy_row(stage + trailing_zeros(rows) * pixels.width + x, words + done, width)
        rows, done = rows & (rows - 1), done + width
    return content == CLEAR


cdef inline void store_tile(
    const Pixels *pixels, int x, int top, uint64_t rows, const uint32_t *stage, bint was_clear
) noexcept nogil:
    """A layer's pixels that painting did not change keep their finer, straight colour."""
    cdef uint32_t words[TILE_PIXELS]
    cdef uint32_t before[TILE_PIXELS]
    cdef Py_ssize_t i, width = min(<int>TILE_WIDTH, pixels.width - x), count = 0
    cdef uint64_t left = rows
    while left:
        copy_row(words + count, stage + trailing_zeros(left) * pixels.width + x, width)
        left, count = left & (left - 1), count + width
    if was_clear:
        straighten(words, count)
    elif pixels.opaque and content_of_words(words, count) != OPAQUE:
        gather(pixels, x, top, rows, before)
        for i in range(count):  # vectorised
            words[i] = onto_layer(
                before[i], premultiplied(before[i], ALPHA_SHIFT), words[i], ALPHA_SHIFT
            )
    scatter(pixels, x, top, rows, words, count)


cdef inline void copy_row(void *to, const void *source, Py_ssize_t width) noexcept nogil:
    if width == TILE_WIDTH:
        memcpy(to, source, 4 * TILE_WIDTH)  # A constant length needs no call.
    else:
        memcpy(to, source, 4 * width)


cdef inline Py_ssize_t gather(
    const Pixels *pixels, int x, int top, uint64_t rows, uint32_t *words
) noexcept nogil:
    """Read a tile's rows as straight 0xAARRGGBB. Return how many pixels that is."""
    cdef Py_ssize_t i, width = min(<int>TILE_WIDTH, pixels.width - x), count = 0
    cdef bint packed = pixels.channel_stride == 1 and pixels.pixel_stride == pixels.depth
    cdef Pixels own = pixels[0]  # A copy, which the stores below cannot be thought to change.
    cdef const uint8_t *at
    while rows:
        at = own.data + (top + trailing_zeros(rows)) * own.row_stride + x * own.pixel_stride
        if packed and own.depth == 4:
            copy_row(words + count, at, width)
        elif packed:
            for i in range(width):
                words[count + i] = at[3 * i] | at[3 * i + 1] << 8 | at[3 * i + 2] << 16
        else:
            for i in range(width):
                words[count + i] = get_bytes(&own, at + i * own.pixel_stride)
        rows, count = rows & (rows - 1), count + width
    reorder(pixels, words, count, True)
    return count


cdef inline void scatter(
    const Pixels *pixels, int x, int top, uint64_t rows, uint32_t *words, Py_ssize_t count
) noexcept nogil:
    """Undo `gather`, using `words` as scratch."""
    cdef Py_ssize_t i, width = min(<int>TILE_WIDTH, pixels.width - x)
    cdef bint packed = pixels.channel_stride == 1 and pixels.pixel_stride == pixels.depth
    cdef Pixels own = pixels[0]
    cdef uint8_t *at
    cdef uint32_t word
    reorder(pixels, words, count, False)
    while rows:
        at = own.data + (top + trailing_zeros(rows)) * own.row_stride + x * own.pixel_stride
        if packed and own.depth == 4:
            copy_row(at, words, width)
        elif packed:
            for i in range(width):
                word = words[i]
                at[3 * i], at[3 * i + 1], at[3 * i + 2] = word, word >> 8, word >> 16
        else:
            for i in range(width):
                put_bytes(&own, at + i * own.pixel_stride, words[i])
        rows, words = rows & (rows - 1), words + width


cdef inline void reorder(
    const Pixels *pixels, uint32_t *words, Py_ssize_t count, bint to_argb
) noexcept nogil:
    """Move the channels from the target's order to ours, or back."""
    cdef uint32_t red = pixels.shifts[0], green = pixels.shifts[1], blue = pixels.shifts[2]
    cdef uint32_t alpha = 0 + 8 + 16 + 24 - red - green - blue  # The byte that is left over.
    cdef uint32_t word
    cdef Py_ssize_t i
    if is_argb(pixels):
        return
    if red == 0 and green == 8 and blue == 16:
        # Every array of bytes: one swap, in half the time.
        for i in range(count):
            word = words[i] & 0x00FF00FFu
            words[i] = words[i] ^ word | word << 16 | word >> 16
    elif to_argb:
        for i in range(count):
            word = words[i]
            words[i] = (
                word >> alpha << ALPHA_SHIFT
                | (word >> red & 255u) << 16
                | (word >> green & 255u) << 8
                | word >> blue & 255u
            )
    else:
        for i in range(count):
            word = words[i]
            words[i] = (
                word >> ALPHA_SHIFT << alpha
                | (word >> 16 & 255u) << red
                | (word >> 8 & 255u) << green
                | (word & 255u) << blue
            )

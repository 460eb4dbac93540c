# Painters know one kind of pixel: premultiplied 0xAARRGGBB words, side by side. Other targets are
# staged: loaded in that form, painted, and stored back. That costs per pixel of the target, not per
# pixel of every sprite, and rounds a layer's colours once instead of at each blend.

from libc.stdint cimport uint8_t, uint32_t
from libc.string cimport memcmp, memcpy

from fx.core.blending cimport common_bits, premultiplied, straightened
from fx.core.canvas cimport Pixels, get_bytes, put_bytes

cdef enum:
    SEGMENT = 32  # the most pixels that are loaded or stored at a time
    ALPHA_SHIFT = 24


cdef inline bint is_argb(const Pixels *pixels) noexcept nogil:
    return pixels.shifts[0] == 16 and pixels.shifts[1] == 8 and pixels.shifts[2] == 0


cdef inline bint is_native(const Pixels *pixels) noexcept nogil:
    """Whether it can be painted in place, wherever it has no alpha or is opaque."""
    return pixels.words and pixels.pixel_stride == 4 and is_argb(pixels)


cdef inline bint is_opaque(const Pixels *pixels, int top, int bottom) noexcept nogil:
    """For rows of a native target."""
    cdef Py_ssize_t y
    cdef const uint32_t *row
    for y in range(top, bottom if pixels.opaque else top):
        row = <const uint32_t *>(pixels.data + y * pixels.row_stride)
        if common_bits(row, pixels.width) >> ALPHA_SHIFT != 255:
            return False
    return True


cdef inline int alpha_shift_of(const Pixels *pixels) noexcept nogil:
    """The byte that red, green and blue leave over."""
    return 0 + 8 + 16 + 24 - pixels.shifts[0] - pixels.shifts[1] - pixels.shifts[2]


cdef inline void read_words(
    const Pixels *pixels, const uint8_t *at, Py_ssize_t count, uint32_t *words
) noexcept nogil:
    """As straight 0xAARRGGBB."""
    cdef Py_ssize_t i
    cdef bint packed = pixels.channel_stride == 1 and pixels.pixel_stride == pixels.depth
    cdef uint32_t red = pixels.shifts[0], green = pixels.shifts[1], blue = pixels.shifts[2]
    cdef uint32_t alpha = alpha_shift_of(pixels), word
    if packed and pixels.depth == 4:
        memcpy(words, at, 4 * count)
    elif packed:
        for i in range(count):
            words[i] = at[3 * i] | at[3 * i + 1] << 8 | at[3 * i + 2] << 16
    else:
        for i in range(count):
            words[i] = get_bytes(pixels, at + i * pixels.pixel_stride)
    if not is_argb(pixels):
        for i in range(count):
            word = words[i]
            words[i] = (
                word >> alpha << ALPHA_SHIFT
                | (word >> red & 255u) << 16
                | (word >> green & 255u) << 8
                | word >> blue & 255u
            )


cdef inline void write_words(
    const Pixels *pixels, uint8_t *at, Py_ssize_t count, uint32_t *words
) noexcept nogil:
    """Undo `read_words`, using `words` as scratch."""
    cdef Py_ssize_t i
    cdef bint packed = pixels.channel_stride == 1 and pixels.pixel_stride == pixels.depth
    cdef uint32_t red = pixels.shifts[0], green = pixels.shifts[1], blue = pixels.shifts[2]
    cdef uint32_t alpha = alpha_shift_of(pixels), word
    if not is_argb(pixels):
        for i in range(count):
            word = words[i]
            words[i] = (
                word >> ALPHA_SHIFT << alpha
                | (word >> 16 & 255u) << red
                | (word >> 8 & 255u) << green
                | (word & 255u) << blue
            )
    if packed and pixels.depth == 4:
        memcpy(at, words, 4 * count)
    elif packed:
        for i in range(count):
            word = words[i]
            at[3 * i], at[3 * i + 1], at[3 * i + 2] = word, word >> 8, word >> 16
    else:
        for i in range(count):
            put_bytes(pixels, at + i * pixels.pixel_stride, words[i])


cdef inline void premultiply(uint32_t *words, Py_ssize_t count) noexcept nogil:
    cdef uint32_t some = 0
    cdef Py_ssize_t i
    for i in range(count):
        some |= words[i]
    # A layer is mostly cleared or opaque, and neither needs the multiplications.
    if some and common_bits(words, count) >> ALPHA_SHIFT != 255:
        for i in range(count):
            words[i] = premultiplied(words[i], ALPHA_SHIFT)


cdef inline void load_segment(
    const Pixels *pixels, int x, int y, Py_ssize_t count, uint32_t *stage
) noexcept nogil:
    read_words(pixels, pixels.data + y * pixels.row_stride + x * pixels.pixel_stride, count, stage)
    if pixels.opaque:
        premultiply(stage, count)


cdef inline void store_segment(
    const Pixels *pixels, int x, int y, Py_ssize_t count, uint32_t *stage
) noexcept nogil:
    """A layer's pixels that painting did not change keep their finer, straight colour."""
    cdef uint8_t *at = pixels.data + y * pixels.row_stride + x * pixels.pixel_stride
    cdef uint32_t straight[SEGMENT]
    cdef uint32_t before[SEGMENT]
    cdef uint32_t changed, kept
    cdef Py_ssize_t i
    if pixels.opaque and common_bits(stage, count) >> ALPHA_SHIFT != 255:
        read_words(pixels, at, count, straight)
        memcpy(before, straight, 4 * count)
        premultiply(before, count)
        if memcmp(before, stage, 4 * count) == 0:
            return
        for i in range(count):
            changed, kept = straightened(stage[i], ALPHA_SHIFT), straight[i]
            stage[i] = kept if stage[i] == before[i] else changed
    write_words(pixels, at, count, stage)

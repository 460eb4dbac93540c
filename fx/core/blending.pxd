# Blending premultiplied colour into pixels. blending.py does the same in numpy and in Python.
#
#     add:   dst = min(dst + src, 255)
#     over:  dst = src + round(dst * (255 - src alpha) / 255)
#
# A word is a packed pixel. A layer is a target with alpha, whose colour is straight (not multiplied
# by its alpha), since that is what pygame blits. Loops over these functions vectorise.

from libc.stdint cimport int32_t, uint8_t, uint16_t, uint32_t

cdef enum:
    EVEN_BYTES = 0x00FF00FF
    HALF_PER_EVEN_BYTE = 0x00800080


cdef inline uint8_t over_255(uint16_t product_and_half) noexcept nogil:
    """round(product / 255), given product + 128: exact, in 16 bits and with no division."""
    return <uint16_t>(product_and_half + (product_and_half >> 8)) >> 8


cdef inline uint8_t scaled(uint8_t value, uint8_t by) noexcept nogil:
    """round(value * by / 255)"""
    return over_255(value * by + 128)


cdef inline uint8_t over_byte(uint8_t dst, uint8_t src, uint8_t through) noexcept nogil:
    """`through` is 255 - src alpha."""
    return src + scaled(dst, through)


cdef inline uint8_t add_byte(uint8_t dst, uint8_t src) noexcept nogil:
    cdef uint8_t room = ~src
    return src + min(dst, room)


cdef inline uint32_t scaled_word(uint32_t word, uint32_t by) noexcept nogil:
    """`scaled` on all four bytes, two to a multiplication."""
    cdef uint32_t mask = EVEN_BYTES, half = HALF_PER_EVEN_BYTE
    cdef uint32_t even = (word & mask) * by + half, odd = (word >> 8 & mask) * by + half
    return (even + (even >> 8 & mask)) >> 8 & mask | (odd + (odd >> 8 & mask)) & ~mask


cdef inline uint32_t over_word(uint32_t dst, uint32_t src, uint32_t alpha) noexcept nogil:
    return src + scaled_word(dst, 255u - alpha)


cdef inline uint32_t add_word(uint32_t dst, uint32_t src) noexcept nogil:
    cdef uint32_t top_bits = 0x80808080u
    cdef uint32_t low_sums = (dst & ~top_bits) + (src & ~top_bits)
    cdef uint32_t carries = (dst & src | (dst | src) & low_sums) & top_bits
    return low_sums | (dst | src) & top_bits | (carries >> 7) * 255u


cdef inline uint32_t premultiplied(uint32_t word, int alpha_shift) noexcept nogil:
    return scaled_word(word | 255u << alpha_shift, word >> alpha_shift & 255u)


cdef inline uint32_t straightened(uint32_t word, int alpha_shift) noexcept nogil:
    """Undo `premultiplied`. Added light can be brighter than its alpha, which then rises to it."""
    word = rotated(word, 24 - alpha_shift)
    cdef int32_t a = word & 255u, b = word >> 8 & 255u, c = word >> 16 & 255u, d = word >> 24
    cdef int32_t alpha = max(max(a, b), max(c, d)), one = 1
    cdef float gain = <float>255 / <float>max(alpha, one)
    word = gained(a, gain) | gained(b, gain) << 8 | gained(c, gain) << 16 | <uint32_t>alpha << 24
    return rotated(word, 8 + alpha_shift)


cdef inline uint32_t rotated(uint32_t word, int bits) noexcept nogil:
    return word << (bits & 31) | word >> (-bits & 31)


cdef inline uint32_t gained(int32_t channel, float gain) noexcept nogil:
    # The extra 0.001 outweighs the error of `gain`, and is less than any true gap, 1 / 510.
    return <int32_t>(<float>channel * gain + <float>0.501)


cdef inline uint32_t onto_layer(
    uint32_t dst, uint32_t before, uint32_t after, int alpha_shift
) noexcept nogil:
    """`after` as a layer's pixel. If blending changed nothing, `dst` keeps its finer colour."""
    cdef uint32_t changed = straightened(after, alpha_shift)
    return dst if after == before else changed


cdef inline uint32_t over_layer(uint32_t dst, uint32_t src, int alpha_shift) noexcept nogil:
    cdef uint32_t before = premultiplied(dst, alpha_shift)
    return onto_layer(dst, before, over_word(before, src, src >> alpha_shift & 255u), alpha_shift)


cdef inline uint32_t add_layer(uint32_t dst, uint32_t src, int alpha_shift) noexcept nogil:
    """Light hides nothing, so the alpha of `src` is not used."""
    cdef uint32_t before = premultiplied(dst, alpha_shift)
    return onto_layer(dst, before, add_word(before, src & ~(255u << alpha_shift)), alpha_shift)


cdef inline uint32_t common_bits(const uint32_t *words, Py_ssize_t count) noexcept nogil:
    cdef uint32_t bits = 0xFFFFFFFFu
    cdef Py_ssize_t i
    for i in range(count):
        bits &= words[i]
    return bits

# Arm's instructions on sixteen bytes. From plain loops, compilers make neither a saturating
# addition nor a shuffle that spreads alpha, and take up to half as long again.
# Elsewhere these only have to compile.

from libc.stdint cimport uint8_t, uint16_t, uint32_t


cdef extern from *:
    """
    #if defined(__aarch64__) && defined(__ARM_NEON) && !defined(FX_PLAIN_C)
    #include <arm_neon.h>
    #define FX_NEON(neon, otherwise) neon
    #else
    #define FX_NEON(neon, otherwise) otherwise
    #endif
    #define fx_neon_load(from) FX_NEON(vld1q_u8(from), 0)
    #define fx_neon_store(to, a) FX_NEON(vst1q_u8(to, a), (void)0)
    #define fx_neon_repeat(word) FX_NEON(vreinterpretq_u8_u32(vdupq_n_u32(word)), 0)
    #define fx_neon_add(a, b) FX_NEON(vaddq_u8(a, b), 0)
    #define fx_neon_qadd(a, b) FX_NEON(vqaddq_u8(a, b), 0)
    #define fx_neon_invert(a) FX_NEON(vmvnq_u8(a), 0)
    #define fx_neon_shuffle(a, order) FX_NEON(vqtbl1q_u8(a, order), 0)
    #define fx_neon_low(a, b) FX_NEON(vmull_u8(vget_low_u8(a), vget_low_u8(b)), 0)
    #define fx_neon_high(a, b) FX_NEON(vmull_high_u8(a, b), 0)
    #define fx_neon_256th(a) FX_NEON(vrshrq_n_u16(a, 8), 0)
    #define fx_neon_over_256(a, b, c, d) FX_NEON(vraddhn_high_u16(vraddhn_u16(a, b), c, d), 0)
    """
    const bint HAS_NEON "FX_NEON(1, 0)"
    ctypedef uint8_t sixteen_bytes "FX_NEON(uint8x16_t, int)"
    ctypedef uint16_t eight_shorts "FX_NEON(uint16x8_t, int)"

    sixteen_bytes load "fx_neon_load"(const uint8_t *source) noexcept nogil
    void store "fx_neon_store"(uint8_t *to, sixteen_bytes a) noexcept nogil
    sixteen_bytes repeated "fx_neon_repeat"(uint32_t word) noexcept nogil
    sixteen_bytes add "fx_neon_add"(sixteen_bytes a, sixteen_bytes b) noexcept nogil
    sixteen_bytes add_saturating "fx_neon_qadd"(sixteen_bytes a, sixteen_bytes b) noexcept nogil
    sixteen_bytes inverted "fx_neon_invert"(sixteen_bytes a) noexcept nogil
    sixteen_bytes shuffled "fx_neon_shuffle"(sixteen_bytes a, sixteen_bytes order) noexcept nogil
    eight_shorts low_products "fx_neon_low"(sixteen_bytes a, sixteen_bytes b) noexcept nogil
    eight_shorts high_products "fx_neon_high"(sixteen_bytes a, sixteen_bytes b) noexcept nogil
    # Both of these round.
    eight_shorts a_256th "fx_neon_256th"(eight_shorts a) noexcept nogil
    sixteen_bytes sums_over_256 "fx_neon_over_256"(
        eight_shorts low, eight_shorts low_addend, eight_shorts high, eight_shorts high_addend
    ) noexcept nogil


cdef inline sixteen_bytes scaled_bytes(sixteen_bytes values, sixteen_bytes by) noexcept nogil:
    """round(values * by / 255)"""
    cdef eight_shorts low = low_products(values, by), high = high_products(values, by)
    return sums_over_256(low, a_256th(low), high, a_256th(high))


cdef inline sixteen_bytes over(sixteen_bytes dst, sixteen_bytes src) noexcept nogil:
    cdef const uint8_t *alphas = b"\3\3\3\3\7\7\7\7\13\13\13\13\17\17\17\17"
    return add(src, scaled_bytes(dst, shuffled(inverted(src), load(alphas))))

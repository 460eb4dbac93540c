from libc.stdint cimport uint8_t, uint16_t


# Unsigned 16-bit lanes, for the processor's saturating addition: GCC makes two or three
# instructions of that however it is written in C. In plain C there is one lane.
cdef extern from *:
    """
    #if defined(__ARM_NEON) && !defined(FX_PLAIN_C)
    #include <arm_neon.h>
    typedef uint16x8_t fx_lanes;
    #define fx_load_lanes vld1q_u16
    #define fx_add_saturating vqaddq_u16
    #define fx_store_high_bytes(to, a) vst1_u8(to, vshrn_n_u16(a, 8))
    #elif defined(__AVX2__) && !defined(FX_PLAIN_C)
    #include <immintrin.h>
    typedef __m256i fx_lanes;
    #define fx_load_lanes(from) _mm256_loadu_si256((const __m256i *)(from))
    #define fx_add_saturating _mm256_adds_epu16
    #define fx_high(a, half) _mm_srli_epi16(_mm256_extracti128_si256(a, half), 8)
    #define fx_high_bytes(a) _mm_packus_epi16(fx_high(a, 0), fx_high(a, 1))
    #define fx_store_high_bytes(to, a) _mm_storeu_si128((__m128i *)(to), fx_high_bytes(a))
    #else
    typedef unsigned short fx_lanes;
    #define fx_load_lanes(from) (*(from))
    #define fx_add_saturating(a, b) ((fx_lanes)((a) + (b)) < (a) ? 0xFFFF : (fx_lanes)((a) + (b)))
    #define fx_store_high_bytes(to, a) (*(to) = (a) >> 8)
    #endif
    """
    ctypedef uint16_t short_lanes "fx_lanes"
    enum: SHORT_LANES "(sizeof(fx_lanes) / 2)"
    short_lanes load_lanes "fx_load_lanes"(const uint16_t *source) noexcept nogil
    short_lanes add_saturating "fx_add_saturating"(short_lanes a, short_lanes b) noexcept nogil
    void store_high_bytes "fx_store_high_bytes"(uint8_t *to, short_lanes a) noexcept nogil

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
    #define fx_mean_of_lanes vrhaddq_u16
    #define fx_store_16_high_bytes(to, a) vst1q_u8(to, vuzpq_u8(fx_u8(a[0]), fx_u8(a[1])).val[1])
    #define fx_u8 vreinterpretq_u8_u16
    #elif defined(__AVX2__) && !defined(FX_PLAIN_C)
    #include <immintrin.h>
    typedef __m256i fx_lanes;
    #define fx_load_lanes(from) _mm256_loadu_si256((const __m256i *)(from))
    #define fx_add_saturating _mm256_adds_epu16
    #define fx_high(a, half) _mm_srli_epi16(_mm256_extracti128_si256(a, half), 8)
    #define fx_high_bytes(a) _mm_packus_epi16(fx_high(a, 0), fx_high(a, 1))
    #define fx_store_high_bytes(to, a) _mm_storeu_si128((__m128i *)(to), fx_high_bytes(a))
    #define fx_mean_of_lanes _mm256_avg_epu16
    #define fx_store_16_high_bytes(to, a) fx_store_high_bytes(to, a[0])
    #else
    typedef unsigned short fx_lanes;
    #define fx_load_lanes(from) (*(from))
    #define fx_add_saturating(a, b) ((fx_lanes)((a) + (b)) < (a) ? 0xFFFF : (fx_lanes)((a) + (b)))
    #define fx_store_high_bytes(to, a) (*(to) = (a) >> 8)
    #define fx_mean_of_lanes(a, b) (((a) + (b) + 1) >> 1)
    #define fx_store_16_high_bytes(to, a) for (int fx_i = 16; fx_i--;) (to)[fx_i] = a[fx_i] >> 8
    #endif
    """
    ctypedef uint16_t short_lanes "fx_lanes"
    enum: SHORT_LANES "(sizeof(fx_lanes) / 2)"
    short_lanes load_lanes "fx_load_lanes"(const uint16_t *source) noexcept nogil
    short_lanes add_saturating "fx_add_saturating"(short_lanes a, short_lanes b) noexcept nogil
    void store_high_bytes "fx_store_high_bytes"(uint8_t *to, short_lanes a) noexcept nogil
    short_lanes mean_of_lanes "fx_mean_of_lanes"(short_lanes a, short_lanes b) noexcept nogil
    enum: VECTORS_OF_16 "(32 / sizeof(fx_lanes))"
    void store_16_high_bytes "fx_store_16_high_bytes"(uint8_t *to, short_lanes *a) noexcept nogil

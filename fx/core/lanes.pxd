# Vectors of unsigned 16-bit integers and of floats, for operations that the processor does in one
# instruction, and of which compilers make several however they are written in C. Each is an
# intrinsic of NEON or AVX2. In plain C a vector has one lane.

from libc.stdint cimport uint8_t, uint16_t


cdef extern from *:
    """
    #if defined(__aarch64__) && defined(__ARM_NEON) && !defined(FX_PLAIN_C)
    #include <arm_neon.h>
    typedef uint16x8_t fx_lanes;
    #define fx_load_lanes vld1q_u16
    #define fx_same_lanes vdupq_n_u16
    #define fx_add_saturating vqaddq_u16
    #define fx_subtract_saturating vqsubq_u16
    #define fx_mean_of_lanes vrhaddq_u16
    #define fx_multiply_fractions(a, b) (fx_lanes)vqrdmulhq_s16((int16x8_t)(a), (int16x8_t)(b))
    #define fx_high_bytes(a) vuzp2q_u8((uint8x16_t)a[0], (uint8x16_t)a[1])
    #define fx_store_16_high_bytes(to, a) vst1q_u8(to, fx_high_bytes(a))
    typedef float32x4_t fx_floats;
    #define fx_load_floats vld1q_f32
    #define fx_store_floats vst1q_f32
    #define fx_same_floats vdupq_n_f32
    #define fx_larger vmaxq_f32
    #elif defined(__AVX2__) && defined(__GNUC__) && !defined(FX_PLAIN_C)
    #include <immintrin.h>
    typedef __m256i fx_lanes;
    #define fx_load_lanes(from) _mm256_loadu_si256((const __m256i *)(from))
    #define fx_same_lanes _mm256_set1_epi16
    #define fx_add_saturating _mm256_adds_epu16
    #define fx_subtract_saturating _mm256_subs_epu16
    #define fx_mean_of_lanes _mm256_avg_epu16
    #define fx_multiply_fractions _mm256_mulhrs_epi16
    #define fx_high(a, half) _mm_srli_epi16(_mm256_extracti128_si256(a, half), 8)
    #define fx_high_bytes(a) _mm_packus_epi16(fx_high(a, 0), fx_high(a, 1))
    #define fx_store_16_high_bytes(to, a) _mm_storeu_si128((__m128i *)(to), fx_high_bytes(a[0]))
    typedef __m256 fx_floats;
    #define fx_load_floats _mm256_loadu_ps
    #define fx_store_floats _mm256_storeu_ps
    #define fx_same_floats _mm256_set1_ps
    #define fx_larger _mm256_max_ps
    #else
    typedef unsigned short fx_lanes;
    #define fx_load_lanes(from) (*(from))
    #define fx_same_lanes(a) (a)
    #define fx_add_saturating(a, b) ((fx_lanes)((a) + (b)) < (a) ? 0xFFFF : (fx_lanes)((a) + (b)))
    #define fx_subtract_saturating(a, b) ((a) > (b) ? (a) - (b) : 0)
    #define fx_mean_of_lanes(a, b) (((a) + (b) + 1) >> 1)
    #define fx_multiply_fractions(a, b) (((a) * (b) + 0x4000) >> 15)
    #define fx_store_16_high_bytes(to, a) for (int fx_i = 16; fx_i--;) (to)[fx_i] = a[fx_i] >> 8
    typedef float fx_floats;
    #define fx_load_floats(from) (*(from))
    #define fx_store_floats(to, a) (*(to) = (a))
    #define fx_same_floats(a) (a)
    #define fx_larger(a, b) ((a) > (b) ? (a) : (b))
    #endif
    """
    ctypedef uint16_t short_lanes "fx_lanes"
    enum: SHORT_LANES "((int)sizeof(fx_lanes) / 2)"
    enum: VECTORS_OF_16 "(32 / (int)sizeof(fx_lanes))"
    short_lanes load_lanes "fx_load_lanes"(const uint16_t *source) noexcept nogil
    short_lanes same_lanes "fx_same_lanes"(uint16_t value) noexcept nogil
    short_lanes add_saturating "fx_add_saturating"(short_lanes a, short_lanes b) noexcept nogil
    short_lanes subtract_saturating "fx_subtract_saturating"(
        short_lanes a, short_lanes b
    ) noexcept nogil
    short_lanes mean_of_lanes "fx_mean_of_lanes"(short_lanes a, short_lanes b) noexcept nogil
    # Of numbers below 1 with 15 bits of fraction, rounded to the nearest.
    short_lanes multiply_fractions "fx_multiply_fractions"(
        short_lanes a, short_lanes b
    ) noexcept nogil
    # Of the 16 lanes in `a[:VECTORS_OF_16]`.
    void store_16_high_bytes "fx_store_16_high_bytes"(uint8_t *to, short_lanes *a) noexcept nogil

    # The operators +, - and * work on these lane by lane.
    ctypedef float float_lanes "fx_floats"
    enum: FLOAT_LANES "((int)sizeof(fx_floats) / 4)"
    float_lanes load_floats "fx_load_floats"(const float *source) noexcept nogil
    void store_floats "fx_store_floats"(float *to, float_lanes a) noexcept nogil
    float_lanes same_floats "fx_same_floats"(float value) noexcept nogil
    float_lanes larger "fx_larger"(float_lanes a, float_lanes b) noexcept nogil

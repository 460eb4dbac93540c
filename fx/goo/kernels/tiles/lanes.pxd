# The processor's saturating addition of 16-bit lanes. GCC makes two or three instructions of any
# way of writing it in C, and it is the whole of goo's inner loop. In plain C there is one lane.

from libc.stdint cimport uint16_t


cdef extern from *:
    """
    #if defined(__ARM_NEON) && !defined(FX_PLAIN_C)
    #include <arm_neon.h>
    typedef uint16x8_t fx_lanes;
    #define fx_add_saturating vqaddq_u16
    #elif defined(__AVX2__) && !defined(FX_PLAIN_C)
    #include <immintrin.h>
    typedef __m256i fx_lanes;
    #define fx_add_saturating _mm256_adds_epu16
    #else
    typedef unsigned short fx_lanes;
    #define fx_add_saturating(a, b) ((fx_lanes)((a) + (b)) < (a) ? 0xFFFF : (fx_lanes)((a) + (b)))
    #endif
    """
    ctypedef uint16_t lanes "fx_lanes"
    enum: LANES "(sizeof(fx_lanes) / 2)"
    lanes add_saturating "fx_add_saturating"(lanes a, lanes b) noexcept nogil

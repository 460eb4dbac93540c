# Small pieces that the compiled kernels share.

from libc.math cimport sqrt, sqrtf
from libc.stdint cimport int32_t, uint8_t, uint16_t
from libc.string cimport memcpy

from fx.core.compiler cimport unaliased

ctypedef fused real:
    float
    double

ctypedef fused narrow:
    uint8_t
    uint16_t

cdef enum:
    TOP_LEVEL = 255


cdef inline real root(real value) noexcept nogil:
    if real is float:
        return sqrtf(value)
    else:
        return sqrt(value)


cdef inline float capped_strength(double strength) noexcept nogil:
    """No more than a strength that saturates any frame from anywhere, and fits a float32."""
    return <float>min(strength, 1e30)


# Floats of 0 or more order as their bits do, and only integers have a portable one-instruction max.

cdef inline real larger(real first, real second) noexcept nogil:
    if real is float:
        return from_bits(max(bits_of(first), bits_of(second)))
    else:
        return max(first, second)


cdef inline real smaller(real first, real second) noexcept nogil:
    if real is float:
        return from_bits(min(bits_of(first), bits_of(second)))
    else:
        return min(first, second)


cdef inline int32_t bits_of(float value) noexcept nogil:
    cdef int32_t bits
    memcpy(&bits, &value, sizeof(bits))
    return bits


cdef inline float from_bits(int32_t bits) noexcept nogil:
    cdef float value
    memcpy(&value, &bits, sizeof(bits))
    return value


cdef inline void mirror(unaliased left, const narrow *right, Py_ssize_t half) noexcept nogil:
    """Fill the left half of a table's row, whose right half starts at dx = 0."""
    cdef Py_ssize_t x
    for x in range(1, half):
        (<narrow *>left)[half - x] = right[x]

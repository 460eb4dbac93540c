# The formula itself, along one row, in either precision.

from libc.math cimport sqrt, sqrtf
from libc.stdint cimport int32_t, uint8_t
from libc.string cimport memcpy

ctypedef fused real:
    float
    double


cdef inline real root(real value) noexcept nogil:
    if real is float:
        return sqrtf(value)
    else:
        return sqrt(value)


cdef inline void add_potential(
    real *sums, int count, int stride, real x, real dy, real strength
) noexcept nogil:
    """Add a charge at `x`, `dy` from the row, to samples that lie `stride` apart from 0."""
    cdef real dx, dy2 = dy * dy
    cdef int i
    if dy2 >= 1:
        for i in range(count):
            dx = <real>(i * stride) - x
            sums[i] += strength / root(dx * dx + dy2)
    else:
        for i in range(count):
            dx = <real>(i * stride) - x
            sums[i] += strength / root(max(dx * dx + dy2, <real>1))


cdef inline int32_t clamped(real value, float ceiling) noexcept nogil:
    """The whole part of `value`, held between 0 and `ceiling`."""
    cdef int32_t bits, most, least = 0
    if real is float:
        # Floats order as their bits do, and only integers have a portable one-instruction min.
        memcpy(&bits, &value, 4)
        memcpy(&most, &ceiling, 4)
        bits = min(max(bits, least), most)
        memcpy(&value, &bits, 4)
        return <int32_t>value
    else:
        return <int32_t>min(value if value > 0 else 0.0, <double>ceiling)


cdef inline void to_levels(uint8_t *out, const real *sums, Py_ssize_t count) noexcept nogil:
    cdef Py_ssize_t x
    for x in range(count):
        out[x] = <uint8_t>clamped(sums[x], 255)

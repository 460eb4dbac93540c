# The formula itself, along one row, in either precision.

from libc.math cimport sqrt, sqrtf
from libc.stdint cimport int32_t, uint8_t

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


cdef inline void to_levels(uint8_t *out, const real *sums, Py_ssize_t count) noexcept nogil:
    cdef Py_ssize_t x
    cdef real level
    for x in range(count):
        level = sums[x] if sums[x] > 0 else <real>0
        out[x] = <uint8_t><int32_t>(level if level < 255 else <real>255)

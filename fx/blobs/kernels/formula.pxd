# Pieces of the formula, in either precision.

from libc.math cimport sqrt, sqrtf

ctypedef fused real:
    float
    double

cdef enum:
    TOP_LEVEL = 255


cdef inline real root(real value) noexcept nogil:
    if real is float:
        return sqrtf(value)
    else:
        return sqrt(value)

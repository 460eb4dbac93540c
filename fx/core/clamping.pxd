# From a sum to a level, in a form that vectorises well.

from libc.stdint cimport int32_t
from libc.string cimport memcpy


cdef inline int32_t clamped(float value, float ceiling) noexcept nogil:
    """The whole part of `value`, held between 0 and `ceiling`."""
    cdef int32_t bits, most, least = 0
    # Floats order as their bits do, and only integers have a portable one-instruction min.
    memcpy(&bits, &value, sizeof(bits))
    memcpy(&most, &ceiling, sizeof(most))
    bits = min(max(bits, least), most)
    memcpy(&value, &bits, sizeof(bits))
    return <int32_t>value

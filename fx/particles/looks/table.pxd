cimport cython
from libc.stdint cimport int32_t, uint8_t, uint16_t, uint32_t, uint64_t

from fx.particles.looks.timeline cimport Appearance, Timeline

cdef enum:
    BATCH = 256
    PLAIN = 0  # the look number of a particle that has no look
    NOWHERE = -(1 << 30)  # Further out than any sprite reaches.


cdef struct Batch:
    Py_ssize_t count
    # The pixel that each particle is on, from the canvas's corner. A dead one is PLAIN and NOWHERE.
    int32_t x[BATCH]
    int32_t y[BATCH]
    uint32_t age[BATCH]  # in 2**-32 of a life
    uint32_t look[BATCH]
    uint16_t angle[BATCH]  # clockwise, in 2**-16 of a circle
    uint8_t scale[BATCH]  # how far along its look's range, in 256ths


@cython.final
cdef class LookTable:
    cdef const Appearance **appearances  # by look number
    cdef bytearray appearance_bytes
    cdef dict numbers  # by timeline, which equal looks share
    cdef list looks, free_numbers
    cdef Timeline plain
    cdef object version  # a new object whenever a number changes its meaning
    cdef Py_ssize_t crowded_at
    cdef double largest
    cdef object style
    cdef bint on_layer

    cdef Py_ssize_t number_of(self, look) except -1
    cdef int keep(self, const char *in_use) except -1
    cdef void mark_caches(self, uint64_t draw) noexcept
    cdef bint is_crowded(self) noexcept
    cdef int show_plain(self, style, bint on_layer) except -1
    cdef int enter(self, Py_ssize_t number, look) except -1


cdef class Sprites:
    cdef LookTable looks
    cdef Py_ssize_t count
    cdef float zoom
    cdef bint turned, scaled  # whether batches have angles, and scales

    cdef bint read(self, Batch *batch) noexcept

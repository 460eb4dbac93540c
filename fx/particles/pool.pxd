cimport cython
from libc.stdint cimport uint32_t


cdef struct Columns:
    void *x
    void *y
    void *vx
    void *vy
    uint32_t *heat
    uint32_t *cooling


@cython.final
cdef class Pool:
    cdef Columns columns
    cdef Py_UCS4 code
    cdef double tick_rate, max_speed, range
    cdef bint dynamic
    cdef readonly object motion, life
    cdef readonly Py_ssize_t capacity, slots, used, live

    cdef int resize(self, Py_ssize_t slots) except -1
    cdef Py_ssize_t reserve(self, Py_ssize_t count, kernel) except -1
    cdef int compact(self, kernel) except -1
    cdef bint put(self, double x, double y, double vx, double vy, double seconds) noexcept
    cpdef bury(self, Py_ssize_t deaths, kernel)

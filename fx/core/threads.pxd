cimport cython


@cython.final
cdef class ThreadLimit:
    cdef readonly int most
    cdef bint eager

    cdef int size_for(self, double microseconds) noexcept

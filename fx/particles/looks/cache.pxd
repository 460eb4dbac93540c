cimport cython
from libc.stdint cimport uint64_t

from fx.particles.looks.hashing cimport Table


cdef struct Cache:
    # All zeros is an empty cache.
    Table frames
    void *shortcuts  # an index of those, in the cache's memory
    void *newest  # Each block of memory starts with a pointer to the one before.
    Py_ssize_t nbytes
    int looks  # that it has been given to
    uint64_t last_draw  # the number of the latest draw that could have used it
    # The caches that hold anything are in a linked list.
    Cache *previous
    Cache *next


@cython.final
cdef class FrameCache:
    cdef Cache cache
    cdef object __weakref__


cdef void *allocate(Cache *cache, Py_ssize_t size) except NULL
cdef int keep(Cache *cache, uint64_t key, void *frame) except -1
cdef bint has_room(Py_ssize_t size) noexcept
cdef uint64_t begin_draw(uint64_t previous) noexcept
cdef void end_draw(double pixels) noexcept
cdef object cache_lock()

from libc.stdint cimport uint64_t

from fx.particles.looks.hashing cimport Table


cdef struct Cache:
    # One look's frames. All zeros is an empty cache.
    Table frames
    void *shortcuts  # an index of those, in the cache's memory
    void *newest  # Each block of memory starts with a pointer to the one before.
    Py_ssize_t nbytes
    # The caches that hold anything are in a linked list.
    Cache *previous
    Cache *next


cdef void *allocate(Cache *cache, Py_ssize_t size) except NULL
cdef int keep(Cache *cache, uint64_t key, void *frame) except -1
cdef void empty_cache(Cache *cache) noexcept
cdef bint has_room(Py_ssize_t size) noexcept
cdef void begin_draw() noexcept
cdef void end_draw(double pixels) noexcept
cdef object cache_lock()

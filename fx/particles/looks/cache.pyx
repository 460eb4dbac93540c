"""The memory of the tuned painter's frames. Each look has a cache, and all share one budget.

A look's frames are freed with it. When the budget is used up, new frames are not kept, and soon all
the caches are emptied, to fill again with the frames that are still in use.

Callers hold the GIL, or where there is none, a critical section on `cache_lock()`.
"""

from cpython.mem cimport PyMem_RawFree, PyMem_RawMalloc
from libc.stdint cimport uint64_t

from fx.particles.looks.hashing cimport Slot, empty_table, put

cdef enum:
    LARGEST_SHARE = 8  # No frame takes more than an eighth of the budget.
    # If the frames in use do not fit, emptying the caches gains nothing. To keep its cost small,
    # it waits until this many pixels have been drawn for each byte of the budget.
    PIXELS_PER_REFILL = 4

cdef Py_ssize_t budget = 48 << 20, used = 0
cdef bint full = False
cdef double pixels_drawn = 0
cdef int draws_running = 0
cdef Cache *first = NULL
cdef object lock = object()


def set_budget(Py_ssize_t nbytes):
    """Set the bytes that all looks' frames may take together. Return the previous budget."""
    global budget
    previous, budget = budget, nbytes
    return previous


cdef object cache_lock():
    return lock


cdef bint has_room(Py_ssize_t size) noexcept:
    global full
    if size > budget // LARGEST_SHARE:
        return False
    full |= used + size > budget
    return not full


cdef void *allocate(Cache *cache, Py_ssize_t size) except NULL:
    """Memory that lasts until the cache is emptied."""
    global first
    cdef void **block = <void **>PyMem_RawMalloc(sizeof(void *) + size)
    if block == NULL:
        raise MemoryError
    if cache.newest == NULL:
        cache.previous, cache.next = NULL, first
        if first != NULL:
            first.previous = cache
        first = cache
    block[0], cache.newest = cache.newest, block
    charge(cache, sizeof(void *) + size)
    return block + 1


cdef int keep(Cache *cache, uint64_t key, void *frame) except -1:
    cdef Py_ssize_t slots = cache.frames.size
    put(&cache.frames, key, frame)
    charge(cache, (cache.frames.size - slots) * sizeof(Slot))
    return 0


cdef inline void charge(Cache *cache, Py_ssize_t size) noexcept:
    global used
    cache.nbytes += size
    used += size


cdef void empty_cache(Cache *cache) noexcept:
    global first
    cdef void **block
    if cache.newest == NULL:
        return
    while cache.newest != NULL:
        block = <void **>cache.newest
        cache.newest = block[0]
        PyMem_RawFree(block)
    empty_table(&cache.frames)
    cache.shortcuts = NULL
    charge(cache, -cache.nbytes)
    if cache.next != NULL:
        cache.next.previous = cache.previous
    if cache.previous != NULL:
        cache.previous.next = cache.next
    else:
        first = cache.next


cdef void begin_draw() noexcept:
    """No frame is freed until `end_draw`, except with its look."""
    global draws_running, full, pixels_drawn
    # Frames that are not kept still take a little memory each, beyond the budget.
    cdef bint overdrawn = used > budget + budget // LARGEST_SHARE
    if not draws_running and (overdrawn or full and pixels_drawn > PIXELS_PER_REFILL * budget):
        while first != NULL:
            empty_cache(first)
        full, pixels_drawn = False, 0
    draws_running += 1


cdef void end_draw(double pixels) noexcept:
    global draws_running, pixels_drawn
    draws_running -= 1
    pixels_drawn += pixels

"""The memory of the tuned painter's frames. All the caches share one budget.

When it is used up, the caches that are no longer drawn from are emptied. If that frees too little,
new frames are not kept, and in time every cache is emptied, to fill with the frames still in use.

Callers hold the GIL, or where there is none, a critical section on `cache_lock()`.
"""

cimport cython
from cpython.mem cimport PyMem_RawFree, PyMem_RawMalloc
from libc.stdint cimport uint64_t

from fx.particles.looks.hashing cimport Slot, empty_table, put

cdef enum:
    LARGEST_SHARE = 8  # No frame takes more than an eighth of the budget.
    # If the frames in use do not fit, emptying the caches gains nothing. To keep its cost small,
    # it waits until this many pixels have been drawn for each byte of the budget.
    PIXELS_PER_REFILL = 4
    IDLE_FRAMES = 8  # of a game, after which a cache counts as unused

USUAL_BUDGET = 48 << 20

cdef Py_ssize_t budget = USUAL_BUDGET, used = 0
cdef bint full = False
cdef double pixels_drawn = 0
cdef int draws_running = 0
cdef uint64_t draws = 0
cdef Cache *first = NULL
cdef object lock = object()


@cython.final
cdef class FrameCache:
    """Frames that are freed with this object."""

    def __dealloc__(self):
        with cython.critical_section(lock):
            empty_cache(&self.cache)

    @property
    def nbytes(self):
        return self.cache.nbytes


def add_to_budget(Py_ssize_t nbytes):
    """Change the bytes that all looks' frames may take together, and return the new budget."""
    global budget
    budget += nbytes
    return budget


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


cdef uint64_t begin_draw(uint64_t previous) noexcept:
    """Return this draw's number. `previous` is that of the painter's last one, or 0.

    No frame is freed until `end_draw`, except with its cache.
    """
    global draws, draws_running, full, pixels_drawn
    cdef uint64_t draws_per_frame = draws + 1 - previous
    # Frames that are not kept still take a little memory each, beyond the budget.
    cdef Py_ssize_t slack = budget // LARGEST_SHARE
    draws += 1
    if not draws_running and (full or used > budget):
        empty_caches_idle_for(IDLE_FRAMES * draws_per_frame)
        full = used > budget - slack
        if full and (used > budget + slack or pixels_drawn > PIXELS_PER_REFILL * budget):
            empty_caches_idle_for(0)
            full, pixels_drawn = False, 0
    draws_running += 1
    return draws


cdef void empty_caches_idle_for(uint64_t idle_draws) noexcept:
    cdef Cache *cache = first
    cdef Cache *following
    while cache != NULL:
        following = cache.next
        if draws - cache.last_draw >= idle_draws:
            empty_cache(cache)
        cache = following


cdef void end_draw(double pixels) noexcept:
    global draws_running, pixels_drawn
    draws_running -= 1
    pixels_drawn += pixels

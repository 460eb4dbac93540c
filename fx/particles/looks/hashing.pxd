# A hash table from keys that are not 0 to pointers. A dict would take several times as long as
# choosing a sprite's frame does.

from cpython.mem cimport PyMem_RawCalloc, PyMem_RawFree
from libc.stdint cimport uint64_t

cdef enum:
    FIRST_BITS = 3
    SLOTS_PER_KEY = 3  # at least, so that a first probe seldom finds another key


cdef struct Slot:
    uint64_t key
    void *value


cdef struct Table:
    # All zeros is an empty table.
    Slot *slots
    Py_ssize_t keys, size
    int shift


cdef inline Slot *slot_for(const Table *table, uint64_t key) noexcept nogil:
    """The slot that holds `key`, or else the empty one that it would go in."""
    cdef uint64_t i = key * 0x9E3779B97F4A7C15ull >> table.shift  # Fibonacci hashing
    while table.slots[i].key != key and table.slots[i].key:
        i = (i + 1) & (table.size - 1)
    return &table.slots[i]


cdef inline void *find(const Table *table, uint64_t key) noexcept nogil:
    """NULL if the key is missing."""
    return slot_for(table, key).value if table.slots else NULL


cdef inline int put(Table *table, uint64_t key, void *value) except -1:
    if (table.keys + 1) * SLOTS_PER_KEY > table.size:
        double_table(table)
    cdef Slot *slot = slot_for(table, key)
    table.keys += slot.key == 0
    slot[0] = Slot(key, value)
    return 0


cdef inline int double_table(Table *table) except -1:
    cdef int bits = 65 - table.shift if table.slots else FIRST_BITS
    cdef Py_ssize_t i, size = <Py_ssize_t>1 << bits
    cdef Slot *slots = <Slot *>PyMem_RawCalloc(size, sizeof(Slot))
    if slots == NULL:
        raise MemoryError
    cdef Table larger = Table(slots, table.keys, size, 64 - bits)
    for i in range(table.size):
        if table.slots[i].key:
            slot_for(&larger, table.slots[i].key)[0] = table.slots[i]
    PyMem_RawFree(table.slots)
    table[0] = larger
    return 0


cdef inline void empty_table(Table *table) noexcept nogil:
    PyMem_RawFree(table.slots)
    table[0] = Table(NULL, 0, 0, 0)

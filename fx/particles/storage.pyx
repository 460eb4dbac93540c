"""The other ways to store particles, which the first rungs of the ladder race against columns."""

import sys

import numpy as np

from fx.particles.pool import COLUMNS

cimport cython
from libc.stdint cimport uint32_t
from libc.string cimport memcpy

from fx.particles.pool cimport (
    FIRST_OPTIONAL,
    STUCK,
    Columns,
    Pool,
    address_of,
    is_stuck,
    pointers,
)

cdef tuple FIELDS = tuple(COLUMNS)[:FIRST_OPTIONAL]
cdef dict STRUCT_TYPES = {
    code: np.dtype([*[(name, COLUMNS[name] or code) for name in FIELDS], ("stuck", "I")])
    for code in "if"
}

cdef enum:
    STRUCT_WORDS = FIRST_OPTIONAL + 1


def make_pool(record, str code, Py_ssize_t capacity):
    """The pool that a ParticleImplementation asks for."""
    if record.layout == "objects":
        return ObjectPool(code, record.dynamic, capacity, record.kernel.Particle)
    if record.layout == "structs" or record.pool == "ring":
        return SlotPool(
            code, record.dynamic, capacity, record.layout == "structs", record.pool == "ring"
        )
    return Pool(code, record.dynamic, capacity, record.layout == "rows")


cdef class ConvertedPool(Pool):
    """One that shared code reaches through a copy in plain columns."""

    cdef int require(self, int column) except -1:
        raise ValueError(f"only a pool of columns in order can hold {list(COLUMNS)[column]!r}")

    cdef int restore(self, Pool plain) except -1:
        self.clear()
        return self.append(plain.columns, plain.used, self.format)

    cpdef Py_ssize_t squeeze(self) except -1:
        cdef Pool plain = self.plain()
        cdef Py_ssize_t used = self.used
        plain.compact(None)
        self.restore(plain)
        self.used = used  # As after any kernel's `compact`.
        return plain.used


@cython.final
cdef class SlotPool(ConvertedPool):
    """Fields of 4 bytes: as `structs`, a structured array that ends in `stuck`, or a ring, or both.

    A ring is never compacted. All its slots count as used, a birth takes the slot of the oldest,
    and the order of emission starts at `oldest` and wraps. It is only repacked if that particle is
    still alive while others are dead.
    """

    cdef bint interleaved, ring, sticking
    cdef readonly object structs
    cdef readonly Py_ssize_t oldest

    def __init__(self, str code, bint dynamic, Py_ssize_t capacity, bint interleaved, bint ring):
        if code == "d":
            raise ValueError("structs and rings hold float32 or fixed point")
        self.interleaved, self.ring = interleaved, ring
        super().__init__(code, dynamic, capacity)
        self.clear()

    @property
    def nbytes(self):
        return self.structs.nbytes if self.interleaved else self.motion.nbytes + self.life.nbytes

    cdef int require(self, int column) except -1:
        if column != STUCK or not self.interleaved:
            return ConvertedPool.require(self, column)
        self.sticking = True
        return 0

    cdef int resize(self, Py_ssize_t slots) except -1:
        if not self.interleaved:
            return Pool.resize(self, slots)
        structs = np.empty(slots, STRUCT_TYPES[self.code])
        if self.used:
            structs[: self.used] = self.structs[: self.used]
        words = structs.view(np.uint32).reshape(slots, STRUCT_WORDS).T
        self.motion, self.life = words[:4].view(self.code), words[4:FIRST_OPTIONAL]
        self.structs, self.slots = structs, slots
        cdef char *first = address_of(structs)
        cdef int column
        for column in range(FIRST_OPTIONAL):
            pointers(&self.columns)[column] = first + column * sizeof(uint32_t)
        return 0

    cdef int clear(self) except -1:
        Pool.clear(self)
        if self.ring:
            self.motion[:] = self.life[:] = 0
            self.used, self.oldest = self.slots, 0
        return 0

    cdef int bury(self, Py_ssize_t deaths, kernel) except -1:
        if not self.ring:
            return Pool.bury(self, deaths, kernel)
        self.live -= deaths
        return 0

    cdef Py_ssize_t reserve(self, Py_ssize_t count, kernel) except -1:
        if not self.ring:
            return Pool.reserve(self, count, kernel)
        cdef Py_ssize_t i, step = STRUCT_WORDS if self.interleaved else 1
        count = min(count, self.capacity - self.live)
        for i in range(self.oldest, self.oldest + count):
            if self.columns.cooling[(i if i < self.slots else i - self.slots) * step]:
                self.squeeze()
                break
        return count

    cdef int write(self, Columns source, Py_ssize_t count) except -1:
        cdef Py_ssize_t start = self.oldest if self.ring else self.used
        exchange(self, source, start, count, True)
        if not self.ring:
            self.used += count
        elif count:
            self.oldest = (start + count) % self.slots
        return 0

    cdef Pool plain(self):
        cdef Pool plain = Pool(self.code, False, self.used)
        if self.sticking:
            plain.require(STUCK)
        exchange(self, plain.columns, self.oldest, self.used, False)
        plain.used, plain.live = self.used, self.live
        return plain

    cdef Pool like(self, Pool plain):
        cdef SlotPool twin = SlotPool(self.code, False, plain.used, self.interleaved, False)
        twin.restore(plain)
        return twin


cdef void exchange(
    SlotPool pool, Columns plain, Py_ssize_t start, Py_ssize_t count, bint storing
) noexcept:
    """Copy `count` particles between plain columns and the slots from `start`, which wrap."""
    cdef Py_ssize_t before_wrap = min(count, pool.slots - start)
    exchange_run(pool, start, &plain, 0, before_wrap, storing)
    exchange_run(pool, 0, &plain, before_wrap, count - before_wrap, storing)


cdef void exchange_run(
    SlotPool pool, Py_ssize_t slot, Columns *plain, Py_ssize_t first, Py_ssize_t count, bint storing
) noexcept:
    cdef uint32_t *fields[FIRST_OPTIONAL]
    cdef uint32_t *ours
    cdef Py_ssize_t i, column
    if count == 0:
        return
    for column in range(FIRST_OPTIONAL):
        fields[column] = <uint32_t *>pointers(plain)[column] + first
    if not pool.interleaved:
        for column in range(FIRST_OPTIONAL):
            ours = <uint32_t *>pointers(&pool.columns)[column] + slot
            if storing:
                memcpy(ours, fields[column], count * sizeof(uint32_t))
            else:
                memcpy(fields[column], ours, count * sizeof(uint32_t))
        return
    for i in range(count):
        ours = <uint32_t *>pool.columns.x + (slot + i) * STRUCT_WORDS
        if storing:
            for column in range(FIRST_OPTIONAL):
                ours[column] = fields[column][i]
            ours[FIRST_OPTIONAL] = is_stuck(plain, first + i)
        else:
            for column in range(FIRST_OPTIONAL):
                fields[column][i] = ours[column]
            if plain.stuck != NULL:
                plain.stuck[first + i] = ours[FIRST_OPTIONAL]


@cython.final
cdef class ObjectPool(ConvertedPool):
    """`objects` is a list of `make(x, y, vx, vy, heat, cooling)`, each with those attributes.

    A tick may drop the dead from it, in place.
    """

    cdef readonly list objects
    cdef object make

    def __init__(self, str code, bint dynamic, Py_ssize_t capacity, make):
        self.objects, self.make = [], make
        super().__init__(code, dynamic, capacity)

    @property
    def nbytes(self):
        """An estimate, from the first particle."""
        if not self.objects:
            return 0
        first = self.objects[0]
        each = sum([sys.getsizeof(getattr(first, name)) for name in FIELDS], sys.getsizeof(first))
        if hasattr(first, "__dict__"):
            each += len(FIELDS) * sizeof(void *)
        return sys.getsizeof(self.objects) + each * len(self.objects)

    cdef int resize(self, Py_ssize_t slots) except -1:
        self.slots = slots  # The list sizes itself.
        return 0

    cdef int clear(self) except -1:
        self.objects.clear()
        return Pool.clear(self)

    cdef int bury(self, Py_ssize_t deaths, kernel) except -1:
        self.used = len(self.objects)
        return Pool.bury(self, deaths, kernel)

    cdef int write(self, Columns source, Py_ssize_t count) except -1:
        cdef Pool plain = Pool(self.code, False, count)
        plain.write(source, count)
        self.objects.extend(map(self.make, *plain.motion.tolist(), *plain.life.tolist()))
        self.used = len(self.objects)
        return 0

    cdef Pool plain(self):
        cdef Pool plain = Pool(self.code, False, len(self.objects))
        for name in FIELDS:
            getattr(plain, name)[:] = [getattr(particle, name) for particle in self.objects]
        plain.used, plain.live = len(self.objects), self.live
        return plain

    cdef Pool like(self, Pool plain):
        cdef ObjectPool twin = ObjectPool(self.code, False, plain.used, self.make)
        twin.restore(plain)
        return twin

"""The other ways to store particles, which the first rungs of the ladder race against columns."""

import sys
from dataclasses import replace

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
    if code == "d" != record.code:  # Only columns can change their number format.
        layout = "arrays" if record.layout == "arrays" else "rows"
        record = replace(record, layout=layout, pool="dynamic" if record.dynamic else "static")
    if record.layout == "objects":
        return ObjectPool(code, record.dynamic, capacity, record.kernel.Particle)
    if record.layout == "structs" or record.pool == "ring":
        return SlotPool(
            code, record.dynamic, capacity, record.layout == "structs", record.pool == "ring"
        )
    cdef Pool pool = Pool(code, record.dynamic, capacity, record.layout == "rows")
    pool.backs_up = record.backend in ("python", "numpy", "plugin")
    return pool


cdef class ConvertedPool(Pool):
    """One that shared code reaches through a copy in columns."""

    cdef int require(self, int column) except -1:
        raise ValueError(f"only a pool of columns in order can hold {list(COLUMNS)[column]!r}")

    cpdef Py_ssize_t squeeze(self) except -1:
        cdef Pool copy = self.as_columns()
        cdef Py_ssize_t used = self.used
        copy.compact(None)
        self.store_columns(copy)
        self.used = used  # As after any kernel's `compact`.
        return copy.used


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

    cdef int count_deaths(self, Py_ssize_t deaths, kernel) except -1:
        if not self.ring:
            return Pool.count_deaths(self, deaths, kernel)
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

    cdef int store_columns(self, Pool columns) except -1:
        self.clear()
        return self.append(columns.columns, columns.used, self.format)

    cdef Pool as_columns(self):
        cdef Pool copy = Pool(self.code, False, self.used)
        if self.sticking:
            copy.require(STUCK)
        exchange(self, copy.columns, self.oldest, self.used, False)
        copy.used, copy.live = self.used, self.live
        return copy

    cdef Pool in_own_layout(self, Pool copy):
        cdef SlotPool twin = SlotPool(self.code, False, copy.used, self.interleaved, False)
        twin.store_columns(copy)
        return twin


cdef void exchange(
    SlotPool pool, Columns copy, Py_ssize_t start, Py_ssize_t count, bint storing
) noexcept:
    """Copy `count` particles between columns and the slots from `start`, which wrap."""
    cdef Py_ssize_t before_wrap = min(count, pool.slots - start)
    exchange_run(pool, start, &copy, 0, before_wrap, storing)
    exchange_run(pool, 0, &copy, before_wrap, count - before_wrap, storing)


cdef void exchange_run(
    SlotPool pool, Py_ssize_t slot, Columns *copy, Py_ssize_t first, Py_ssize_t count, bint storing
) noexcept:
    cdef uint32_t *fields[FIRST_OPTIONAL]
    cdef uint32_t *ours
    cdef Py_ssize_t i, column
    if count == 0:
        return
    for column in range(FIRST_OPTIONAL):
        fields[column] = <uint32_t *>pointers(copy)[column] + first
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
            ours[FIRST_OPTIONAL] = is_stuck(copy, first + i)
        else:
            for column in range(FIRST_OPTIONAL):
                fields[column][i] = ours[column]
            if copy.stuck != NULL:
                copy.stuck[first + i] = ours[FIRST_OPTIONAL]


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
        each = sys.getsizeof(first)
        if hasattr(first, "__dict__") or hasattr(first, "__slots__"):
            each += sum([sys.getsizeof(getattr(first, name)) for name in FIELDS])
        if hasattr(first, "__dict__"):
            each += len(FIELDS) * sizeof(void *)
        return sys.getsizeof(self.objects) + each * len(self.objects)

    cdef int resize(self, Py_ssize_t slots) except -1:
        self.slots = slots  # The list sizes itself.
        return 0

    cdef int clear(self) except -1:
        self.objects.clear()
        return Pool.clear(self)

    cdef int count_deaths(self, Py_ssize_t deaths, kernel) except -1:
        self.used = len(self.objects)
        return Pool.count_deaths(self, deaths, kernel)

    cdef int write(self, Columns source, Py_ssize_t count) except -1:
        cdef Pool copy = Pool(self.code, False, count)
        copy.write(source, count)
        self.objects += self.made_from(copy)
        self.used = len(self.objects)
        return 0

    cdef int store_columns(self, Pool columns) except -1:
        self.objects[:] = self.made_from(columns)
        self.used, self.live = columns.used, columns.live
        return 0

    cdef list made_from(self, Pool pool):
        motion, life = pool.motion[:, : pool.used], pool.life[:, : pool.used]
        return list(map(self.make, *motion.tolist(), *life.tolist()))

    cdef Pool as_columns(self):
        cdef Pool copy = Pool(self.code, False, len(self.objects))
        for name in FIELDS:
            getattr(copy, name)[:] = [getattr(particle, name) for particle in self.objects]
        copy.used, copy.live = len(self.objects), self.live
        return copy

    cdef Pool in_own_layout(self, Pool copy):
        cdef ObjectPool twin = ObjectPool(self.code, False, copy.used, self.make)
        twin.store_columns(copy)
        return twin

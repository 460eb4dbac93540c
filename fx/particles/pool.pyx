"""Where particles live, and when that memory grows and shrinks, for every backend alike."""

import numpy as np

from cpython.buffer cimport PyBUF_STRIDES, PyBuffer_Release, PyObject_GetBuffer
from libc.math cimport floor, rint
from libc.stdint cimport int32_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from fx.particles.physics cimport FLOAT32, FLOAT64, format_of

#: Each column's type code. None stands for the pool's number format.
COLUMNS = {
    "x": None, "y": None, "vx": None, "vy": None, "heat": "I", "cooling": "I",
    "stuck": "?", "born": "d",
}

cdef enum:
    SMALLEST_SHRINK = 64  # below this many slots, giving memory back is not worth a copy
    STAGED_FROM = 50_000  # from this many slots, copying every column at once would be a hitch
    SKEWED_FROM = 30_000
    SKEW = 144  # slots

cdef list NAMES = list(COLUMNS), CODES = list(COLUMNS.values())
cdef dict DTYPES = {code: np.dtype(code) for code in np.typecodes["All"]}
cdef object empty = np.empty

ctypedef fused word:
    uint8_t
    uint16_t
    uint32_t
    uint64_t


cdef int declare_column(str name, str code) except -1:
    """Name an optional column with numpy's type code, and return its number.

    A pool holds it from `require` on. Growing, compacting, copying and pickling then include it.
    """
    if name not in COLUMNS:
        assert len(COLUMNS) < COLUMN_COUNT, "raise MOST_DECLARED"
        COLUMNS[name] = code
        NAMES.append(name)
        CODES.append(code)
    return NAMES.index(name)


cdef class Pool:
    """Particles in order of emission, in the first `used` slots, with the dead among them.

    x, y, vx, vy   in pixels and ticks; int32 means 16.16 fixed point
    heat, cooling  uint32. Each tick takes cooling from heat, which reaches exactly 0 as life ends.
                   Its top byte is the palette index. Both are 0 once dead, and until then cooling
                   is odd.
    stuck          whether it has come to rest
    born           among the newborn, at what share of the present tick

    Each is an array. The last two, and any from `declare_column`, are None until they are needed.
    If `joined`, the first six are the rows of `motion` (4, slots) and `life` (2, slots).
    """

    def __init__(self, str code, bint dynamic, Py_ssize_t capacity, bint joined=True):
        self.code, self.dynamic, self.capacity, self.joined = code, dynamic, capacity, joined
        self.format, self.arrays = format_of(code), [None] * COLUMN_COUNT
        for column in range(FIRST_OPTIONAL):
            self.widths[column] = 8 if self.format == FLOAT64 and column < HEAT else 4
        self.resize(0 if dynamic else capacity)

    def __getattr__(self, str name):
        if name not in COLUMNS:
            raise AttributeError(f"this pool has no {name!r}")
        cdef int column = NAMES.index(name)
        if self.joined and column < FIRST_OPTIONAL:
            return self.motion[column] if column < HEAT else self.life[column - HEAT]
        return self.arrays[column]

    @property
    def nbytes(self):
        held = sum([0 if array is None else array.nbytes for array in (self.motion, self.life)])
        for array in self.arrays:
            if array is not None:
                held += (array if array.base is None else array.base).nbytes
        return held

    def save(self):
        """Copies of the live particles' columns, by name."""
        cdef Pool pool = self.as_columns()
        alive = pool.cooling[: pool.used] != 0
        columns = [(name, getattr(pool, name)) for name in NAMES]
        return {name: held[: pool.used][alive] for name, held in columns if held is not None}

    def load(self, dict saved):
        """Replace the particles with what `save` gave."""
        self.clear()
        cdef Columns source
        cdef Py_ssize_t count = len(saved["x"])
        memset(&source, 0, sizeof(source))
        for name, values in saved.items():
            column = NAMES.index(name)
            pointers(&source)[column] = address_of(values)
            if column >= FIRST_OPTIONAL:
                self.require(column)
        self.append(source, self.reserve(count, None), self.format)

    def reorder(self, Py_ssize_t first, const Py_ssize_t[::1] order not None):
        """Put the particle in slot first + order[i] into slot first + i."""
        cdef Pool before = self.blank(order.shape[0], self.code)
        cdef Columns columns = self.columns_from(first)
        cdef char *to
        cdef char *source
        before.write(columns, order.shape[0])
        for column in range(COLUMN_COUNT):
            to, source = pointers(&columns)[column], pointers(&before.columns)[column]
            if self.widths[column] == 1:
                gather(<uint8_t *>to, <uint8_t *>source, order)
            elif self.widths[column] == 2:
                gather(<uint16_t *>to, <uint16_t *>source, order)
            elif self.widths[column] == 4:
                gather(<uint32_t *>to, <uint32_t *>source, order)
            elif self.widths[column] == 8:
                gather(<uint64_t *>to, <uint64_t *>source, order)

    cdef Columns columns_from(self, Py_ssize_t start) noexcept nogil:
        cdef Columns columns = self.columns
        cdef int column
        for column in range(COLUMN_COUNT):
            if self.widths[column]:
                pointers(&columns)[column] += start * self.widths[column]
        return columns

    cdef int require(self, int column) except -1:
        """Add an optional column, of zeros."""
        if not self.widths[column]:
            array = np.zeros(max(self.slots, self.goal), CODES[column])
            self.arrays[column], self.widths[column] = array, array.itemsize
            pointers(&self.columns)[column] = address_of(array)
        return 0

    cdef Py_ssize_t reserve(self, Py_ssize_t count, kernel) except -1:
        """Make room at the end for as many of `count` particles as the capacity allows."""
        count = min(count, self.capacity - self.live)
        cdef Py_ssize_t goal = min(self.slots + self.slots // 4, self.capacity)
        # Grow before it is strictly needed, or a nearly full pool would compact on every tick.
        cdef bint tight = self.slots < goal and self.live + count > self.slots - self.slots // 8
        if self.used + count > self.slots:
            self.compact(kernel)
            count = min(count, self.capacity - self.used)
            if tight or self.used + count > self.slots:
                self.resize(max(self.used + count, goal))
        elif tight and count and not self.joined and self.slots >= STAGED_FROM:
            self.grow_by_stages(goal)
        return count

    cdef int append(self, Columns source, Py_ssize_t count, NumberFormat format) except -1:
        """Fill reserved slots from columns in this pool's format, or in doubles of its units."""
        cdef Block block
        cdef Columns wide, narrowed
        cdef Py_ssize_t nth, start, length, width
        cdef uint32_t living = 0
        cdef int column
        for start in range(count):
            living += source.cooling[start] & 1
        if format == self.format:
            self.write(source, count)
        else:
            for nth in range(blocks_in(count)):
                start = nth * BLOCK
                length, wide = block_length(start, count), source
                for column in range(COLUMN_COUNT):
                    if pointers(&wide)[column] != NULL:
                        width = sizeof(double) if column < HEAT else self.widths[column]
                        pointers(&wide)[column] += start * width
                narrowed = wide
                narrowed.x, narrowed.y = &block.x[0], &block.y[0]
                narrowed.vx, narrowed.vy = &block.vx[0], &block.vy[0]
                narrow_motion(&wide, length, self.format, &narrowed)
                self.write(narrowed, length)
        self.live += living
        return 0

    cdef int write(self, Columns source, Py_ssize_t count) except -1:
        cdef Columns end = self.columns_from(self.used)
        cdef Py_ssize_t length
        cdef int column
        for column in range(COLUMN_COUNT):
            length = count * self.widths[column]
            if length and pointers(&source)[column] == NULL:
                memset(pointers(&end)[column], 0, length)
            elif length:
                memcpy(pointers(&end)[column], pointers(&source)[column], length)
        self.used += count
        return 0

    cdef int count_deaths(self, Py_ssize_t deaths, kernel) except -1:
        """Compact, or shrink, once there are enough deaths to repay it."""
        self.live -= deaths
        cdef bint oversized = self.dynamic and self.slots > max(2 * self.live, SMALLEST_SHRINK)
        if self.live <= 0:
            self.clear()
            oversized = self.dynamic and self.slots
        elif oversized or self.used - self.live > self.used // 8:
            self.compact(kernel)
        if oversized:
            try:
                self.resize(self.live and max(self.live + self.live // 4, SMALLEST_SHRINK))
            except MemoryError:
                pass  # The larger pool still holds every particle.
        return 0

    cdef int compact(self, kernel) except -1:
        """With no kernel, the pool does it all."""
        cdef Py_ssize_t kept
        cdef int column
        if self.live >= self.used:
            return 0
        # Ctrl-C can stop Python code halfway, with some particles in two slots and others in none.
        cdef Pool backup = self.copy() if kernel is not None and self.backs_up else None
        # These go first, while cooling still tells who is alive. No kernel need know of them.
        for column in range(FIRST_OPTIONAL, COLUMN_COUNT):
            squeeze_column(self, column)
        try:
            kept = self.squeeze() if kernel is None else kernel.compact()
            if not 0 <= kept <= self.used:
                raise ValueError(f"compact() kept {kept} of {self.used} particles")
        except BaseException:
            if backup is not None:
                self.used = 0
                self.write(backup.columns, backup.used)
            raise
        self.live = self.used = kept
        self.compactions += 1
        return 0

    cdef int recount(self) except -1:
        """Count the living again, after a tick that was cut short."""
        cdef Pool pool = self.as_columns()
        cdef Py_ssize_t i
        pool.live = 0
        for i in range(pool.used):
            if not (pool.columns.heat[i] and pool.columns.cooling[i]):
                pool.columns.heat[i] = pool.columns.cooling[i] = 0
            pool.live += pool.columns.cooling[i] != 0
        return self.store_columns(pool)

    cpdef Py_ssize_t squeeze(self) except -1:
        """Do what `Kernel.compact` must."""
        cdef Py_ssize_t kept = 0
        cdef int column
        for column in range(FIRST_OPTIONAL):
            kept = squeeze_column(self, column)
        return kept

    cdef int clear(self) except -1:
        self.compactions += self.used > 0
        self.live = self.used = 0
        return 0

    cdef int resize(self, Py_ssize_t slots) except -1:
        """If memory runs out on the way, the pool is still whole."""
        cdef Columns old = self.columns
        cdef int column
        self.slots, self.goal, self.grown = min(self.slots, slots), 0, 0
        if self.joined:
            motion, life = empty((HEAT, slots), DTYPES[self.code]), empty((2, slots), DTYPES["I"])
            self.columns.x, self.columns.heat = address_of(motion), <uint32_t *>address_of(life)
            for column in range(FIRST_OPTIONAL):
                if column != 0 and column != HEAT:
                    pointers(&self.columns)[column] = (
                        pointers(&self.columns)[column - 1] + slots * self.widths[column]
                    )
                keep_used(self, column, pointers(&old)[column])
            self.motion, self.life = motion, life
        for column in range(FIRST_OPTIONAL if self.joined else 0, COLUMN_COUNT):
            self.reallocate(column, slots)
        self.slots = slots
        return 0

    cdef int grow_by_stages(self, Py_ssize_t goal) except -1:
        """Enlarge one column on each call, and the pool with the last."""
        self.goal = goal
        self.reallocate(self.grown, goal)
        self.grown += 1
        if self.grown == FIRST_OPTIONAL:
            self.resize(goal)
        return 0

    cdef int reallocate(self, int column, Py_ssize_t slots) except -1:
        cdef Py_ssize_t skew
        old = self.arrays[column]
        if self.widths[column] and (old is None or len(old) != slots):
            # Large arrays all start at one place in a page, and so would share cache sets.
            skew = column * SKEW if slots >= SKEWED_FROM else 0
            array = empty(slots + skew, DTYPES[CODES[column] or self.code])
            if skew:
                array = array[skew:]
            source = pointers(&self.columns)[column]
            pointers(&self.columns)[column] = address_of(array)
            keep_used(self, column, source)
            self.arrays[column] = array
        return 0

    # Shared code works on columns. The other layouts, in engine/storage.pyx, convert in these.

    cdef Pool as_columns(self):
        """Return these particles as columns. After changing them, call `store_columns`."""
        return self

    cdef int store_columns(self, Pool columns) except -1:
        return 0

    cdef Pool in_own_layout(self, Pool columns):
        """Return other particles in a form that this pool's kernel can draw."""
        return columns

    cdef Pool copy(self):
        """Of a pool of columns."""
        cdef Pool copy = self.blank(self.used, self.code)
        copy.append(self.columns, self.used, self.format)
        return copy

    cdef Pool blank(self, Py_ssize_t slots, str code):
        """Return an empty pool of columns, with the optional ones that this pool has."""
        cdef Pool blank = Pool(code, False, slots)
        cdef int column
        for column in range(FIRST_OPTIONAL, COLUMN_COUNT):
            if self.widths[column]:
                blank.require(column)
        return blank


cdef char *address_of(array) except? NULL:
    """Valid for as long as the array lives."""
    cdef Py_buffer view
    PyObject_GetBuffer(array, &view, PyBUF_STRIDES)
    cdef char *address = <char *>view.buf
    PyBuffer_Release(&view)
    return address


cdef inline void keep_used(Pool pool, int column, const char *old) noexcept:
    if pool.used:
        memcpy(pointers(&pool.columns)[column], old, pool.used * pool.widths[column])


cdef void narrow_motion(
    const Columns *wide, Py_ssize_t count, NumberFormat format, const Columns *narrowed
) noexcept:
    """Round positions and velocities from doubles to a format of 32 bits."""
    narrow(narrowed.x, <double *>wide.x, count, format, True)
    narrow(narrowed.y, <double *>wide.y, count, format, True)
    narrow(narrowed.vx, <double *>wide.vx, count, format, False)
    narrow(narrowed.vy, <double *>wide.vy, count, format, False)


cdef inline void narrow(
    void *narrowed, const double *wide, Py_ssize_t count, NumberFormat format, bint is_position
) noexcept:
    """A position is rounded down, so that it stays in its pixel."""
    cdef Py_ssize_t i
    if format == FLOAT32:
        for i in range(count):
            (<float *>narrowed)[i] = <float>wide[i]
    elif is_position:
        for i in range(count):
            (<int32_t *>narrowed)[i] = <int32_t>floor(wide[i])
    else:
        for i in range(count):
            (<int32_t *>narrowed)[i] = <int32_t>rint(wide[i])


cdef Py_ssize_t squeeze_column(Pool pool, int column) noexcept:
    cdef char *values = pointers(&pool.columns)[column]
    if pool.widths[column] == 1:
        return squeeze_words(<uint8_t *>values, pool.columns.cooling, pool.used)
    if pool.widths[column] == 2:
        return squeeze_words(<uint16_t *>values, pool.columns.cooling, pool.used)
    if pool.widths[column] == 4:
        return squeeze_words(<uint32_t *>values, pool.columns.cooling, pool.used)
    if pool.widths[column] == 8:
        return squeeze_words(<uint64_t *>values, pool.columns.cooling, pool.used)
    return 0


cdef inline Py_ssize_t squeeze_words(
    word *values, const uint32_t *coolings, Py_ssize_t count
) noexcept:
    cdef Py_ssize_t i, kept = 0
    cdef bint alive
    for i in range(count):
        alive = coolings[i] != 0
        values[kept] = values[i]
        kept += alive
    return kept


cdef inline void gather(word *to, word *source, const Py_ssize_t[::1] order) noexcept:
    cdef Py_ssize_t i
    for i in range(order.shape[0]):
        to[i] = source[order[i]]

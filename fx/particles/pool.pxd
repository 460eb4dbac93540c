from libc.stdint cimport uint8_t, uint32_t
from libc.string cimport memset

from fx.particles.physics cimport NumberFormat

cdef enum:
    BLOCK = 256  # particles that shared code works on at a time
    MOST_DECLARED = 8

# Pointers, because the first four have any of three types, and because a block's loop must know
# that they do not overlap.
cdef struct Columns:
    void *x
    void *y
    void *vx
    void *vy
    uint32_t *heat
    uint32_t *cooling
    # These are NULL until a system needs them.
    uint8_t *stuck
    double *born
    void *declared[MOST_DECLARED]

cdef enum:  # the columns by number
    FIRST_VELOCITY = 2
    HEAT = 4
    COOLING
    STUCK
    BORN
    FIRST_DECLARED
    FIRST_OPTIONAL = STUCK
    COLUMN_COUNT = FIRST_DECLARED + MOST_DECLARED

# Room for the motion and the life of a block of particles, in any format.
cdef struct Block:
    double x[BLOCK]
    double y[BLOCK]
    double vx[BLOCK]
    double vy[BLOCK]
    uint32_t heat[BLOCK]
    uint32_t cooling[BLOCK]
    double born[BLOCK]


cdef class Pool:
    cdef Columns columns
    cdef Py_ssize_t widths[COLUMN_COUNT]
    cdef NumberFormat format
    cdef list arrays
    cdef bint dynamic, joined
    cdef bint backs_up  # whether its kernel compacts it in Python
    cdef int grown
    cdef Py_ssize_t goal, compactions
    cdef readonly str code
    cdef readonly object motion, life
    cdef readonly Py_ssize_t capacity, slots, used, live

    cdef Columns columns_from(self, Py_ssize_t start) noexcept nogil
    cdef int require(self, int column) except -1
    cdef Py_ssize_t reserve(self, Py_ssize_t count, kernel) except -1
    cdef int append(self, Columns source, Py_ssize_t count, NumberFormat format) except -1
    cdef int write(self, Columns source, Py_ssize_t count) except -1
    cdef int count_deaths(self, Py_ssize_t deaths, kernel) except -1
    cdef int compact(self, kernel) except -1
    cdef int recount(self) except -1
    cdef int clear(self) except -1
    cdef int resize(self, Py_ssize_t slots) except -1
    cdef int grow_by_stages(self, Py_ssize_t goal) except -1
    cdef int reallocate(self, int column, Py_ssize_t slots) except -1
    cdef Pool as_columns(self)
    cdef int store_columns(self, Pool columns) except -1
    cdef Pool in_own_layout(self, Pool columns)
    cdef Pool copy(self)
    cdef Pool blank(self, Py_ssize_t slots, str code)
    cpdef Py_ssize_t squeeze(self) except -1


cdef int declare_column(str name, str code) except -1
cdef char *address_of(array) except? NULL
cdef void narrow_motion(
    const Columns *wide, Py_ssize_t count, NumberFormat format, const Columns *narrowed
) noexcept


cdef inline char **pointers(Columns *columns) noexcept nogil:
    """The columns by number."""
    return <char **>columns


cdef inline Columns columns_of(Block *block) noexcept nogil:
    cdef Columns columns
    memset(&columns, 0, sizeof(columns))
    columns.x, columns.y = &block.x[0], &block.y[0]
    columns.vx, columns.vy = &block.vx[0], &block.vy[0]
    columns.heat, columns.cooling, columns.born = &block.heat[0], &block.cooling[0], &block.born[0]
    return columns


cdef inline bint is_stuck(const Columns *columns, Py_ssize_t i) noexcept nogil:
    return columns.stuck != NULL and columns.stuck[i]


cdef inline Py_ssize_t block_length(Py_ssize_t start, Py_ssize_t stop) noexcept nogil:
    return min(stop - start, <Py_ssize_t>BLOCK)


cdef inline Py_ssize_t blocks_in(Py_ssize_t count) noexcept nogil:
    """For `range`, which Cython compiles only if its step is a literal."""
    return (count + BLOCK - 1) // BLOCK

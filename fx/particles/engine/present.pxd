from fx.particles.engine.broad_phase cimport Flagged
from fx.particles.physics cimport Constants
from fx.particles.pool cimport Block, Columns, Pool


# Reads the particles as they are at the time that `step` has reached, in order, a block at a time:
#
#     keep = state.read(&cursor)
#     while advance(&cursor):
#         ...  # cursor.count slots of cursor.now, with the dead among them
cdef struct Cursor:
    const Constants *c
    Py_ssize_t count
    Columns now  # in the pool's format. Only the newborn have present velocities here.
    Columns stored  # the same slots as they are stored, which only the State may change
    bint newborn  # whether they are stored as newborn
    Py_ssize_t slots  # in all the blocks
    # The rest is the cursor's own.
    void *pools[2]
    Py_ssize_t next_slot
    Flagged flagged
    Block wide, narrowed


cdef void begin(Cursor *cursor, const Constants *c, Pool pool, Pool newborn) noexcept
cdef void skip_to_newborn(Cursor *cursor) noexcept
cdef bint advance(Cursor *cursor) noexcept

# Each writes two rows of `cursor.count` values: in pixels, or in pixels per second.
ctypedef void (*PairReader)(const Cursor *cursor, double *x, double *y) noexcept
cdef void read_positions(const Cursor *cursor, double *x, double *y) noexcept
cdef void read_velocities(const Cursor *cursor, double *vx, double *vy) noexcept

cdef bint all_alive(const Cursor *cursor) noexcept
cdef pairs(Cursor *cursor, PairReader read)
cdef ages(Cursor *cursor)
cdef int snapshot(Cursor *cursor, Pool shown) except -1
cdef int zoomed_snapshot(Cursor *cursor, Pool shown, double zoom, double left, double top) except -1

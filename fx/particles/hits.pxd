cimport cython
from cpython.mem cimport PyMem_RawRealloc

from fx.core.compiler cimport always_inline_void, unlikely
from fx.particles.physics cimport X, Y, Physics

cdef enum:
    LEAST_GROWTH = 8
    WALL_HITS = 2  # the most that one move makes

# A move that met something, in the pool's units. Finding the point takes a division, which waits
# until a program asks for it.
cdef struct Hit:
    float start[2]
    float end[2]
    int surface  # the axis along which it crossed a wall, or TILE if it met one at `end`

cdef struct HitList:
    Hit *hits
    Py_ssize_t count, room
    Py_ssize_t taken  # how many have been turned into points
    bint incomplete  # for lack of memory


@cython.final
cdef class Hits:
    cdef HitList *lists  # one for each thread
    cdef int threads
    cdef HitList early  # those that belong to the next step
    cdef object found, found_early  # those that have been turned into points, or None
    cdef Physics physics

    cdef int begin_step(self) except -1
    cdef int set_physics(self, Physics physics) except -1
    cdef int find_points(self) except -1


cdef inline always_inline_void record(
    HitList *hits, int surface, float start_x, float start_y, float end_x, float end_y
) noexcept nogil:
    """`hits` may be NULL, for a move that is only being shown. Call `make_room` first: were it
    called from here, every bounce would pay for saving its registers."""
    if hits == NULL:
        return
    if unlikely(hits.count == hits.room):
        hits.incomplete = True
        return
    cdef Hit *hit = hits.hits + hits.count
    hit.start[X], hit.start[Y], hit.end[X], hit.end[Y] = start_x, start_y, end_x, end_y
    hit.surface = surface
    hits.count += 1


cdef inline bint has_room(const HitList *hits, Py_ssize_t count) noexcept nogil:
    return hits.count + count <= hits.room or hits.incomplete


cdef inline void make_room(HitList *hits, Py_ssize_t count) noexcept nogil:
    """For `count` more, if there is the memory."""
    if hits == NULL or has_room(hits, count):
        return
    cdef Py_ssize_t room = hits.count + hits.count // 4 + count + LEAST_GROWTH
    cdef void *larger = PyMem_RawRealloc(hits.hits, room * sizeof(Hit))
    if larger == NULL:
        hits.incomplete = True
    else:
        hits.hits, hits.room = <Hit *>larger, room

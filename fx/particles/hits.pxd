cimport cython
from cpython.mem cimport PyMem_RawRealloc

from fx.particles.physics cimport X, Y, Laws

cdef enum:
    FIRST_ROOM = 16

cdef struct HitList:
    double *points  # x and y of each, in pixels
    Py_ssize_t count, room
    bint incomplete  # for lack of memory


@cython.final
cdef class Hits:
    cdef HitList *lists  # one for each thread
    cdef int threads
    cdef HitList early  # those that belong to the next step
    cdef const Laws *laws

    cdef void begin_step(self) noexcept


cdef inline void record(HitList *hits, const Laws *laws, const double *point) noexcept nogil:
    """`hits` may be NULL, for a move that is only being shown."""
    if hits == NULL or (hits.count == hits.room and not make_room(hits)):
        return
    hits.points[2 * hits.count + X] = point[X] * laws.pixel + laws.origin[X]
    hits.points[2 * hits.count + Y] = point[Y] * laws.pixel + laws.origin[Y]
    hits.count += 1


cdef inline bint make_room(HitList *hits) noexcept nogil:
    cdef Py_ssize_t room = max(hits.room + hits.room // 2, <Py_ssize_t>FIRST_ROOM)
    cdef void *points = PyMem_RawRealloc(hits.points, room * 2 * sizeof(double))
    if points == NULL:
        hits.incomplete = True
        return False
    hits.points, hits.room = <double *>points, room
    return True

cimport cython
from cpython.mem cimport PyMem_RawRealloc
from libc.stdint cimport uint8_t

from fx.core.compiler cimport always_inline_void, never_inline_void
from fx.particles.physics cimport X, Y, Constants, Physics

cdef enum:
    DEATH = 4  # The kind of a hit is 2 * axis + forward.
    LEAST_GROWTH = 8

cdef packed struct Event:
    double point[2]  # in pixels
    uint8_t kind

cdef struct EventList:
    Event *events
    Py_ssize_t count, room
    bint incomplete  # for lack of memory


@cython.final
cdef class Events:
    cdef EventList *lists  # one for each thread
    cdef int threads
    cdef EventList early  # for the next step
    cdef Physics physics

    cdef void begin_step(self) noexcept


cdef inline never_inline_void grow(EventList *events) noexcept nogil:
    cdef Py_ssize_t room = events.count + events.count // 4 + LEAST_GROWTH
    cdef void *larger = PyMem_RawRealloc(events.events, room * sizeof(Event))
    if larger == NULL:
        events.incomplete, events.count = True, 0
    else:
        events.events, events.room = <Event *>larger, room


cdef inline Event *new_event(EventList *events, uint8_t kind) noexcept nogil:
    """Return NULL if there is no list, as for a move that is only being shown, or no memory."""
    if events == NULL:
        return NULL
    if cython.unlikely(events.count == events.room):
        grow(events)
        if events.count == events.room:
            return NULL
    cdef Event *event = events.events + events.count
    events.count, event.kind = events.count + 1, kind
    return event


cdef inline always_inline_void record_hit(
    EventList *events, const Constants *c, int axis, bint forward, double edge, double along
) noexcept nogil:
    """A particle met the surface at `edge` on this axis, and at `along` on the other."""
    cdef Event *event = new_event(events, 2 * axis + forward)
    if event != NULL:
        event.point[axis] = edge * c.pixel + c.origin[axis]
        event.point[1 - axis] = along * c.pixel + c.origin[1 - axis]


cdef inline always_inline_void record_death(
    EventList *events, const Constants *c, double x, double y
) noexcept nogil:
    cdef Event *event = new_event(events, DEATH)
    if event != NULL:
        event.point[X], event.point[Y] = x * c.pixel + c.origin[X], y * c.pixel + c.origin[Y]

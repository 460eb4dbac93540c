"""Where particles met a surface, or died, during a step."""

import numpy as np

cimport cython
from cpython.mem cimport PyMem_RawCalloc, PyMem_RawFree
from libc.string cimport memcpy

cdef enum:
    # A list gives its memory back if it has SPARE times the room that it used, and KEPT_ROOM more.
    SPARE = 4
    KEPT_ROOM = 16

cdef object EVENT = np.dtype([("point", np.float64, 2), ("kind", np.uint8)])
cdef object NORMALS = np.array([(1, 0), (-1, 0), (0, 1), (0, -1)], np.float64)  # by kind


@cython.final
cdef class Events:
    """The lists grow without the GIL, which is why they are not arrays.

    A kernel adds to them in the pool's units, and they are read in pixels.
    """

    def __cinit__(self, int threads):
        self.lists = <EventList *>PyMem_RawCalloc(threads, sizeof(EventList))
        if self.lists == NULL:
            raise MemoryError
        self.threads = threads

    def __dealloc__(self):
        for thread in range(self.threads):
            PyMem_RawFree(self.lists[thread].events)
        PyMem_RawFree(self.lists)
        PyMem_RawFree(self.early.events)

    @property
    def nbytes(self):
        rooms = [self.lists[thread].room for thread in range(self.threads)]
        return sum(rooms, self.early.room) * sizeof(Event)

    def add_hit(self, int axis, bint forward, double edge, double along):
        """A particle met the surface at `edge` on this axis, and at `along` on the other."""
        record_hit(self.lists, &self.physics.constants, axis != X, forward, edge, along)

    def add_death(self, double x, double y):
        record_death(self.lists, &self.physics.constants, x, y)

    def add_hits(
        self, const Py_ssize_t[:] axes, forward, const double[:] edges, const double[:] alongs
    ):
        """As `add_hit`, from four arrays."""
        cdef const uint8_t[:] forwards = forward.view(np.uint8)
        cdef const Constants *c = &self.physics.constants
        for i in range(min(len(axes), len(forwards), len(edges), len(alongs))):
            record_hit(self.lists, c, axes[i] != X, forwards[i] != 0, edges[i], alongs[i])

    def add_deaths(self, const double[:] xs, const double[:] ys):
        for i in range(min(len(xs), len(ys))):
            record_death(self.lists, &self.physics.constants, xs[i], ys[i])

    def hits(self):
        return self.sorted(False)["point"].copy()

    def hit_normals(self):
        return NORMALS.take(self.sorted(False)["kind"], axis=0)

    def deaths(self):
        return self.sorted(True)["point"].copy()

    def sorted(self, bint deaths):
        """The deaths or the hits, by x and y, so that neither backend nor threads show in them."""
        events = joined(self.lists, self.threads)
        if len(events):
            events = events[(events["kind"] == DEATH) == deaths]
            events = events[np.lexsort([events["kind"], *events["point"].T[::-1]])]
        return events

    def save(self):
        return joined(self.lists, self.threads), joined(&self.early, 1)

    def load(self, events, early):
        refill(self.lists, events.view(np.uint8))
        refill(&self.early, early.view(np.uint8))

    cdef void begin_step(self) noexcept:
        cdef int thread
        for thread in range(self.threads):
            empty(&self.lists[thread])
        if self.early.room:
            self.lists[0], self.early = self.early, self.lists[0]
            empty(&self.early)


cdef void empty(EventList *events) noexcept:
    if events.room > SPARE * events.count + KEPT_ROOM:
        PyMem_RawFree(events.events)
        events.events, events.room = NULL, 0
    events.count = events.incomplete = 0


cdef joined(const EventList *lists, int count):
    """Return one array of EVENT."""
    cdef Py_ssize_t nth, total = 0
    for nth in range(count):
        if lists[nth].incomplete:
            raise MemoryError("there was not enough memory to record every hit and death")
        total += lists[nth].count
    events = np.empty(total, EVENT)
    cdef uint8_t[::1] unfilled = events.view(np.uint8) if total else None
    for nth in range(count):
        if lists[nth].count:
            memcpy(&unfilled[0], lists[nth].events, lists[nth].count * sizeof(Event))
            unfilled = unfilled[lists[nth].count * sizeof(Event):]
    return events


cdef int refill(EventList *events, const uint8_t[::1] saved) except -1:
    cdef Event *event
    cdef Py_ssize_t i
    for i in range(len(saved) // <Py_ssize_t>sizeof(Event)):
        event = new_event(events, 0)
        if event == NULL:
            raise MemoryError
        memcpy(event, &saved[i * sizeof(Event)], sizeof(Event))
    return 0

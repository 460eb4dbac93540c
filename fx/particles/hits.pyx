"""Where particles met a surface during a step."""

import numpy as np

cimport cython
from cpython.mem cimport PyMem_RawCalloc, PyMem_RawFree

from fx.particles.physics cimport Laws

cdef enum:
    # A list gives its memory back if it has SPARE times the room that it used, and KEPT_ROOM more.
    SPARE = 4
    KEPT_ROOM = 16


@cython.final
cdef class Hits:
    """Lists that grow without the GIL, which is why they are not arrays."""

    def __cinit__(self, int threads):
        self.lists = <HitList *>PyMem_RawCalloc(threads, sizeof(HitList))
        if self.lists == NULL:
            raise MemoryError
        self.threads = threads

    def __dealloc__(self):
        for thread in range(self.threads):
            PyMem_RawFree(self.lists[thread].hits)
        PyMem_RawFree(self.lists)
        PyMem_RawFree(self.early.hits)

    @property
    def nbytes(self):
        room = self.early.room + sum([self.lists[thread].room for thread in range(self.threads)])
        found = [points.nbytes for points in (self.found, self.found_early) if points is not None]
        return room * sizeof(Hit) + sum(found)

    def add(self, int surface, start, end):
        """Record a move, in the pool's units and before it bounces, that crossed a wall along the
        axis `surface`. For a tile, `surface` is TILE and `end` is where it met it."""
        make_room(self.lists, 1)
        record(self.lists, surface, start[X], start[Y], end[X], end[Y])

    def extend(self, int surface, const double[:, :] starts, const double[:, :] ends):
        """The same for (2, n) arrays."""
        if starts.shape[0] != 2 or ends.shape[0] != 2 or starts.shape[1] != ends.shape[1]:
            raise ValueError("starts and ends must both have shape (2, n)")
        for i in range(ends.shape[1]):
            make_room(self.lists, 1)
            record(self.lists, surface, starts[X, i], starts[Y, i], ends[X, i], ends[Y, i])

    def points(self):
        """(k, 2) pixels, sorted so that neither the backend nor the threads show in the order."""
        for thread in range(self.threads):
            if self.lists[thread].incomplete:
                raise MemoryError("there was not enough memory to record every hit")
        self.find_points()
        points = np.empty((0, 2)) if self.found is None else self.found.copy()
        points.view(np.complex128).sort(axis=0)  # By x, then y.
        return points

    def save(self):
        self.find_points()
        return self.found, self.found_early

    def load(self, found, found_early):
        self.found, self.found_early = found, found_early

    cdef int begin_step(self) except -1:
        for thread in range(self.threads):
            empty(&self.lists[thread])
        self.found, self.found_early = self.found_early, None
        if self.early.room:
            self.lists[0], self.early = self.early, self.lists[0]
            empty(&self.early)
        return 0

    cdef int set_physics(self, Physics physics) except -1:
        self.find_points()  # While the walls and the origin are those of the moves.
        self.physics = physics
        return 0

    cdef int find_points(self) except -1:
        for thread in range(self.threads):
            self.found = with_points(self.found, &self.lists[thread], self.physics)
        self.found_early = with_points(self.found_early, &self.early, self.physics)
        return 0


cdef void empty(HitList *hits) noexcept:
    if hits.room > SPARE * hits.count + KEPT_ROOM:
        PyMem_RawFree(hits.hits)
        hits.hits, hits.room = NULL, 0
    hits.count = hits.taken = hits.incomplete = 0


cdef with_points(found, HitList *hits, Physics physics):
    """`found`, and the points of the hits that have not been taken yet."""
    if hits.taken == hits.count:
        return found
    cdef const Laws *laws = &physics.laws
    cdef double[:, ::1] points = np.empty((hits.count - hits.taken, 2))
    cdef double point[2]
    cdef Py_ssize_t i
    cdef int axis
    for i in range(points.shape[0]):
        find_point(laws, hits.hits + hits.taken + i, point)
        for axis in range(2):
            points[i, axis] = point[axis] * laws.pixel + laws.origin[axis]
    found = points.base if found is None else np.concatenate([found, points.base])
    hits.taken = hits.count
    return found


cdef void find_point(const Laws *laws, const Hit *hit, double *point) noexcept:
    point[X], point[Y] = hit.end[X], hit.end[Y]
    if hit.surface != X and hit.surface != Y:
        return
    cdef int axis = hit.surface, other = 1 - axis
    cdef double low = laws.walls.low[axis], high = laws.walls.high[axis]
    cdef double share, start = hit.start[axis], end = hit.end[axis], across = hit.start[other]
    point[axis] = high if 2 * end > low + high else low
    if end != start:
        share = min(max((point[axis] - start) / (end - start), 0.0), 1.0)
        across += share * (point[other] - across)
    point[other] = min(max(across, laws.walls.low[other]), laws.walls.high[other])

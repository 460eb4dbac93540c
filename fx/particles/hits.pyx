"""Where particles met a surface during a step."""

import numpy as np

cimport cython
from cpython.mem cimport PyMem_RawCalloc, PyMem_RawFree
from libc.string cimport memcpy

cdef enum:
    POINT_BYTES = 2 * 8
    SPARE = 4  # a list with this many times the room that it used gives the memory back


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
            PyMem_RawFree(self.lists[thread].points)
        PyMem_RawFree(self.lists)
        PyMem_RawFree(self.early.points)

    @property
    def nbytes(self):
        room = self.early.room + sum([self.lists[thread].room for thread in range(self.threads)])
        return room * POINT_BYTES

    def add(self, double x, double y):
        """Record a point given in the pool's units."""
        record(self.lists, self.laws, [x, y])

    def extend(self, const double[:] xs, const double[:] ys):
        for i in range(min(xs.shape[0], ys.shape[0])):
            record(self.lists, self.laws, [xs[i], ys[i]])

    def points(self):
        """(k, 2) pixels, sorted so that neither the backend nor the threads show in the order."""
        points = np.concatenate([array_of(&self.lists[thread]) for thread in range(self.threads)])
        points.view(np.complex128).sort(axis=0)  # By x, then y.
        return points

    def save(self):
        return self.points(), array_of(&self.early)

    def load(self, const double[:, :] points, const double[:, :] early):
        cdef Laws pixels
        pixels.pixel, pixels.origin[X], pixels.origin[Y] = 1, 0, 0
        for i in range(points.shape[0]):
            record(self.lists, &pixels, [points[i, X], points[i, Y]])
        for i in range(early.shape[0]):
            record(&self.early, &pixels, [early[i, X], early[i, Y]])

    cdef void begin_step(self) noexcept:
        for thread in range(self.threads):
            empty(&self.lists[thread])
        if self.early.room:
            self.lists[0], self.early = self.early, self.lists[0]
            empty(&self.early)


cdef void empty(HitList *hits) noexcept:
    if hits.room > max(SPARE * hits.count, <Py_ssize_t>FIRST_ROOM):
        PyMem_RawFree(hits.points)
        hits.points, hits.room = NULL, 0
    hits.count, hits.incomplete = 0, False


cdef array_of(const HitList *hits):
    if hits.incomplete:
        raise MemoryError("there was not enough memory to record every hit")
    cdef double[:, ::1] points = np.empty((hits.count, 2))
    if hits.count:
        memcpy(&points[0, 0], hits.points, hits.count * POINT_BYTES)
    return points.base

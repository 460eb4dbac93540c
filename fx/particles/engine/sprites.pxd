cimport cython

from fx.core.canvas cimport Canvas
from fx.particles.engine.random cimport Seed
from fx.particles.engine.stage cimport Stage
from fx.particles.engine.state cimport State
from fx.particles.pool cimport Pool


@cython.final
cdef class SpriteStage(Stage):
    cdef readonly object wardrobe
    cdef Py_ssize_t compactions_seen
    cdef bint updates  # whether `update` must be called on each tick

    cdef int prepare(self, State state, look, list emitters) except -1
    cdef int launch(self, Pool pool, Py_ssize_t count, int prepared, Seed seed) except -1
    cdef int release_unused(self, State state, list emitters, bint at_once) except -1
    cdef bint draw(
        self, State state, list emitters, Canvas canvas, double x, double y, double zoom
    ) except -1

cimport cython

from fx.core.canvas cimport Canvas
from fx.particles.engine.random cimport Seed
from fx.particles.engine.stage cimport Stage
from fx.particles.engine.state cimport State
from fx.particles.looks.table cimport LookTable, Sprites
from fx.particles.pool cimport Pool


@cython.final
cdef class SpriteStage(Stage):
    cdef readonly LookTable looks
    cdef object make_painter, thread_limit, style
    cdef object painter, paint  # None while there are no looks
    cdef Sprites reader
    cdef Py_ssize_t compactions_seen
    cdef bint updates  # whether `update` must be called on each tick

    cdef int prepare(self, State state, look, tuple rotation) except -1
    cdef int launch(self, Pool pool, Py_ssize_t count, look, tuple rotation, Seed seed) except -1
    cdef int release_unused(self, State state, bint at_once) except -1
    cdef bint draw(self, State state, Canvas canvas, double x, double y, double zoom) except -1

cimport cython
from libc.stdint cimport int64_t

from fx.core.canvas cimport Canvas
from fx.particles.engine.events cimport Events
from fx.particles.engine.present cimport Cursor
from fx.particles.physics cimport Bounds, Physics
from fx.particles.pool cimport Pool

# A tick, and a share of the next.
cdef struct Time:
    int64_t tick
    double phase


@cython.final
cdef class State:
    cdef readonly object record, settings, kernel
    cdef readonly Physics physics
    cdef Time now
    # No other module touches the rest.
    cdef Pool pool, newborn, newborn_shown
    cdef Events events
    cdef str usual_code
    cdef bint may_widen, extrapolates, defers
    cdef tuple pending  # the forces of a tick that the kernel has yet to run
    cdef Py_ssize_t pending_count
    cdef Py_ssize_t ordered  # how many of the newborn are known to be in order of birth
    cdef bint starts_behind  # whether an edit has left a move to start behind a surface
    cdef Bounds launches, planned

    cdef int finish_pending(self) except -1
    cdef Pool read(self, Cursor *cursor)
    cdef bint has_none(self) noexcept
    cdef Py_ssize_t compactions(self) noexcept
    cdef int require(self, int column) except -1
    cdef int begin_step(self, const Bounds *streams) except -1
    cdef int tick(self, list stages) except -1
    cdef int admit_newborn(self, list stages) except -1
    cdef void set_phase(self, double phase) noexcept
    cdef Pool reserve_burst(self, Py_ssize_t *count, const Bounds *places)
    cdef Pool reserve_stream(self, Py_ssize_t *count)
    cdef int merge_streams(self) except -1
    cdef int draw(self, Canvas canvas, double x, double y) except -1
    cdef int draw_zoomed(self, Canvas canvas, double x, double y, double zoom, style) except -1
    cdef int draw_instead(self, Pool shown, Canvas canvas, int left, int top) except -1
    cdef list find_entering(self, Pool columns)
    cdef int finish_edit(self, Pool columns) except -1
    cdef int cover(self, const Bounds *places) except -1
    cdef int fit(self) except -1
    cdef int convert(self, str code, origin) except -1
    cdef int install(self, settings, Physics physics) except -1

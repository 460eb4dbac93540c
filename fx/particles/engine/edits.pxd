from libc.stdint cimport uint8_t

from fx.particles.engine.events cimport EventList
from fx.particles.engine.present cimport Cursor
from fx.particles.physics cimport Bounds, Constants
from fx.particles.pool cimport Pool


cdef bint assign(
    Cursor *cursor, const double[:, :] values, bint velocities, EventList *early_hits
) noexcept
cdef list find_entering(Cursor *cursor)
cdef int keep_in_front(Pool pool, const Constants *c, list entering) except -1
cdef void kill(Cursor *cursor, const uint8_t[:] mask) noexcept
cdef void carry(Cursor *cursor, const Bounds *walls) noexcept
cdef void release_unsupported(Cursor *cursor, const Constants *c) noexcept

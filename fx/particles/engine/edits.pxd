from libc.stdint cimport uint8_t

from fx.particles.engine.events cimport EventList
from fx.particles.engine.present cimport Cursor
from fx.particles.physics cimport Bounds, Constants


cdef void assign(
    Cursor *cursor, const double[:, :] given, bint velocities, EventList *early_hits
) noexcept
cdef void kill(Cursor *cursor, const uint8_t[:] mask) noexcept
cdef void carry(Cursor *cursor, const Bounds *walls) noexcept
cdef void release_unsupported(Cursor *cursor, const Constants *c) noexcept

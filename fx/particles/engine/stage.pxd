from libc.stdint cimport int64_t

from fx.particles.physics cimport Constants
from fx.particles.pool cimport Pool


cdef class Stage:
    cdef bint stopped

    cdef int update(self, Pool pool, const Constants *c, int64_t tick) except -1

cimport cython
from libc.stdint cimport uint8_t, uint64_t

from fx.particles.emitter cimport Emitter, Time
from fx.particles.hits cimport Hits
from fx.particles.launch cimport Births, Site
from fx.particles.physics cimport Physics
from fx.particles.pool cimport Pool


@cython.final
cdef class Simulation:
    cdef readonly object record, rules, kernel, wardrobe
    cdef readonly Pool pool, nursery
    cdef readonly Physics physics
    cdef readonly Hits hits
    cdef readonly list emitters, fields
    cdef Site site
    cdef Time now
    cdef double residue  # of a tick: too little to show, but kept so that short steps add up
    cdef uint64_t key
    cdef bint defers
    cdef tuple pending  # the forces of a tick that the kernel has yet to run
    cdef Py_ssize_t pending_count, compactions_seen

    cpdef settle(self)
    cdef int tick(self) except -1
    cdef int accelerate(self, Pool pool, double until) except -1
    cdef int graduate(self) except -1
    cdef int run_emitters(self, double until, double step_start, double step_length) except -1
    cdef Py_ssize_t room_for(self, Py_ssize_t count) except -1
    cdef Pool prepare_burst(self, Births *births, look)
    cdef int dress(self, Births *births, look) except -1
    cdef int follow(self, const double *newest) except -1
    cdef int define(self, rules, origin) except -1
    cdef int require(self, int column) except -1
    cdef int tidy(self) except -1
    cdef uint64_t next_key(self) noexcept

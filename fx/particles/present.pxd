from fx.particles.pool cimport Pool
from fx.particles.simulation cimport Simulation


cdef Pool present(Simulation simulation)
cdef int show_newborn(Simulation simulation, Pool shown) except -1

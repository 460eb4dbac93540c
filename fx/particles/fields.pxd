cimport cython

from fx.particles.physics cimport Laws
from fx.particles.pool cimport Pool


@cython.final
cdef class Field:
    cdef double centre[2]
    cdef double _pull, _swirl, _radius, strongest
    cdef bint stopped


cdef int apply_fields(
    list fields, const Laws *laws, double tick_rate, Pool pool, double until, double dither
) except -1

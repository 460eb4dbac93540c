from fx.particles.engine.random cimport Seed
from fx.particles.physics cimport Bounds, Constants
from fx.particles.pool cimport Pool

# Values are drawn evenly from low to low + width.
cdef struct Span:
    double low, width

# Where around a place particles start, in pixels, as in areas.Extent.
cdef struct Spread:
    double radius, hole, dx, dy, height
    double centre[2]
    const double *points  # pairs of x and y
    Py_ssize_t point_count
    Bounds bounds

# How particles are launched, in pixels, seconds and degrees.
cdef struct Spray:
    Span speed, angle, life
    double velocity[2]
    double inherit
    bint radial
    Spread spread

# A run of births. Number i is born at the phase (index + i) * interval + epoch of this tick, at
# place + velocity * (that phase - place_time). Each of any `places` adds to `per_place` births.
cdef struct Births:
    Seed seed
    double index, interval, epoch
    double place[2]
    double velocity[2]  # in pixels per tick
    double place_time
    const double *places
    Py_ssize_t per_place


cdef int launch(
    Pool pool, const Constants *c, const Spray *spray, const Births *births, Py_ssize_t count
) except -1

cdef int add_from_arrays(
    Pool pool, const Constants *c, double epoch, const double[:, :] positions,
    const double[:, :] velocities, const double[:, :] lives,
) except -1

"""Random launches, for every backend alike.

Compiled, because an emitter launches a few particles on every tick, and a dozen numpy calls would
cost more than moving and drawing ten thousand.
"""

from cpython.pycapsule cimport PyCapsule_GetPointer
from libc.math cimport M_PI, cosf, fmod, rint, sinf, sqrt

from fx.particles.pool cimport Pool


cdef extern from "numpy/random/bitgen.h":
    ctypedef struct bitgen_t:
        void *state
        double (*next_double)(void *state) noexcept nogil

ctypedef (double, double) pair


def launch(
    Pool pool not None, kernel, generator, Py_ssize_t count,
    tuple position, tuple area, tuple speeds, tuple angles, tuple lives,
):
    """Launch `count` particles, and return how many the pool accepted.

    `area` is (radius, ax, ay, bx, by): a disc around `position`, and two sides that start there.
    """
    capsule = generator.bit_generator.capsule
    cdef bitgen_t *random = <bitgen_t *>PyCapsule_GetPointer(capsule, "BitGenerator")
    cdef double radius, ax, ay, bx, by, x, y, along, velocity
    cdef pair heading
    cdef pair origin = (position[0], position[1]), speed = (speeds[0], speeds[1])
    cdef pair angle = (angles[0], angles[1]), life = (lives[0], lives[1])
    cdef Py_ssize_t _, accepted = 0
    radius, ax, ay, bx, by = area
    for _ in range(pool.reserve(count, kernel)):
        x, y = origin
        if radius:
            along = radius * sqrt(between(random, (0, 1)))
            heading = direction(between(random, (0, 360)))
            x, y = x + along * heading[0], y + along * heading[1]
        if ax or ay:
            along = between(random, (0, 1))
            x, y = x + along * ax, y + along * ay
        if bx or by:
            along = between(random, (0, 1))
            x, y = x + along * bx, y + along * by
        velocity = between(random, speed)
        heading = direction(between(random, angle))
        accepted += pool.put(
            x, y, velocity * heading[0], velocity * heading[1], between(random, life)
        )
    pool.bury(0, kernel)
    return accepted


cdef inline double between(bitgen_t *random, pair bounds) noexcept:
    if bounds[0] == bounds[1]:
        return bounds[0]
    return bounds[0] + (bounds[1] - bounds[0]) * random.next_double(random.state)


cdef inline pair direction(double degrees) noexcept:
    """Cosine and sine. Quarter turns are taken out first, so that they are exact."""
    if not -1e6 < degrees < 1e6:
        degrees = fmod(degrees, 360)
    cdef double quarters = rint(degrees * (1.0 / 90))
    cdef float rest = <float>((degrees - 90 * quarters) * (M_PI / 180))
    cdef float turned[4]
    turned[0], turned[3] = cosf(rest), sinf(rest)
    turned[1], turned[2] = -turned[3], -turned[0]
    return turned[<int>quarters & 3], turned[(<int>quarters + 3) & 3]

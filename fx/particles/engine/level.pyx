"""Fitting a level of any width into a pool's numbers.

Positions of 32 bits reach only REACH pixels from the pool's origin. That is enough for every
particle to fly its RANGE while launches are close together. When they are not, the State looks
before each tick at where the particles really are, and moves the origin or changes to float64.
"""

import numpy as np

from libc.math cimport rint
from libc.stdint cimport int32_t, uint32_t

from fx.particles.engine.bounds cimport enlarge, no_bounds, span
from fx.particles.physics cimport FIXED, FLOAT32, RANGE, REACH, X, Y, number
from fx.particles.pool cimport FIRST_VELOCITY, pointers

cdef enum:
    ROUNDING = 2  # pixels
    MOST_GAINED = 1_024  # pixels per tick, in one tick


cdef bint holds(const Constants *c, const Bounds *bounds, double margin) noexcept:
    """Whether these numbers reach every point of `bounds`, and `margin` pixels beyond."""
    cdef double reach = c.reach * c.pixel - margin
    return (
        c.origin[X] - reach <= bounds.low[X] and bounds.high[X] <= c.origin[X] + reach
        and c.origin[Y] - reach <= bounds.low[Y] and bounds.high[Y] <= c.origin[Y] + reach
    )


cdef Bounds to_hold(
    const Constants *c, Pool pool, Pool newborn, Bounds *launches, const Bounds *planned
) noexcept:
    """Return the pixels that the numbers must reach until after the next tick.

    It may shrink `launches` to where the particles are now, which only lets them fly further.
    """
    cdef Bounds needed, occupied = planned[0]
    cdef double closest = 2 * (REACH - RANGE - ROUNDING), step
    cdef int axis
    for axis in range(2):
        if span(launches, axis) > closest:
            step = max(survey(c, pool, axis, &occupied), survey(c, newborn, axis, &occupied))
            if 0 <= span(&occupied, axis) <= closest:
                launches.low[axis], launches.high[axis] = occupied.low[axis], occupied.high[axis]
        needed.low[axis] = launches.low[axis] - RANGE - 1
        needed.high[axis] = launches.high[axis] + RANGE + 1
        if span(launches, axis) > closest:
            needed.low[axis] = max(needed.low[axis], occupied.low[axis] - step - MOST_GAINED)
            needed.high[axis] = min(needed.high[axis], occupied.high[axis] + step + MOST_GAINED)
    return needed


cdef centre_of(const Bounds *bounds):
    """Return an origin from which 32 bits reach all of `bounds`, or None if there is none."""
    if max(span(bounds, X), span(bounds, Y)) > 2 * REACH - 1:
        return None
    return rint((bounds.low[X] + bounds.high[X]) / 2), rint((bounds.low[Y] + bounds.high[Y]) / 2)


cdef double survey(const Constants *c, Pool pool, int axis, Bounds *occupied) noexcept:
    """Include the live particles along one axis. Return their top speed, in pixels per tick."""
    if not pool.live:
        return 0
    if pool.format == FIXED:
        return survey_column(c, pool, <int32_t>0x7FFFFFFF, axis, occupied)
    if pool.format == FLOAT32:
        return survey_column(c, pool, <float>1e30, axis, occupied)
    return survey_column(c, pool, <double>1e30, axis, occupied)


cdef inline double survey_column(
    const Constants *c, Pool pool, number far, int axis, Bounds *occupied
) noexcept:
    cdef const number *places = <number *>pointers(&pool.columns)[axis]
    cdef const number *velocities = <number *>pointers(&pool.columns)[FIRST_VELOCITY + axis]
    cdef const uint32_t *coolings = pool.columns.cooling
    cdef number low = far, high = -far, fastest = 0, still = 0, speed, place, back = -far
    cdef Bounds found = no_bounds()
    cdef Py_ssize_t i
    for i in range(pool.used):
        place, speed = places[i], velocities[i]
        speed = -speed if speed < still else speed
        low = min(low, place if coolings[i] else far)
        high = max(high, place if coolings[i] else back)
        fastest = max(fastest, speed if coolings[i] else still)
    found.low[axis] = low * c.pixel + c.origin[axis]
    found.high[axis] = high * c.pixel + c.origin[axis]
    enlarge(occupied, &found)
    return fastest / c.speed_unit


cdef dict converted(Pool pool, const Constants *old, const Constants *new, str code):
    """Return what `pool.save` does, in other units and another number format."""
    cdef dict columns = pool.save()
    for axis, name in enumerate("xy"):
        pixels = columns[name].astype(float) * old.pixel + (old.origin[axis] - new.origin[axis])
        places = pixels * new.unit
        velocities = columns["v" + name].astype(float) * (new.speed_unit / old.speed_unit)
        if code == "i":
            places, velocities = np.floor(places), np.rint(velocities)
        columns[name], columns["v" + name] = places.astype(code), velocities.astype(code)
    return columns

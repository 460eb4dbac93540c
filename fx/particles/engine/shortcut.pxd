# The usual bounce, in integers: from the open, off one wall. It gives exactly what `collide` would
# in a third of the time, by leaving corners, tiles and very fast hits to it.

from libc.stdint cimport int32_t, int64_t

from fx.particles.engine.broad_phase cimport is_off, is_outside
from fx.particles.engine.collisions cimport share_until
from fx.particles.engine.events cimport EventList, record_hit
from fx.particles.physics cimport RESTITUTION_BITS, USUAL_SPEED, Box, Constants

cdef enum Outcome:
    UNUSUAL  # Nothing has been done yet.
    FLYING
    RESTING
    LOST  # beyond the range


cdef inline Outcome bounce_usually(
    const Constants *c, int32_t from_x, int32_t from_y, int32_t *x, int32_t *y, int32_t *vx,
    int32_t *vy, EventList *events,
) noexcept nogil:
    cdef Box open = c.open_pixels
    # The axis and the side are indices and not branches, which could not be predicted.
    cdef int axis = is_off(open.top, open.height, y[0])
    cdef int32_t *place = y if axis else x
    cdef int32_t *velocity = vy if axis else vx
    cdef bint forward = velocity[0] > 0
    cdef int64_t away = 1 - 2 * forward, edge = c.whole.walls[axis][forward]
    cdef int64_t depth = away * (edge - place[0]), speed = -away * velocity[0]
    if (
        (is_off(open.left, open.width, x[0]) == axis) | is_outside(c.open, open, from_x, from_y)
        | (depth <= 0) | (depth >= c.whole.usual_depth) | (speed >= USUAL_SPEED)
    ):
        return UNUSUAL
    cdef double start = from_y if axis else from_x, along = from_x if axis else from_y
    if events != NULL:
        along += ((x if axis else y)[0] - along) * share_until(edge, start, place[0])
        record_hit(events, c, axis, forward, edge, along)
    cdef int64_t rebound = damped(c, depth), leaving = damped(c, speed)
    rebound = min(rebound, speed - depth if speed < c.whole.slow_speeds[axis][forward] else depth)
    place[0] = edge + away * max(rebound, <int64_t>(c.whole.inset * forward))
    velocity[0] = away * leaving
    return RESTING if leaving < c.whole.rest_speeds[axis][forward] else FLYING


cdef inline int64_t damped(const Constants *c, int64_t value) noexcept nogil:
    return value * c.whole.restitution >> RESTITUTION_BITS

# One particle against the walls and the tiles, for all compiled code. It works in doubles, which
# hold every number format exactly, and in the pool's units.

cimport cython
from libc.math cimport INFINITY, fabs, floor
from libc.stdint cimport int64_t

from fx.core.compiler cimport always_inline_void, never_inline_void
from fx.particles.engine.events cimport EventList, record_hit
from fx.particles.physics cimport FIXED, MAX_BOUNCES, X, Y, Bounds, Constants, Grid


cdef struct Move:
    double start[2]
    double end[2]
    double velocity[2]
    # `collide` sets these.
    int bounces
    bint resting


cdef inline always_inline_void collide(
    const Constants *c, Move *move, EventList *events
) noexcept nogil:
    """Bounce the end and the velocity of a move off whatever it crosses."""
    cdef bint inside = is_within(&c.walls, move.start, c.slack)
    move.bounces, move.resting = 0, False
    if cython.unlikely(c.traces):
        trace(c, move, inside, events)
    elif inside:
        bounce_off_walls(c, move, events)


cdef inline always_inline_void bounce(
    const Constants *c, Move *move, int axis, double edge, bint forward
) noexcept nogil:
    """Mirror a move that passed `edge`, toward +x or +y if `forward`, and damp it."""
    cdef double depth = fabs(move.end[axis] - edge), speed = fabs(move.velocity[axis])
    cdef double rebound = damped(c, depth), leaving = min(damped(c, speed), c.max_speed)
    cdef double away = 1 - 2 * forward
    if cython.unlikely(speed < c.slow_speeds[axis][forward]):
        rebound = min(rebound, rounded(c, speed * c.step_per_speed) - depth)
    move.end[axis] = edge + away * max(rebound, c.inset * forward)
    move.velocity[axis] = away * leaving
    move.resting |= leaving < c.rest_speeds[axis][forward]
    move.bounces += 1


cdef inline double rounded(const Constants *c, double value) noexcept nogil:
    return floor(value) if c.format == FIXED else value


cdef inline double damped(const Constants *c, double value) noexcept nogil:
    return rounded(c, rounded(c, value) * c.restitution)


cdef inline double clamped(double value, double low, double high) noexcept nogil:
    return min(max(value, low), high)


cdef inline bint is_within(const Bounds *bounds, const double *point, double slack) noexcept nogil:
    return (
        (point[X] + slack >= bounds.low[X]) & (point[X] - slack <= bounds.high[X])
        & (point[Y] + slack >= bounds.low[Y]) & (point[Y] - slack <= bounds.high[Y])
    )


cdef inline bint is_beyond(const Bounds *bounds, int axis, double place) noexcept nogil:
    return (place < bounds.low[axis]) | (place >= bounds.high[axis])


cdef inline double share_until(double edge, double start, double end) noexcept nogil:
    return (edge - start) / (end - start) if end != start else 0


cdef inline always_inline_void bounce_off_walls(
    const Constants *c, Move *move, EventList *events
) noexcept nogil:
    cdef double x = move.end[X], y = move.end[Y]
    cdef bint beyond_x = is_beyond(&c.walls, X, x), beyond_y = is_beyond(&c.walls, Y, y)
    # The axis, like the side below, is an index and not a branch, which could not be predicted.
    if beyond_x | beyond_y:
        bounce_off_wall(c, move, not beyond_x, move.end[beyond_x], events)
    if cython.unlikely(beyond_x & beyond_y):
        bounce_off_wall(c, move, Y, x, events)


cdef inline always_inline_void bounce_off_wall(
    const Constants *c, Move *move, int axis, double other_end, EventList *events
) noexcept nogil:
    """`other_end` is where the move would have ended on the other axis."""
    cdef int other = 1 - axis
    cdef bint forward = move.end[axis] >= c.walls.high[axis]
    cdef double edge = (<double *>&c.walls)[2 * forward + axis], along = move.start[other]
    if events != NULL:
        along += (other_end - along) * share_until(edge, move.start[axis], move.end[axis])
        along = clamped(along, c.walls.low[other], c.walls.high[other])
        record_hit(events, c, axis, forward, edge, along)
    bounce(c, move, axis, edge, forward)
    move.end[axis] = clamped(move.end[axis], c.walls.low[axis], c.walls.high[axis] - c.inset)


cdef inline bint is_solid(const Grid *grid, int64_t column, int64_t row) noexcept nogil:
    if 0 <= column < grid.tiles[X] and 0 <= row < grid.tiles[Y]:
        return grid.solid[row * grid.tiles[X] + column]
    return False


cdef inline never_inline_void trace(
    const Constants *c, Move *move, bint inside, EventList *events
) noexcept nogil:
    """Follow a move from tile to tile, so that none is jumped over at any speed."""
    cdef const Grid *grid = &c.grid
    cdef Bounds walls = c.walls, room
    cdef double at[2]
    cdef double shares[2]
    cdef int64_t tile[2]
    cdef int axis, other, way
    cdef bint forward, blocked
    for axis in range(2):
        if not inside:
            walls.low[axis], walls.high[axis] = -INFINITY, INFINITY
        at[axis] = clamped(move.start[axis], walls.low[axis], walls.high[axis] - c.inset)
        tile[axis] = <int64_t>floor((at[axis] - grid.corner[axis]) / grid.tile_size)
    step_off_surface(grid, at, tile)
    while True:
        for axis in range(2):
            shares[axis] = leave_tile(grid, &walls, at, move.end, tile, axis, &room)
        axis = X if shares[X] < shares[Y] else Y
        if shares[axis] == INFINITY:
            break
        other, forward = 1 - axis, move.end[axis] >= room.high[axis]
        at[other] += shares[axis] * (move.end[other] - at[other])
        at[other] = clamped(at[other], room.low[other], room.high[other])
        at[axis], way = (room.high[axis], 1) if forward else (room.low[axis], -1)
        blocked = at[axis] == (walls.high[axis] if forward else walls.low[axis]) or (
            is_solid(grid, tile[X] + way * (axis == X), tile[Y] + way * (axis == Y))
            and not is_solid(grid, tile[X], tile[Y])
        )
        if not blocked:
            tile[axis] += way
            continue
        record_hit(events, c, axis, forward, at[axis], min(at[other], room.high[other] - c.inset))
        bounce(c, move, axis, at[axis], forward)
        if move.resting or move.bounces == MAX_BOUNCES:
            move.end[X], move.end[Y] = rounded(c, at[X]), rounded(c, at[Y])
            break
    if move.bounces:
        for axis in range(2):
            move.end[axis] = min(move.end[axis], room.high[axis] - c.inset)


cdef inline void step_off_surface(const Grid *grid, const double *at, int64_t *tile) noexcept nogil:
    """A point on the top or left edge of a solid tile is in a free tile that it touches, if any."""
    cdef int left, up
    cdef bint on_left = at[X] == grid.corner[X] + tile[X] * grid.tile_size
    cdef bint on_top = at[Y] == grid.corner[Y] + tile[Y] * grid.tile_size
    for left in range(1 + on_left):
        for up in range(1 + on_top):
            if not is_solid(grid, tile[X] - left, tile[Y] - up):
                tile[X], tile[Y] = tile[X] - left, tile[Y] - up
                return


cdef inline double leave_tile(
    const Grid *grid, const Bounds *walls, const double *at, const double *end,
    const int64_t *tile, int axis, Bounds *room,
) noexcept nogil:
    """Set `room` to the part of the tile within the walls. Return the share of the move after
    which it leaves that along this axis, or infinity."""
    cdef double near_side = grid.corner[axis] + tile[axis] * grid.tile_size
    cdef double low = max(near_side, walls.low[axis])
    cdef double high = min(near_side + grid.tile_size, walls.high[axis])
    room.low[axis], room.high[axis] = low, high
    if low <= end[axis] < high:
        return INFINITY
    return share_until(high if end[axis] >= high else low, at[axis], end[axis])

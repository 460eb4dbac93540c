# One particle against the walls and the tiles. Few particles need this on any tick, so it works in
# doubles for every number format: they hold fixed-point values exactly.

from libc.math cimport INFINITY, fabs, floor
from libc.stdint cimport int64_t

from fx.core.compiler cimport always_inline_void
from fx.particles.hits cimport HitList, record
from fx.particles.physics cimport FIXED, MAX_BOUNCES, RESTITUTION_BITS, X, Y, Bounds, Grid, Laws


cdef struct Move:
    double start[2]
    double end[2]
    double velocity[2]
    bint landed  # on the floor, or on top of a tile


cdef inline void collide(const Laws *laws, Move *move, HitList *hits) noexcept nogil:
    """Bounce the end and the velocity of a move off whatever it crosses."""
    cdef bint inside = is_within(&laws.walls, move.start, laws.slack)
    move.landed = False
    if laws.grid.solid != NULL:
        trace(laws, move, inside, hits)
    elif inside:
        bounce_off_walls(laws, move, hits)


cdef inline bint is_at_rest(const Laws *laws, const Move *move) noexcept nogil:
    return move.landed & (fabs(move.velocity[Y]) < laws.rest_speed)


cdef inline bint is_within(const Bounds *bounds, const double *point, double slack) noexcept nogil:
    return (
        (point[X] >= bounds.low[X] - slack) & (point[X] <= bounds.high[X] + slack)
        & (point[Y] >= bounds.low[Y] - slack) & (point[Y] <= bounds.high[Y] + slack)
    )


cdef inline double clamped(double value, double low, double high) noexcept nogil:
    return min(max(value, low), high)


cdef inline double damped(const Laws *laws, double value) noexcept nogil:
    if laws.format == FIXED:
        return <int64_t>value * <int64_t>laws.restitution >> RESTITUTION_BITS
    return value * laws.restitution


cdef inline double share_until(double edge, double start, double end) noexcept nogil:
    return (edge - start) / (end - start) if end != start else 0


cdef inline always_inline_void reflect(
    const Laws *laws, Move *move, int axis, double edge, bint forward
) noexcept nogil:
    """`forward` is toward greater x or y."""
    cdef double overshoot = damped(laws, fabs(move.end[axis] - edge))
    cdef double speed = min(damped(laws, fabs(move.velocity[axis])), laws.max_speed)
    move.end[axis] = edge - max(overshoot, laws.inset) if forward else edge + overshoot
    move.velocity[axis] = -speed if forward else speed
    move.landed |= forward & (axis == Y)


cdef inline always_inline_void bounce_off_walls(
    const Laws *laws, Move *move, HitList *hits
) noexcept nogil:
    cdef double unbounced_x = move.end[X]
    bounce_along(laws, move, X, move.end[Y], hits)
    bounce_along(laws, move, Y, unbounced_x, hits)


cdef inline always_inline_void bounce_along(
    const Laws *laws, Move *move, int axis, double other_end, HitList *hits
) noexcept nogil:
    cdef double low = laws.walls.low[axis], high = laws.walls.high[axis], end = move.end[axis]
    cdef bint forward = end >= high
    if not (forward | (end < low)):
        return
    cdef int other = 1 - axis
    cdef double point[2]
    point[axis] = high if forward else low
    cdef double share = clamped(share_until(point[axis], move.start[axis], end), 0, 1)
    point[other] = move.start[other] + share * (other_end - move.start[other])
    point[other] = clamped(point[other], laws.walls.low[other], laws.walls.high[other])
    record(hits, laws, point)
    reflect(laws, move, axis, point[axis], forward)
    move.end[axis] = clamped(move.end[axis], low, high - laws.inset)


cdef inline bint is_solid(const Grid *grid, int64_t column, int64_t row) noexcept nogil:
    if 0 <= column < grid.tiles[X] and 0 <= row < grid.tiles[Y]:
        return grid.solid[row * grid.tiles[X] + column]
    return False


cdef inline void trace(const Laws *laws, Move *move, bint inside, HitList *hits) noexcept nogil:
    """Follow a move from tile to tile, so that none is jumped over at any speed."""
    cdef const Grid *grid = &laws.grid
    cdef Bounds walls = laws.walls, room
    cdef double *at = move.start
    cdef double shares[2]
    cdef int64_t tile[2]
    cdef int axis, other, way, bounces = 0
    cdef bint forward, blocked
    for axis in range(2):
        if not inside:
            walls.low[axis], walls.high[axis] = -INFINITY, INFINITY
        at[axis] = clamped(at[axis], walls.low[axis], walls.high[axis] - laws.inset)
        tile[axis] = <int64_t>floor((at[axis] - grid.corner[axis]) / grid.tile_size)
    step_off_surface(laws, at, tile)
    while True:
        for axis in range(2):
            shares[axis] = leave_tile(grid, &walls, move, tile, axis, &room)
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
        record(hits, laws, at)
        reflect(laws, move, axis, at[axis], forward)
        bounces += 1
        if bounces == MAX_BOUNCES:
            for axis in range(2):
                move.end[axis] = floor(at[axis]) if laws.format == FIXED else at[axis]
            break
    if bounces:
        for axis in range(2):
            move.end[axis] = min(move.end[axis], room.high[axis] - laws.inset)


cdef inline void step_off_surface(const Laws *laws, const double *at, int64_t *tile) noexcept nogil:
    """A particle exactly on the top or left face of a solid is outside it."""
    cdef const Grid *grid = &laws.grid
    cdef int axis
    for axis in range(Y, X - 1, -1):
        if (
            is_solid(grid, tile[X], tile[Y])
            and at[axis] == grid.corner[axis] + tile[axis] * grid.tile_size
            and not is_solid(grid, tile[X] - (axis == X), tile[Y] - (axis == Y))
        ):
            tile[axis] -= 1


cdef inline double leave_tile(
    const Grid *grid, const Bounds *walls, const Move *move, const int64_t *tile, int axis,
    Bounds *room,
) noexcept nogil:
    """Set `room` to the part of the tile within the walls. Return the share of the move after
    which it leaves that along this axis, or infinity."""
    cdef double near_side = grid.corner[axis] + tile[axis] * grid.tile_size, end = move.end[axis]
    cdef double low = max(near_side, walls.low[axis])
    cdef double high = min(near_side + grid.tile_size, walls.high[axis])
    room.low[axis], room.high[axis] = low, high
    if low <= end < high:
        return INFINITY
    return share_until(high if end >= high else low, move.start[axis], end)

# One particle against the walls and the tiles. A point or a velocity is an array of x and y.

from libc.math cimport INFINITY, fabs, floor
from libc.stdint cimport int64_t

from fx.core.compiler cimport always_inline_void
from fx.particles.hits cimport HitList, make_room, record
from fx.particles.physics cimport (
    FIXED,
    MAX_BOUNCES,
    RESTITUTION_BITS,
    TILE,
    X,
    Y,
    Bounds,
    Grid,
    Laws,
    WholeBounds,
    WholeLaws,
)

# Doubles hold every number format exactly, and go with Laws. For fixed point, integers and
# WholeLaws give the same results sooner.
ctypedef fused exact:
    int64_t
    double

ctypedef fused any_laws:
    WholeLaws
    Laws

ctypedef fused any_bounds:
    WholeBounds
    Bounds

cdef struct Move:
    double start[2]
    double end[2]
    double velocity[2]
    bint landed


cdef inline always_inline_void collide(
    any_laws *laws, const Laws *tiled, exact *start, exact *end, exact *velocity, bint *resting,
    HitList *hits,
) noexcept nogil:
    """Bounce the end and the velocity of a move off whatever it crosses.

    `tiled` is the Laws if there are tiles, or else NULL. `hits` needs room for WALL_HITS.
    """
    cdef bint inside = is_within(&laws.walls, start, <exact>laws.slack), landed = False
    cdef exact end_x = end[X], end_y = end[Y]
    cdef Move move
    cdef int axis
    if tiled != NULL:
        for axis in range(2):
            move.start[axis], move.end[axis] = start[axis], end[axis]
            move.velocity[axis] = velocity[axis]
        trace(tiled, &move, inside, hits)
        landed = move.landed
        for axis in range(2):
            end[axis], velocity[axis] = <exact>move.end[axis], <exact>move.velocity[axis]
    elif inside:
        landed = end_y >= <exact>laws.walls.high[Y]
        if is_beyond(&laws.walls, X, end_x):
            record(hits, X, start[X], start[Y], end_x, end_y)
            bounce_off_wall(laws, X, end, velocity)
        if is_beyond(&laws.walls, Y, end_y):
            record(hits, Y, start[X], start[Y], end_x, end_y)
            bounce_off_wall(laws, Y, end, velocity)
    resting[0] = landed & (magnitude(velocity[Y]) < <exact>laws.rest_speed)


cdef inline const Laws *if_tiled(const Laws *laws) noexcept nogil:
    return laws if laws.grid.solid != NULL else NULL


cdef inline bint is_within(any_bounds *bounds, exact *point, exact slack) noexcept nogil:
    return (
        (point[X] + slack >= <exact>bounds.low[X]) & (point[X] - slack <= <exact>bounds.high[X])
        & (point[Y] + slack >= <exact>bounds.low[Y]) & (point[Y] - slack <= <exact>bounds.high[Y])
    )


cdef inline bint is_beyond(any_bounds *bounds, int axis, exact place) noexcept nogil:
    return (place < <exact>bounds.low[axis]) | (place >= <exact>bounds.high[axis])


cdef inline exact clamped(exact value, exact low, exact high) noexcept nogil:
    return min(max(value, low), high)


cdef inline exact magnitude(exact value) noexcept nogil:
    if exact is double:
        return fabs(value)
    else:
        return max(value, -value)


cdef inline exact damped(any_laws *laws, exact value) noexcept nogil:
    if exact is double and laws.format != FIXED:
        return <exact>(value * laws.restitution)
    return <int64_t>value * <int64_t>laws.restitution >> RESTITUTION_BITS


cdef inline double share_until(double edge, double start, double end) noexcept nogil:
    return (edge - start) / (end - start) if end != start else 0


cdef inline always_inline_void reflect(
    any_laws *laws, exact *end, exact *velocity, exact edge, bint forward
) noexcept nogil:
    """Along one axis. `forward`, toward greater x or y, is multiplied in to spare a branch."""
    cdef exact overshoot = damped(laws, magnitude(<exact>(end[0] - edge))), back = 1 - 2 * forward
    end[0] = edge + back * max(overshoot, <exact>laws.inset * forward)
    velocity[0] = back * min(damped(laws, magnitude(velocity[0])), <exact>laws.max_speed)


cdef inline always_inline_void bounce_off_wall(
    any_laws *laws, int axis, exact *end, exact *velocity
) noexcept nogil:
    cdef exact low = <exact>laws.walls.low[axis], high = <exact>laws.walls.high[axis]
    cdef bint forward = end[axis] >= high
    cdef exact edge = high * forward + low * (1 - forward), last = high - <exact>laws.inset
    reflect(laws, &end[axis], &velocity[axis], edge, forward)
    end[axis] = clamped(end[axis], low, last)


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
    move.landed = False
    for axis in range(2):
        if not inside:
            walls.low[axis], walls.high[axis] = -INFINITY, INFINITY
        at[axis] = clamped(at[axis], walls.low[axis], <double>(walls.high[axis] - laws.inset))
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
        make_room(hits, 1)
        record(hits, TILE, at[X], at[Y], at[X], at[Y])
        reflect(<Laws *>laws, &move.end[axis], &move.velocity[axis], at[axis], forward)
        move.landed |= forward and axis == Y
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

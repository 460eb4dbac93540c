# Parts of a tick, a block at a time: showing particles between ticks, and taking the newborn from
# their birth to the next tick. A vector loop moves them and flags the few that may have met
# something, and only those go to `collide`.

from libc.math cimport floor, floorf, rint
from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memcpy

from fx.core.compiler cimport always_inline_void, trailing_zeros, unaliased
from fx.particles.collisions cimport Move, clamped, collide, is_at_rest, is_within
from fx.particles.hits cimport HitList
from fx.particles.physics cimport (
    AGEING_BITS,
    FIXED,
    FLOAT32,
    LEAD_BITS,
    POSITION_BITS,
    REACH,
    X,
    Y,
    Grid,
    Laws,
    number,
)
from fx.particles.pool cimport BLOCK, Columns, is_stuck

# Which particles of a block need a closer look.
cdef struct Events:
    uint8_t flags[BLOCK + 8]
    uint16_t indices[BLOCK]


cdef inline float whole_pixel(number place, double pixels_per_unit) noexcept nogil:
    if number is int32_t:
        return <float>(place >> POSITION_BITS)
    elif number is float:
        return floorf(place)
    else:
        return <float>floor(place * pixels_per_unit)


cdef inline int32_t cell_of(const Grid *grid, int axis, number place) noexcept nogil:
    cdef float pixel = whole_pixel(place, grid.pixels_per_unit)
    cdef float cell = (pixel + grid.cell_offset[axis]) * grid.cells_per_pixel
    return <int32_t>min(max(cell, <float>0), <float>(grid.cells[axis] - 1))


cdef inline void flag_near_tiles(
    Grid grid, const number *from_x, const number *from_y, const number *x, const number *y,
    const uint32_t *coolings, Py_ssize_t count, uint8_t *flags,
) noexcept nogil:
    """Also flag each live move whose first and last cells span a solid, or are not neighbours."""
    cdef uint32_t places[BLOCK]
    cdef int32_t column, row, from_column, from_row, across, down, place
    cdef int32_t long_move = 4 * grid.cells[X] * grid.cells[Y] - 1
    cdef Py_ssize_t i
    for i in range(count):
        column, from_column = cell_of(&grid, X, x[i]), cell_of(&grid, X, from_x[i])
        row, from_row = cell_of(&grid, Y, y[i]), cell_of(&grid, Y, from_y[i])
        across = max(column, from_column) - min(column, from_column)
        down = max(row, from_row) - min(row, from_row)
        place = min(row, from_row) * grid.cells[X] + min(column, from_column)
        place = long_move if across | down > 1 else 4 * place + 2 * down + across
        places[i] = place if coolings[i] else 0  # The first is a cell of the empty border.
    for i in range(count):
        flags[i] |= grid.near[places[i]]


cdef inline Py_ssize_t list_flagged(Events *events, Py_ssize_t count) noexcept nogil:
    """Fill `indices` from `flags`, which are 0 or 1, and return how many there are."""
    cdef uint64_t eight = 0, bits
    cdef Py_ssize_t start, word, bit, found = 0
    memcpy(events.flags + count, &eight, 8)
    # 64 flags share a word, and so one hard-to-predict branch: bit 8 * i + j is flag i of word j.
    for start in range(0, count, 64):
        bits = 0
        for word in range(min((count - start + 7) // 8, 8)):
            memcpy(&eight, events.flags + start + 8 * word, 8)
            bits |= eight << word
        while bits:
            bit = trailing_zeros(bits)
            events.indices[found] = start + bit % 8 * 8 + bit // 8
            found += 1
            bits &= bits - 1
    return found


cdef inline Py_ssize_t find_events(
    const Laws *laws, const number *from_x, const number *from_y, const number *x, const number *y,
    const uint32_t *coolings, Py_ssize_t count, Events *events,
) noexcept nogil:
    cdef number left = <number>laws.calm.low[X], right = <number>laws.calm.high[X]
    cdef number top = <number>laws.calm.low[Y], bottom = <number>laws.calm.high[Y]
    cdef Py_ssize_t i
    for i in range(count):
        events.flags[i] = (x[i] < left) | (x[i] >= right) | (y[i] < top) | (y[i] >= bottom)
    if laws.grid.solid != NULL:
        flag_near_tiles(laws.grid, from_x, from_y, x, y, coolings, count, events.flags)
    return list_flagged(events, count)


# Between ticks, a particle is part of the way along the move that the next tick will give it.

cdef inline number gravity_for_lead(const Laws *laws, int axis, number _format) noexcept nogil:
    if number is int32_t:
        return <int32_t>rint(laws.mean_gravity[axis])
    else:
        return <number>laws.mean_gravity[axis]


cdef inline number lead_step(number velocity, number gravity, number factor) noexcept nogil:
    if number is int32_t:
        return <int32_t>(<int64_t><int32_t>(velocity + gravity) * factor >> LEAD_BITS)
    else:
        return (velocity + gravity) * factor


cdef inline uint32_t lead_heat(uint32_t heat, uint32_t cooling, uint32_t ageing) noexcept nogil:
    return heat - (cooling >> AGEING_BITS) * ageing


cdef inline void show_one(
    const Laws *laws, const Columns *source, Py_ssize_t i, number *x, number *y
) noexcept nogil:
    """Where a particle that is not stuck is now."""
    cdef number factor = <number>laws.lead.factor
    cdef number from_x = (<number *>source.x)[i], from_y = (<number *>source.y)[i]
    cdef number dx = lead_step((<number *>source.vx)[i], gravity_for_lead(laws, X, factor), factor)
    cdef number dy = lead_step((<number *>source.vy)[i], gravity_for_lead(laws, Y, factor), factor)
    cdef double reach = REACH * laws.unit
    cdef Move move
    move.start[X], move.start[Y], move.velocity[X], move.velocity[Y] = from_x, from_y, dx, dy
    if number is int32_t:
        move.end[X], move.end[Y] = <double>from_x + dx, <double>from_y + dy
    else:
        move.end[X], move.end[Y] = <number>(from_x + dx), <number>(from_y + dy)
    collide(laws, &move, NULL)
    x[0] = <number>clamped(move.end[X], -reach, reach)
    y[0] = <number>clamped(move.end[Y], -reach, reach)


cdef inline always_inline_void lead_column(
    const Laws *laws, int axis, const number *places, const number *velocities,
    const uint8_t *stuck, Py_ssize_t count, unaliased shown,
) noexcept nogil:
    cdef number factor = <number>laws.lead.factor, gravity = gravity_for_lead(laws, axis, factor)
    cdef number step, still = 0
    cdef Py_ssize_t i
    for i in range(count):
        step = lead_step(velocities[i], gravity, factor)
        (<number *>shown)[i] = places[i] + (still if stuck != NULL and stuck[i] else step)


cdef inline void show_block(
    const Laws *laws, const Columns *source, Py_ssize_t count, number *x, number *y, uint32_t *heat
) noexcept nogil:
    """Positions and heat, `laws.lead` after the last tick."""
    cdef const number *from_x = <number *>source.x
    cdef const number *from_y = <number *>source.y
    cdef const uint8_t *stuck = source.stuck
    cdef uint32_t ageing = laws.lead.ageing
    cdef Events events
    cdef Py_ssize_t i, event
    lead_column(laws, X, from_x, <const number *>source.vx, stuck, count, x)
    lead_column(laws, Y, from_y, <const number *>source.vy, stuck, count, y)
    for i in range(count):
        heat[i] = lead_heat(source.heat[i], source.cooling[i], ageing)
    for event in range(find_events(laws, from_x, from_y, x, y, source.cooling, count, &events)):
        i = events.indices[event]
        if heat[i] and not is_stuck(source, i):
            show_one(laws, source, i, x + i, y + i)


# The newborn are doubles. Each has its position and velocity as of `born`, and the heat that it
# will have at the next tick.

cdef inline always_inline_void fly_column(
    const Laws *laws, int axis, double until, const double *born, const uint8_t *stuck,
    Py_ssize_t count, unaliased places, unaliased velocities,
) noexcept nogil:
    cdef double gravity, flown, rest, velocity, loss = laws.loss, pull = laws.mean_gravity[axis]
    cdef double step_per_speed = laws.unit / laws.speed_unit
    cdef Py_ssize_t i
    for i in range(count):
        flown, rest = max(until - born[i], 0.0), 1 - born[i]
        velocity, gravity = (<double *>velocities)[i], 0 if stuck != NULL and stuck[i] else pull
        (<double *>velocities)[i] = (velocity + flown * gravity) * (1 - flown * loss)
        velocity = (velocity + rest * gravity) * (1 - rest * loss)
        (<double *>places)[i] += flown * velocity * step_per_speed
    # Rounded before it collides, so that rounding cannot carry it into a surface.
    if laws.format == FIXED:
        for i in range(count):
            (<double *>places)[i] = floor((<double *>places)[i])
    elif laws.format == FLOAT32:
        for i in range(count):
            (<double *>places)[i] = <float>(<double *>places)[i]


cdef inline void fly_block(
    const Laws *laws, const Columns *young, Py_ssize_t count, double until, HitList *hits
) noexcept nogil:
    """Move the newborn on to `until`. If that is the tick's end, they can rest or die there."""
    cdef double from_x[BLOCK]
    cdef double from_y[BLOCK]
    cdef double *x = <double *>young.x
    cdef double *y = <double *>young.y
    cdef double *vx = <double *>young.vx
    cdef double *vy = <double *>young.vy
    cdef double reach = REACH * laws.unit
    cdef Events events
    cdef Move move
    cdef Py_ssize_t i, event
    cdef bint resting
    memcpy(from_x, x, count * sizeof(double))
    memcpy(from_y, y, count * sizeof(double))
    fly_column(laws, X, until, young.born, young.stuck, count, x, vx)
    fly_column(laws, Y, until, young.born, young.stuck, count, y, vy)
    for event in range(find_events(laws, from_x, from_y, x, y, young.cooling, count, &events)):
        i = events.indices[event]
        if not young.cooling[i]:
            x[i] = y[i] = vx[i] = vy[i] = 0
            continue
        move.start[X], move.start[Y], move.end[X], move.end[Y] = from_x[i], from_y[i], x[i], y[i]
        move.velocity[X], move.velocity[Y] = vx[i], vy[i]
        move.landed = False
        if not is_stuck(young, i):
            collide(laws, &move, hits)
        x[i], y[i] = clamped(move.end[X], -reach, reach), clamped(move.end[Y], -reach, reach)
        vx[i], vy[i] = move.velocity[X], move.velocity[Y]
        if until == 1:
            resting = is_at_rest(laws, &move)
            if resting and laws.sticks:
                vx[i], vy[i], young.stuck[i] = 0, 0, True
            elif resting or not is_within(&laws.range, move.end, 0):
                young.heat[i] = 0

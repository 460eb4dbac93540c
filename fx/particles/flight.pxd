# Parts of a tick, a block at a time: showing particles between ticks, and taking the newborn from
# their birth to the next tick. A vector loop moves them and flags the few that may have met
# something, and only those go to `collide`.

from libc.math cimport floor, floorf, rint
from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from fx.core.compiler cimport always_inline_void, trailing_zeros, unaliased
from fx.particles.collisions cimport (
    any_laws,
    clamped,
    collide,
    exact,
    if_tiled,
    is_beyond,
    is_within,
)
from fx.particles.hits cimport WALL_HITS, HitList, make_room
from fx.particles.physics cimport (
    AGEING_BITS,
    FIXED,
    FLOAT32,
    LEAD_BITS,
    POSITION_BITS,
    REACH,
    X,
    Y,
    Bounds,
    Grid,
    Laws,
    WholeLaws,
    number,
)
from fx.particles.pool cimport BLOCK, Columns, is_stuck

cdef enum:
    # Added to a whole float32 of magnitude under 2**22, this leaves the integer in the low bits.
    INTEGER_MAGIC = 3 << 22
    INTEGER_MAGIC_BITS = 0x4B400000
    WORD_FLAGS = 64
    USUAL_EVENTS = 3  # among WORD_FLAGS

# Which particles of a block need a closer look.
cdef struct Events:
    uint8_t flags[BLOCK]
    uint16_t indices[BLOCK + 1]


cdef inline int32_t whole_pixel(number place, double pixels_per_unit) noexcept nogil:
    """Right for the living. Unlike a cast, it is defined for the dead, however far they drift."""
    cdef float whole
    cdef int32_t bits
    if number is int32_t:
        return place >> POSITION_BITS
    else:
        if number is float:
            whole = floorf(place) + <float>INTEGER_MAGIC
        else:
            whole = <float>floor(place * pixels_per_unit) + <float>INTEGER_MAGIC
        memcpy(&bits, &whole, sizeof(bits))
        return bits - INTEGER_MAGIC_BITS


cdef inline int32_t cell_of(const Grid *grid, int axis, number place) noexcept nogil:
    cdef int32_t pixel = whole_pixel(place, grid.pixels_per_unit) + grid.pixel_offset[axis]
    cdef int32_t first = 0  # A literal would widen the comparison to 64 bits.
    pixel = min(max(pixel, first), grid.last_pixel[axis])
    return <int32_t>(<float>pixel * grid.cells_per_pixel)


cdef inline void flag_near_tiles(
    Grid grid, const number *from_x, const number *from_y, const number *x, const number *y,
    const uint32_t *coolings, Py_ssize_t count, uint8_t *flags,
) noexcept nogil:
    """Also flag each live move whose first and last cells span a solid, or are not neighbours."""
    cdef int32_t places[BLOCK]
    cdef uint8_t near[BLOCK]
    cdef int32_t first, last, crossed, place, row_length = 4 * grid.cells[X]
    cdef int32_t long_move = 4 * grid.cells[X] * grid.cells[Y] - 1, one = 1
    cdef Py_ssize_t i
    # An axis at a time, as short loops keep more in flight. A long move overshoots the table.
    for i in range(count):
        first, last = cell_of(&grid, X, from_x[i]), cell_of(&grid, X, x[i])
        crossed = max(first, last) - min(first, last)
        places[i] = long_move if crossed > one else 4 * min(first, last) + crossed
    for i in range(count):
        first, last = cell_of(&grid, Y, from_y[i]), cell_of(&grid, Y, y[i])
        crossed = max(first, last) - min(first, last)
        place = long_move if crossed > one else row_length * min(first, last) + 2 * crossed
        places[i] = min(<int32_t>(places[i] + place), long_move)
    for i in range(count):
        near[i] = grid.near[places[i]]
    for i in range(count):
        flags[i] |= near[i] & <uint8_t>coolings[i]  # Cooling is odd in the living.


cdef inline Py_ssize_t list_flagged(Events *events, Py_ssize_t count) noexcept nogil:
    """Fill `indices` from `flags`, which are 0 or 1, and return how many there are."""
    cdef uint64_t eight, bits, last_bit = 1ULL << WORD_FLAGS - 1
    cdef size_t bit, found = 0
    cdef Py_ssize_t _, word, start, group
    if count % WORD_FLAGS:
        memset(events.flags + count, 0, WORD_FLAGS - count % WORD_FLAGS)
    for word in range((count + WORD_FLAGS - 1) // WORD_FLAGS):
        start, bits = word * WORD_FLAGS, 0
        for group in range(8):  # Bit 8 * i + j is flag i of group j.
            memcpy(&eight, events.flags + start + 8 * group, 8)
            bits |= eight << group
        # The first few are taken whether they are there or not: a branch could not be predicted.
        while True:
            for _ in range(USUAL_EVENTS):
                bit = trailing_zeros(bits | last_bit)
                events.indices[found] = start + bit % 8 * 8 + bit // 8
                found += bits != 0
                bits &= bits - 1
            if not bits:
                break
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


cdef inline always_inline_void show_one(
    const Laws *laws, const Laws *tiled, const Columns *source, Py_ssize_t i, number *x, number *y
) noexcept nogil:
    """Where a particle that is not stuck is now."""
    if number is int32_t:
        show_exactly(<int64_t>0, <WholeLaws *>&laws.whole, laws, tiled, source, i, x, y)
    else:
        show_exactly(<double>0, <Laws *>laws, laws, tiled, source, i, x, y)


cdef inline always_inline_void show_exactly(
    exact _type, any_laws *limits, const Laws *laws, const Laws *tiled, const Columns *source,
    Py_ssize_t i, number *x, number *y,
) noexcept nogil:
    cdef number factor = <number>laws.lead.factor
    cdef number from_x = (<number *>source.x)[i], from_y = (<number *>source.y)[i]
    cdef number dx = lead_step((<number *>source.vx)[i], gravity_for_lead(laws, X, factor), factor)
    cdef number dy = lead_step((<number *>source.vy)[i], gravity_for_lead(laws, Y, factor), factor)
    cdef exact reach
    cdef exact start[2]
    cdef exact end[2]
    cdef exact step[2]
    cdef bint resting
    start[X], start[Y], step[X], step[Y] = <exact>from_x, <exact>from_y, <exact>dx, <exact>dy
    if number is float:  # Rounded as the vector loop rounds it.
        end[X], end[Y] = <exact><float>(from_x + dx), <exact><float>(from_y + dy)
    else:
        end[X], end[Y] = start[X] + step[X], start[Y] + step[Y]
    if tiled != NULL or is_beyond(&limits.calm, X, end[X]) | is_beyond(&limits.calm, Y, end[Y]):
        collide(limits, tiled, &start[0], &end[0], &step[0], &resting, NULL)
        reach = <exact>(REACH * laws.unit)
        end[X] = clamped(end[X], <exact>-reach, reach)
        end[Y] = clamped(end[Y], <exact>-reach, reach)
    x[0], y[0] = <number>end[X], <number>end[Y]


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
            show_one(laws, if_tiled(laws), source, i, x + i, y + i)


cdef inline void show_any(
    const Laws *laws, const Columns *source, Py_ssize_t count, const Columns *shown
) noexcept nogil:
    if laws.format == FIXED:
        show_block(laws, source, count, <int32_t *>shown.x, <int32_t *>shown.y, shown.heat)
    elif laws.format == FLOAT32:
        show_block(laws, source, count, <float *>shown.x, <float *>shown.y, shown.heat)
    else:
        show_block(laws, source, count, <double *>shown.x, <double *>shown.y, shown.heat)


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
    cdef double start[2]
    cdef double end[2]
    cdef double velocity[2]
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
        start[X], start[Y], end[X], end[Y] = from_x[i], from_y[i], x[i], y[i]
        velocity[X], velocity[Y], resting = vx[i], vy[i], False
        if not is_stuck(young, i):
            make_room(hits, WALL_HITS)
            collide(<Laws *>laws, if_tiled(laws), &start[0], &end[0], &velocity[0], &resting, hits)
        x[i], y[i] = clamped(end[X], <double>-reach, reach), clamped(end[Y], <double>-reach, reach)
        vx[i], vy[i] = velocity[X], velocity[Y]
        if until < 1:
            continue
        if resting and laws.sticks:
            vx[i], vy[i], young.stuck[i] = 0, 0, True
        elif resting or not is_within(<Bounds *>&laws.range, &end[0], <double>0):
            young.heat[i] = 0

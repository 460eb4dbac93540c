# One tick in Cython. A vector loop moves the particles and marks the few that met a wall or the
# end of their life, and only those take the branching path. The same loop can work out where each
# one is to be drawn, while it has them in registers.
#
# Pointers, not memoryviews: only a pointer can be declared unaliased, and without that promise the
# compiler does not vectorise a loop over seven columns.

from libc.math cimport ceil, floor, rint
from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t, uint32_t
from libc.string cimport memcpy, memset

from fx.core.compiler cimport always_inline_void, unaliased
from fx.particles.collisions cimport (
    any_laws,
    collide,
    exact,
    is_beyond,
    is_within,
    magnitude,
    reflect,
)
from fx.particles.flight cimport (
    Events,
    flag_near_tiles,
    lead_heat,
    lead_step,
    list_flagged,
    whole_pixel,
)
from fx.particles.hits cimport WALL_HITS, HitList, make_room, record
from fx.particles.physics cimport DRAG_BITS, FIXED, X, Y, Laws, WholeLaws, number
from fx.particles.pool cimport BLOCK, FIRST_VELOCITY, Columns, pointers

cdef enum:
    EVENT_ROW = 0xFFFF
    HALF_WORD = 16  # bits

# Whole pixels, modulo 2**16: x is inside when <uint16_t>(x - left) < width.
cdef struct Box:
    uint16_t left, top, width, height

# A constant, ready in each number format.
cdef struct Value:
    int32_t fixed
    float single
    double wide

# Each has a loop of its own, because every operation in it counts.
cdef enum Gait:
    PAUSED  # no tick: they are only shown ahead
    FALLING  # vx does not change between bounces
    DRIFTING  # with wind or drag
    GENERAL  # also with stuck particles, or velocities finer than positions

# What the vector loop needs of the Laws.
cdef struct Pace:
    Gait gait
    Value gravity_x, gravity_y, drag, lead_gravity_x, lead_gravity_y, lead_factor
    int32_t drag_dither, step_dither, fine_bits
    uint32_t ageing
    uint16_t one  # as a constant, the compiler would widen the comparisons with it
    Box calm  # nothing happens to a particle in here

# A particle's spot is its row in the box times `pitch`, plus its column. One that is not to be
# drawn gets the row after the last, and one that needs `resolve` gets EVENT_ROW.
cdef struct View:
    Box box
    uint16_t pitch

# What `move` writes for each particle.
cdef enum Marks:
    FLAGS  # a byte, 1 if it needs `resolve`
    SPOTS
    CALM_SPOTS  # quicker, if the view is the calm box: any row past the last means `resolve`


cdef inline Value value_of(double value, const Laws *laws) noexcept nogil:
    return Value(<int32_t>rint(value) if laws.format == FIXED else 0, <float>value, value)


cdef inline number held(Value value, number _format) noexcept nogil:
    if number is int32_t:
        return value.fixed
    elif number is float:
        return value.single
    else:
        return value.wide


cdef inline Pace pace_of(const Laws *laws, bint any_stuck) noexcept nogil:
    cdef Pace pace
    cdef int32_t left = <int32_t>ceil(laws.calm.low[X] * laws.pixel)
    cdef int32_t top = <int32_t>ceil(laws.calm.low[Y] * laws.pixel)
    cdef int32_t right = <int32_t>floor(laws.calm.high[X] * laws.pixel)
    cdef int32_t bottom = <int32_t>floor(laws.calm.high[Y] * laws.pixel)
    pace.calm.left, pace.calm.width = <uint16_t>left, max(right - left, 0)
    pace.calm.top, pace.calm.height = <uint16_t>top, max(bottom - top, 0)
    pace.gait = DRIFTING if laws.drag or laws.gravity[X] else FALLING
    if any_stuck or laws.fine_bits:
        pace.gait = GENERAL
    pace.gravity_x = value_of(laws.gravity[X], laws)
    pace.gravity_y = value_of(laws.gravity[Y], laws)
    pace.lead_gravity_x = value_of(laws.mean_gravity[X], laws)
    pace.lead_gravity_y = value_of(laws.mean_gravity[Y], laws)
    pace.drag, pace.lead_factor = value_of(laws.drag, laws), value_of(laws.lead.factor, laws)
    pace.drag_dither, pace.step_dither = laws.drag_dither, laws.step_dither
    pace.fine_bits, pace.ageing, pace.one = laws.fine_bits, laws.lead.ageing, 1
    return pace


cdef inline uint16_t pixel_of(number place) noexcept nogil:
    return <uint16_t>whole_pixel(place, 1)


cdef inline uint32_t spot_of(
    View view, uint16_t x, uint16_t y, bint gone, bint event
) noexcept nogil:
    cdef uint16_t column = x - view.box.left, row = y - view.box.top, event_row = EVENT_ROW
    row = view.box.height if (column >= view.box.width) | gone else min(row, view.box.height)
    row = event_row if event else row
    return <uint32_t>row * view.pitch + column


cdef inline number after_drag(number velocity, number drag, int32_t dither) noexcept nogil:
    if number is int32_t:
        return velocity - <int32_t>((<int64_t>velocity * drag + dither) >> DRAG_BITS)
    else:
        # Adding and removing a speck turns a subnormal, which is slow on x86, into zero.
        return velocity - velocity * drag + <number>1e-20 - <number>1e-20


cdef inline number tick_step(number velocity, int32_t dither, int32_t fine_bits) noexcept nogil:
    if number is int32_t:
        return (velocity + dither) >> fine_bits
    else:
        return velocity


cdef inline always_inline_void move_columns(
    number zero, const Pace *pace, Gait gait, Marks kind, bint ahead, View view, Py_ssize_t count,
    unaliased xs, unaliased ys, unaliased vxs, unaliased vys, unaliased heats, unaliased coolings,
    const uint8_t *stuck, unaliased marks, unaliased shown_heats,
) noexcept nogil:
    """If `ahead`, spots and `shown_heats` are for the lead's share of a tick after this one."""
    cdef number x, y, vx, vy, drag = held(pace.drag, zero), factor = held(pace.lead_factor, zero)
    cdef number gravity_x = held(pace.gravity_x, zero), gravity_y = held(pace.gravity_y, zero)
    cdef number lead_gravity_x = held(pace.lead_gravity_x, zero)
    cdef number lead_gravity_y = held(pace.lead_gravity_y, zero)
    cdef uint32_t heat, cooling, ageing = pace.ageing
    cdef int32_t dither = pace.drag_dither, step_dither = pace.step_dither, fine = pace.fine_bits
    cdef Box calm = pace.calm
    cdef uint16_t column, row, warmth, one = pace.one, event_row = EVENT_ROW
    cdef bint cold, event
    cdef Py_ssize_t i
    for i in range(count):
        x, y, vx, vy = (<number *>xs)[i], (<number *>ys)[i], (<number *>vxs)[i], (<number *>vys)[i]
        heat, cooling = (<uint32_t *>heats)[i], (<uint32_t *>coolings)[i]
        if gait != PAUSED:
            vy += gravity_y
            if gait != FALLING:
                vx, vy = after_drag(vx + gravity_x, drag, dither), after_drag(vy, drag, dither)
                if gait == GENERAL:
                    vx, vy = zero if stuck[i] else vx, zero if stuck[i] else vy
                (<number *>vxs)[i] = vx
            x += tick_step(vx, step_dither, fine) if gait == GENERAL else vx
            y += tick_step(vy, step_dither, fine) if gait == GENERAL else vy
            heat -= cooling
            (<number *>xs)[i], (<number *>ys)[i], (<number *>vys)[i] = x, y, vy
            (<uint32_t *>heats)[i] = heat
        # Comparing upper halves handles twice as many particles per instruction.
        column, row, warmth = pixel_of(x) - calm.left, pixel_of(y) - calm.top, heat >> HALF_WORD
        event = cold = warmth < one
        if ahead:
            if gait != PAUSED:
                event |= (column >= calm.width) | (row >= calm.height)
            x += lead_step(vx, lead_gravity_x, factor)
            y += lead_step(vy, lead_gravity_y, factor)
            column, row = pixel_of(x) - calm.left, pixel_of(y) - calm.top
            (<uint32_t *>shown_heats)[i] = lead_heat(heat, cooling, ageing)
        event |= column >= calm.width
        if kind == CALM_SPOTS:
            row = event_row if event else row
            (<uint32_t *>marks)[i] = <uint32_t>row * view.pitch + column
            continue
        # Cooling is odd in the living.
        event = (event | (row >= calm.height)) & (<uint16_t>cooling & one != 0)
        if kind == FLAGS:
            (<uint8_t *>marks)[i] = event
        else:
            (<uint32_t *>marks)[i] = spot_of(view, pixel_of(x), pixel_of(y), cold, event)


cdef inline always_inline_void move(
    number zero, const Pace *pace, Gait gait, Marks kind, bint ahead, View view,
    const Columns *pool, Py_ssize_t start, Py_ssize_t count, const uint8_t *stuck, void *marks,
    uint32_t *shown_heats,
) noexcept nogil:
    move_columns(
        zero, pace, gait, kind, ahead, view, count, <number *>pool.x + start,
        <number *>pool.y + start, <number *>pool.vx + start, <number *>pool.vy + start,
        pool.heat + start, pool.cooling + start, stuck, marks, shown_heats,
    )


cdef inline always_inline_void locate(
    View view, Py_ssize_t count, const number *xs, const number *ys, const uint32_t *heats,
    unaliased spots,
) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(count):
        (<uint32_t *>spots)[i] = spot_of(view, pixel_of(xs[i]), pixel_of(ys[i]), heats[i] == 0, 0)


cdef inline always_inline_void resolve(
    const Laws *laws, const Laws *tiled, const Columns *pool, Py_ssize_t i, number from_x,
    number from_y, HitList *hits,
) noexcept nogil:
    """Bounce, stick or bury a flagged particle."""
    if number is int32_t:
        resolve_exactly(
            <int64_t>0, <WholeLaws *>&laws.whole, tiled, laws.sticks, pool, i, from_x, from_y, hits
        )
    else:
        resolve_exactly(<double>0, <Laws *>laws, tiled, laws.sticks, pool, i, from_x, from_y, hits)


cdef inline always_inline_void resolve_exactly(
    exact zero, any_laws *laws, const Laws *tiled, bint sticks, const Columns *pool, Py_ssize_t i,
    number from_x, number from_y, HitList *hits,
) noexcept nogil:
    cdef number *x = <number *>pool.x + i
    cdef number *y = <number *>pool.y + i
    cdef number *vx = <number *>pool.vx + i
    cdef number *vy = <number *>pool.vy + i
    cdef exact start[2]
    cdef exact end[2]
    cdef exact velocity[2]
    cdef bint resting
    start[X], start[Y] = <exact>from_x, <exact>from_y
    velocity[X], velocity[Y] = <exact>vx[0], <exact>vy[0]
    if number is int32_t:  # As it is before int32 wraps.
        end[X], end[Y] = start[X] + <int32_t>(x[0] - from_x), start[Y] + <int32_t>(y[0] - from_y)
    else:
        end[X], end[Y] = <exact>x[0], <exact>y[0]
    collide(laws, tiled, &start[0], &end[0], &velocity[0], &resting, hits)
    cdef bint lost = not is_within(&laws.range, &end[0], zero)
    if (pool.heat[i] == 0) | lost | (resting & (not sticks)):
        pool.heat[i] = pool.cooling[i] = 0
        return
    x[0], y[0] = <number>end[X], <number>end[Y]
    vx[0], vy[0] = <number>velocity[X], <number>velocity[Y]
    if resting:
        vx[0], vy[0], pool.stuck[i] = 0, 0, True


cdef inline always_inline_void resolve_without_tiles(
    number zero, const Laws *laws, const Columns *pool, Py_ssize_t i, HitList *hits
) noexcept nogil:
    """The start of the move is worked back to. The slack of a wall covers the rounding in that."""
    cdef number dx = tick_step((<number *>pool.vx)[i], laws.step_dither, laws.fine_bits)
    cdef number dy = tick_step((<number *>pool.vy)[i], laws.step_dither, laws.fine_bits)
    cdef number from_x = (<number *>pool.x)[i] - dx, from_y = (<number *>pool.y)[i] - dy
    resolve(laws, NULL, pool, i, from_x, from_y, hits)


cdef inline bint bounce_quickly(
    WholeLaws *laws, const Columns *pool, Py_ssize_t i, HitList *hits
) noexcept nogil:
    """Do the usual event, in fixed point without fine bits, or else change nothing and say so.

    That is a bounce off one wall, from the calm box back into it, which the particle survives.
    Which wall is an index here, not a branch. It takes half the time of `resolve`.
    """
    cdef int64_t x = (<int32_t *>pool.x)[i], y = (<int32_t *>pool.y)[i]
    cdef int64_t from_x = x - (<int32_t *>pool.vx)[i], from_y = y - (<int32_t *>pool.vy)[i]
    cdef int axis = is_beyond(&laws.calm, Y, y)
    cdef int32_t *place = <int32_t *>pointers(<Columns *>pool)[axis] + i
    cdef int32_t *velocity = <int32_t *>pointers(<Columns *>pool)[FIRST_VELOCITY + axis] + i
    cdef int64_t end = place[0], speed = velocity[0]
    cdef bint forward = speed > 0
    cdef int64_t edge = laws.walls.high[axis] if forward else laws.walls.low[axis]
    cdef bint usual = (is_beyond(&laws.calm, X, x) != axis) & is_beyond(&laws.walls, axis, end)
    usual &= not (is_beyond(&laws.calm, X, from_x) | is_beyond(&laws.calm, Y, from_y))
    reflect(laws, &end, &speed, edge, forward)
    usual &= (end >= laws.calm.low[axis]) & (end <= laws.calm.high[axis] - laws.inset)
    if not (usual & (magnitude(speed) >= laws.rest_speed) & (pool.heat[i] != 0)):
        return False
    record(hits, axis, from_x, from_y, x, y)
    place[0], velocity[0] = <int32_t>end, <int32_t>speed
    return True


cdef inline Py_ssize_t tick_range(
    number zero, const Laws *laws, const Pace *pace, const Columns *pool, Py_ssize_t start,
    Py_ssize_t stop, HitList *hits,
) noexcept nogil:
    """Run a tick without drawing, and count the deaths."""
    cdef View none
    cdef Events events
    cdef number from_x[BLOCK]
    cdef number from_y[BLOCK]
    cdef uint8_t none_stuck[BLOCK]
    cdef uint8_t *flags = events.flags
    cdef const uint8_t *stuck
    cdef bint tiles = laws.grid.solid != NULL
    cdef Py_ssize_t i, event, count, deaths = 0
    memset(&none, 0, sizeof(none))
    memset(none_stuck, 0, BLOCK)
    while start < stop:
        count = min(stop - start, <Py_ssize_t>BLOCK)
        if tiles:
            memcpy(from_x, <number *>pool.x + start, count * sizeof(number))
            memcpy(from_y, <number *>pool.y + start, count * sizeof(number))
        if pace.gait == FALLING:
            move(zero, pace, FALLING, FLAGS, False, none, pool, start, count, NULL, flags, NULL)
        elif pace.gait == DRIFTING:
            move(zero, pace, DRIFTING, FLAGS, False, none, pool, start, count, NULL, flags, NULL)
        else:
            stuck = &none_stuck[0] if pool.stuck == NULL else pool.stuck + start
            move(zero, pace, GENERAL, FLAGS, False, none, pool, start, count, stuck, flags, NULL)
        if tiles:
            flag_near_tiles(
                laws.grid, from_x, from_y, <number *>pool.x + start, <number *>pool.y + start,
                pool.cooling + start, count, flags,
            )
        for event in range(list_flagged(&events, count)):
            i = events.indices[event]
            make_room(hits, WALL_HITS)
            if tiles:
                resolve(laws, laws, pool, start + i, from_x[i], from_y[i], hits)
            else:
                resolve_without_tiles(zero, laws, pool, start + i, hits)
            deaths += pool.cooling[start + i] == 0
        start += count
    return deaths

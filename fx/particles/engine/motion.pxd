# How a particle moves, for all compiled code: through a tick, from its birth to the next tick, and
# from the last tick to the present. All three use `accelerated`, and then `collide`.
#
# The loops take pointers, not memoryviews: only a pointer can be declared unaliased, and without
# that promise the compiler does not vectorise a loop over this many columns.

from libc.math cimport floor
from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t, uint32_t
from libc.string cimport memcpy

from fx.core.compiler cimport always_inline_void, never_inline_void, unaliased
from fx.particles.engine.broad_phase cimport Flagged, flag_near_tiles, is_outside, list_flagged
from fx.particles.engine.collisions cimport Move, clamped, collide, is_within
from fx.particles.engine.events cimport EventList, record_death
from fx.particles.engine.shortcut cimport FLYING, LOST, RESTING, UNUSUAL, Outcome, bounce_usually
from fx.particles.physics cimport (
    AGEING_BITS,
    DRAG_BITS,
    FIXED,
    FLOAT32,
    SHARE_BITS,
    X,
    Y,
    Bounds,
    Box,
    Constants,
    number,
)
from fx.particles.pool cimport BLOCK, Columns


cdef inline number accelerated(
    number velocity, number gravity, number drag, int32_t dither, bint dragged
) noexcept nogil:
    """A velocity gains gravity, and then, if `dragged`, loses the share `drag` of itself."""
    velocity += gravity
    if not dragged:
        return velocity
    if number is int32_t:
        return velocity - <int32_t>((<int64_t>velocity * drag + dither) >> DRAG_BITS)
    else:
        # Adding and removing a speck turns a subnormal, which is slow on x86, into zero.
        return velocity - velocity * drag + <number>1e-20 - <number>1e-20


cdef inline double velocity_after(
    double velocity, double gravity, double loss, double share
) noexcept nogil:
    """After a share of a tick."""
    return accelerated(velocity, share * gravity, share * loss, 0, True)


cdef inline double velocity_before(
    double velocity, double gravity, double loss, double share
) noexcept nogil:
    """The inverse of `velocity_after`."""
    return velocity * (1 / (1 - share * loss)) - share * gravity


cdef inline number displacement(number velocity, int32_t dither, int32_t fine_bits) noexcept nogil:
    """In a tick."""
    if number is int32_t:
        return (velocity + dither) >> fine_bits
    else:
        return velocity


cdef inline bint is_alive(uint32_t cooling) noexcept nogil:
    """Cooling is odd in the living. Testing 16 bits of it keeps a loop's lanes narrow."""
    return <uint16_t>cooling & 1


# A whole tick

# Each has a loop of its own, because every operation in it counts.
cdef enum Forces:
    NONE  # no tick
    FALLING  # vx does not change between bounces
    DRIFTING  # with sideways gravity or drag
    GENERAL  # also with stuck particles, or velocities finer than positions


cdef inline Forces forces_of(const Constants *c) noexcept nogil:
    return DRIFTING if c.drag or c.mean_gravity[X] else FALLING


cdef inline always_inline_void move_columns(
    number zero, const Constants *c, Forces forces, Py_ssize_t count, unaliased xs, unaliased ys,
    unaliased vxs, unaliased vys, unaliased heats, const uint32_t *coolings, const uint8_t *stuck,
    unaliased flags,
) noexcept nogil:
    """Move every slot, and flag the live particles that left the open or are about to expire."""
    cdef number x, y, vx, vy, drag = <number>c.drag
    cdef number gravity_x = <number>c.gravity[X], gravity_y = <number>c.gravity[Y]
    cdef int32_t dither = c.drag_dither, step_dither = 0, fine_bits = 0
    cdef Bounds bounds = c.open
    cdef Box pixels = c.open_pixels
    cdef uint32_t heat
    cdef uint16_t coarse_heat
    cdef Py_ssize_t i
    if forces == GENERAL:
        step_dither, fine_bits = c.step_dither, c.fine_bits
    for i in range(count):  # vectorised
        vx, vy = (<number *>vxs)[i], (<number *>vys)[i]
        vy = accelerated(vy, gravity_y, drag, dither, forces != FALLING)
        if forces != FALLING:
            vx = accelerated(vx, gravity_x, drag, dither, True)
            if forces == GENERAL:
                vx, vy = zero if stuck[i] else vx, zero if stuck[i] else vy
            (<number *>vxs)[i] = vx
        x = (<number *>xs)[i] + displacement(vx, step_dither, fine_bits)
        y = (<number *>ys)[i] + displacement(vy, step_dither, fine_bits)
        heat = (<uint32_t *>heats)[i] - coolings[i]
        (<number *>xs)[i], (<number *>ys)[i], (<number *>vys)[i] = x, y, vy
        (<uint32_t *>heats)[i], coarse_heat = heat, heat >> 16
        (<uint8_t *>flags)[i] = (
            (is_outside(bounds, pixels, x, y) | (coarse_heat == 0)) & is_alive(coolings[i])
        )


cdef inline always_inline_void move_block(
    number zero, const Constants *c, Forces forces, const Columns *block, Py_ssize_t count,
    const uint8_t *stuck, uint8_t *flags,
) noexcept nogil:
    move_columns(
        zero, c, forces, count, block.x, block.y, block.vx, block.vy, block.heat, block.cooling,
        stuck, flags,
    )


cdef inline bint finish_tick(
    const Constants *c, const Columns *block, Py_ssize_t i, number from_x, number from_y,
    EventList *events,
) noexcept nogil:
    """Bounce, stop or kill a particle that has just moved. Return whether it died."""
    cdef number *x = <number *>block.x + i
    cdef number *y = <number *>block.y + i
    cdef number *vx = <number *>block.vx + i
    cdef number *vy = <number *>block.vy + i
    cdef Outcome outcome = UNUSUAL
    if not (block.heat[i] or c.traces or is_outside(c.open, c.open_pixels, x[0], y[0])):
        outcome = FLYING
    elif number is int32_t:
        outcome = bounce_usually(c, from_x, from_y, x, y, vx, vy, events)
    if outcome == UNUSUAL:
        collide_stored(c, from_x, from_y, x, y, vx, vy, events, &outcome)
    if (outcome == LOST) | (block.heat[i] == 0) | ((outcome == RESTING) & (not c.sticks)):
        if outcome != LOST:
            record_death(events, c, x[0], y[0])
        block.heat[i] = block.cooling[i] = 0
        return True
    if outcome == RESTING:
        vx[0] = vy[0] = 0
        block.stuck[i] = True
    return False


cdef inline never_inline_void collide_stored(
    const Constants *c, number from_x, number from_y, number *x, number *y, number *vx, number *vy,
    EventList *events, Outcome *outcome,
) noexcept nogil:
    """`collide`, for numbers in the pool's format. It records the death of a lost particle, whose
    place that format may not hold."""
    cdef Move move
    move.start[X], move.start[Y], move.end[X], move.end[Y] = from_x, from_y, x[0], y[0]
    move.velocity[X], move.velocity[Y] = vx[0], vy[0]
    if number is int32_t:  # As it is before int32 wraps.
        move.end[X] = <int64_t>from_x + <int32_t>(x[0] - from_x)
        move.end[Y] = <int64_t>from_y + <int32_t>(y[0] - from_y)
    collide(c, &move, events)
    if not is_within(&c.range, move.end, 0):
        record_death(events, c, move.end[X], move.end[Y])
        outcome[0] = LOST
        return
    x[0], y[0] = <number>move.end[X], <number>move.end[Y]
    vx[0], vy[0] = <number>move.velocity[X], <number>move.velocity[Y]
    outcome[0] = RESTING if move.resting else FLYING


cdef inline Py_ssize_t tick_block(
    number zero, const Constants *c, const Columns *block, Py_ssize_t count, EventList *events
) noexcept nogil:
    """Run a tick on up to BLOCK slots, and return how many died."""
    cdef Flagged flagged
    cdef number from_x[BLOCK]
    cdef number from_y[BLOCK]
    cdef uint8_t none_stuck[BLOCK]
    cdef number *x = <number *>block.x
    cdef number *y = <number *>block.y
    cdef const uint8_t *stuck = block.stuck
    cdef Py_ssize_t i, nth, deaths = 0
    if c.traces:
        memcpy(from_x, x, count * sizeof(number))
        memcpy(from_y, y, count * sizeof(number))
    if stuck == NULL and c.fine_bits:
        stuck = none_stuck
        for i in range(count):
            none_stuck[i] = False
    if stuck != NULL:
        move_block(zero, c, GENERAL, block, count, stuck, flagged.flags)
    elif forces_of(c) == DRIFTING:
        move_block(zero, c, DRIFTING, block, count, NULL, flagged.flags)
    else:
        move_block(zero, c, FALLING, block, count, NULL, flagged.flags)
    flag_near_tiles(c, &from_x[0], &from_y[0], x, y, block.cooling, count, flagged.flags)
    for nth in range(list_flagged(&flagged, count)):
        i = flagged.indices[nth]
        if not c.traces:  # The slack of a wall covers the rounding in working back to the start.
            from_x[i] = x[i] - displacement((<number *>block.vx)[i], c.step_dither, c.fine_bits)
            from_y[i] = y[i] - displacement((<number *>block.vy)[i], c.step_dither, c.fine_bits)
        deaths += finish_tick(c, block, i, from_x[i], from_y[i], events)
    return deaths


# Between ticks, a particle is part of the way along the move that the next tick will give it.

cdef inline number mean_gravity(number _zero, const Constants *c, int axis) noexcept nogil:
    if number is int32_t:
        return c.whole.mean_gravity[axis]
    else:
        return <number>c.mean_gravity[axis]


cdef inline number share_moved(number _zero, const Constants *c) noexcept nogil:
    if number is int32_t:
        return c.whole.share_moved
    else:
        return <number>c.share_moved


cdef inline number moved_so_far(number velocity, number gravity, number share) noexcept nogil:
    velocity = accelerated(velocity, gravity, share, 0, False)
    if number is int32_t:
        return <int32_t>(<int64_t>velocity * share >> SHARE_BITS)
    else:
        return velocity * share


cdef inline uint32_t cooled_so_far(uint32_t heat, uint32_t cooling, uint32_t ageing) noexcept nogil:
    return heat - (cooling >> AGEING_BITS) * ageing


cdef inline always_inline_void extrapolate_columns(
    number zero, const Constants *c, const Columns *block, Py_ssize_t count, const uint8_t *stuck,
    unaliased xs, unaliased ys, unaliased heats, unaliased flags,
) noexcept nogil:
    cdef const number *from_x = <number *>block.x
    cdef const number *from_y = <number *>block.y
    cdef const number *vx = <number *>block.vx
    cdef const number *vy = <number *>block.vy
    cdef const uint32_t *from_heat = block.heat
    cdef const uint32_t *coolings = block.cooling
    cdef number gravity_x = mean_gravity(zero, c, X), gravity_y = mean_gravity(zero, c, Y)
    cdef number x, y, dx, dy, share = share_moved(zero, c)
    cdef uint32_t ageing = c.ageing
    cdef Bounds bounds = c.open
    cdef Box pixels = c.open_pixels
    cdef Py_ssize_t i
    for i in range(count):  # vectorised
        dx, dy = moved_so_far(vx[i], gravity_x, share), moved_so_far(vy[i], gravity_y, share)
        if stuck != NULL:
            dx, dy = zero if stuck[i] else dx, zero if stuck[i] else dy
        x, y = from_x[i] + dx, from_y[i] + dy
        (<number *>xs)[i], (<number *>ys)[i] = x, y
        (<uint32_t *>heats)[i] = cooled_so_far(from_heat[i], coolings[i], ageing)
        (<uint8_t *>flags)[i] = is_outside(bounds, pixels, x, y) & is_alive(coolings[i])


cdef inline always_inline_void move_so_far(
    number zero, const Constants *c, const Columns *block, Py_ssize_t i, Move *move,
    EventList *events,
) noexcept nogil:
    """Set `move` to the move of one particle since the last tick, with its bounces."""
    cdef number start, velocity, step, share = share_moved(zero, c)
    cdef int axis
    for axis in range(2):
        start = (<number *>(block.y if axis else block.x))[i]
        velocity = (<number *>(block.vy if axis else block.vx))[i]
        step = moved_so_far(velocity, mean_gravity(zero, c, axis), share)
        move.start[axis], move.end[axis] = start, <double>start + step
        if number is float:  # Rounded as the vector loop rounds it.
            move.end[axis] = <float>(start + step)
        move.velocity[axis] = velocity_after(velocity, c.mean_gravity[axis], c.loss, 1)
    collide(c, move, events)
    for axis in range(2):
        move.end[axis] = clamped(move.end[axis], -c.reach, c.reach)


cdef inline always_inline_void place_so_far(
    const Constants *c, const Columns *block, Py_ssize_t i, number *x, number *y
) noexcept nogil:
    """Set x and y to the end of `move_so_far`."""
    cdef number from_x = (<number *>block.x)[i], vx = (<number *>block.vx)[i]
    cdef number from_y = (<number *>block.y)[i], vy = (<number *>block.vy)[i]
    cdef number share = share_moved(vx, c)
    x[0] = from_x + moved_so_far(vx, mean_gravity(vx, c, X), share)
    y[0] = from_y + moved_so_far(vy, mean_gravity(vx, c, Y), share)
    if not (c.traces or is_outside(c.open, c.open_pixels, x[0], y[0])):
        return
    if number is int32_t:
        vx = accelerated(vx, c.whole.mean_gravity[X], <int32_t>c.drag, 0, True)
        vy = accelerated(vy, c.whole.mean_gravity[Y], <int32_t>c.drag, 0, True)
        if bounce_usually(c, from_x, from_y, x, y, &vx, &vy, NULL) != UNUSUAL:
            return
    end_of_move(c, block, i, x, y)


cdef inline never_inline_void end_of_move(
    const Constants *c, const Columns *block, Py_ssize_t i, number *x, number *y
) noexcept nogil:
    cdef Move move
    move_so_far(x[0], c, block, i, &move, NULL)
    x[0], y[0] = <number>move.end[X], <number>move.end[Y]


cdef inline void extrapolate(
    const Constants *c, const Columns *block, Py_ssize_t count, number *x, number *y,
    uint32_t *heat, Flagged *flagged,
) noexcept nogil:
    """Write the present positions and heat of up to BLOCK slots, and list those that may bounce."""
    cdef number zero = 0
    cdef Py_ssize_t i, nth
    if block.stuck == NULL:
        extrapolate_columns(zero, c, block, count, NULL, x, y, heat, flagged.flags)
    else:
        extrapolate_columns(zero, c, block, count, block.stuck, x, y, heat, flagged.flags)
    flag_near_tiles(
        c, <number *>block.x, <number *>block.y, x, y, block.cooling, count, flagged.flags
    )
    if block.stuck != NULL:
        for i in range(count):
            flagged.flags[i] &= block.stuck[i] ^ 1
    for nth in range(list_flagged(flagged, count)):
        i = flagged.indices[nth]
        place_so_far(c, block, i, x + i, y + i)


# Newborn particles are doubles. Each has its position and velocity as of `born`, and the heat that
# it will have at the next tick.

cdef inline always_inline_void advance_column(
    const Constants *c, int axis, double until, const double *born, Py_ssize_t count,
    unaliased places, unaliased velocities,
) noexcept nogil:
    cdef double flown, velocity, loss = c.loss, gravity = c.mean_gravity[axis]
    cdef double step_per_speed = c.step_per_speed
    cdef Py_ssize_t i
    for i in range(count):
        flown, velocity = max(until - born[i], 0.0), (<double *>velocities)[i]
        (<double *>velocities)[i] = velocity_after(velocity, gravity, loss, flown)
        velocity = velocity_after(velocity, gravity, loss, 1 - born[i])
        (<double *>places)[i] += flown * velocity * step_per_speed
    # Rounded before it collides, so that rounding cannot carry it into a surface.
    if c.format == FIXED:
        for i in range(count):
            (<double *>places)[i] = floor((<double *>places)[i])
    elif c.format == FLOAT32:
        for i in range(count):
            (<double *>places)[i] = <float>(<double *>places)[i]


cdef inline void advance_newborn(
    const Constants *c, const Columns *block, Py_ssize_t count, double until, EventList *events
) noexcept nogil:
    """Move up to BLOCK on to the phase `until`. If that is 1, they can rest or die there."""
    cdef double from_x[BLOCK]
    cdef double from_y[BLOCK]
    cdef double *x = <double *>block.x
    cdef double *y = <double *>block.y
    cdef double *vx = <double *>block.vx
    cdef double *vy = <double *>block.vy
    cdef Bounds bounds = c.open
    cdef Flagged flagged
    cdef Move move
    cdef Py_ssize_t i, nth
    memcpy(from_x, x, count * sizeof(double))
    memcpy(from_y, y, count * sizeof(double))
    advance_column(c, X, until, block.born, count, x, vx)
    advance_column(c, Y, until, block.born, count, y, vy)
    for i in range(count):
        flagged.flags[i] = is_outside(bounds, c.open_pixels, x[i], y[i])
    flag_near_tiles(c, &from_x[0], &from_y[0], x, y, block.cooling, count, flagged.flags)
    for nth in range(list_flagged(&flagged, count)):
        i = flagged.indices[nth]
        if not block.cooling[i]:
            pass
        elif until == 1:
            finish_tick(c, block, i, from_x[i], from_y[i], events)
        else:
            move.start[X], move.start[Y] = from_x[i], from_y[i]
            move.end[X], move.end[Y] = x[i], y[i]
            move.velocity[X], move.velocity[Y] = vx[i], vy[i]
            collide(c, &move, events)
            x[i], y[i], vx[i], vy[i] = move.end[X], move.end[Y], move.velocity[X], move.velocity[Y]
        x[i], y[i] = clamped(x[i], -c.reach, c.reach), clamped(y[i], -c.reach, c.reach)

"""Changes that a program makes to live particles. Only the State calls these."""

from libc.math cimport copysign, fabs, floor
from libc.stdint cimport int32_t, int64_t
from libc.string cimport memcpy

from fx.particles.engine.broad_phase cimport Flagged, flag_near_tiles, is_outside, list_flagged
from fx.particles.engine.collisions cimport Move, clamped, collide, is_within
from fx.particles.engine.motion cimport (
    advance_newborn,
    mean_gravity,
    move_so_far,
    moved_so_far,
    share_moved,
    velocity_after,
    velocity_before,
)
from fx.particles.engine.present cimport advance, all_alive, read_positions, read_velocities
from fx.particles.physics cimport FIXED, FLOAT32, FLOAT64, X, Y, Box, NumberFormat, number
from fx.particles.pool cimport BLOCK, FIRST_VELOCITY, Columns, is_stuck, pointers

# Added to a double, this leaves the nearest integer in the low bits.
cdef double ROUNDING_MAGIC = 1.5 * 2.0**52

# What a program assigned to a block, beside what it would have read.
cdef struct Edit:
    bint velocities  # or else positions
    const double *values[2]
    double gathered[2][BLOCK]
    double shown[2][BLOCK]
    uint8_t changed[BLOCK]
    bint starts_behind


cdef bint assign(
    Cursor *cursor, const double[:, :] values, bint velocities, EventList *early_hits
) noexcept:
    """Set a row of `values` for each live particle. One that gets its own values is left alone.

    Return whether any now starts its move behind a surface: see `stay_on_this_side`.
    """
    cdef Edit edit
    cdef Py_ssize_t row = 0
    edit.velocities, edit.starts_behind = velocities, False
    while advance(cursor):
        if velocities:
            read_velocities(cursor, edit.shown[X], edit.shown[Y])
        else:
            read_positions(cursor, edit.shown[X], edit.shown[Y])
        row = take_rows(cursor, values, row, &edit)
        if not find_changes(&edit, cursor.count):
            continue
        if cursor.newborn:
            assign_newborn(cursor, &edit, early_hits)
        elif cursor.c.format == FIXED:
            rewind(<int32_t>0, cursor, &edit, early_hits)
        elif cursor.c.format == FLOAT32:
            rewind(<float>0, cursor, &edit, early_hits)
        else:
            rewind(<double>0, cursor, &edit, early_hits)
    return edit.starts_behind


cdef Py_ssize_t take_rows(
    const Cursor *cursor, const double[:, :] values, Py_ssize_t row, Edit *edit
) noexcept:
    """Find each slot's row of `values`, starting at `row`. Return the next block's first row."""
    cdef Py_ssize_t i, last = values.shape[0] - 1
    cdef bint alive
    if values.strides[0] == sizeof(double) and row + cursor.count <= last + 1 and all_alive(cursor):
        edit.values[X], edit.values[Y] = &values[row, X], &values[row, Y]
        return row + cursor.count
    edit.values[X], edit.values[Y] = &edit.gathered[X][0], &edit.gathered[Y][0]
    for i in range(cursor.count):
        alive = cursor.now.cooling[i] != 0
        edit.gathered[X][i] = values[min(row, last), X] if alive else edit.shown[X][i]
        edit.gathered[Y][i] = values[min(row, last), Y] if alive else edit.shown[Y][i]
        row += alive
    return row


cdef bint find_changes(Edit *edit, Py_ssize_t count) noexcept:
    cdef const double *x = edit.values[X]
    cdef const double *y = edit.values[Y]
    cdef uint8_t some = 0
    cdef Py_ssize_t i
    for i in range(count):
        edit.changed[i] = (x[i] != edit.shown[X][i]) | (y[i] != edit.shown[Y][i])
        some |= edit.changed[i]
    return some


cdef void assign_newborn(Cursor *cursor, const Edit *edit, EventList *early_hits) noexcept:
    """Each is born again, now."""
    cdef const Constants *c = cursor.c
    cdef Columns one = cursor.stored
    cdef Py_ssize_t i
    cdef int axis
    for i in range(cursor.count):
        if not edit.changed[i]:
            continue
        one.x, one.y = <double *>cursor.stored.x + i, <double *>cursor.stored.y + i
        one.vx, one.vy = <double *>cursor.stored.vx + i, <double *>cursor.stored.vy + i
        one.cooling, one.born = cursor.stored.cooling + i, cursor.stored.born + i
        advance_newborn(c, &one, 1, c.phase, early_hits)
        one.born[0] = c.phase
        for axis in range(2):
            (<double *>pointers(&one)[axis + FIRST_VELOCITY * edit.velocities])[0] = (
                edit.values[axis][i] * c.speed_unit / c.tick_rate if edit.velocities
                else (edit.values[axis][i] - c.origin[axis]) * c.unit
            )


cdef inline void rewind(number zero, Cursor *cursor, Edit *edit, EventList *early_hits) noexcept:
    """Store the state at the last tick that leads to the present that was assigned."""
    cdef const Constants *c = cursor.c
    cdef number places[2][BLOCK]
    cdef number starts[2][BLOCK]
    cdef number velocities[2][BLOCK]
    cdef const number *now[2]
    cdef const double *speeds
    cdef Py_ssize_t i, count = cursor.count
    cdef int axis
    commit_bounces(zero, cursor, edit, early_hits)
    if not edit.velocities:
        read_velocities(cursor, edit.shown[X], edit.shown[Y])
    for axis in range(2):
        now[axis], speeds = <number *>pointers(&cursor.now)[axis], edit.values[axis]
        if not edit.velocities:
            now[axis], speeds = &places[axis][0], &edit.shown[axis][0]
            for i in range(count):
                places[axis][i] = place_of(zero, c, edit.values[axis][i] - c.origin[axis])
        rewind_velocities(c, axis, speeds, count, &velocities[axis][0])
        store_changed(edit, count, &velocities[axis][0], stored(cursor, FIRST_VELOCITY + axis))
        if c.phase or not edit.velocities:
            rewind_places(c, axis, now[axis], &velocities[axis][0], count, &starts[axis][0])
            store_changed(edit, count, &starts[axis][0], stored(cursor, axis))
    if cursor.stored.stuck != NULL:
        for i in range(count):
            cursor.stored.stuck[i] &= edit.changed[i] ^ 1
    if c.phase:
        stay_on_this_side(cursor, edit, now[X], now[Y])


cdef inline void *stored(Cursor *cursor, int column) noexcept:
    return pointers(&cursor.stored)[column]


cdef inline number place_of(number _zero, const Constants *c, double pixels) noexcept:
    """A position is rounded down, so that it stays in its pixel. The dead may be anywhere."""
    cdef double place = clamped(pixels * c.unit, -c.reach, c.reach)
    if number is int32_t:
        return <int32_t>floor(place)
    else:
        return <number>place


cdef inline void commit_bounces(
    number zero, const Cursor *cursor, Edit *edit, EventList *early_hits
) noexcept:
    """The next tick will not see a bounce that came before a change, so its hit is recorded here.

    A particle that is coming to rest is left to do so, unless the change is enough to lift it.
    """
    cdef const Constants *c = cursor.c
    cdef double change, lifting = max(
        c.rest_speeds[X][0], c.rest_speeds[X][1], c.rest_speeds[Y][0], c.rest_speeds[Y][1]
    ) * c.tick_rate / c.speed_unit
    cdef Move move
    cdef Py_ssize_t i, nth, recorded
    for nth in range(cursor.flagged.count):
        i, recorded = cursor.flagged.indices[nth], early_hits.count
        if edit.changed[i]:
            move_so_far(zero, c, &cursor.stored, i, &move, early_hits)
            change = max(fabs(edit.values[X][i]), fabs(edit.values[Y][i]))
            if move.resting and edit.velocities and change < lifting:
                edit.changed[i], early_hits.count = False, min(recorded, early_hits.count)


cdef inline void rewind_velocities(
    const Constants *c, int axis, const double *speeds, Py_ssize_t count, number *velocities
) noexcept:
    """`velocity_before` is linear, so two of its values give it and the change of unit at once."""
    cdef double gain = velocity_before(c.speed_unit / c.tick_rate, 0, c.loss, c.phase)
    cdef double gained = velocity_before(0, c.mean_gravity[axis], c.loss, c.phase)
    cdef double velocity, most = 2 * c.max_speed
    # Undoing a strong drag can overflow. Otherwise the clamp would only treble the loop's time.
    cdef bint may_overflow = velocity_before(c.max_speed, 0, c.loss, c.phase) + fabs(gained) > most
    cdef double magic = ROUNDING_MAGIC
    cdef int64_t bits
    cdef Py_ssize_t i
    for i in range(count):
        velocity = speeds[i] * gain + gained
        if may_overflow:
            velocity = clamped(velocity, -most, most)
        if number is int32_t:
            velocity += magic
            memcpy(&bits, &velocity, sizeof(bits))
            velocities[i] = <int32_t>bits
        else:
            velocities[i] = <number>velocity


cdef inline void rewind_places(
    const Constants *c, int axis, const number *now, number *velocities, Py_ssize_t count,
    number *starts,
) noexcept:
    cdef number gravity = mean_gravity(velocities[0], c, axis), share = share_moved(gravity, c)
    cdef Py_ssize_t i
    for i in range(count):
        starts[i] = now[i] - moved_so_far(velocities[i], gravity, share)


cdef inline void store_changed(
    const Edit *edit, Py_ssize_t count, number *values, void *column
) noexcept:
    cdef number old, new
    cdef Py_ssize_t i
    for i in range(count):
        old, new = (<number *>column)[i], values[i]
        (<number *>column)[i] = new if edit.changed[i] else old


cdef inline Py_ssize_t list_near_surfaces(
    const Cursor *cursor, const number *x, const number *y, Flagged *flagged
) noexcept:
    """List the particles that may have a surface between their stored places and these."""
    cdef const Constants *c = cursor.c
    cdef number *from_x = <number *>cursor.stored.x
    cdef number *from_y = <number *>cursor.stored.y
    cdef Bounds bounds = c.open
    cdef Box pixels = c.open_pixels
    cdef Py_ssize_t i, count = cursor.count
    for i in range(count):
        flagged.flags[i] = (
            is_outside(bounds, pixels, from_x[i], from_y[i])
            | is_outside(bounds, pixels, <number>x[i], <number>y[i])
        )
    flag_near_tiles(c, from_x, from_y, x, y, cursor.now.cooling, count, flagged.flags)
    return list_flagged(flagged, count)


cdef inline void stay_on_this_side(
    const Cursor *cursor, Edit *edit, const number *x, const number *y
) noexcept:
    """Surfaces are one-way, so a rewound move may start behind one. Where that would change what
    the move meets, it starts at the present place instead."""
    cdef const Constants *c = cursor.c
    cdef number *from_x = <number *>cursor.stored.x
    cdef number *from_y = <number *>cursor.stored.y
    cdef Flagged flagged
    cdef double start[2]
    cdef double now[2]
    cdef bint behind
    cdef Py_ssize_t i, nth
    for nth in range(list_near_surfaces(cursor, x, y, &flagged)):
        i = flagged.indices[nth]
        if not edit.changed[i]:
            continue
        start[X], start[Y], now[X], now[Y] = from_x[i], from_y[i], x[i], y[i]
        behind = is_blocked(c, now[X], now[Y], start[X], start[Y])
        if behind and is_clear_ahead(c, &cursor.stored, i, now):
            edit.starts_behind = True
        elif behind or is_blocked(c, start[X], start[Y], now[X], now[Y]):
            from_x[i], from_y[i] = x[i], y[i]


cdef list find_entering(Cursor *cursor):
    """Return the slot and the present place of each particle whose move starts behind a surface."""
    cdef const Constants *c = cursor.c
    cdef const Columns *block = &cursor.stored
    cdef list entering = []
    cdef double x, y
    cdef Flagged flagged
    cdef Py_ssize_t i, nth
    while advance(cursor) and not cursor.newborn:
        if c.format == FIXED:
            list_near_surfaces(cursor, <int32_t *>cursor.now.x, <int32_t *>cursor.now.y, &flagged)
        elif c.format == FLOAT32:
            list_near_surfaces(cursor, <float *>cursor.now.x, <float *>cursor.now.y, &flagged)
        else:
            list_near_surfaces(cursor, <double *>cursor.now.x, <double *>cursor.now.y, &flagged)
        for nth in range(cursor.flagged.count):  # These may have bounced since their start.
            i = cursor.flagged.indices[nth]
            flagged.flags[i] &= not has_bounced(c, block, i)
        for nth in range(flagged.count):
            i = flagged.indices[nth]
            x, y = get(c.format, cursor.now.x, i), get(c.format, cursor.now.y, i)
            if flagged.flags[i] and block.cooling[i] and is_blocked(
                c, x, y, get(c.format, block.x, i), get(c.format, block.y, i)
            ):
                entering.append((cursor.next_slot - cursor.count + i, x, y))
    return entering


cdef int keep_in_front(Pool pool, const Constants *c, list entering) except -1:
    """After a change of forces, start each from its present place if it would end up behind."""
    cdef double now[2]
    cdef double shown[2]
    cdef Py_ssize_t i
    for i, now[X], now[Y] in entering:
        find_unbounced(c, &pool.columns, i, c.phase, shown)
        if is_blocked(c, now[X], now[Y], shown[X], shown[Y]) or not is_clear_ahead(
            c, &pool.columns, i, now
        ):
            put(c.format, pool.columns.x, i, now[X])
            put(c.format, pool.columns.y, i, now[Y])
    return 0


cdef void find_unbounced(
    const Constants *c, const Columns *block, Py_ssize_t i, double share, double *place
) noexcept:
    """Where a particle is after this share of the coming tick, if nothing is in its way."""
    cdef char **columns = pointers(<Columns *>block)
    cdef double velocity
    cdef int axis
    for axis in range(2):
        velocity = get(c.format, columns[FIRST_VELOCITY + axis], i)
        velocity = velocity_after(velocity, c.mean_gravity[axis], c.loss, 1)
        place[axis] = get(c.format, columns[axis], i) + share * c.step_per_speed * velocity


cdef bint has_bounced(const Constants *c, const Columns *block, Py_ssize_t i) noexcept:
    cdef double end[2]
    find_unbounced(c, block, i, c.phase, end)
    return is_blocked(c, get(c.format, block.x, i), get(c.format, block.y, i), end[X], end[Y])


cdef bint is_clear_ahead(
    const Constants *c, const Columns *block, Py_ssize_t i, const double *now
) noexcept:
    """Whether the rest of a move meets nothing, with room on both sides for rounding."""
    cdef double start[2]
    cdef double end[2]
    find_unbounced(c, block, i, 0, start)
    find_unbounced(c, block, i, 1, end)
    cdef double aside_x = copysign(c.slack, end[Y] - now[Y]), x, y
    cdef double aside_y = copysign(c.slack, now[X] - end[X])
    cdef int side
    for side in -1, 1:
        x, y = end[X] + side * aside_x, end[Y] + side * aside_y
        if is_blocked(c, now[X], now[Y], x, y):
            return False
        if c.traces and is_blocked(c, start[X], start[Y], x, y):
            return False
    return True


cdef bint is_blocked(const Constants *c, double from_x, double from_y, double x, double y) noexcept:
    cdef Move move
    move.start[X], move.start[Y], move.end[X], move.end[Y] = from_x, from_y, x, y
    move.velocity[X] = move.velocity[Y] = 0
    collide(c, &move, NULL)
    return move.bounces


cdef void kill(Cursor *cursor, const uint8_t[:] mask) noexcept:
    """`mask` has an entry for each live particle."""
    cdef Py_ssize_t i, row = 0
    while advance(cursor):
        for i in range(cursor.count):
            if cursor.stored.cooling[i] and row < len(mask):
                if mask[row]:
                    cursor.stored.heat[i] = cursor.stored.cooling[i] = 0
                row += 1


cdef inline double get(NumberFormat format, const void *column, Py_ssize_t i) noexcept:
    if format == FIXED:
        return (<int32_t *>column)[i]
    return (<float *>column)[i] if format == FLOAT32 else (<double *>column)[i]


cdef inline void put(NumberFormat format, void *column, Py_ssize_t i, double value) noexcept:
    if format == FIXED:
        (<int32_t *>column)[i] = <int32_t>value
    elif format == FLOAT32:
        (<float *>column)[i] = <float>value
    else:
        (<double *>column)[i] = value


cdef void carry(Cursor *cursor, const Bounds *walls) noexcept:
    """Push the particles that are within the present walls to within these."""
    cdef const Constants *c = cursor.c
    cdef double now[2]
    cdef double place
    cdef void *column
    cdef Py_ssize_t i
    cdef int axis
    cdef NumberFormat format
    while advance(cursor):
        format = FLOAT64 if cursor.newborn else c.format
        for i in range(cursor.count):
            now[X], now[Y] = get(c.format, cursor.now.x, i), get(c.format, cursor.now.y, i)
            if not is_within(&c.walls, now, c.slack):
                continue
            for axis in range(2):
                column = stored(cursor, axis)
                place = get(format, column, i)
                if not walls.low[axis] <= place < walls.high[axis]:
                    place = clamped(place, walls.low[axis], walls.high[axis] - c.inset)
                    put(format, column, i, place)


cdef void release_unsupported(Cursor *cursor, const Constants *c) noexcept:
    """Let the stuck particles go that no surface holds under these constants."""
    cdef const Columns *block = &cursor.stored
    cdef Py_ssize_t i
    while advance(cursor):
        for i in range(cursor.count):
            if is_stuck(block, i) and block.cooling[i]:
                block.stuck[i] = is_held(c, get(c.format, block.x, i), get(c.format, block.y, i))


cdef bint is_held(const Constants *c, double x, double y) noexcept:
    """A particle rests no further from a surface than its last, slow bounce took it."""
    cdef double gap
    cdef int axis, forward
    for axis in range(2):
        for forward in range(2):
            if not c.rest_speeds[axis][forward]:
                continue
            gap = c.slack + (0 if c.traces else c.rest_speeds[axis][forward] * c.step_per_speed)
            gap *= 2 * forward - 1
            if is_blocked(c, x, y, x + gap * (axis == X), y + gap * (axis == Y)):
                return True
    return False

"""Reading the particles as they are at the time that `step` has reached. It changes nothing."""

import numpy as np

from libc.math cimport floor
from libc.stdint cimport UINT32_MAX, int32_t, uint32_t
from libc.string cimport memcpy, memmove

from fx.particles.engine.collisions cimport Move, clamped
from fx.particles.engine.motion cimport advance_newborn, extrapolate, move_so_far, velocity_after
from fx.particles.physics cimport FIXED, FLOAT32, FLOAT64, RANGE, X, Y, number
from fx.particles.pool cimport BLOCK, address_of, block_length, narrow_motion


cdef void begin(Cursor *cursor, const Constants *c, Pool pool, Pool newborn) noexcept:
    """Both pools must outlive the cursor."""
    cursor.c, cursor.slots = c, pool.used + newborn.used
    cursor.pools[0], cursor.pools[1] = <void *>pool, <void *>newborn
    cursor.newborn, cursor.next_slot = False, 0


cdef void skip_to_newborn(Cursor *cursor) noexcept:
    cursor.newborn, cursor.next_slot = True, 0


cdef bint advance(Cursor *cursor) noexcept:
    """Go to the next block, and return whether there is one."""
    if not cursor.newborn and cursor.next_slot == (<Pool>cursor.pools[0]).used:
        skip_to_newborn(cursor)
    cdef Pool pool = <Pool>cursor.pools[cursor.newborn]
    cursor.count = block_length(cursor.next_slot, pool.used)
    if not cursor.count:
        return False
    cursor.now = cursor.stored = pool.columns_from(cursor.next_slot)
    cursor.next_slot += cursor.count
    cursor.flagged.count = 0
    if cursor.newborn:
        show_newborn(cursor)
    elif cursor.c.phase:
        cursor.now.x, cursor.now.y = &cursor.wide.x[0], &cursor.wide.y[0]
        cursor.now.heat = cursor.wide.heat
        if cursor.c.format == FIXED:
            show(cursor, <int32_t *>cursor.now.x)
        elif cursor.c.format == FLOAT32:
            show(cursor, <float *>cursor.now.x)
        else:
            show(cursor, <double *>cursor.now.x)
    return True


cdef inline void show(Cursor *cursor, number *x) noexcept:
    cdef number *y = <number *>cursor.now.y
    extrapolate(cursor.c, &cursor.stored, cursor.count, x, y, cursor.now.heat, &cursor.flagged)


cdef void show_newborn(Cursor *cursor) noexcept:
    cdef Columns *now = &cursor.now
    cdef Columns wide = cursor.stored
    cdef double until_tick = 1 - cursor.c.phase, hottest = UINT32_MAX
    cdef Py_ssize_t i, length = cursor.count * sizeof(double)
    wide.x, wide.y = memcpy(cursor.wide.x, now.x, length), memcpy(cursor.wide.y, now.y, length)
    wide.vx = memcpy(cursor.wide.vx, now.vx, length)
    wide.vy = memcpy(cursor.wide.vy, now.vy, length)
    wide.heat = cursor.wide.heat
    for i in range(cursor.count):
        wide.heat[i] = <uint32_t>min(now.heat[i] + until_tick * now.cooling[i], hottest)
    advance_newborn(cursor.c, &wide, cursor.count, cursor.c.phase, NULL)
    now[0] = wide
    if cursor.c.format != FLOAT64:
        now.x, now.y = &cursor.narrowed.x[0], &cursor.narrowed.y[0]
        now.vx, now.vy = &cursor.narrowed.vx[0], &cursor.narrowed.vy[0]
        narrow_motion(&wide, cursor.count, cursor.c.format, now)


cdef void read_positions(const Cursor *cursor, double *x, double *y) noexcept:
    if cursor.c.format == FIXED:
        in_pixels(cursor, <int32_t *>cursor.now.x, x, y)
    elif cursor.c.format == FLOAT32:
        in_pixels(cursor, <float *>cursor.now.x, x, y)
    else:
        in_pixels(cursor, <double *>cursor.now.x, x, y)


cdef inline void in_pixels(const Cursor *cursor, const number *xs, double *x, double *y) noexcept:
    cdef const number *ys = <number *>cursor.now.y
    cdef double pixel = cursor.c.pixel, left = cursor.c.origin[X], top = cursor.c.origin[Y]
    cdef Py_ssize_t i
    for i in range(cursor.count):
        x[i], y[i] = xs[i] * pixel + left, ys[i] * pixel + top


cdef void read_velocities(const Cursor *cursor, double *vx, double *vy) noexcept:
    if cursor.newborn:
        per_second(cursor, <double *>cursor.wide.vx, <double *>cursor.wide.vy, 0, vx, vy)
    elif cursor.c.format == FIXED:
        stored_velocities(cursor, <int32_t *>cursor.stored.vx, vx, vy)
    elif cursor.c.format == FLOAT32:
        stored_velocities(cursor, <float *>cursor.stored.vx, vx, vy)
    else:
        stored_velocities(cursor, <double *>cursor.stored.vx, vx, vy)


cdef inline void stored_velocities(
    const Cursor *cursor, number *stored_vx, double *vx, double *vy
) noexcept:
    """Gravity and drag count up to the present, and a bounce counts whole once it has happened."""
    cdef const Constants *c = cursor.c
    cdef number *stored_vy = <number *>cursor.stored.vy
    cdef double scale = c.tick_rate / c.speed_unit, unbounced
    cdef Move move
    cdef Py_ssize_t i, nth
    per_second(cursor, stored_vx, stored_vy, c.phase, vx, vy)
    for nth in range(cursor.flagged.count):
        i = cursor.flagged.indices[nth]
        move_so_far(stored_vx[0], c, &cursor.stored, i, &move, NULL)
        unbounced = velocity_after(stored_vx[i], c.mean_gravity[X], c.loss, 1)
        vx[i] = 0 if move.resting else vx[i] + (move.velocity[X] - unbounced) * scale
        unbounced = velocity_after(stored_vy[i], c.mean_gravity[Y], c.loss, 1)
        vy[i] = 0 if move.resting else vy[i] + (move.velocity[Y] - unbounced) * scale
    if cursor.stored.stuck != NULL:
        for i in range(cursor.count):
            if cursor.stored.stuck[i]:
                vx[i] = vy[i] = 0


cdef inline void per_second(
    const Cursor *cursor, number *from_vx, number *from_vy, double share, double *vx, double *vy
) noexcept:
    """`velocity_after` is linear, so two of its values give it and the change of unit at once."""
    cdef const Constants *c = cursor.c
    cdef double scale = c.tick_rate / c.speed_unit
    cdef double gain = scale * velocity_after(1, 0, c.loss, share)
    cdef double gained_x = scale * velocity_after(0, c.mean_gravity[X], c.loss, share)
    cdef double gained_y = scale * velocity_after(0, c.mean_gravity[Y], c.loss, share)
    cdef Py_ssize_t i
    for i in range(cursor.count):
        vx[i], vy[i] = from_vx[i] * gain + gained_x, from_vy[i] * gain + gained_y


cdef bint all_alive(const Cursor *cursor) noexcept:
    cdef uint32_t odd = 1
    cdef Py_ssize_t i
    for i in range(cursor.count):
        odd &= cursor.now.cooling[i]
    return odd


cdef Py_ssize_t drop_dead(const Cursor *cursor, double *values) noexcept:
    """Squeeze the values of a block's live particles together, and return how many there are."""
    cdef Py_ssize_t i, kept = 0
    for i in range(cursor.count):
        values[kept] = values[i]
        kept += cursor.now.cooling[i] != 0
    return kept


cdef pairs(Cursor *cursor, PairReader read):
    """Return an (n, 2) array. Its columns are contiguous, or numpy would add a pair 5x slower."""
    values = np.empty(2 * cursor.slots)
    cdef double *x = <double *>address_of(values)
    cdef double *y = x + cursor.slots
    cdef Py_ssize_t count = 0
    while advance(cursor):
        read(cursor, x + count, y + count)
        if all_alive(cursor):
            count += cursor.count
        else:
            drop_dead(cursor, x + count)
            count += drop_dead(cursor, y + count)
    if count < cursor.slots:  # Close the gap that the dead left between the columns.
        memmove(x + count, y, count * sizeof(double))
    return values[: 2 * count].reshape(2, count).T


cdef ages(Cursor *cursor):
    result = np.empty(cursor.slots)
    cdef double[::1] values = result
    cdef double whole_life = 2.0**32
    cdef Py_ssize_t i, count = 0
    while advance(cursor):
        for i in range(cursor.count):  # A cooling of 1 marks a life without end.
            values[count + i] = ~cursor.now.heat[i] * (cursor.now.cooling[i] != 1) / whole_life
        count += drop_dead(cursor, &values[count])
    return result[:count]


cdef int snapshot(Cursor *cursor, Pool shown) except -1:
    """Copy the rest of the particles to a pool of columns that has the room."""
    while advance(cursor):
        shown.append(cursor.now, cursor.count, cursor.c.format)
    return 0


cdef int zoomed_snapshot(
    Cursor *cursor, Pool shown, double zoom, double left, double top
) except -1:
    """As `snapshot`, with each particle on the pixel floor(position * zoom) - (left, top)."""
    cdef double x[BLOCK]
    cdef double y[BLOCK]
    cdef double unit = cursor.c.unit
    cdef Columns zoomed
    cdef Py_ssize_t i
    while advance(cursor):
        read_positions(cursor, x, y)
        for i in range(cursor.count):
            x[i] = clamped(floor(x[i] * zoom) - left, -RANGE, RANGE) * unit
            y[i] = clamped(floor(y[i] * zoom) - top, -RANGE, RANGE) * unit
        zoomed = cursor.now
        zoomed.x = zoomed.vx = &x[0]  # Drawing has no use for velocities.
        zoomed.y = zoomed.vy = &y[0]
        shown.append(zoomed, cursor.count, FLOAT64)
    return 0

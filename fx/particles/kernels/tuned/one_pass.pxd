# Moving one-pixel particles and drawing them in a single pass. Drawing waits on cache misses and
# moving on arithmetic, so with the drawing a few groups behind, each hides the other. One vector
# loop ticks a group, extrapolates it and finds its spots while it has them in registers.

cimport cython
from libc.stdint cimport int16_t, int32_t, uint16_t, uint32_t

from fx.core.compiler cimport always_inline_void, never_inline_void, prefetch, unaliased
from fx.particles.engine.events cimport EventList
from fx.particles.engine.motion cimport (
    DRIFTING,
    FALLING,
    NONE,
    Forces,
    accelerated,
    cooled_so_far,
    finish_tick,
    forces_of,
    mean_gravity,
    moved_so_far,
    place_so_far,
    share_moved,
)
from fx.particles.kernels.tuned.points cimport (
    EVENT_ROW,
    GROUP,
    Pen,
    Target,
    View,
    draw_spot,
    pen_for,
    spot_of,
)
from fx.particles.kernels.tuned.raster cimport (
    ADD_WORD,
    OVER_WORD,
    SET_INDEX,
    SET_WORD,
    Ink,
    coord,
    pixel_of,
)
from fx.particles.physics cimport X, Y, Box, Constants
from fx.particles.pool cimport Columns

cdef enum:
    # In particles.
    DRAW_LAG = 64
    RING = 128
    POOL_LEAD = 128

# What the vector loop needs. It gets a copy that no store can reach, which stays in registers.
cdef struct Lanes:
    Box open
    View view
    int32_t dither
    uint32_t ageing
    uint16_t one  # As a constant, it would widen the comparisons with it.

cdef struct Pass:
    const Constants *c
    Columns pool
    const Target *target
    Forces forces  # NONE, FALLING or DRIFTING
    bint ahead  # whether to draw them as they are `c.phase` of a tick later
    # If the view holds all the open, and few are dead, then every particle is either seen or an
    # event. That halves the tests.
    bint all_in_view
    EventList *events
    Py_ssize_t deaths
    Lanes lanes

cdef enum:  # The constants in the pool's format.
    GRAVITY_X, GRAVITY_Y, DRAG, MEAN_GRAVITY_X, MEAN_GRAVITY_Y, SHARE, VALUES


cdef inline bint holds_the_open(const Target *target, Box open, int left, int top) noexcept:
    cdef int x = <int16_t>open.left - left, y = <int16_t>open.top - top
    return (
        0 <= x <= target.pixels.width - open.width and 0 <= y <= target.pixels.height - open.height
    )


cdef inline always_inline_void mark_columns(
    const coord *values, const Lanes *lanes, Forces forces, bint ahead, bint all_in_view,
    unaliased xs, unaliased ys, unaliased vxs, unaliased vys, unaliased heats, unaliased coolings,
    unaliased spots, unaliased shown_heats,
) noexcept nogil:
    cdef coord x, y, vx, vy, drag = values[DRAG], share = values[SHARE]
    cdef uint32_t heat, cooling
    cdef uint16_t column, row, coarse_heat, event_row = EVENT_ROW
    cdef const Box *open = &lanes.open
    cdef bint cold, event
    cdef Py_ssize_t i
    for i in range(GROUP):  # vectorised
        x, y, vx, vy = (<coord *>xs)[i], (<coord *>ys)[i], (<coord *>vxs)[i], (<coord *>vys)[i]
        heat, cooling = (<uint32_t *>heats)[i], (<uint32_t *>coolings)[i]
        if forces == DRIFTING:
            vx = accelerated(vx, values[GRAVITY_X], drag, lanes.dither, True)
            (<coord *>vxs)[i] = vx
        if forces != NONE:
            vy = accelerated(vy, values[GRAVITY_Y], drag, lanes.dither, forces == DRIFTING)
            x, y, heat = x + vx, y + vy, heat - cooling
            (<coord *>xs)[i], (<coord *>ys)[i], (<coord *>vys)[i] = x, y, vy
            (<uint32_t *>heats)[i] = heat
        column, row, coarse_heat = pixel_of(x) - open.left, pixel_of(y) - open.top, heat >> 16
        event = cold = coarse_heat < lanes.one
        if ahead:
            if forces != NONE:
                event |= (column >= open.width) | (row >= open.height)
            x += vx_so_far(vx, values[MEAN_GRAVITY_X], share, forces)
            y += moved_so_far(vy, values[MEAN_GRAVITY_Y], share)
            column, row = pixel_of(x) - open.left, pixel_of(y) - open.top
            (<uint32_t *>shown_heats)[i] = cooled_so_far(heat, cooling, lanes.ageing)
        event |= column >= open.width
        if all_in_view:  # Spots count from the open's corner. Any row past its last is an event.
            row = event_row if event else row
            (<uint32_t *>spots)[i] = <uint32_t>row * lanes.view.pitch + column
        else:
            event = (event | (row >= open.height)) & (<uint16_t>cooling >= lanes.one)
            (<uint32_t *>spots)[i] = spot_of(&lanes.view, pixel_of(x), pixel_of(y), cold, event)


cdef inline coord vx_so_far(coord vx, coord gravity, coord share, Forces forces) noexcept nogil:
    cdef coord none = 0
    return moved_so_far(vx, none if forces == FALLING else gravity, share)


cdef inline always_inline_void mark_group(
    const coord *values, const Lanes *lanes, Forces forces, bint ahead, bint all_in_view,
    const Columns *pool, Py_ssize_t slot, uint32_t *spots, uint32_t *heats,
) noexcept nogil:
    mark_columns(
        values, lanes, forces, ahead, all_in_view, <coord *>pool.x + slot, <coord *>pool.y + slot,
        <coord *>pool.vx + slot, <coord *>pool.vy + slot, pool.heat + slot, pool.cooling + slot,
        spots, heats,
    )


cdef inline never_inline_void resolve(
    coord zero, Pass *job, Py_ssize_t i, uint32_t *spot, uint32_t *shown_heat
) noexcept nogil:
    """Finish the tick of one particle. Set its spot in the view, and if ahead, its heat."""
    cdef const Constants *c = job.c
    cdef const Columns *pool = &job.pool
    cdef coord x = (<coord *>pool.x)[i], y = (<coord *>pool.y)[i]
    cdef coord vx = (<coord *>pool.vx)[i], vy = (<coord *>pool.vy)[i]
    if job.forces != NONE and (not job.ahead or is_event(c.open_pixels, x, y, pool.heat[i])):
        job.deaths += finish_tick(c, pool, i, <coord>(x - vx), <coord>(y - vy), job.events)
        x, y = (<coord *>pool.x)[i], (<coord *>pool.y)[i]
    if job.ahead and pool.heat[i]:
        place_so_far(c, pool, i, &x, &y)
        shown_heat[0] = cooled_so_far(pool.heat[i], pool.cooling[i], job.lanes.ageing)
    spot[0] = spot_of(&job.target.view, pixel_of(x), pixel_of(y), pool.heat[i] == 0, False)


cdef inline bint is_event(Box open, coord x, coord y, uint32_t heat) noexcept nogil:
    cdef uint16_t column = pixel_of(x) - open.left, row = pixel_of(y) - open.top
    return (column >= open.width) | (row >= open.height) | (heat == 0)


cdef inline always_inline_void draw_next(
    coord zero, Pass *job, const Pen *pen, size_t events_from, uint32_t *spots, uint32_t *heats,
    const uint32_t *upcoming, Py_ssize_t first_slot, Py_ssize_t k,
) noexcept nogil:
    cdef size_t spot = spots[k]
    if pen.prefetching:
        prefetch(<void *>(pen.data + upcoming[k] * pen.step), 1)
    if cython.unlikely(spot >= events_from):
        if job.pool.cooling[first_slot + k]:
            resolve(zero, job, first_slot + k, spots + k, heats + k)
            if spots[k] < pen.limit:
                draw_spot(pen, <size_t>spots[k] - pen.first, True, heats + k)
    else:
        draw_spot(pen, spot, pen.all_seen or spot < pen.limit, heats + k)


cdef inline always_inline_void run_groups(
    coord zero, Pass *job, Py_ssize_t start, Py_ssize_t stop, bint ahead, bint all_in_view,
    Ink ink, bint sorting, bint prefetching,
) noexcept nogil:
    cdef const Constants *c = job.c
    cdef Columns pool = job.pool
    cdef Forces forces = job.forces
    cdef Lanes lanes = job.lanes
    cdef coord values[VALUES]
    cdef uint32_t ring_spots[RING]
    cdef uint32_t ring_heats[RING]
    cdef uint32_t *spots
    cdef uint32_t *heats
    cdef const uint32_t *upcoming
    cdef uint32_t nowhere = job.target.pixels.opaque
    cdef size_t first = 0, events_from = <size_t>EVENT_ROW * lanes.view.pitch
    cdef Py_ssize_t k, drawn, slot = 0, count = stop - start
    values[GRAVITY_X], values[GRAVITY_Y] = <coord>c.gravity[X], <coord>c.gravity[Y]
    values[MEAN_GRAVITY_X] = mean_gravity(zero, c, X)
    values[MEAN_GRAVITY_Y] = mean_gravity(zero, c, Y)
    values[DRAG], values[SHARE] = <coord>c.drag, share_moved(zero, c)
    if all_in_view:
        first = spot_of(&lanes.view, lanes.open.left, lanes.open.top, False, False)
        events_from = <size_t>lanes.open.height * lanes.view.pitch
    cdef Pen pen = pen_for(job.target, ink, sorting, prefetching, all_in_view, first, &nowhere)
    while slot < count + DRAW_LAG:
        spots, heats = &ring_spots[slot & (RING - 1)], &ring_heats[slot & (RING - 1)]
        k = start + slot
        if prefetching or sorting:
            fetch_columns(&pool, k + POOL_LEAD)
        if slot >= count:
            pass
        elif forces == FALLING:
            mark_group(&values[0], &lanes, FALLING, ahead, all_in_view, &pool, k, spots, heats)
        elif forces == NONE and ahead:
            mark_group(&values[0], &lanes, NONE, ahead, all_in_view, &pool, k, spots, heats)
        else:
            mark_group(&values[0], &lanes, DRIFTING, ahead, all_in_view, &pool, k, spots, heats)
        drawn, slot = slot - DRAW_LAG, slot + GROUP
        if drawn < 0:
            continue
        upcoming = &ring_spots[(drawn + DRAW_LAG - GROUP) & (RING - 1)]
        spots = &ring_spots[drawn & (RING - 1)]
        heats = &ring_heats[drawn & (RING - 1)] if ahead else pool.heat + start + drawn
        k, drawn = 0, start + drawn
        while k < GROUP:  # Four at a time by hand, which gains a sixth: no compiler is sure to.
            draw_next(zero, job, &pen, events_from, spots, heats, upcoming, drawn, k)
            draw_next(zero, job, &pen, events_from, spots, heats, upcoming, drawn, k + 1)
            draw_next(zero, job, &pen, events_from, spots, heats, upcoming, drawn, k + 2)
            draw_next(zero, job, &pen, events_from, spots, heats, upcoming, drawn, k + 3)
            k += 4


cdef inline always_inline_void fetch_columns(const Columns *pool, Py_ssize_t i) noexcept nogil:
    prefetch(<uint32_t *>pool.x + i, 0)
    prefetch(<uint32_t *>pool.y + i, 0)
    prefetch(<uint32_t *>pool.vx + i, 0)
    prefetch(<uint32_t *>pool.vy + i, 0)
    prefetch(pool.heat + i, 0)
    prefetch(pool.cooling + i, 0)


cdef inline always_inline_void run_by_ink(
    coord zero, Pass *job, Py_ssize_t start, Py_ssize_t stop, bint ahead, bint all_in_view
) noexcept nogil:
    cdef Ink ink = job.target.ink
    if job.target.bands != NULL:
        run_groups(zero, job, start, stop, ahead, all_in_view, ink, True, False)
    elif ink == SET_WORD and job.target.prefetching:
        run_groups(zero, job, start, stop, ahead, all_in_view, SET_WORD, False, True)
    elif ink == SET_WORD:
        run_groups(zero, job, start, stop, ahead, all_in_view, SET_WORD, False, False)
    elif ink == ADD_WORD:
        run_groups(zero, job, start, stop, ahead, all_in_view, ADD_WORD, False, True)
    elif ink == OVER_WORD:
        run_groups(zero, job, start, stop, ahead, all_in_view, OVER_WORD, False, True)
    else:
        run_groups(zero, job, start, stop, ahead, all_in_view, SET_INDEX, False, False)


# Two functions, because a compiler allots registers badly in one that has very many loops.

cdef inline never_inline_void run_on_tick(
    coord zero, Pass *job, Py_ssize_t start, Py_ssize_t stop
) noexcept nogil:
    if job.all_in_view:
        run_by_ink(zero, job, start, stop, False, True)
    else:
        run_by_ink(zero, job, start, stop, False, False)


cdef inline never_inline_void run_ahead(
    coord zero, Pass *job, Py_ssize_t start, Py_ssize_t stop
) noexcept nogil:
    if job.all_in_view:
        run_by_ink(zero, job, start, stop, True, True)
    else:
        run_by_ink(zero, job, start, stop, True, False)


cdef inline Py_ssize_t one_pass(
    coord zero, Pass *job, Py_ssize_t start, Py_ssize_t stop, bint ticking
) noexcept nogil:
    """Tick and draw as many of these slots as it can, from the first. Return where it stopped."""
    cdef const Constants *c = job.c
    cdef bint plain = not (c.traces or c.fine_bits or job.pool.stuck != NULL)
    cdef bint has_loop = job.target.ink <= SET_INDEX or job.target.bands != NULL
    if not (plain and has_loop and (ticking or job.ahead) and stop - start >= DRAW_LAG):
        return start
    job.forces = forces_of(c) if ticking else NONE
    job.lanes.open, job.lanes.view = c.open_pixels, job.target.view
    job.lanes.dither, job.lanes.ageing, job.lanes.one = c.drag_dither, c.ageing, 1
    stop -= (stop - start) % GROUP
    if job.ahead:
        run_ahead(zero, job, start, stop)
    else:
        run_on_tick(zero, job, start, stop)
    return stop

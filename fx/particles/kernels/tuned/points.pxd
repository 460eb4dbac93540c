# Moving one-pixel particles and drawing them in a single pass. Drawing waits on cache misses and
# moving on arithmetic, so with the drawing a few groups behind, each hides the other.

from libc.stdint cimport uint8_t, uint16_t, uint32_t

from fx.core.canvas cimport Pixels
from fx.core.compiler cimport always_inline_void, never_inline_void, prefetch, unlikely
from fx.particles.flight cimport lead_heat, show_one
from fx.particles.hits cimport WALL_HITS, HitList, has_room, make_room
from fx.particles.kernels.tuned.bands cimport Bands, append
from fx.particles.kernels.tuned.motion cimport (
    CALM_SPOTS,
    DRIFTING,
    EVENT_ROW,
    FALLING,
    PAUSED,
    SPOTS,
    Marks,
    Pace,
    View,
    bounce_quickly,
    locate,
    move,
    pixel_of,
    resolve_without_tiles,
    spot_of,
    tick_range,
)
from fx.particles.kernels.tuned.raster cimport (
    ADD_WORD,
    OVER_WORD,
    SET_BYTES,
    SET_INDEX,
    SET_WORD,
    Ink,
    coord,
    index_of,
    put,
    step_of,
)
from fx.particles.physics cimport Laws, WholeLaws
from fx.particles.pool cimport Columns

# In particles.
cdef enum:
    GROUP = 16
    DRAW_LAG = 64
    RING = 128
    POOL_LEAD = 128

cdef enum:
    SAMPLES = 8

cdef enum Source:
    STILL  # drawn as they are stored
    MOVING  # by the Pace, and then ahead if the Sweep is
    MOVING_IN_VIEW  # the same, when the view holds the calm box and few are dead

cdef struct Sweep:
    const Laws *laws
    Pace pace
    Columns pool
    bint prefetching
    bint ahead  # whether to draw moving particles as they are the lead's share of a tick later
    Pixels pixels
    Ink ink
    View view
    size_t limit  # the first spot past the view
    bint all_in_view  # whether the calm box is, and if so its first spot and its length in spots
    size_t calm_start, calm_limit
    Bands *bands  # where to send pixels instead of the target, or NULL
    HitList hits
    Py_ssize_t deaths

# The groups that have been moved but not yet drawn.
cdef struct Ring:
    uint32_t spots[RING]
    uint32_t heats[RING]  # only if ahead

# What drawing needs of a Sweep. The first four are constants in each copy of the loop.
cdef struct Pen:
    Source source
    Ink ink
    bint sorting, prefetching
    Pixels pixels
    size_t data, step  # the address of spot 0, and the bytes from one to the next
    size_t first  # which spot of the view that is
    size_t limit, events_from
    size_t unseen  # a spot off the target, for the unseen: a branch on them could not be predicted
    Bands *bands
    uint32_t *words
    uint32_t shift


cdef inline void sweep_range(
    coord zero, Sweep *job, Py_ssize_t start, Py_ssize_t stop, bint moving
) noexcept nogil:
    """Draw these slots as they are, or else move them, without tiles and not GENERAL, and draw."""
    cdef Py_ssize_t i, rest = stop - (stop - start) % GROUP
    cdef uint32_t spot, heat
    if rest - start < DRAW_LAG:
        rest = start
    elif not moving:
        sweep_still(zero, job, start, rest)
    elif job.ahead:
        sweep_ahead(zero, job, start, rest)
    else:
        sweep_moving(zero, job, start, rest)
    if moving and job.pace.gait != PAUSED:
        job.deaths += tick_range(zero, job.laws, &job.pace, &job.pool, rest, stop, &job.hits)
    for i in range(rest, stop):
        heat = job.pool.heat[i]
        locate_one(zero, job, i, moving and job.ahead, &spot, &heat)
        if spot < job.limit:
            draw_spot(&job.pixels, job.ink, job.bands, spot, &heat)


# Three functions, because a compiler allots registers badly in one that has very many loops.

cdef inline never_inline_void sweep_still(
    coord zero, Sweep *job, Py_ssize_t start, Py_ssize_t stop
) noexcept nogil:
    sweep_from(zero, job, start, stop, STILL, False)


cdef inline never_inline_void sweep_moving(
    coord zero, Sweep *job, Py_ssize_t start, Py_ssize_t stop
) noexcept nogil:
    if job.all_in_view:
        sweep_from(zero, job, start, stop, MOVING_IN_VIEW, False)
    else:
        sweep_from(zero, job, start, stop, MOVING, False)


cdef inline never_inline_void sweep_ahead(
    coord zero, Sweep *job, Py_ssize_t start, Py_ssize_t stop
) noexcept nogil:
    if job.all_in_view:
        sweep_from(zero, job, start, stop, MOVING_IN_VIEW, True)
    else:
        sweep_from(zero, job, start, stop, MOVING, True)


cdef inline size_t typical_area(const coord *xs, const Sweep *job, Py_ssize_t used) noexcept nogil:
    """How many pixels a run of consecutive particles is spread over, from a few samples."""
    cdef uint32_t spots[2 * GROUP]
    cdef uint32_t spot, column, first, last, left, right, pitch = job.view.pitch
    cdef size_t total = 0
    cdef Py_ssize_t sample, start
    for sample in range(SAMPLES):
        start = (used - 2 * GROUP) * (2 * sample + 1) // (2 * SAMPLES)
        locate(
            job.view, 2 * GROUP, xs + start, <const coord *>job.pool.y + start,
            job.pool.heat + start, spots,
        )
        first, last, left, right = job.limit, 0, pitch, 0
        for spot in spots:
            if spot < job.limit:
                column = spot % pitch
                first, last = min(first, spot), max(last, spot)
                left, right = min(left, column), max(right, column)
        if first < last:
            total += <size_t>((last - first) // pitch) * (right - left)
    return total // SAMPLES


cdef inline always_inline_void sweep_from(
    coord zero, Sweep *job, Py_ssize_t start, Py_ssize_t stop, Source source, bint ahead
) noexcept nogil:
    if job.bands != NULL:
        sweep_groups(zero, job, start, stop, source, job.ink, True, False, ahead)
    elif job.ink == SET_WORD and job.prefetching:
        sweep_groups(zero, job, start, stop, source, SET_WORD, False, True, ahead)
    elif job.ink == SET_WORD:
        sweep_groups(zero, job, start, stop, source, SET_WORD, False, False, ahead)
    elif job.ink == ADD_WORD:
        sweep_groups(zero, job, start, stop, source, ADD_WORD, False, True, ahead)
    elif job.ink == OVER_WORD:
        sweep_groups(zero, job, start, stop, source, OVER_WORD, False, True, ahead)
    elif job.ink == SET_INDEX:
        sweep_groups(zero, job, start, stop, source, SET_INDEX, False, False, ahead)
    else:
        sweep_groups(zero, job, start, stop, source, job.ink, False, False, ahead)


cdef inline always_inline_void sweep_groups(
    coord zero, Sweep *job, Py_ssize_t start, Py_ssize_t stop,
    Source source, Ink ink, bint sorting, bint prefetching, bint ahead,
) noexcept nogil:
    # Copies, which the compiler can keep in registers because no store could reach them.
    cdef Pace pace = job.pace
    cdef Columns pool = job.pool
    cdef View view = job.view
    cdef uint32_t nowhere = job.pixels.opaque
    cdef Pen pen
    cdef Ring ring
    cdef uint32_t *heats
    cdef Py_ssize_t drawn, slot = start + DRAW_LAG
    fill_pen(&pen, job, source, ink, sorting, prefetching, &nowhere)
    begin_ring(zero, job, source, start, &ring)
    while slot < stop:
        if prefetching or sorting:
            fetch_columns(&pool, slot + POOL_LEAD, source)
        mark_group(zero, &pace, source, ahead, view, &pool, slot, &ring)
        drawn = slot - DRAW_LAG
        heats = &ring.heats[place_in_ring(drawn)] if ahead else pool.heat + drawn
        draw_group(
            zero, job, &pen, &ring.spots[place_in_ring(drawn)], heats,
            &ring.spots[place_in_ring(slot - GROUP)], drawn,
        )
        slot += GROUP
    end_ring(zero, job, source, stop, &ring)


cdef inline size_t place_in_ring(Py_ssize_t slot) noexcept nogil:
    """Of the group that starts at this slot."""
    return slot & (RING - GROUP)


cdef inline never_inline_void begin_ring(
    coord zero, Sweep *job, Source source, Py_ssize_t start, Ring *ring
) noexcept nogil:
    cdef Py_ssize_t group, slot
    for group in range(DRAW_LAG // GROUP):
        slot = start + group * GROUP
        mark_group(zero, &job.pace, source, job.ahead, job.view, &job.pool, slot, ring)


cdef inline never_inline_void end_ring(
    coord zero, Sweep *job, Source source, Py_ssize_t stop, Ring *ring
) noexcept nogil:
    cdef uint32_t nowhere = job.pixels.opaque
    cdef uint32_t *heats
    cdef uint32_t *spots
    cdef Py_ssize_t group, slot
    cdef Pen pen
    fill_pen(&pen, job, source, job.ink, job.bands != NULL, False, &nowhere)
    for group in range(DRAW_LAG // GROUP):
        slot = stop - DRAW_LAG + group * GROUP
        spots, heats = &ring.spots[place_in_ring(slot)], job.pool.heat + slot
        if job.ahead and source != STILL:
            heats = &ring.heats[place_in_ring(slot)]
        draw_group(zero, job, &pen, spots, heats, spots, slot)


cdef inline always_inline_void fill_pen(
    Pen *pen, const Sweep *job, Source source, Ink ink, bint sorting, bint prefetching,
    const uint32_t *nowhere,
) noexcept nogil:
    cdef bint in_view = source == MOVING_IN_VIEW
    pen.source, pen.ink, pen.sorting, pen.prefetching = source, ink, sorting, prefetching
    pen.pixels, pen.limit, pen.step = job.pixels, job.limit, step_of(&job.pixels, ink)
    pen.first = job.calm_start if in_view else 0
    pen.events_from = job.calm_limit if in_view else <size_t>EVENT_ROW * job.view.pitch
    pen.data = <size_t>job.pixels.data + pen.first * pen.step
    pen.unseen = (<size_t>nowhere - pen.data) // pen.step
    pen.bands = job.bands
    if sorting:
        pen.words, pen.shift = job.bands.words, job.bands.shift


cdef inline always_inline_void draw_group(
    coord zero, Sweep *job, const Pen *pen, uint32_t *spots, uint32_t *heats,
    const uint32_t *upcoming, Py_ssize_t first_slot,
) noexcept nogil:
    cdef Py_ssize_t k = 0
    while k < GROUP:  # Four at a time by hand, which gains a sixth: no compiler is sure to.
        draw_next(zero, job, pen, spots, heats, upcoming, first_slot, k)
        draw_next(zero, job, pen, spots, heats, upcoming, first_slot, k + 1)
        draw_next(zero, job, pen, spots, heats, upcoming, first_slot, k + 2)
        draw_next(zero, job, pen, spots, heats, upcoming, first_slot, k + 3)
        k += 4


cdef inline always_inline_void draw_next(
    coord zero, Sweep *job, const Pen *pen, uint32_t *spots, uint32_t *heats,
    const uint32_t *upcoming, Py_ssize_t first_slot, Py_ssize_t k,
) noexcept nogil:
    cdef size_t spot = spots[k]
    cdef bint in_view = pen.source == MOVING_IN_VIEW, seen = in_view or spot < pen.limit
    if pen.prefetching:
        prefetch(<void *>(pen.data + upcoming[k] * pen.step), 1)
    if pen.source != STILL and unlikely(spot >= pen.events_from):
        if job.pool.cooling[first_slot + k]:
            resolve_event(zero, job, first_slot + k, spots + k, heats + k)
            spot = spots[k]
            if spot < pen.limit:
                draw_spot(&pen.pixels, pen.ink, pen.bands if pen.sorting else NULL, spot, heats + k)
    elif pen.sorting:
        spot = pen.first + spot if in_view else min(spot, pen.limit)
        append(pen.bands, pen.words, pen.shift, spot, index_of(heats + k), seen)
    elif seen or pen.ink < SET_BYTES:  # Strided bytes would not all land in one word.
        spot = spot if seen else pen.unseen
        put(&pen.pixels, pen.ink, <uint8_t *>(pen.data + spot * pen.step), index_of(heats + k))


cdef inline always_inline_void mark_group(
    coord zero, const Pace *pace, Source source, bint ahead, View view, const Columns *pool,
    Py_ssize_t slot, Ring *ring,
) noexcept nogil:
    cdef uint32_t *spots = &ring.spots[place_in_ring(slot)]
    cdef uint32_t *heats = &ring.heats[place_in_ring(slot)]
    cdef Marks kind = CALM_SPOTS if source == MOVING_IN_VIEW else SPOTS
    if source == STILL:
        locate(view, GROUP, <coord *>pool.x + slot, <coord *>pool.y + slot, pool.heat + slot, spots)
    elif pace.gait == FALLING:
        move(zero, pace, FALLING, kind, ahead, view, pool, slot, GROUP, NULL, spots, heats)
    elif pace.gait == PAUSED and ahead:
        move(zero, pace, PAUSED, kind, ahead, view, pool, slot, GROUP, NULL, spots, heats)
    else:
        move(zero, pace, DRIFTING, kind, ahead, view, pool, slot, GROUP, NULL, spots, heats)


cdef inline always_inline_void fetch_columns(
    const Columns *pool, Py_ssize_t i, Source source
) noexcept nogil:
    prefetch(<uint32_t *>pool.x + i, 0)
    prefetch(<uint32_t *>pool.y + i, 0)
    prefetch(pool.heat + i, 0)
    if source != STILL:
        prefetch(<uint32_t *>pool.vx + i, 0)
        prefetch(<uint32_t *>pool.vy + i, 0)
        prefetch(pool.cooling + i, 0)


cdef inline never_inline_void resolve_event(
    coord zero, Sweep *job, Py_ssize_t i, uint32_t *spot, uint32_t *shown_heat
) noexcept nogil:
    """Set `spot`, and if ahead `shown_heat`. The calls come last, so that it saves no registers."""
    cdef bint ticked = job.pace.gait != PAUSED, settled = False
    if coord is not float:
        if ticked and has_room(&job.hits, 1):
            settled = bounce_quickly(<WholeLaws *>&job.laws.whole, &job.pool, i, &job.hits)
    if settled and not job.ahead:
        locate_one(zero, job, i, False, spot, shown_heat)
    else:
        resolve_slowly(zero, job, i, ticked and not settled, spot, shown_heat)


cdef inline never_inline_void resolve_slowly(
    coord zero, Sweep *job, Py_ssize_t i, bint unsettled, uint32_t *spot, uint32_t *shown_heat
) noexcept nogil:
    if unsettled:
        if unlikely(not has_room(&job.hits, WALL_HITS)):
            make_room(&job.hits, WALL_HITS)
        resolve_without_tiles(zero, job.laws, &job.pool, i, &job.hits)
        job.deaths += job.pool.cooling[i] == 0
    locate_one(zero, job, i, job.ahead, spot, shown_heat)


cdef inline always_inline_void locate_one(
    coord zero, const Sweep *job, Py_ssize_t i, bint ahead, uint32_t *spot, uint32_t *shown_heat
) noexcept nogil:
    """`shown_heat` is only written if `ahead`."""
    cdef coord x = (<coord *>job.pool.x)[i], y = (<coord *>job.pool.y)[i]
    cdef uint32_t heat = job.pool.heat[i]
    if ahead and heat:
        show_one(job.laws, NULL, &job.pool, i, &x, &y)
        shown_heat[0] = lead_heat(heat, job.pool.cooling[i], job.pace.ageing)
    spot[0] = spot_of(job.view, pixel_of(x), pixel_of(y), heat == 0, False)


cdef inline always_inline_void draw_spot(
    const Pixels *pixels, Ink ink, Bands *bands, size_t spot, const uint32_t *heat
) noexcept nogil:
    if bands == NULL:
        put(pixels, ink, pixels.data + spot * step_of(pixels, ink), index_of(heat))
    else:
        append(bands, bands.words, bands.shift, spot, index_of(heat), True)


cdef inline void draw_plainly(coord zero, const Sweep *job, Py_ssize_t count) noexcept nogil:
    """What the rungs before `vector_draw` do: test each particle, and store a 32-bit pixel."""
    cdef const coord *xs = <coord *>job.pool.x
    cdef const coord *ys = <coord *>job.pool.y
    cdef const uint32_t *heats = job.pool.heat
    cdef const uint32_t *colors = job.pixels.colors
    cdef uint32_t *words = <uint32_t *>job.pixels.data
    cdef View view = job.view
    cdef uint16_t column, row
    cdef Py_ssize_t i
    for i in range(count):
        column, row = pixel_of(xs[i]) - view.box.left, pixel_of(ys[i]) - view.box.top
        if heats[i] and column < view.box.width and row < view.box.height:
            words[<size_t>row * view.pitch + column] = colors[index_of(heats + i)]

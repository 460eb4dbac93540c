# Moving one-pixel particles and drawing them in a single pass. Drawing waits on cache misses and
# moving on arithmetic, so with the drawing a few groups behind, each hides the other.

from libc.stdint cimport uint8_t, uint16_t, uint32_t

from fx.core.canvas cimport Pixels
from fx.core.compiler cimport always_inline_void, prefetch, unlikely
from fx.particles.flight cimport lead_heat, show_one
from fx.particles.hits cimport HitList
from fx.particles.kernels.tuned.bands cimport Bands, append
from fx.particles.kernels.tuned.motion cimport (
    CALM_SPOTS,
    DRIFTING,
    EVENT_ROW,
    FALLING,
    SPOTS,
    Marks,
    Pace,
    View,
    locate,
    move,
    pixel_of,
    resolve_without_tiles,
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
from fx.particles.physics cimport Laws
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
    STILL, MOVING, MOVING_IN_VIEW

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


cdef inline void sweep_range(
    coord zero, Sweep *job, Py_ssize_t start, Py_ssize_t stop, bint moving
) noexcept nogil:
    """Draw these slots as they are, or else tick them, without tiles and not GENERAL, and draw."""
    cdef Py_ssize_t i, rest = stop - (stop - start) % GROUP
    if not moving:
        sweep_from(zero, job, start, rest, STILL)
    elif job.all_in_view:
        sweep_from(zero, job, start, rest, MOVING_IN_VIEW)
    else:
        sweep_from(zero, job, start, rest, MOVING)
    if moving:
        job.deaths += tick_range(zero, job.laws, &job.pace, &job.pool, rest, stop, &job.hits)
    for i in range(rest, stop):
        draw_one(zero, job, i, moving and job.ahead)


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
    coord zero, Sweep *job, Py_ssize_t start, Py_ssize_t stop, Source source
) noexcept nogil:
    if job.bands != NULL:
        sweep_groups(zero, job, start, stop, source, job.ink, True, False)
    elif job.ink == SET_WORD and job.prefetching:
        sweep_groups(zero, job, start, stop, source, SET_WORD, False, True)
    elif job.ink == SET_WORD:
        sweep_groups(zero, job, start, stop, source, SET_WORD, False, False)
    elif job.ink == ADD_WORD:
        sweep_groups(zero, job, start, stop, source, ADD_WORD, False, True)
    elif job.ink == OVER_WORD:
        sweep_groups(zero, job, start, stop, source, OVER_WORD, False, True)
    elif job.ink == SET_INDEX:
        sweep_groups(zero, job, start, stop, source, SET_INDEX, False, False)
    else:
        sweep_groups(zero, job, start, stop, source, job.ink, False, False)


cdef inline always_inline_void sweep_groups(
    coord zero, Sweep *job, Py_ssize_t start, Py_ssize_t stop,
    Source source, Ink ink, bint sorting, bint prefetching,
) noexcept nogil:
    # Copies, which the compiler can keep in registers because no store could reach them.
    cdef Pace pace = job.pace
    cdef Columns pool = job.pool
    cdef Pixels pixels = job.pixels
    cdef View view = job.view
    cdef Bands *bands = job.bands
    cdef uint32_t *words = bands.words if sorting else NULL
    cdef uint32_t shift = bands.shift if sorting else 0
    cdef bint in_view = source == MOVING_IN_VIEW
    cdef size_t step = step_of(&pixels, ink), first = job.calm_start if in_view else 0
    cdef size_t data = <size_t>pixels.data + first * step
    cdef size_t spot, limit = job.limit
    cdef size_t events_from = job.calm_limit if in_view else <size_t>EVENT_ROW * view.pitch
    # The unseen are written here, because a branch on them could not be predicted.
    cdef uint32_t nowhere = 0
    cdef size_t unseen = (<size_t>&nowhere - data) // step
    cdef bint ahead = job.ahead and source != STILL
    cdef uint32_t ring[RING]
    cdef uint32_t ring_of_heats[RING]
    cdef uint32_t *spots
    cdef const uint32_t *upcoming
    cdef const uint32_t *heats
    cdef const uint32_t *first_heat
    cdef Py_ssize_t k, drawn, done = 0
    cdef uint8_t index
    while done < stop - start + DRAW_LAG:
        if done < stop - start:
            spots = ring + (done & (RING - 1))
            if prefetching or sorting:
                fetch_columns(&pool, start + done + POOL_LEAD, source)
            if source == STILL:
                locate(
                    view, GROUP, <const coord *>pool.x + start + done,
                    <const coord *>pool.y + start + done, pool.heat + start + done, spots,
                )
            else:
                move_group(
                    zero, &pace, CALM_SPOTS if in_view else SPOTS, ahead, view, &pool, start + done,
                    spots, ring_of_heats + (done & (RING - 1)),
                )
        drawn = start + done - DRAW_LAG
        spots = ring + ((done - DRAW_LAG) & (RING - 1))
        upcoming = ring + ((done - GROUP) & (RING - 1))
        done += GROUP
        if drawn < start:
            continue
        heats = first_heat = &ring_of_heats[spots - ring] if ahead else pool.heat + drawn
        while heats < first_heat + GROUP:
            for k in range(4):  # Short enough for the compiler to unroll.
                if prefetching:
                    prefetch(<void *>(data + upcoming[k] * step), 1)
                spot, index = spots[k], index_of(heats + k)
                if source != STILL and unlikely(spot >= events_from):
                    resolve_and_draw(zero, job, drawn + (heats + k - first_heat))
                elif sorting and in_view:
                    append(bands, words, shift, first + spot, index, True)
                elif sorting:
                    append(bands, words, shift, min(spot, limit), index, spot < limit)
                elif in_view or ink < SET_BYTES or spot < limit:
                    spot = spot if in_view or spot < limit else unseen
                    put(&pixels, ink, <uint8_t *>(data + spot * step), index)
            heats, spots, upcoming = heats + 4, spots + 4, upcoming + 4


cdef inline always_inline_void move_group(
    coord zero, const Pace *pace, Marks kind, bint ahead, View view, const Columns *pool,
    Py_ssize_t start, uint32_t *spots, uint32_t *heats,
) noexcept nogil:
    if pace.gait == FALLING and not ahead:
        move(zero, pace, FALLING, kind, False, view, pool, start, GROUP, NULL, spots, heats)
    elif pace.gait == FALLING:
        move(zero, pace, FALLING, kind, True, view, pool, start, GROUP, NULL, spots, heats)
    elif not ahead:
        move(zero, pace, DRIFTING, kind, False, view, pool, start, GROUP, NULL, spots, heats)
    else:
        move(zero, pace, DRIFTING, kind, True, view, pool, start, GROUP, NULL, spots, heats)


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


cdef inline void resolve_and_draw(
    coord zero, Sweep *job, Py_ssize_t i
) noexcept nogil:
    if not job.pool.cooling[i]:
        return
    if resolve_without_tiles(zero, job.laws, &job.pool, i, &job.hits):
        job.deaths += 1
    else:
        draw_one(zero, job, i, job.ahead)


cdef inline void draw_one(coord zero, Sweep *job, Py_ssize_t i, bint ahead) noexcept nogil:
    cdef coord x = (<coord *>job.pool.x)[i], y = (<coord *>job.pool.y)[i]
    cdef uint32_t spot, heat = job.pool.heat[i]
    if ahead and heat:
        show_one(job.laws, &job.pool, i, &x, &y)
        heat = lead_heat(heat, job.pool.cooling[i], job.pace.ageing)
    locate(job.view, 1, &x, &y, &heat, &spot)
    if spot >= job.limit:
        return
    if job.bands == NULL:
        put(&job.pixels, job.ink, job.pixels.data + spot * job.pixels.pixel_stride, index_of(&heat))
    else:
        append(job.bands, job.bands.words, job.bands.shift, spot, index_of(&heat), True)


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

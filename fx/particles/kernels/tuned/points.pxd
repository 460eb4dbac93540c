# Moving one-pixel particles and drawing them in a single pass. Drawing waits on cache misses and
# moving on arithmetic, so with the drawing a few groups behind, each hides the other.

from libc.stdint cimport uint8_t, uint32_t

from fx.core.compiler cimport always_inline_void, prefetch, unlikely
from fx.particles.kernels.tuned.bands cimport Bands, append
from fx.particles.kernels.tuned.motion cimport (
    CALM_SPOTS,
    EVENT_ROW,
    SPOTS,
    Rules,
    View,
    coord,
    locate,
    move,
    resolve,
    tick_range,
)
from fx.particles.pool cimport Columns
from fx.particles.kernels.tuned.raster cimport (
    ADD_WORD,
    SET_BYTES,
    SET_INDEX,
    SET_WORD,
    Ink,
    index_of,
    put,
    step_of,
)
from fx.core.canvas cimport Pixels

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
    Rules rules
    Columns pool
    bint moving, drawing, prefetching
    Pixels pixels
    Ink ink
    View view
    size_t limit  # the first spot past the view
    bint all_in_view  # whether the calm box is, and if so its first spot and its length in spots
    size_t calm_start, calm_limit
    Bands *bands  # where to send pixels instead of the target, or NULL
    Py_ssize_t deaths


cdef inline void sweep(
    const coord *rule, Sweep *job, Py_ssize_t start, Py_ssize_t stop
) noexcept nogil:
    cdef Py_ssize_t i, rest = stop - (stop - start) % GROUP
    if not job.moving:
        sweep_from(rule, job, start, rest, STILL)
    elif job.all_in_view:
        sweep_from(rule, job, start, rest, MOVING_IN_VIEW)
    else:
        sweep_from(rule, job, start, rest, MOVING)
    if job.moving:
        job.deaths += tick_range(rule, &job.rules, &job.pool, rest, stop)
    for i in range(rest, stop):
        draw_one(rule, job, i)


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
    const coord *rule, Sweep *job, Py_ssize_t start, Py_ssize_t stop, Source source
) noexcept nogil:
    if job.bands != NULL:
        sweep_groups(rule, job, start, stop, source, job.ink, True, False)
    elif job.ink == SET_WORD and job.prefetching:
        sweep_groups(rule, job, start, stop, source, SET_WORD, False, True)
    elif job.ink == SET_WORD:
        sweep_groups(rule, job, start, stop, source, SET_WORD, False, False)
    elif job.ink == ADD_WORD:
        sweep_groups(rule, job, start, stop, source, ADD_WORD, False, True)
    elif job.ink == SET_INDEX:
        sweep_groups(rule, job, start, stop, source, SET_INDEX, False, False)
    else:
        sweep_groups(rule, job, start, stop, source, job.ink, False, False)


cdef inline always_inline_void sweep_groups(
    const coord *rule, Sweep *job, Py_ssize_t start, Py_ssize_t stop,
    Source source, Ink ink, bint sorting, bint prefetching,
) noexcept nogil:
    # Copies, which the compiler can keep in registers because no store could reach them.
    cdef Rules rules = job.rules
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
    cdef uint32_t ring[RING]
    cdef uint32_t *spots
    cdef const uint32_t *upcoming
    cdef const uint32_t *heats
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
                move(
                    <const coord *>rules.values, &rules, &pool, start + done, GROUP,
                    CALM_SPOTS if in_view else SPOTS, view, spots,
                )
        drawn = start + done - DRAW_LAG
        spots = ring + ((done - DRAW_LAG) & (RING - 1))
        upcoming = ring + ((done - GROUP) & (RING - 1))
        done += GROUP
        if drawn < start:
            continue
        heats = pool.heat + drawn
        while heats < pool.heat + drawn + GROUP:
            for k in range(4):  # Short enough for the compiler to unroll.
                if prefetching:
                    prefetch(<void *>(data + upcoming[k] * step), 1)
                spot, index = spots[k], index_of(heats + k)
                if source != STILL and unlikely(spot >= events_from):
                    resolve_and_draw(rule, job, heats + k - job.pool.heat)
                elif sorting and in_view:
                    append(bands, words, shift, first + spot, index, True)
                elif sorting:
                    append(bands, words, shift, min(spot, limit), index, spot < limit)
                elif in_view or ink < SET_BYTES or spot < limit:
                    spot = spot if in_view or spot < limit else unseen
                    put(&pixels, ink, <uint8_t *>(data + spot * step), index)
            heats, spots, upcoming = heats + 4, spots + 4, upcoming + 4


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
    const coord *rule, Sweep *job, Py_ssize_t i
) noexcept nogil:
    if not job.pool.cooling[i]:
        return
    if resolve(rule, &job.pool, i):
        job.deaths += 1
    else:
        draw_one(rule, job, i)


cdef inline always_inline_void draw_one(
    const coord *_type, Sweep *job, Py_ssize_t i
) noexcept nogil:
    cdef const uint32_t *heat = job.pool.heat + i
    cdef uint32_t spot
    locate(job.view, 1, <const coord *>job.pool.x + i, <const coord *>job.pool.y + i, heat, &spot)
    if spot >= job.limit:
        return
    if job.bands == NULL:
        put(&job.pixels, job.ink, job.pixels.data + spot * job.pixels.pixel_stride, index_of(heat))
    else:
        append(job.bands, job.bands.words, job.bands.shift, spot, index_of(heat), True)

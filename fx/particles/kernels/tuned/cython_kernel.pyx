"""Particles in Cython, in 16.16 fixed point or floats: chooses the loops, and shares them out."""

import numpy as np

cimport cython
from cython.parallel cimport prange
from libc.math cimport floor
from libc.stdint cimport UINT16_MAX, int16_t, int32_t, uint8_t, uint16_t, uint32_t
from libc.string cimport memmove, memset

from fx.core.canvas cimport Canvas, Pixels
from fx.core.threads cimport ThreadLimit
from fx.particles.flight cimport show_block
from fx.particles.hits cimport Hits
from fx.particles.kernels.tuned.bands cimport PAGE, Bands, clear_bands, draw_band, pages_for
from fx.particles.kernels.tuned.motion cimport GENERAL, PAUSED, Box, pace_of, tick_range
from fx.particles.kernels.tuned.points cimport Sweep, draw_plainly, sweep_range, typical_area
from fx.particles.kernels.tuned.raster cimport (
    ADD,
    OVER,
    PREFETCH_FROM_BYTES,
    SET,
    SET_INDEX,
    SET_WORD,
    Blend,
    Ink,
    draw_squares,
    ink_for,
)
from fx.particles.physics cimport FIXED, FLOAT32, FLOAT64, NumberFormat, Physics, number
from fx.particles.pool cimport BLOCK, Columns, Pool

cdef enum:
    BATCH = 1 << 20  # particles sorted into bands at a time, which bounds the scratch memory
    CHUNK = 4 * BLOCK  # particles taken through every stage at a time, which stay in the L1 cache
    # Sorting pays when neighbours in the pool land far apart in the frame,
    # or when it lets threads share the drawing.
    SCATTERED_BYTES = 3_000_000
    SORT_FOR_CACHE_FROM = 4_000
    SORT_FOR_THREADS_FROM = 120_000
    FEW_DEAD = 32  # up to one slot in this many, it is quicker to treat the dead as events
    RUN = 64  # slots that compaction finds all alive at a time
    LAST_SMALL_SQUARE = 4  # side in pixels; up to this, threads gain nothing on squares

# Rough costs in microseconds, which decide how many threads a job repays.
cdef double TO_MOVE = 0.0007, TO_MOVE_AND_DRAW = 0.003, TO_FILL_PIXEL = 0.0001, TO_COMPACT = 0.002

# What one call has to do.
cdef struct Job:
    Sweep sweep
    NumberFormat format
    Py_ssize_t ticking  # how many slots, from the first
    bint points  # whether to draw single pixels, on a target that `aim` accepts
    bint fused  # whether they can be drawn by the loop that moves them
    bint sorting

# A chunk of particles as they are to be drawn.
cdef struct Shown:
    double x[CHUNK]
    double y[CHUNK]
    uint32_t heat[CHUNK]


@cython.final
cdef class CythonKernel:
    """Has the interface of `fx.particles.kernel.Kernel`. The switches make the ladder's rungs."""

    cdef public Pool pool
    cdef public Physics physics
    cdef public Hits hits
    cdef readonly bint defers
    cdef bint vector_draw, prefetch, bands, translucent
    cdef object _style
    cdef Blend blend
    cdef ThreadLimit thread_limit
    cdef int size
    cdef Py_ssize_t band_words
    cdef uint32_t[::1] band_memory
    cdef uint8_t[:, ::1] band_heads

    def __cinit__(
        self, Pool pool not None, Physics physics not None, style, ThreadLimit thread_limit not None,
        bint vector_draw=True, bint one_pass=True, bint prefetch=True, bint bands=True,
    ):
        self.pool, self.physics, self.style, self.thread_limit = pool, physics, style, thread_limit
        self.vector_draw, self.defers, self.prefetch = vector_draw, one_pass, prefetch
        self.bands = bands
        if bands and pool.slots >= SORT_FOR_THREADS_FROM and self.size == 1:
            self.fit_bands(pool.slots)

    @property
    def style(self):
        return self._style

    @style.setter
    def style(self, style):
        self._style, self.size, self.translucent = style, style.size, style.translucent
        self.blend = ADD if style.additive else OVER if style.translucent else SET

    @property
    def nbytes(self):
        return self.band_memory.nbytes + self.band_heads.nbytes if self.band_words else 0

    def tick(self, forces):
        return self.run(self.pool.used, None, 0, 0, False)

    def draw(self, Canvas canvas not None, int left, int top):
        self.run(0, canvas, left, top, False)

    def tick_and_draw(self, forces, Py_ssize_t count, Canvas canvas, int left, int top):
        """Together, the moving is done while the drawing waits on memory."""
        count = 0 if forces is None else min(count, self.pool.used)
        return self.run(count, canvas, left, top, self.physics.laws.lead.share != 0)

    cdef Py_ssize_t run(
        self, Py_ssize_t ticking, Canvas canvas, int left, int top, bint ahead
    ) except -1:
        cdef Job job
        cdef Sweep *sweep = &job.sweep
        cdef int thread_limit = 1
        cdef Py_ssize_t deaths = 0, used = self.pool.used
        memset(&job, 0, sizeof(job))
        job.format, job.ticking = self.pool.format, ticking
        sweep.laws, sweep.pool, sweep.ahead = &self.physics.laws, self.pool.columns, ahead
        sweep.pace = pace_of(sweep.laws, sweep.pool.stuck != NULL)
        if canvas is not None:
            self.choose_ink(sweep, canvas)
            job.points = self.size == 1 and aim(
                sweep, left, top, used - self.pool.live <= used // FEW_DEAD
            )
            sweep.prefetching &= self.prefetch
            job.fused = job.format != FLOAT64 and sweep.pace.gait != GENERAL
            job.fused &= sweep.laws.grid.solid == NULL
        if job.points and self.bands and used >= SORT_FOR_CACHE_FROM:
            job.sorting = self.is_scattered(&job)
            if job.sorting or used >= SORT_FOR_THREADS_FROM:
                thread_limit = self.thread_limit.size_for(used * TO_MOVE_AND_DRAW)
                job.sorting |= thread_limit > 1
        if job.sorting:
            self.fit_bands(self.pool.slots)
            deaths = self.sweep_in_bands(&job, thread_limit)
        elif job.points:
            deaths = self.sweep_shared(&job, 0, used, 1)
        elif ticking:
            deaths = self.sweep_shared(&job, 0, ticking, self.thread_limit.size_for(ticking * TO_MOVE))
        if canvas is not None and not job.points:
            self.draw_in_strips(&job, left, top)
        if self.pool.dynamic and self.pool.live - deaths < SORT_FOR_CACHE_FROM // 2:
            self.fit_bands(0)
        return deaths

    cdef int choose_ink(self, Sweep *sweep, Canvas canvas) except -1:
        cdef Blend blend = SET if self.blend == OVER and canvas.indexed else self.blend
        cdef bytes colors
        sweep.pixels, sweep.ink = canvas.pixels, ink_for(&canvas.pixels, blend)
        if self.translucent:
            colors = self._style.colors_on(canvas)  # The style keeps them alive.
            sweep.pixels.colors = <const uint32_t *><const char *>colors
        return 0

    cdef int fit_bands(self, Py_ssize_t slots) except -1:
        """Size the scratch memory for a pool of this many slots."""
        cdef int lists = self.thread_limit.most if slots else 0
        cdef Py_ssize_t pages = min(slots, <Py_ssize_t>BATCH) // PAGE + lists * (pages_for(0) + 2)
        cdef Py_ssize_t words = pages * (PAGE + 1)
        if words > self.band_words or (self.pool.dynamic and words < self.band_words):
            self.band_memory, self.band_heads = (
                np.empty(words, np.uint32), np.empty((lists, sizeof(Bands)), np.uint8)
            )
            self.band_words = words
        return 0

    cdef bint is_scattered(self, const Job *job) noexcept:
        cdef const Sweep *sweep = &job.sweep
        cdef size_t area = 0
        if sweep.limit * sweep.pixels.pixel_stride < SCATTERED_BYTES:
            return False
        if job.format == FIXED:
            area = typical_area(<int32_t *>sweep.pool.x, sweep, self.pool.used)
        elif job.format == FLOAT32:
            area = typical_area(<float *>sweep.pool.x, sweep, self.pool.used)
        return area * sweep.pixels.pixel_stride >= SCATTERED_BYTES

    cdef Py_ssize_t sweep_in_bands(self, const Job *job, int thread_limit) noexcept:
        cdef Py_ssize_t batch, deaths = 0, used = self.pool.used, batches = (used - 1) // BATCH + 1
        cdef int band, bands
        for batch in range(batches):
            deaths += self.sweep_shared(
                job, used * batch // batches, used * (batch + 1) // batches, thread_limit
            )
            bands = (<Bands *>&self.band_heads[0, 0]).count
            if thread_limit == 1:
                with nogil:
                    for band in range(bands):
                        self.draw_lists(&job.sweep, band, 1)
            else:
                for band in prange(bands, nogil=True, num_threads=thread_limit, schedule="dynamic"):
                    self.draw_lists(&job.sweep, band, thread_limit)
        return deaths

    cdef void draw_lists(self, const Sweep *sweep, int band, int parts) noexcept nogil:
        cdef int part
        for part in range(parts):
            draw_band(&sweep.pixels, sweep.ink, <Bands *>&self.band_heads[part, 0], band)

    cdef Py_ssize_t sweep_shared(
        self, const Job *job, Py_ssize_t start, Py_ssize_t stop, int parts
    ) noexcept:
        cdef Py_ssize_t deaths = 0
        cdef int part
        if parts == 1:
            with nogil:
                deaths = self.sweep_part(job, start, stop, 0, 1)
        else:
            for part in prange(parts, nogil=True, num_threads=parts, schedule="static"):
                deaths += self.sweep_part(job, start, stop, part, parts)
        return deaths

    cdef Py_ssize_t sweep_part(
        self, const Job *job, Py_ssize_t start, Py_ssize_t stop, int part, int parts
    ) noexcept nogil:
        cdef Py_ssize_t share = ((stop - start) // parts // BLOCK + 1) * BLOCK
        cdef Py_ssize_t pages = pages_for(share)
        cdef Sweep own = job.sweep
        own.hits = self.hits.lists[part]
        if job.sorting:
            own.bands = <Bands *>&self.band_heads[part, 0]
            clear_bands(own.bands, &self.band_memory[part * pages * (PAGE + 1)], pages, own.limit)
        start = min(start + part * share, stop)
        stop = min(start + share, stop)
        cdef Py_ssize_t last_ticking = min(max(job.ticking, start), stop)
        if not job.points:
            tick_slots(job.format, &own, start, stop)
        elif job.fused and (start < last_ticking or own.ahead):
            sweep_slots(job.format, &own, start, last_ticking, True)
            own.pace.gait = PAUSED
            sweep_slots(job.format, &own, last_ticking, stop, own.ahead)
        else:
            self.sweep_in_stages(job, &own, start, stop)
        self.hits.lists[part] = own.hits
        return own.deaths

    cdef void sweep_in_stages(
        self, const Job *job, Sweep *own, Py_ssize_t start, Py_ssize_t stop
    ) noexcept nogil:
        """Tick what is to be ticked, find where it is now, and draw it, a chunk at a time."""
        cdef Shown shown
        cdef Py_ssize_t count
        cdef bint drawn_as_stored = not own.ahead and job.format != FLOAT64
        while start < stop:
            count = min(stop - start, <Py_ssize_t>CHUNK)
            if drawn_as_stored and start >= job.ticking:
                count = stop - start
            own.pool = self.pool.columns_from(start)
            tick_slots(job.format, own, 0, min(count, job.ticking - start))
            own.pool = self.to_draw(job, start, count, &shown)
            if self.vector_draw or own.ink != SET_WORD or job.format != FIXED:
                sweep_slots(job.format, own, 0, count, False)
            else:
                draw_plainly(<int32_t>0, own, count)
            start += count

    cdef Columns to_draw(
        self, const Job *job, Py_ssize_t start, Py_ssize_t count, Shown *shown
    ) noexcept nogil:
        """Positions and heat as of now, with float64 floored to float32."""
        cdef Columns source, result = self.pool.columns_from(start)
        cdef Py_ssize_t i, at = 0, length
        while job.sweep.ahead and at < count:
            source, length = self.pool.columns_from(start + at), min(count - at, <Py_ssize_t>BLOCK)
            if job.format == FIXED:
                show_at(<int32_t *>shown.x, job, &source, at, length, shown)
            elif job.format == FLOAT32:
                show_at(<float *>shown.x, job, &source, at, length, shown)
            else:
                show_at(<double *>shown.x, job, &source, at, length, shown)
            result.x, result.y, result.heat = &shown.x[0], &shown.y[0], &shown.heat[0]
            at += length
        if job.format == FLOAT64:
            for i in range(count):
                (<float *>shown.x)[i] = <float>floor((<double *>result.x)[i])
                (<float *>shown.y)[i] = <float>floor((<double *>result.y)[i])
            result.x, result.y = &shown.x[0], &shown.y[0]
        return result

    cdef void draw_in_strips(self, const Job *job, int left, int top) noexcept:
        # Every thread looks at every particle, so only the filling is shared.
        cdef double filling = self.pool.live * self.size * (self.size + 4) * TO_FILL_PIXEL
        cdef int strip, strips = self.thread_limit.size_for(filling if self.size > LAST_SMALL_SQUARE else 0)
        if strips == 1:
            with nogil:
                self.draw_strip(job, left, top, 0, 1)
        else:
            for strip in prange(strips, nogil=True, num_threads=strips, schedule="static"):
                self.draw_strip(job, left, top, strip, strips)

    cdef void draw_strip(
        self, const Job *job, int left, int top, int strip, int strips
    ) noexcept nogil:
        cdef Pixels pixels = job.sweep.pixels
        cdef int first = pixels.height * strip // strips, size = self.size
        cdef Ink ink = job.sweep.ink
        cdef Shown shown
        cdef Columns chunk
        cdef Py_ssize_t count, start = 0
        pixels.height = pixels.height * (strip + 1) // strips - first
        pixels.data += first * pixels.row_stride
        top += first
        while start < self.pool.used:
            count = min(self.pool.used - start, <Py_ssize_t>CHUNK)
            chunk = self.to_draw(job, start, count, &shown)
            if job.format == FIXED:
                draw_squares(&pixels, ink, <int32_t *>chunk.x, &chunk, count, left, top, size)
            else:
                draw_squares(&pixels, ink, <float *>chunk.x, &chunk, count, left, top, size)
            start += count

    def compact(self):
        cdef Columns pool = self.pool.columns
        cdef Py_ssize_t kept = 0, used = self.pool.used, young = used
        cdef int half, thread_limit = min(self.thread_limit.size_for(used * TO_COMPACT), 2)
        if self.pool.format == FLOAT64:
            return self.pool.squeeze()
        # The dead are mostly the old, so those after the last of them move in one piece.
        while young >= RUN and all_alive(pool.cooling + young - RUN):
            young -= RUN
        # Heat and cooling each tell who is alive, so two threads can take three columns each.
        if thread_limit == 1:
            with nogil:
                for half in range(2):
                    kept += squeeze_half(&pool, half, young, used)
        else:
            for half in prange(2, nogil=True, num_threads=2, schedule="static"):
                kept += squeeze_half(&pool, half, young, used)
        return kept // 2


cdef inline void show_at(
    number *x, const Job *job, const Columns *source, Py_ssize_t at, Py_ssize_t count, Shown *shown
) noexcept nogil:
    show_block(job.sweep.laws, source, count, x + at, <number *>shown.y + at, shown.heat + at)


cdef void tick_slots(
    NumberFormat format, Sweep *own, Py_ssize_t start, Py_ssize_t stop
) noexcept nogil:
    if start >= stop:
        return
    if format == FIXED:
        own.deaths += tick_range(<int32_t>0, own.laws, &own.pace, &own.pool, start, stop, &own.hits)
    elif format == FLOAT32:
        own.deaths += tick_range(<float>0, own.laws, &own.pace, &own.pool, start, stop, &own.hits)
    else:
        own.deaths += tick_range(<double>0, own.laws, &own.pace, &own.pool, start, stop, &own.hits)


cdef void sweep_slots(
    NumberFormat format, Sweep *own, Py_ssize_t start, Py_ssize_t stop, bint moving
) noexcept nogil:
    if start >= stop:
        return
    if format == FIXED:
        sweep_range(<int32_t>0, own, start, stop, moving)
    else:
        sweep_range(<float>0, own, start, stop, moving)


cdef inline bint all_alive(const uint32_t *coolings) noexcept nogil:
    cdef uint32_t odd = 1
    cdef Py_ssize_t i
    for i in range(RUN):
        odd &= coolings[i]
    return odd


cdef Py_ssize_t squeeze_half(
    const Columns *pool, int half, Py_ssize_t young, Py_ssize_t used
) noexcept nogil:
    """None is dead from slot `young` on. Return how many are alive."""
    cdef uint32_t *first = <uint32_t *>(pool.vx if half else pool.x)
    cdef uint32_t *second = <uint32_t *>(pool.vy if half else pool.y)
    cdef uint32_t *life = pool.cooling if half else pool.heat
    cdef uint32_t living
    cdef Py_ssize_t i, kept = 0, length = (used - young) * sizeof(uint32_t)
    for i in range(young):
        living = life[i]
        first[kept], second[kept], life[kept] = first[i], second[i], living
        kept += living != 0
    memmove(first + kept, first + young, length)
    memmove(second + kept, second + young, length)
    memmove(life + kept, life + young, length)
    return kept + used - young


cdef bint aim(Sweep *sweep, int left, int top, bint few_dead) noexcept:
    """Set the view, if the target's rows are a whole number of pixels apart."""
    cdef const Pixels *pixels = &sweep.pixels
    if pixels.pixel_stride <= 0 or pixels.row_stride % pixels.pixel_stride:
        return False
    cdef Py_ssize_t pitch = pixels.row_stride // pixels.pixel_stride
    cdef Box calm = sweep.pace.calm
    cdef Box box = Box(<uint16_t>left, <uint16_t>top, pixels.width, pixels.height)
    sweep.view.box, sweep.view.pitch = box, <uint16_t>pitch
    sweep.limit = pitch * pixels.height
    sweep.prefetching = sweep.ink < SET_INDEX and sweep.limit * 4 >= PREFETCH_FROM_BYTES
    cdef int x = <int16_t>calm.left - left, y = <int16_t>calm.top - top
    if few_dead and 0 <= x <= pixels.width - calm.width and 0 <= y <= pixels.height - calm.height:
        sweep.all_in_view = True
        sweep.calm_start, sweep.calm_limit = y * pitch + x, calm.height * pitch
    return max(pixels.width, 2) <= pitch <= UINT16_MAX

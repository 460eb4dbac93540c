"""Particles in Cython, in 16.16 fixed point or floats.

A block of particles is ticked, extrapolated to the present and drawn while it is in the L1 cache.
The loops that move them are in engine/motion.pxd, since the newborn and `positions` share them.
For the usual systems, one_pass.pxd does all three in one loop.
"""

import numpy as np

cimport cython
from cython.parallel cimport prange
from libc.math cimport floor
from libc.stdint cimport int32_t, uint8_t, uint32_t
from libc.string cimport memmove

from fx.core.canvas cimport Canvas, Pixels
from fx.core.threads cimport ThreadLimit
from fx.particles.engine.broad_phase cimport Flagged
from fx.particles.engine.collisions cimport clamped
from fx.particles.engine.events cimport EventList, Events
from fx.particles.engine.motion cimport extrapolate, tick_block
from fx.particles.kernels.tuned.bands cimport PAGE, Bands, clear_bands, draw_band, pages_for
from fx.particles.kernels.tuned.one_pass cimport Pass, holds_the_open, one_pass
from fx.particles.kernels.tuned.points cimport (
    Target,
    draw_plainly,
    draw_points,
    set_view,
    typical_area,
)
from fx.particles.kernels.tuned.raster cimport (
    ADD,
    OVER,
    PREFETCH_FROM_BYTES,
    SET,
    SET_WORD,
    Blend,
    draw_squares,
    ink_for,
)
from fx.particles.physics cimport (
    FIXED,
    FLOAT32,
    FLOAT64,
    POSITION_BITS,
    RANGE,
    Constants,
    Physics,
    number,
)
from fx.particles.pool cimport BLOCK, Block, Columns, Pool, block_length

cdef enum:
    BATCH = 1 << 20  # particles sorted into bands at a time, which bounds the scratch memory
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
    const Constants *c
    Py_ssize_t ticking  # how many slots, from the first
    bint ahead  # whether to draw them as they are `c.phase` of a tick after that
    bint points  # whether to draw them as single pixels, block by block
    bint sorting, all_in_view
    Target target
    int left, top  # of the view, in the positions that `to_draw` gives
    int wide_left, wide_top  # of the view, in float64 positions


@cython.final
cdef class CythonKernel:
    """Has the interface of `fx.particles.kernel.Kernel`. The switches make the ladder's rungs."""

    cdef public Pool pool
    cdef public Physics physics
    cdef public Events events
    cdef readonly bint extrapolates, defers
    cdef bint vector_draw, prefetch, bands, translucent
    cdef object _style
    cdef Blend blend
    cdef ThreadLimit thread_limit
    cdef int size
    cdef Py_ssize_t band_words
    cdef uint32_t[::1] band_memory
    cdef uint8_t[:, ::1] band_heads

    def __cinit__(
        self, Pool pool not None, Physics physics not None, style, ThreadLimit limit not None,
        bint vector_draw=True, bint no_copy=True, bint fused=True, bint prefetch=True,
        bint bands=True,
    ):
        self.pool, self.physics, self.style, self.thread_limit = pool, physics, style, limit
        self.vector_draw, self.extrapolates, self.defers = vector_draw, no_copy, fused
        self.prefetch, self.bands = prefetch, bands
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
        count = 0 if forces is None else min(count, self.pool.used)
        return self.run(count, canvas, left, top, self.physics.constants.phase != 0)

    cdef Py_ssize_t run(
        self, Py_ssize_t ticking, Canvas canvas, int left, int top, bint ahead
    ) except -1:
        cdef Job job
        cdef int threads = 1
        cdef Py_ssize_t deaths = 0, used = self.pool.used
        job.c, job.ticking, job.ahead = &self.physics.constants, ticking, ahead
        job.points = job.sorting = False
        if canvas is not None:
            self.choose_target(&job, canvas, left, top)
        if job.points and self.bands and used >= SORT_FOR_CACHE_FROM:
            job.sorting = self.is_scattered(&job.target)
            if job.sorting or used >= SORT_FOR_THREADS_FROM:
                threads = self.thread_limit.size_for(used * TO_MOVE_AND_DRAW)
                job.sorting |= threads > 1
        if job.sorting:
            self.fit_bands(self.pool.slots)
            deaths = self.sweep_in_bands(&job, threads)
        elif job.points:
            deaths = self.sweep_shared(&job, 0, used, 1)
        elif ticking:
            threads = self.thread_limit.size_for(ticking * TO_MOVE)
            deaths = self.sweep_shared(&job, 0, ticking, threads)
        if canvas is not None and not job.points:
            self.draw_in_strips(&job)
        if ticking and self.pool.dynamic and self.pool.live - deaths < SORT_FOR_CACHE_FROM // 2:
            self.fit_bands(0)
        return deaths

    cdef int choose_target(self, Job *job, Canvas canvas, int left, int top) except -1:
        cdef Target *target = &job.target
        cdef Blend blend = SET if self.blend == OVER and canvas.indexed else self.blend
        cdef bytes colors
        target.pixels, target.bands = canvas.pixels, NULL
        target.ink = ink_for(&canvas.pixels, blend)
        if self.translucent:
            colors = self._style.colors_on(canvas)  # The style keeps them alive.
            target.pixels.colors = <const uint32_t *><const char *>colors
        job.left, job.top = job.wide_left, job.wide_top = left, top
        if job.c.format == FLOAT64:
            job.left = job.top = 0
        job.points = self.size == 1 and set_view(target, job.left, job.top)
        target.prefetching = job.points and target.limit * 4 >= PREFETCH_FROM_BYTES
        target.prefetching &= self.prefetch
        job.all_in_view = self.pool.used - self.pool.live <= self.pool.used // FEW_DEAD
        job.all_in_view &= holds_the_open(target, job.c.open_pixels, left, top)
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

    cdef bint is_scattered(self, const Target *target) noexcept:
        cdef const Columns *pool = &self.pool.columns
        cdef size_t area = 0
        if target.limit * target.pixels.pixel_stride < SCATTERED_BYTES:
            return False
        if self.pool.format == FIXED:
            area = typical_area(target, <int32_t *>pool.x, pool, self.pool.used)
        elif self.pool.format == FLOAT32:
            area = typical_area(target, <float *>pool.x, pool, self.pool.used)
        return area * target.pixels.pixel_stride >= SCATTERED_BYTES

    cdef Py_ssize_t sweep_in_bands(self, const Job *job, int threads) noexcept:
        """Sort the pixels into lists, one for each band and thread, and then draw each band."""
        cdef Py_ssize_t batch, deaths = 0, used = self.pool.used, batches = (used - 1) // BATCH + 1
        cdef int band, bands
        for batch in range(batches):
            deaths += self.sweep_shared(
                job, used * batch // batches, used * (batch + 1) // batches, threads
            )
            bands = (<Bands *>&self.band_heads[0, 0]).count
            if threads == 1:
                with nogil:
                    for band in range(bands):
                        self.draw_lists(&job.target, band, 1)
            else:
                for band in prange(bands, nogil=True, num_threads=threads, schedule="dynamic"):
                    self.draw_lists(&job.target, band, threads)
        return deaths

    cdef void draw_lists(self, const Target *target, int band, int parts) noexcept nogil:
        cdef int part
        for part in range(parts):
            draw_band(&target.pixels, target.ink, <Bands *>&self.band_heads[part, 0], band)

    cdef Py_ssize_t sweep_shared(
        self, const Job *job, Py_ssize_t start, Py_ssize_t stop, int parts
    ) noexcept:
        cdef Py_ssize_t deaths = 0
        cdef int part
        if parts == 1:
            with nogil:
                deaths = self.sweep(job[0], start, stop, 0, 1)
        else:
            for part in prange(parts, nogil=True, num_threads=parts, schedule="static"):
                deaths += self.sweep(job[0], start, stop, part, parts)
        return deaths

    cdef Py_ssize_t sweep(
        self, Job job, Py_ssize_t start, Py_ssize_t stop, int part, int parts
    ) noexcept nogil:
        """Tick and draw one thread's part of these slots, and return how many died."""
        cdef Py_ssize_t share = ((stop - start) // parts // BLOCK + 1) * BLOCK
        cdef Py_ssize_t ticked, deaths, pages = pages_for(share)
        cdef EventList events = self.events.lists[part]  # A copy, in no other thread's cache line.
        cdef uint32_t *memory
        if job.sorting:
            job.target.bands = <Bands *>&self.band_heads[part, 0]
            memory = &self.band_memory[part * pages * (PAGE + 1)]
            clear_bands(job.target.bands, memory, pages, job.target.limit)
        start = min(start + part * share, stop)
        stop = min(start + share, stop)
        ticked = min(max(job.ticking, start), stop)
        deaths = self.sweep_slots(&job, start, ticked, &events)
        self.sweep_slots(&job, ticked, stop, NULL)
        self.events.lists[part] = events
        return deaths

    cdef Py_ssize_t sweep_slots(
        self, const Job *job, Py_ssize_t start, Py_ssize_t stop, EventList *events
    ) noexcept nogil:
        """They are ticked if there is a list for their events."""
        cdef Pass fused
        cdef Columns block
        cdef Block shown
        cdef Py_ssize_t count
        fused.deaths = 0
        if self.vector_draw and job.points and job.c.format != FLOAT64:
            fused.c, fused.pool, fused.target = job.c, self.pool.columns, &job.target
            fused.ahead, fused.all_in_view, fused.events = job.ahead, job.all_in_view, events
            if job.c.format == FIXED:
                start = one_pass(<int32_t>0, &fused, start, stop, events != NULL)
            else:
                start = one_pass(<float>0, &fused, start, stop, events != NULL)
        cdef Py_ssize_t deaths = fused.deaths
        while start < stop:
            block, count = self.pool.columns_from(start), block_length(start, stop)
            if events != NULL:
                deaths += tick(job.c, &block, count, events)
            if job.points:
                to_draw(job, &block, count, &shown)
                if job.c.format == FLOAT32:
                    draw_points(&job.target, <float *>block.x, &block, count)
                elif self.vector_draw or job.target.ink != SET_WORD:
                    draw_points(&job.target, <int32_t *>block.x, &block, count)
                else:
                    draw_plainly(&job.target, <int32_t *>block.x, &block, count)
            start += count
        return deaths

    cdef void draw_in_strips(self, const Job *job) noexcept:
        # Every thread looks at every particle, so only the filling is shared.
        cdef double filling = TO_FILL_PIXEL * self.pool.live * self.size * (self.size + 4)
        cdef bint shared = self.size > LAST_SMALL_SQUARE
        cdef int strip, strips = self.thread_limit.size_for(filling * shared)
        if strips == 1:
            with nogil:
                self.draw_strip(job, 0, 1)
        else:
            for strip in prange(strips, nogil=True, num_threads=strips, schedule="static"):
                self.draw_strip(job, strip, strips)

    cdef void draw_strip(self, const Job *job, int strip, int strips) noexcept nogil:
        cdef Pixels pixels = job.target.pixels
        cdef int first = pixels.height * strip // strips, left = job.left, top = job.top + first
        cdef Block shown
        cdef Columns block
        cdef Py_ssize_t count, start = 0
        pixels.height = pixels.height * (strip + 1) // strips - first
        pixels.data += first * pixels.row_stride
        while start < self.pool.used:
            block, count = self.pool.columns_from(start), block_length(start, self.pool.used)
            to_draw(job, &block, count, &shown)
            if job.c.format == FLOAT32:
                draw_squares(
                    &pixels, job.target.ink, <float *>block.x, &block, count, left, top, self.size
                )
            else:
                draw_squares(
                    &pixels, job.target.ink, <int32_t *>block.x, &block, count, left, top, self.size
                )
            start += count

    def compact(self):
        cdef Columns pool = self.pool.columns
        cdef Py_ssize_t kept = 0, used = self.pool.used, young = used
        cdef int half, threads = min(self.thread_limit.size_for(used * TO_COMPACT), 2)
        if self.pool.format == FLOAT64:
            return self.pool.squeeze()
        # The dead are mostly the old, so those after the last of them move in one piece.
        while young >= RUN and all_alive(pool.cooling + young - RUN):
            young -= RUN
        # Heat and cooling each tell who is alive, so two threads can take three columns each.
        if threads == 1:
            with nogil:
                for half in range(2):
                    kept += squeeze_half(&pool, half, young, used)
        else:
            for half in prange(2, nogil=True, num_threads=2, schedule="static"):
                kept += squeeze_half(&pool, half, young, used)
        return kept // 2


cdef Py_ssize_t tick(
    const Constants *c, const Columns *block, Py_ssize_t count, EventList *events
) noexcept nogil:
    if c.format == FIXED:
        return tick_block(<int32_t>0, c, block, count, events)
    if c.format == FLOAT32:
        return tick_block(<float>0, c, block, count, events)
    return tick_block(<double>0, c, block, count, events)


cdef void to_draw(const Job *job, Columns *block, Py_ssize_t count, Block *shown) noexcept nogil:
    """Point `block` at its present positions and heat. Float64 becomes 16.16 from the view."""
    if job.ahead and job.c.format == FIXED:
        show(job.c, block, count, <int32_t *>shown.x, shown)
    elif job.ahead and job.c.format == FLOAT32:
        show(job.c, block, count, <float *>shown.x, shown)
    elif job.ahead:
        show(job.c, block, count, <double *>shown.x, shown)
    if job.c.format == FLOAT64:
        from_view(<double *>block.x, count, job.wide_left, <int32_t *>shown.vx)
        from_view(<double *>block.y, count, job.wide_top, <int32_t *>shown.vy)
        block.x, block.y = &shown.vx[0], &shown.vy[0]


cdef inline void show(
    const Constants *c, Columns *block, Py_ssize_t count, number *x, Block *shown
) noexcept nogil:
    cdef Flagged flagged
    extrapolate(c, block, count, x, <number *>shown.y, shown.heat, &flagged)
    block.x, block.y, block.heat = x, &shown.y[0], &shown.heat[0]


cdef void from_view(
    const double *places, Py_ssize_t count, int edge, int32_t *fixed
) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(count):
        fixed[i] = <int32_t>clamped(floor(places[i]) - edge, -RANGE, RANGE) * (1 << POSITION_BITS)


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

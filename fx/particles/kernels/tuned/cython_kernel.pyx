"""Particles in Cython, in float32 or 16.16 fixed point."""

import math

import numpy as np

cimport cython
from cython.parallel cimport prange
from libc.stdint cimport int16_t, int32_t, uint8_t, uint32_t
from libc.string cimport memmove, memset

from fx.core.team cimport Team
from fx.particles.kernels.tuned.bands cimport PAGE, Bands, clear_bands, draw_band, pages_for
from fx.particles.kernels.tuned.motion cimport BLOCK, GRAVITY_X, GRAVITY_Y, Box, Rules, View, tick_range
from fx.particles.kernels.tuned.points cimport Sweep, sweep, typical_area
from fx.particles.pool cimport Columns, Pool
from fx.particles.kernels.tuned.raster cimport ADD_WORD, PREFETCH_FROM_BYTES, draw_squares, ink_for
from fx.core.canvas cimport Canvas, Pixels

cdef enum:
    BATCH = 1 << 20  # particles sorted into bands at a time, which bounds the scratch memory
    # Sorting pays when neighbours in the pool land far apart in the frame,
    # or when it lets threads share the drawing.
    SCATTERED_BYTES = 3_000_000
    SORT_FOR_CACHE_FROM = 4_000
    SORT_FOR_THREADS_FROM = 120_000

cdef tuple RULE_NAMES = (
    "drag", "left", "right", "top", "bottom", "restitution", "rest_speed", "max_speed", "range",
    "inset",
)


@cython.final
cdef class CythonKernel:
    """Has the methods of `fx.particles.kernel.Kernel`."""

    cdef Pool pool
    cdef Rules rules
    cdef bint fixed, additive
    cdef Team team
    cdef int size
    cdef Py_ssize_t band_words
    cdef uint32_t[::1] band_memory
    cdef uint8_t[:, ::1] band_heads

    def __cinit__(self, Pool pool not None, physics, style, Team team not None):
        self.pool, self.team, self.fixed = pool, team, physics.fixed
        self.additive, self.size = style.additive, style.size
        for place, name in enumerate(RULE_NAMES, GRAVITY_Y + 1):
            self.set_rule(place, getattr(physics, name))
        self.rules.one = 1
        self.rules.sideways = physics.drag or physics.gravity_x
        left, top = [
            math.ceil(max(edge, -physics.range) / physics.unit)
            for edge in (physics.left, physics.top)
        ]
        right, bottom = [
            math.floor(min(edge, physics.range) / physics.unit)
            for edge in (physics.right, physics.bottom)
        ]
        self.rules.calm = Box(left & 0xFFFF, top & 0xFFFF, right - left, bottom - top)
        self.band_words = -1
        self.fit_bands(pool.slots if pool.slots >= SORT_FOR_THREADS_FROM and self.size == 1 else 0)

    cdef int set_rule(self, int place, value) except -1:
        if self.fixed:
            self.rules.values[place] = value
        else:
            (<float *>self.rules.values)[place] = value
        return 0

    cdef int fit_bands(self, Py_ssize_t slots) except -1:
        """Size the scratch memory for a pool of this many slots."""
        cdef int lists = self.team.most if slots else 0
        cdef Py_ssize_t pages = min(slots, <Py_ssize_t>BATCH) // PAGE + lists * (pages_for(0) + 2)
        cdef Py_ssize_t words = pages * (PAGE + 1)
        if words != self.band_words:
            self.band_memory, self.band_heads = (
                np.empty(words, np.uint32), np.empty((lists, sizeof(Bands)), np.uint8)
            )
            self.band_words = words
        return 0

    @property
    def nbytes(self):
        return self.band_memory.nbytes + self.band_heads.nbytes

    def tick(self, tuple forces not None):
        return self.tick_and_draw(forces, None, 0, 0)

    def draw(self, Canvas canvas not None, int left, int top):
        self.tick_and_draw(None, canvas, left, top)

    cpdef Py_ssize_t tick_and_draw(self, tuple forces, Canvas canvas, int left, int top) except -1:
        """Do either or both. Together, the moving is done while the drawing waits on memory."""
        cdef Sweep job
        cdef bint few_dead, sorting = False
        cdef int team = 1
        cdef Py_ssize_t deaths = 0, used = self.pool.used
        memset(&job, 0, sizeof(job))
        job.moving, job.pool = forces is not None, self.pool.columns
        if job.moving:
            self.set_rule(GRAVITY_X, forces[0])
            self.set_rule(GRAVITY_Y, forces[1])
            self.rules.dither = forces[2]
        job.rules = self.rules
        if canvas is not None:
            job.pixels, job.ink = canvas.pixels, ink_for(&canvas.pixels, self.additive)
            few_dead = used - self.pool.live <= used // 32
            job.drawing = self.size == 1 and aim(&job, left, top, few_dead)
        if job.drawing and used >= SORT_FOR_CACHE_FROM:
            sorting = self.is_scattered(&job)
            if sorting or used >= SORT_FOR_THREADS_FROM:
                team = self.team.size_for(used * 0.003)
                sorting |= team > 1
        if sorting:
            self.fit_bands(self.pool.slots)
            deaths = self.sweep_in_bands(&job, team)
        elif job.drawing or job.moving:
            team = 1 if job.drawing else self.team.size_for(used * 0.0007)
            deaths = self.sweep_shared(&job, 0, used, team, False)
        if canvas is not None and not job.drawing:
            self.draw_in_strips(&job, left, top)
        if self.pool.dynamic and self.pool.live - deaths < SORT_FOR_CACHE_FROM // 2:
            self.fit_bands(0)
        return deaths

    cdef bint is_scattered(self, const Sweep *job) noexcept:
        if job.limit * job.pixels.pixel_stride < SCATTERED_BYTES:
            return False
        cdef size_t area
        if self.fixed:
            area = typical_area(<int32_t *>job.pool.x, job, self.pool.used)
        else:
            area = typical_area(<float *>job.pool.x, job, self.pool.used)
        return area * job.pixels.pixel_stride >= SCATTERED_BYTES

    cdef Py_ssize_t sweep_shared(
        self, const Sweep *job, Py_ssize_t start, Py_ssize_t stop, int parts, bint sorting
    ) noexcept:
        cdef Py_ssize_t deaths = 0
        cdef int part
        if parts == 1:
            with nogil:
                deaths = self.sweep_part(job, start, stop, 0, 1, sorting)
        else:
            for part in prange(parts, nogil=True, num_threads=parts, schedule="static"):
                deaths += self.sweep_part(job, start, stop, part, parts, sorting)
        return deaths

    cdef Py_ssize_t sweep_part(
        self, const Sweep *job, Py_ssize_t start, Py_ssize_t stop, int part, int parts, bint sorting
    ) noexcept nogil:
        cdef Py_ssize_t share = ((stop - start) // parts // BLOCK + 1) * BLOCK
        cdef Py_ssize_t pages = pages_for(share)
        cdef Sweep own = job[0]
        if sorting:
            own.bands = <Bands *>&self.band_heads[part, 0]
            clear_bands(own.bands, &self.band_memory[part * pages * (PAGE + 1)], pages, job.limit)
        start = min(start + part * share, stop)
        stop = min(start + share, stop)
        if not job.drawing and self.fixed:
            return tick_range(<int32_t *>own.rules.values, &own.rules, &own.pool, start, stop)
        elif not job.drawing:
            return tick_range(<float *>own.rules.values, &own.rules, &own.pool, start, stop)
        elif self.fixed:
            sweep(<int32_t *>own.rules.values, &own, start, stop)
        else:
            sweep(<float *>own.rules.values, &own, start, stop)
        return own.deaths

    cdef Py_ssize_t sweep_in_bands(self, const Sweep *job, int team) noexcept:
        cdef Py_ssize_t batch, deaths = 0, used = self.pool.used, batches = (used - 1) // BATCH + 1
        cdef int band, bands
        for batch in range(batches):
            deaths += self.sweep_shared(
                job, used * batch // batches, used * (batch + 1) // batches, team, True
            )
            bands = (<Bands *>&self.band_heads[0, 0]).count
            if team == 1:
                with nogil:
                    for band in range(bands):
                        self.draw_lists(job, band, 1)
            else:
                for band in prange(bands, nogil=True, num_threads=team, schedule="dynamic"):
                    self.draw_lists(job, band, team)
        return deaths

    cdef void draw_lists(self, const Sweep *job, int band, int parts) noexcept nogil:
        cdef int part
        for part in range(parts):
            draw_band(&job.pixels, job.ink, <Bands *>&self.band_heads[part, 0], band)

    cdef void draw_in_strips(self, const Sweep *job, int left, int top) noexcept:
        # Every thread looks at every particle, so only the filling is shared.
        cdef double filling = self.pool.live * self.size * (self.size + 4) * 0.0001
        cdef int strip, strips = self.team.size_for(filling if self.size > 4 else 0)
        if strips == 1:
            with nogil:
                self.draw_strip(job, left, top, 0, 1)
        else:
            for strip in prange(strips, nogil=True, num_threads=strips, schedule="static"):
                self.draw_strip(job, left, top, strip, strips)

    cdef void draw_strip(
        self, const Sweep *job, int left, int top, int strip, int strips
    ) noexcept nogil:
        cdef Pixels pixels = job.pixels
        cdef int first = pixels.height * strip // strips
        cdef const Columns *pool = &job.pool
        cdef Py_ssize_t used = self.pool.used
        pixels.height = pixels.height * (strip + 1) // strips - first
        pixels.data += first * pixels.row_stride
        top += first
        if self.fixed:
            draw_squares(&pixels, job.ink, <int32_t *>pool.x, pool, used, left, top, self.size)
        else:
            draw_squares(&pixels, job.ink, <float *>pool.x, pool, used, left, top, self.size)

    def compact(self):
        cdef Columns pool = self.pool.columns
        cdef uint32_t *columns[6]
        cdef uint32_t *column
        cdef Py_ssize_t i, kept = 0, used = self.pool.used, young = used
        cdef int k
        columns[:] = [
            <uint32_t *>pool.x, <uint32_t *>pool.y, <uint32_t *>pool.vx, <uint32_t *>pool.vy,
            pool.heat, pool.cooling,
        ]
        with nogil:
            # The dead are mostly the old, so those after the last of them move in one piece.
            while young >= BLOCK and all_alive(pool.cooling + young - BLOCK):
                young -= BLOCK
            for i in range(young):
                for k in range(6):
                    columns[k][kept] = columns[k][i]
                kept += pool.cooling[i] != 0
            for column in columns:
                memmove(column + kept, column + young, (used - young) * sizeof(uint32_t))
        return kept + used - young


cdef inline bint all_alive(const uint32_t *coolings) noexcept nogil:
    cdef uint32_t odd = 1
    cdef Py_ssize_t i
    for i in range(BLOCK):
        odd &= coolings[i]
    return odd


cdef bint aim(Sweep *job, int left, int top, bint few_dead) noexcept:
    """Set the view, if the target's rows are a whole number of pixels apart."""
    cdef const Pixels *pixels = &job.pixels
    if pixels.pixel_stride <= 0 or pixels.row_stride % pixels.pixel_stride:
        return False
    cdef Py_ssize_t pitch = pixels.row_stride // pixels.pixel_stride
    job.view = View(Box(left & 0xFFFF, top & 0xFFFF, pixels.width, pixels.height), pitch & 0xFFFF)
    job.limit = pitch * pixels.height
    job.prefetching = job.ink <= ADD_WORD and job.limit * 4 >= PREFETCH_FROM_BYTES
    cdef Box calm = job.rules.calm
    cdef int x = <int16_t>calm.left - left, y = <int16_t>calm.top - top
    if few_dead and 0 <= x <= pixels.width - calm.width and 0 <= y <= pixels.height - calm.height:
        job.all_in_view = True
        job.calm_start, job.calm_limit = y * pitch + x, calm.height * pitch
    return max(pixels.width, 2) <= pitch <= 0xFFFF

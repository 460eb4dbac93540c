"""Particles in Cython, in float32 or 16.16 fixed point."""

import math

cimport cython
from cython.parallel cimport prange
from libc.stdint cimport int32_t, uint32_t

from fx.machine cimport team_size
from fx.particles.motion cimport BLOCK, GRAVITY_X, GRAVITY_Y, Box, Rules, tick_range
from fx.particles.pool cimport Columns, Pool
from fx.particles.raster cimport Ink, draw_squares, ink_for
from fx.target cimport Canvas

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
    cdef int size, threads

    def __cinit__(self, Pool pool not None, physics, style, int threads):
        self.pool, self.threads, self.fixed = pool, threads, physics.fixed
        self.additive, self.size = style.additive, style.size
        for place, name in enumerate(RULE_NAMES, GRAVITY_Y + 1):
            self.set_rule(place, getattr(physics, name))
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

    cdef int set_rule(self, int place, value) except -1:
        if self.fixed:
            self.rules.values[place] = value
        else:
            (<float *>self.rules.values)[place] = value
        return 0

    @property
    def nbytes(self):
        return 0

    def tick(self, tuple forces not None):
        self.set_rule(GRAVITY_X, forces[0])
        self.set_rule(GRAVITY_Y, forces[1])
        self.rules.dither = forces[2]
        cdef Py_ssize_t deaths = 0
        cdef int part, parts = team_size(self.threads, self.pool.used * 0.0007)
        if parts == 1:
            with nogil:
                deaths = self.tick_part(0, 1)
        else:
            for part in prange(parts, nogil=True, num_threads=parts, schedule="static"):
                deaths += self.tick_part(part, parts)
        return deaths

    cdef Py_ssize_t tick_part(self, int part, int parts) noexcept nogil:
        cdef Py_ssize_t used = self.pool.used, share = (used // parts // BLOCK + 1) * BLOCK
        cdef Py_ssize_t start = min(part * share, used), stop = min(start + share, used)
        cdef Rules rules = self.rules
        cdef Columns pool = self.pool.columns
        if self.fixed:
            return tick_range(<int32_t *>rules.values, &rules, &pool, start, stop)
        return tick_range(<float *>rules.values, &rules, &pool, start, stop)

    def compact(self):
        cdef Columns pool = self.pool.columns
        cdef Py_ssize_t i, kept = 0
        cdef uint32_t cooling
        with nogil:
            for i in range(self.pool.used):
                (<uint32_t *>pool.x)[kept] = (<uint32_t *>pool.x)[i]
                (<uint32_t *>pool.y)[kept] = (<uint32_t *>pool.y)[i]
                (<uint32_t *>pool.vx)[kept] = (<uint32_t *>pool.vx)[i]
                (<uint32_t *>pool.vy)[kept] = (<uint32_t *>pool.vy)[i]
                pool.heat[kept] = pool.heat[i]
                pool.cooling[kept] = cooling = pool.cooling[i]
                kept += cooling != 0
        return kept

    def draw(self, Canvas canvas not None, int left, int top):
        cdef Ink ink = ink_for(&canvas.pixels, self.additive)
        cdef Columns *pool = &self.pool.columns
        with nogil:
            if self.fixed:
                draw_squares(
                    &canvas.pixels, ink, <int32_t *>pool.x, pool, self.pool.used, left, top,
                    self.size,
                )
            else:
                draw_squares(
                    &canvas.pixels, ink, <float *>pool.x, pool, self.pool.used, left, top,
                    self.size,
                )

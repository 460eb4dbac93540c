"""Turns frames into ticks, for every backend alike.

Compiled, because a small effect's whole frame takes a microsecond or two.
"""

import math

from fx.core import arguments
from fx.particles.launch import launch
from fx.particles.physics import DRAG_BITS, GRAVITY_EXTRA_BITS

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.math cimport INFINITY, floor
from libc.stdint cimport int64_t, uint64_t

from fx.particles.pool cimport Pool
from fx.core.canvas cimport Canvas

# Multiples of the golden ratio fall evenly over any run of ticks.
cdef uint64_t DITHER_STEP = int(2**DRAG_BITS * (math.sqrt(5) - 1) / 2) | 1
cdef uint64_t DITHER_MASK = 2**DRAG_BITS - 1
cdef int EXTRA_BITS = GRAVITY_EXTRA_BITS


@cython.final
cdef class Clock:
    """A kernel with `tick_and_draw` is left each step's last tick, to run as it draws.

    That cannot be seen from outside, as long as the pool is reached through `settled`.
    """

    cdef Pool pool
    cdef object kernel, tick_and_draw, random
    cdef readonly list emitters
    cdef tuple float_forces, pending
    cdef int64_t gravity_x, gravity_y
    cdef bint has_drag
    cdef uint64_t ticks
    cdef double remainder

    def __cinit__(self, Pool pool not None, kernel, physics, random):
        self.pool, self.kernel, self.random, self.emitters = pool, kernel, random, []
        self.tick_and_draw = getattr(kernel, "tick_and_draw", None)
        self.has_drag = physics.drag
        if physics.fixed:
            self.gravity_x, self.gravity_y = physics.gravity_x, physics.gravity_y
        else:
            self.float_forces = (physics.gravity_x, physics.gravity_y, 0)

    cpdef Pool settled(self):
        """The pool, with every tick that is due done."""
        if self.pending is not None:
            forces, self.pending = self.pending, None
            self.pool.bury(self.kernel.tick(forces), self.kernel)
        return self.pool

    def step(self, dt):
        cdef double seconds = dt if type(dt) is float else -1
        if not 0 <= seconds < INFINITY:
            seconds = arguments.number("dt", dt, 0)
        cdef double due = self.remainder + min(seconds, 1.0) * self.pool.tick_rate
        # 144 steps of 1/144 s must not fall short of a second.
        cdef int _, ticks = <int>(due + 1e-6)
        self.remainder = due - ticks
        for _ in range(ticks):
            PyErr_CheckSignals()
            self.settled()
            if self.emitters:
                self.run_emitters()
            if self.pool.live:
                self.pending = self.float_forces or self.fixed_forces()
            self.ticks += 1
        if self.tick_and_draw is None:
            self.settled()

    def draw(self, target, size, palette, double x, double y):
        cdef Canvas canvas = Canvas.__new__(Canvas, target, size, palette)
        cdef double reach = 2 * self.pool.range  # Any further, and there is equally nothing to see.
        cdef int left = <int>floor(min(max(x, -reach), reach)) + canvas.pixels.left
        cdef int top = <int>floor(min(max(y, -reach), reach)) + canvas.pixels.top
        try:
            if not (self.pool.live and canvas.pixels.width):
                self.settled()
            elif self.pending is None:
                self.kernel.draw(canvas, left, top)
            else:
                deaths = self.tick_and_draw(self.pending, canvas, left, top)
                self.pending = None
                self.pool.bury(deaths, self.kernel)
        finally:
            canvas.close()

    cdef tuple fixed_forces(self):
        """What rounding takes from one tick is given back in later ones."""
        return (
            diffused(self.gravity_x, self.ticks),
            diffused(self.gravity_y, self.ticks),
            self.ticks * DITHER_STEP & DITHER_MASK if self.has_drag else 0,
        )

    cdef run_emitters(self):
        for emitter in tuple(self.emitters):
            if emitter._stopped:
                self.emitters.remove(emitter)
                continue
            count = emitter._due(self.pool.tick_rate)
            if count:
                launch(
                    self.pool, self.kernel, self.random, count, emitter.position, emitter._extent,
                    emitter.speed, emitter.angle, emitter.life,
                )


cdef inline int64_t diffused(int64_t gravity, uint64_t tick) noexcept:
    cdef uint64_t one = 1ULL << EXTRA_BITS
    return (gravity + <int64_t>((<uint64_t>gravity * tick + one // 2) % one)) >> EXTRA_BITS

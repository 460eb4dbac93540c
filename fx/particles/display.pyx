"""Decides who draws the particles, and shows them the particles as they are now."""

import numpy as np

from fx.particles.looks.painter import Sprites

cimport cython
from libc.math cimport floor
from libc.stdint cimport int32_t, uint32_t

from fx.core.canvas cimport Canvas
from fx.particles.flight cimport whole_pixel
from fx.particles.physics cimport FIXED, FLOAT32, REACH, X, Y, number
from fx.particles.pool cimport Pool
from fx.particles.present cimport present, show_newborn
from fx.particles.simulation cimport Simulation

cdef enum:
    # In pixels. A view that is further out than these holds no part of any particle.
    MARGIN = 1_024
    FIRST_VIEW = -(REACH + 8_192 + MARGIN)
    LAST_VIEW = REACH + MARGIN
    NOWHERE = -(1 << 30)  # where a painter is told that the dead are


@cython.final
cdef class Display:
    cdef Simulation simulation
    cdef object palette
    cdef Pool newborn  # scratch: the nursery as of now, in the kernel's format

    def __cinit__(self, Simulation simulation not None, style):
        self.simulation = simulation
        self.set_style(style)

    @property
    def nbytes(self):
        return 0 if self.newborn is None else self.newborn.nbytes

    def set_style(self, style):
        self.palette, self.simulation.kernel.style = style.palette, style
        self.simulation.wardrobe.set_plain(style.palette, style.size, style.blend)

    def draw(self, target, size, double x, double y):
        cdef Simulation simulation = self.simulation
        cdef Canvas canvas = Canvas.__new__(Canvas, target, size, self.palette)
        cdef int left = view_edge(x, simulation.site.laws.origin[X]) + canvas.pixels.left
        cdef int top = view_edge(y, simulation.site.laws.origin[Y]) + canvas.pixels.top
        try:
            if not simulation.nursery.live:
                self.newborn = None
            if not (simulation.pool.live + simulation.nursery.live and canvas.pixels.width):
                simulation.settle()
            elif self.has_looks(canvas):
                simulation.wardrobe.draw(canvas, sprites(simulation, left, top))
            elif simulation.defers:
                self.tick_and_draw(canvas, left, top)
            elif simulation.now.phase:
                self.draw_instead(simulation.pool.like(present(simulation)), canvas, left, top)
            else:
                simulation.kernel.draw(canvas, left, top)
        finally:
            canvas.close()

    cdef bint has_looks(self, Canvas canvas) except -1:
        cdef Simulation simulation = self.simulation
        if simulation.pool.columns.look == NULL:
            return False
        if canvas.indexed:  # It refuses looks, but not because of those that have gone.
            simulation.settle()
            simulation.wardrobe.keep(simulation.looks_worn())
        return bool(simulation.wardrobe)

    cdef int tick_and_draw(self, Canvas canvas, int left, int top) except -1:
        cdef Simulation simulation = self.simulation
        cdef Py_ssize_t young = simulation.nursery.used
        if simulation.pool.live:
            deaths = simulation.kernel.tick_and_draw(
                simulation.pending, simulation.pending_count, canvas, left, top
            )
            simulation.pending = None
            simulation.pool.bury(deaths, simulation.kernel)
        if not simulation.nursery.live:
            return 0
        if self.newborn is None or not young <= self.newborn.slots <= 2 * simulation.nursery.slots:
            self.newborn = Pool(simulation.pool.code, False, simulation.nursery.slots)
        self.newborn.clear()
        show_newborn(simulation, self.newborn)
        return self.draw_instead(self.newborn, canvas, left, top)

    cdef int draw_instead(self, Pool shown, Canvas canvas, int left, int top) except -1:
        kernel = self.simulation.kernel
        kernel.pool = shown
        try:
            kernel.draw(canvas, left, top)
        finally:
            kernel.pool = self.simulation.pool
        return 0


cdef inline int view_edge(double offset, double origin) noexcept:
    return <int>min(max(floor(offset) - origin, <double>FIRST_VIEW), <double>LAST_VIEW)


cdef sprites(Simulation simulation, int left, int top):
    cdef Pool shown = present(simulation)
    cdef Py_ssize_t used = shown.used
    cdef int32_t[:, ::1] pixels = np.empty((2, used), np.int32)
    if shown.format == FIXED:
        locate(<int32_t>0, shown, left, top, pixels)
    elif shown.format == FLOAT32:
        locate(<float>0, shown, left, top, pixels)
    else:
        locate(<double>0, shown, left, top, pixels)
    looks, turns = shown.look[:used], shown.turn[:used]
    vx = vy = None
    if simulation.wardrobe.aligns:
        vx, vy = shown.vx[:used].astype(np.float32), shown.vy[:used].astype(np.float32)
    return Sprites(*pixels.base, ~shown.heat[:used], looks, turns, vx, vy)


cdef void locate(number _format, Pool shown, int left, int top, int32_t[:, ::1] pixels) noexcept:
    cdef const number *xs = <const number *>shown.columns.x
    cdef const number *ys = <const number *>shown.columns.y
    cdef const uint32_t *heats = shown.columns.heat
    cdef int32_t x, y, nowhere = NOWHERE
    cdef Py_ssize_t i
    for i in range(pixels.shape[1]):
        x, y = whole_pixel(xs[i], 1) - left, whole_pixel(ys[i], 1) - top
        pixels[0, i] = x if heats[i] else nowhere
        pixels[1, i] = y if heats[i] else nowhere

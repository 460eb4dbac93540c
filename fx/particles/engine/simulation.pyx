"""Turns a program's frames into launches, ticks and pictures, for every backend alike.

Compiled, because a small effect's whole frame takes a microsecond or two.
"""

from fx.core import arguments

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.math cimport INFINITY
from libc.stdint cimport uint64_t
from libc.string cimport memset

from fx.core.canvas cimport Canvas
from fx.particles.emitter cimport Emitter, Launcher
from fx.particles.engine.bounds cimport bounds_of, no_bounds
from fx.particles.engine.launch cimport Births, launch, add_from_arrays
from fx.particles.engine.random cimport Seed, scrambled
from fx.particles.engine.sprites cimport SpriteStage
from fx.particles.engine.stage cimport Stage
from fx.particles.engine.state cimport State, Time
from fx.particles.physics cimport Bounds
from fx.particles.pool cimport Pool

# Of a tick: 144 steps of 1/144 s must end on one, not just before or after it.
cdef double SNAP = 1e-6
cdef object check_offset = arguments.offset, check_zoom = arguments.zoom


@cython.final
cdef class Simulation:
    """Holds the emitters, the forces and the style, and applies them to the State."""

    cdef readonly State state
    cdef readonly SpriteStage sprites
    cdef readonly list emitters, forces
    cdef object _style, palette, require
    cdef tuple size
    cdef double residue  # of a tick: too little to show, but kept so that short steps add up
    cdef uint64_t key
    cdef Bounds streams  # where the emitters launch

    def __cinit__(self, State state not None, style, thread_limit, require, uint64_t key):
        """`require` raises unless the implementation has the features that it is given."""
        self.require, self.streams = require, no_bounds()
        self.state, self.key, self.emitters, self.forces = state, key, [], []
        self.sprites = SpriteStage(state.record.painter, thread_limit)
        self.style, self.size = style, state.settings.size

    @property
    def style(self):
        return self._style

    @style.setter
    def style(self, style):
        self.sprites.set_style(style)
        self._style, self.palette, self.state.kernel.style = style, style.palette, style

    def configure(self, settings):
        self.state.configure(settings)
        self.size = self.state.settings.size

    @property
    def nbytes(self):
        self.sprites.release_unused(self.state, True)
        return self.state.nbytes + self.sprites.nbytes + self._style.nbytes + self.palette.nbytes

    # Frames

    def step(self, dt):
        cdef double seconds = dt if type(dt) is float else -1
        if not 0 <= seconds < INFINITY:
            seconds = arguments.number("dt", dt, 0)
        cdef State state = self.state
        cdef double tick_rate = state.physics.constants.tick_rate, start = state.now.phase
        cdef double length = min(seconds, 1.0) * tick_rate, end = start + self.residue + length
        cdef int tick, ticks = <int>(end + SNAP)
        cdef Emitter emitter
        self.streams = no_bounds()
        for emitter in self.emitters:
            emitter.begin_step(state.now, tick_rate, &self.streams)
        state.begin_step(&self.streams)
        try:
            for tick in range(ticks):
                PyErr_CheckSignals()
                self.run_emitters(1, start - tick, length)
                state.tick([*self.forces, self.sprites] if self.sprites.updates else self.forces)
            end -= ticks
            state.set_phase(end if end > SNAP else 0)
            self.residue = end - state.now.phase
            if state.now.phase:
                self.run_emitters(end, start - ticks, length)
        finally:
            self.end_step()

    cdef int end_step(self) except -1:
        cdef Emitter emitter
        cdef bint any_stopped = False
        for emitter in self.emitters:
            emitter.stream.last_place = emitter.place
            emitter.listed = not emitter.stream.stopped
            any_stopped |= emitter.stream.stopped
        if any_stopped:
            self.emitters = [emitter for emitter in self.emitters if emitter.listed]
        if self.forces:
            self.forces = [force for force in self.forces if not (<Stage>force).stopped]
        return self.sprites.release_unused(self.state, False)

    def draw(self, target, offset, zoom):
        cdef double x, y, scale = check_zoom(zoom)
        x, y = check_offset(offset)
        style = self._style if scale == 1 else self._style.zoomed(scale)
        cdef Canvas canvas = Canvas.__new__(Canvas, target, self.size, self.palette)
        try:
            if self.state.has_none() or not canvas.pixels.width:
                pass
            elif self.sprites.draw(self.state, canvas, x, y, scale):
                pass
            elif scale == 1:
                self.state.draw(canvas, x, y)
            else:
                self.require(style.features())
                self.state.draw_zoomed(canvas, x, y, scale, style)
        finally:
            canvas.close()

    # Launches

    def emit(self, Py_ssize_t count, Launcher launcher not None, const double[:, ::1] places):
        """With `places`, launch `count` from each of them."""
        cdef Births births
        cdef Bounds bounds = no_bounds(), around
        cdef int axis
        check_rotation(launcher._look, launcher._rotation)
        self.prepare_look(launcher._look, launcher._rotation)
        memset(&births, 0, sizeof(births))
        births.place, births.epoch = launcher.place, self.state.now.phase or 1
        launcher.include_in(&bounds, launcher.place)
        if places is not None:
            births.places, births.per_place = &places[0, 0] if len(places) else NULL, count
            count, around = count * len(places), bounds_of(places)
            for axis in range(2):
                bounds.low[axis] += around.low[axis]
                bounds.high[axis] += around.high[axis]
        cdef Pool pool = self.state.reserve_burst(&count, &bounds)
        births.seed = self.next_seed()
        launch(pool, &self.state.physics.constants, &launcher.spray, &births, count)
        if launcher._look is not None:
            self.sprites.launch(pool, count, launcher._look, launcher._rotation, births.seed)
        return count

    def add(self, const double[:, :] positions, velocities, lives, look, tuple rotation):
        check_rotation(look, rotation)
        self.prepare_look(look, rotation)
        cdef Py_ssize_t count = len(positions)
        cdef Bounds bounds = bounds_of(positions)
        cdef Pool pool = self.state.reserve_burst(&count, &bounds)
        cdef Seed seed = self.next_seed()
        cdef double epoch = self.state.now.phase or 1
        positions = positions[:count]
        add_from_arrays(pool, &self.state.physics.constants, epoch, positions, velocities, lives)
        if look is not None:
            self.sprites.launch(pool, count, look, rotation, seed)
        return count

    def start(self, Emitter emitter not None):
        """Start an emitter, or start it again."""
        cdef Bounds streams = self.streams
        if emitter._rate:  # So that numbers which cannot reach it refuse it now.
            emitter.include_in(&streams, emitter.place)
            self.state.cover(&streams)
            self.streams = streams
        emitter.reset(self.next_seed())
        if not emitter.listed:
            self.emitters.append(emitter)
            emitter.listed = True

    cdef int prepare_look(self, look, tuple rotation) except -1:
        return 0 if look is None else self.sprites.prepare(self.state, look, rotation)

    cdef int run_emitters(self, double until, double step_start, double step_length) except -1:
        """Launch what is due up to the phase `until` of this tick. Times are in ticks."""
        cdef State state = self.state
        cdef Time time = Time(state.now.tick, until)
        cdef Emitter emitter
        cdef Births births
        cdef Pool pool
        cdef Py_ssize_t count
        if not self.emitters:
            return 0
        try:
            for emitter in self.emitters:
                count = emitter.take_births(time, state.physics.constants.tick_rate, &births)
                if not count:
                    continue
                emitter.trace_path(step_start, step_length, &births)
                self.prepare_look(emitter._look, emitter._rotation)
                pool = state.reserve_stream(&count)
                launch(pool, &state.physics.constants, &emitter.spray, &births, count)
                if emitter._look is not None:
                    self.sprites.launch(pool, count, emitter._look, emitter._rotation, births.seed)
        finally:
            state.merge_streams()
        return 0

    cpdef uint64_t next_key(self) noexcept:
        self.key += 1
        return scrambled(self.key)

    cdef Seed next_seed(self) noexcept:
        return Seed(self.next_key(), 0)

    # Copies

    def save(self):
        """Return all that changes as it runs, for `load`."""
        sources = self.residue, self.key, self.emitters[:], self.forces[:]
        return sources, self.sprites.save(), self.state.save()

    def load(self, sources, sprites, state):
        self.residue, self.key, self.emitters, self.forces = sources
        self.sprites.load(sprites)
        self.state.load(*state)


cdef int check_rotation(look, tuple rotation) except -1:
    """An emitter is not held to this, since it can be given a look later."""
    if look is None and rotation is not None:
        raise ValueError('rotation needs a look, such as fx.Look("square")')
    return 0

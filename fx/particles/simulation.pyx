"""Turns frames into launches and ticks, for every backend alike.

Compiled, because a small effect's whole frame takes a microsecond or two.
"""

import sys

import numpy as np

from fx.core import arguments
from fx.particles.rules import fine_bits
from fx.particles.storage import make_pool

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.math cimport INFINITY, copysign, fabs, fmod, rint
from libc.stdint cimport UINT32_MAX, uint32_t, uint64_t
from libc.string cimport memset

from fx.particles.emitter cimport Launcher
from fx.particles.fields cimport Field, apply_fields
from fx.particles.flight cimport fly_block
from fx.particles.launch cimport launch, place_given, scrambled
from fx.particles.physics cimport FLOAT64, LEASH, RANGE, X, Y
from fx.particles.pool cimport BLOCK, BORN, LOOK, STUCK, TURN, Columns, block_length, blocks_in

cdef enum:
    # How far within its leash the origin comes, so that it need not move again at once.
    LEASH_MARGIN = 1_024
    # Ticks between top-ups of the heat of particles that never die: too few to change a colour.
    REKINDLE_EVERY = 1 << 16
    NURSERY_SPARE = 4  # a nursery with this many times the room that it used gives it back

# Of a tick: 144 steps of 1/144 s must end on one, not just before or after it.
cdef double SNAP = 1e-6
cdef double GOLDEN_RATIO = (5**0.5 - 1) / 2


@cython.final
cdef class Simulation:
    """`pool` holds particles as of the last tick, and `nursery` those born since.

    A kernel that defers is left each step's last tick, to run as it draws. That cannot be seen from
    outside, as long as `settle` is called before the pool is read.
    """

    def __cinit__(self, record, rules, style, thread_limit, wardrobe, Py_ssize_t capacity, uint64_t key):
        code = record.code
        if code == "f" and record.refines and fine_bits(rules.tick_rate):
            code = "d"
        self.record, self.wardrobe, self.key = record, wardrobe, key
        self.emitters, self.fields, self.hits = [], [], Hits(thread_limit.most)
        self.pool, self.nursery = make_pool(record, code, capacity), Pool("d", True, sys.maxsize)
        self.nursery.require(BORN)
        self.define(rules, (0, 0))
        self.kernel = record.kernel(self.pool, self.physics, style, thread_limit)
        self.kernel.hits, self.defers = self.hits, self.kernel.defers

    def __len__(self):
        self.settle()
        return self.pool.live + self.nursery.live

    @property
    def nbytes(self):
        self.settle()
        if self.wardrobe:
            self.wardrobe.keep(self.looks_worn())
        parts = [self.pool, self.nursery, self.kernel, self.hits, self.wardrobe, self.rules.tiles]
        return sum([part.nbytes for part in parts if part is not None])

    # Time

    def step(self, dt):
        cdef double seconds = dt if type(dt) is float else -1
        if not 0 <= seconds < INFINITY:
            seconds = arguments.number("dt", dt, 0)
        cdef double length = min(seconds, 1.0) * self.site.tick_rate, start = self.now.phase
        cdef double end = start + self.residue + length
        cdef int tick, ticks = <int>(end + SNAP)
        cdef Emitter emitter
        cdef bint any_stopped = False
        self.settle()
        self.hits.begin_step()
        for emitter in self.emitters:
            emitter.begin_step(self.now, self.site.tick_rate)
        for tick in range(ticks):
            PyErr_CheckSignals()
            self.run_emitters(1, start - tick, length)
            self.tick()
        end -= ticks
        self.now.phase = end if end > SNAP else 0
        self.residue = end - self.now.phase
        self.physics.set_lead(self.now.phase)
        if self.now.phase:
            self.run_emitters(end, start - ticks, length)
        for emitter in self.emitters:
            emitter.stream.last_place = emitter.place
            any_stopped |= emitter.stream.stopped
        if any_stopped:
            self.emitters = [emitter for emitter in self.emitters if not emitter.stream.stopped]
        if self.fields:
            self.fields = [field for field in self.fields if not (<Field>field).stopped]
        self.tidy()

    cdef int tick(self) except -1:
        """The stages of a tick, in order. `Kernel.tick` has the order within its own."""
        self.settle()
        self.physics.centre_range(self.site.newest)
        if self.pool.live:
            if self.now.tick % REKINDLE_EVERY == REKINDLE_EVERY - 1:
                rekindle(self.pool)
            self.accelerate(self.pool, 1)
            if self.defers and self.nursery.used:
                # Making room may compact the pool, which must not happen once a tick is pending.
                self.pool.reserve(self.nursery.used, self.kernel)
            self.pending = self.physics.begin_tick(self.now.tick)
            self.pending_count = self.pool.used
            if not self.defers:
                self.settle()
        self.graduate()
        self.now = Time(self.now.tick + 1, 0)
        self.physics.set_lead(0)
        return 0

    cpdef settle(self):
        """Run the tick that is pending, if one is."""
        if self.pending is None:
            return
        forces, self.pending = self.pending, None
        if self.defers:
            deaths = self.kernel.tick_and_draw(forces, self.pending_count, None, 0, 0)
        else:
            deaths = self.kernel.tick(forces)
        self.pool.bury(deaths, self.kernel)

    cdef int accelerate(self, Pool pool, double until) except -1:
        if self.fields:
            plain = pool.plain()
            dither = fmod(self.now.tick * GOLDEN_RATIO, 1)
            apply_fields(self.fields, self.site.laws, self.site.tick_rate, plain, until, dither)
            pool.restore(plain)
        return 0

    cdef int graduate(self) except -1:
        """Give the newborn what is left of this tick, and move them to the pool."""
        cdef Pool nursery = self.nursery
        cdef Py_ssize_t i, nth, start, length, count = nursery.used
        cdef Columns young
        if count:
            if self.pending is None:
                count = self.pool.reserve(count, self.kernel)
            self.accelerate(nursery, 1)
        for nth in range(blocks_in(count)):
            start = nth * BLOCK
            young, length = nursery.columns_from(start), block_length(start, count)
            fly_block(self.site.laws, &young, length, 1, self.hits.lists)
            for i in range(length):
                young.cooling[i] = young.cooling[i] if young.heat[i] else 0
            self.pool.append(young, length, FLOAT64)
        nursery.clear()
        if nursery.slots > NURSERY_SPARE * (count + len(self.emitters)):
            nursery.resize(0)
        return 0

    # Launches

    def emit(self, Py_ssize_t count, Launcher launcher not None, look):
        cdef Births births
        cdef Pool pool = self.prepare_burst(&births, look)
        count = self.room_for(count)
        if not count:
            return 0
        births.place = launcher.place
        self.follow(launcher.place)
        count = pool.reserve(count, self.kernel if pool is self.pool else None)
        cdef Py_ssize_t before = pool.live
        launch(pool, &self.site, &launcher.spray, &births, count)
        return pool.live - before

    def add(self, const double[:, :] positions, velocities, lives, look):
        cdef Births births
        cdef Pool pool = self.prepare_burst(&births, look)
        cdef Py_ssize_t room = self.room_for(positions.shape[0])
        cdef double centre[2]
        if not room:
            return 0
        centre_of(positions, centre)
        self.follow(centre)
        room = pool.reserve(room, self.kernel if pool is self.pool else None)
        cdef Py_ssize_t before = pool.live
        place_given(pool, &self.site, &births, positions, velocities, lives, room)
        return pool.live - before

    cdef Pool prepare_burst(self, Births *births, look):
        """Set `births` for particles that are all born now, and return the pool that they go to."""
        self.settle()
        memset(births, 0, sizeof(Births))
        self.dress(births, look)
        births.key = self.next_key()
        # On a tick, they are as if born at the very end of the one before.
        births.epoch = self.now.phase or 1
        return self.nursery if self.now.phase else self.pool

    def start(self, Emitter emitter not None):
        emitter.stream.key = self.next_key()
        self.emitters.append(emitter)

    cdef int run_emitters(self, double until, double step_start, double step_length) except -1:
        """Launch what is due up to the share `until` of this tick. Times are in ticks."""
        cdef Pool nursery = self.nursery
        cdef Py_ssize_t count, first = nursery.used, room = -1, streams = 0
        cdef Emitter emitter
        cdef Births births
        cdef double reached[2]
        cdef int axis
        for emitter in self.emitters:
            count = emitter.take_births(Time(self.now.tick, until), self.site.tick_rate, &births)
            if not count:
                continue
            births.place = emitter.stream.last_place
            births.place_time = step_start
            for axis in range(2):
                births.pace[axis] = (emitter.place[axis] - births.place[axis]) / (step_length or 1)
                reached[axis] = births.place[axis] + births.pace[axis] * min(
                    until - step_start, step_length
                )
            self.dress(&births, emitter._look)
            emitter.look_index = births.look
            self.follow(reached)
            # Streams may each fill the room that there was at first: the earliest births keep it.
            if self.room_for(count) < count or room >= 0:
                self.settle()
                room = self.pool.capacity - self.pool.live - first
                count = max(min(count, room), 0)
            launch(nursery, &self.site, &emitter.spray, &births, nursery.reserve(count, None))
            streams += 1
        if streams > 1:
            sort_by_birth(nursery, first)
        if 0 <= room < nursery.used - first:
            nursery.used = first + room
            nursery.live = np.count_nonzero(nursery.cooling[: nursery.used])
        return 0

    cdef Py_ssize_t room_for(self, Py_ssize_t count) except -1:
        """How many of these fit, counting as alive those that a pending tick will find dead."""
        return max(min(count, self.pool.capacity - self.pool.live - self.nursery.used), 0)

    cdef uint64_t next_key(self) noexcept:
        self.key += 1
        return scrambled(self.key)

    cdef int follow(self, const double *newest) except -1:
        """Make this the newest launch, and keep the pool's origin near it."""
        cdef const double *origin = self.physics.laws.origin
        if max(fabs(newest[X] - origin[X]), fabs(newest[Y] - origin[Y])) > LEASH:
            self.settle()
            old, new = self.physics.origin, self.origin_near(newest[X], newest[Y])
            for pool in self.pool, self.nursery:
                move_origin(pool, self.physics.unit, old, new, (newest[X], newest[Y]))
            self.site.newest[X], self.site.newest[Y] = newest[X], newest[Y]
            self.define(self.rules, new)
            self.pool.bury(0, self.kernel)
        self.site.newest[X], self.site.newest[Y] = newest[X], newest[Y]
        return 0

    def origin_near(self, double x, double y):
        return origin_for(self.site.laws.origin[X], x), origin_for(self.site.laws.origin[Y], y)

    # Looks

    cdef int dress(self, Births *births, look) except -1:
        births.look, births.spins = 0, False
        if look is not None:
            births.look, births.spins = self.index_of(look), bool(look.spin)
        return 0

    def index_of(self, look):
        index = self.wardrobe.index(look, self.looks_worn)
        self.require(LOOK)
        self.require(TURN)
        return index

    def looks_worn(self):
        """The index of the look of every live particle and every stream."""
        cdef Pool pool
        worn = [np.array([(<Emitter>emitter).look_index for emitter in self.emitters], np.uint8)]
        for pool in self.pool, self.nursery:
            if pool.look is not None:
                worn.append(pool.look[: pool.used][pool.cooling[: pool.used] != 0])
        return np.concatenate(worn)

    cdef int tidy(self) except -1:
        """Let go of looks that nothing wears. Looking only after compactions keeps this cheap."""
        if self.compactions_seen != self.pool.compactions:
            self.compactions_seen = self.pool.compactions
            if self.wardrobe:
                self.wardrobe.keep(self.looks_worn())
        return 0

    # Settings and copies

    def set_rules(self, rules):
        self.settle()
        self.define(rules, self.physics.origin)

    cdef int define(self, rules, origin) except -1:
        cdef Physics physics = Physics(rules, self.pool.code, self.record.refines, origin)
        if physics.laws.sticks:
            self.require(STUCK)
        physics.centre_range(self.site.newest)
        physics.set_lead(self.now.phase)
        self.hits.set_physics(physics)
        self.rules, self.physics = rules, physics
        self.site.laws, self.site.tick_rate = &physics.laws, rules.tick_rate
        if self.kernel is not None:
            self.kernel.physics = physics
        return 0

    cdef int require(self, int column) except -1:
        self.pool.require(column)
        return self.nursery.require(column)

    def save(self):
        """All that changes as it runs, for `load`."""
        self.settle()
        return (
            (self.now, self.residue, self.key, self.site.newest, self.physics.origin),
            (self.emitters[:], self.fields[:]),
            (self.pool.save(), self.nursery.save(), self.hits.save()),
        )

    def load(self, clock, sources, particles):
        self.now, self.residue, self.key, newest, origin = clock
        self.site.newest[X], self.site.newest[Y] = newest
        self.emitters, self.fields = sources
        self.define(self.rules, origin)
        self.pool.load(particles[0])
        self.nursery.load(particles[1])
        self.hits.load(*particles[2])


cdef double origin_for(double origin, double newest) noexcept:
    """Only as near as needed, so that two streams far apart can both be on the leash."""
    if fabs(newest - origin) <= LEASH:
        return origin
    if fabs(newest - origin) > LEASH + RANGE:
        return rint(newest)
    return rint(newest - copysign(LEASH - LEASH_MARGIN, newest - origin))


cdef move_origin(Pool pool, unit, old, new, newest):
    """Those out of range of `newest` die."""
    cdef Pool plain = pool.plain()
    cdef Py_ssize_t used = plain.used
    places = np.stack([plain.x[:used], plain.y[:used]], axis=1) / <double>unit + old
    kept = (plain.cooling[:used] != 0) & (np.abs(places - np.rint(newest)) <= RANGE).all(axis=1)
    for column, before, after in zip((plain.x, plain.y), old, new):
        column[:used] = np.where(kept, column[:used].astype(float) + (before - after) * unit, 0)
    plain.heat[:used][~kept] = plain.cooling[:used][~kept] = 0
    plain.live = np.count_nonzero(kept)
    pool.restore(plain)


cdef rekindle(Pool pool):
    """The least cooling, 1, marks a life without end."""
    cdef Pool plain = pool.plain()
    plain.heat[: plain.used][plain.cooling[: plain.used] == 1] = <uint32_t>UINT32_MAX
    pool.restore(plain)


cdef sort_by_birth(Pool nursery, Py_ssize_t first):
    cdef const double *born = nursery.columns.born
    cdef Py_ssize_t i
    for i in range(first + 1, nursery.used):
        if born[i] < born[i - 1]:
            nursery.reorder(first, nursery.born[first : nursery.used].argsort(kind="stable"))
            break


cdef void centre_of(const double[:, :] positions, double *centre) noexcept:
    """The middle of these points if that has all in range, or else the last of them."""
    cdef Py_ssize_t i, last = positions.shape[0] - 1
    cdef double low, high
    cdef int axis
    for axis in range(2):
        low = high = positions[last, axis]
        for i in range(last):
            low, high = min(low, positions[i, axis]), max(high, positions[i, axis])
        centre[axis] = (low + high) / 2 if high - low <= 2 * RANGE else positions[last, axis]

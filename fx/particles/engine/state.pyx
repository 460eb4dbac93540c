"""The one owner of a system's particles."""

import sys

import numpy as np

from fx.core import arguments
from fx.particles.engine import arrays
from fx.particles.engine.storage import make_pool
from fx.particles.settings import fine_bits

cimport cython
from libc.math cimport floor
from libc.stdint cimport UINT32_MAX

from fx.particles.engine cimport edits, level, present
from fx.particles.engine.bounds cimport bounds_of, enlarge, is_empty, no_bounds, span
from fx.particles.engine.motion cimport advance_newborn
from fx.particles.engine.stage cimport Stage
from fx.particles.physics cimport FLOAT64, RANGE, REACH, X, Y, Constants
from fx.particles.pool cimport BLOCK, BORN, STUCK, Columns, block_length, blocks_in

cdef enum:
    # Ticks between top-ups of the heat of particles that never die: too few to change a colour.
    TOP_UP_EVERY = 1 << 16
    NARROW_EVERY = 64  # ticks between tries to go back from float64
    NEWBORN_SPARE = 4  # With this many times the room that it used, `newborn` gives it back.
    # In pixels. A view that is further than these beyond the pool's reach shows no particle.
    BEFORE_REACH = 8_192 + 1_024
    AFTER_REACH = 1_024


@cython.final
cdef class State:
    """Whoever asks it for particles gets them up to date. It alone knows what is pending:

    - `pool` holds the particles as of the last tick, in the layout that the kernel wants.
    - `newborn` holds those born since, until the next tick moves them to the pool.
    - A kernel that defers is left each step's last tick, to run as it draws.

    Each change is made in compiled code, which Ctrl-C cannot stop halfway.
    """

    def __cinit__(self, record, settings, style, thread_limit, Py_ssize_t capacity, bint automatic):
        cdef bint has_float64 = record.refines and record.code == "f"
        self.record, self.may_widen = record, automatic or has_float64
        self.usual_code = "d" if has_float64 and fine_bits(settings.tick_rate) else record.code
        self.pool = make_pool(record, self.usual_code, capacity)
        self.newborn = Pool("d", True, sys.maxsize)
        self.newborn.require(BORN)
        self.events = Events(thread_limit.most)
        self.launches = self.planned = no_bounds()
        self.install(settings, Physics(settings, self.usual_code, record.refines, (0, 0)))
        self.kernel = record.kernel(self.pool, self.physics, style, thread_limit)
        self.kernel.events = self.events
        self.extrapolates, self.defers = self.kernel.extrapolates, self.kernel.defers

    cdef int finish_pending(self) except -1:
        if self.pending is not None:
            forces, self.pending = self.pending, None
            deaths = self.kernel.tick_and_draw(forces, self.pending_count, None, 0, 0)
            self.pool.count_deaths(deaths, self.kernel)
        return 0

    # Reading

    def __len__(self):
        self.finish_pending()
        return self.pool.live + self.newborn.live

    @property
    def capacity(self):
        return self.pool.capacity

    @property
    def widened(self):
        """Whether the level is too wide for the usual number format."""
        return self.pool.code != self.usual_code

    @property
    def nbytes(self):
        self.finish_pending()
        parts = self.pool, self.newborn, self.newborn_shown, self.kernel, self.events
        return sum([part.nbytes for part in (*parts, self.settings.tiles) if part is not None])

    def step_events(self):
        self.finish_pending()
        return self.events

    def positions(self):
        cdef Cursor cursor
        _keep = self.read(&cursor)
        return present.pairs(&cursor, present.read_positions)

    def velocities(self):
        cdef Cursor cursor
        _keep = self.read(&cursor)
        return present.pairs(&cursor, present.read_velocities)

    def ages(self):
        cdef Cursor cursor
        _keep = self.read(&cursor)
        return present.ages(&cursor)

    cdef Pool read(self, Cursor *cursor):
        """Start a cursor. Keep what this returns, and change nothing, for as long as it is used."""
        self.finish_pending()
        cdef Pool columns = self.pool.as_columns()
        present.begin(cursor, &self.physics.constants, columns, self.newborn)
        return columns

    cdef bint has_none(self) noexcept:
        """It may be false for particles that a pending tick will find dead."""
        return not (self.pool.live or self.newborn.live)

    cdef Py_ssize_t compactions(self) noexcept:
        """A count that changes whenever dead particles have been cleared away."""
        return self.pool.compactions

    # Time

    cdef int begin_step(self, const Bounds *streams) except -1:
        """`streams` holds every place where the emitters may launch during the step."""
        self.cover(streams)
        self.events.begin_step()
        return 0

    cdef int tick(self, list stages) except -1:
        """Run the stages and then the kernel, and move the newborn to the pool."""
        cdef Pool columns
        cdef Stage stage
        self.finish_pending()
        if not level.holds(&self.physics.constants, &self.launches, RANGE + 1) or (
            self.now.tick % NARROW_EVERY == 0 and self.widened
        ):
            self.fit()
        cdef bint tops_up = self.now.tick % TOP_UP_EVERY == TOP_UP_EVERY - 1
        if self.pool.live and (stages or tops_up):
            columns = self.pool.as_columns()
            if tops_up:
                top_up_endless(columns)
            entering = self.find_entering(columns)
            for stage in stages:
                stage.update(columns, &self.physics.constants, self.now.tick)
            edits.keep_in_front(columns, &self.physics.constants, entering)
            self.pool.store_columns(columns)
        forces = self.physics.begin_tick(self.now.tick)
        try:
            if self.pool.live and self.defers:
                # Making room may compact the pool, which must not happen once a tick is pending.
                self.pool.reserve(self.newborn.used, self.kernel)
                self.pending, self.pending_count = forces, self.pool.used
            elif self.pool.live:
                self.pool.count_deaths(self.kernel.tick(forces), self.kernel)
        except BaseException:
            self.pool.recount()  # A kernel in Python was stopped halfway.
            raise
        finally:
            self.admit_newborn(stages)
        return 0

    cdef int admit_newborn(self, list stages) except -1:
        """Give them what is left of this tick, and end it."""
        cdef const Constants *c = &self.physics.constants
        cdef Pool newborn = self.newborn
        cdef Py_ssize_t nth, length, count = newborn.used
        cdef Columns block
        cdef Stage stage
        try:
            if count:
                if self.pending is None:
                    count = self.pool.reserve(count, self.kernel)
                for stage in stages:
                    stage.update(newborn, c, self.now.tick)
            for nth in range(blocks_in(count)):
                block, length = newborn.columns_from(nth * BLOCK), block_length(nth * BLOCK, count)
                advance_newborn(c, &block, length, 1, self.events.lists)
                self.pool.append(block, length, FLOAT64)
        finally:
            self.ordered, self.starts_behind = newborn.clear(), False
            self.now.tick += 1
            self.set_phase(0)
        if newborn.slots > NEWBORN_SPARE * count + (BLOCK if self.pool.live else 0):
            newborn.resize(0)
            self.newborn_shown = None
        return 0

    cdef void set_phase(self, double phase) noexcept:
        self.now.phase = phase
        self.physics.set_phase(phase)

    # Launching

    cdef int require(self, int column) except -1:
        """Give every particle an optional column, which starts as zeros."""
        self.pool.require(column)
        return self.newborn.require(column)

    cdef Pool reserve_burst(self, Py_ssize_t *count, const Bounds *places):
        """Return the pool to append a burst to, and lower `count` to what there is room for."""
        self.finish_pending()
        count[0] = max(min(count[0], self.pool.capacity - self.pool.live - self.newborn.used), 0)
        if count[0]:
            self.cover(places)
        if not self.now.phase:  # They are as if born at the very end of the tick before.
            count[0] = self.pool.reserve(count[0], self.kernel)
            return self.pool
        self.newborn.reserve(count[0], None)
        self.ordered = self.newborn.used + count[0]
        return self.newborn

    cdef Pool reserve_stream(self, Py_ssize_t *count):
        """As `reserve_burst`. Each stream may fill all the room, until `merge_streams`."""
        if count[0] > self.pool.capacity - self.pool.live - self.ordered:
            self.finish_pending()
            count[0] = max(min(count[0], self.pool.capacity - self.pool.live - self.ordered), 0)
        if self.newborn.used + count[0] > self.newborn.slots:
            self.newborn.resize(self.newborn.used + self.newborn.used // 4 + count[0])
        return self.newborn

    cdef int merge_streams(self) except -1:
        """Put the streams' births in order of time, and keep the earliest that fit."""
        cdef Pool newborn = self.newborn
        cdef Py_ssize_t i, first = self.ordered
        for i in range(first + 1, newborn.used):
            if newborn.columns.born[i] < newborn.columns.born[i - 1]:
                newborn.reorder(first, newborn.born[first : newborn.used].argsort(kind="stable"))
                break
        if newborn.used > self.pool.capacity - self.pool.live:
            self.finish_pending()
            newborn.used = max(min(newborn.used, self.pool.capacity - self.pool.live), first)
            newborn.recount()
        self.ordered = newborn.used
        return 0

    # Drawing

    cdef int draw(self, Canvas canvas, double x, double y) except -1:
        """Have the kernel draw squares, with the point (x, y) at the frame's corner."""
        cdef const Constants *c = &self.physics.constants
        cdef int left = view_edge(c, X, x) + canvas.pixels.left
        cdef int top = view_edge(c, Y, y) + canvas.pixels.top
        cdef Cursor cursor
        cdef Pool shown, columns
        if not (self.now.phase or self.newborn.used or self.extrapolates):
            self.kernel.draw(canvas, left, top)
            return 0
        if self.extrapolates:
            if self.pool.live:
                forces, self.pending = self.pending, None
                deaths = self.kernel.tick_and_draw(forces, self.pending_count, canvas, left, top)
                self.pool.count_deaths(deaths, self.kernel)
            if not self.newborn.live:
                return 0
            if self.newborn_shown is None or self.newborn_shown.slots < self.newborn.used:
                self.newborn_shown = Pool(self.pool.code, False, self.newborn.slots)
        columns = self.read(&cursor)
        if self.extrapolates:
            shown = self.newborn_shown
            shown.clear()
            present.skip_to_newborn(&cursor)
        else:
            shown = columns.blank(cursor.slots, columns.code)
        present.snapshot(&cursor, shown)
        return self.draw_instead(shown, canvas, left, top)

    cdef int draw_zoomed(self, Canvas canvas, double x, double y, double zoom, style) except -1:
        """As `draw`, with the squares of `style`."""
        cdef Cursor cursor
        cdef Pool columns = self.read(&cursor), shown = columns.blank(cursor.slots, columns.code)
        present.zoomed_snapshot(&cursor, shown, zoom, floor(x * zoom), floor(y * zoom))
        usual, self.kernel.style = self.kernel.style, style
        try:
            return self.draw_instead(shown, canvas, canvas.pixels.left, canvas.pixels.top)
        finally:
            self.kernel.style = usual

    cdef int draw_instead(self, Pool shown, Canvas canvas, int left, int top) except -1:
        self.kernel.pool = self.pool.in_own_layout(shown)
        try:
            self.kernel.draw(canvas, left, top)
        finally:
            self.kernel.pool = self.pool
        return 0

    # Edits

    def set_velocities(self, velocities):
        cdef const Constants *c = &self.physics.constants
        cdef double fastest = c.max_speed / c.speed_unit * c.tick_rate
        cdef const double[:, :] values = arrays.pairs("velocities", velocities, len(self), fastest)
        cdef Cursor cursor
        cdef Pool columns = self.read(&cursor)
        if len(values):
            self.starts_behind |= edits.assign(&cursor, values, True, &self.events.early)
            self.pool.store_columns(columns)

    def set_positions(self, positions):
        places = arrays.pairs("positions", positions, len(self), arguments.MAX_COORDINATE)
        places = np.broadcast_to(places, (len(self), 2))
        cdef Bounds every = bounds_of(places)
        cdef Bounds moved = bounds_of(places[np.not_equal(places, self.positions()).any(axis=1)])
        if is_empty(&moved):
            return
        cdef bint reached = level.holds(&self.physics.constants, &every, 1)
        cdef bint narrow = max(span(&every, X), span(&every, Y)) <= 2 * RANGE
        if not reached:
            if not (narrow or self.may_widen):
                refuse_level(self.record.name, &every)
            self.convert("d", (0, 0))  # It holds both the old places and the new.
        cdef Cursor cursor
        cdef Pool columns = self.read(&cursor)
        self.starts_behind |= edits.assign(&cursor, places, False, &self.events.early)
        self.pool.store_columns(columns)
        if not reached and narrow:
            self.convert(self.usual_code, level.centre_of(&every))
        enlarge(&self.launches, &moved)
        self.physics.set_range(&self.launches)

    def kill(self, mask):
        """`mask` has a bool for each live particle."""
        cdef Cursor cursor
        cdef Pool columns = self.read(&cursor)
        edits.kill(&cursor, mask.view(np.uint8))
        self.finish_edit(columns)

    def clear(self):
        self.finish_pending()
        self.pool.clear()
        self.newborn.clear()
        self.finish_edit(self.pool.as_columns())

    cdef list find_entering(self, Pool columns):
        """The particles that a change of forces could turn back through a surface."""
        cdef Cursor cursor
        if not self.starts_behind:
            return []
        present.begin(&cursor, &self.physics.constants, columns, self.newborn)
        return edits.find_entering(&cursor)

    cdef int finish_edit(self, Pool columns) except -1:
        """Store particles among which some have been killed."""
        columns.recount()
        self.pool.store_columns(columns)
        self.newborn.recount()
        self.newborn.count_deaths(0, None)
        self.ordered = self.newborn.used
        return self.pool.count_deaths(0, self.kernel)

    def configure(self, settings):
        """Change settings. Moving walls push particles, and those that lose their support fall."""
        if settings == self.settings:
            return
        cdef Physics physics = Physics(
            settings, self.pool.code, self.record.refines, self.physics.origin
        )
        physics.set_phase(self.now.phase)
        cdef Bounds walls = physics.constants.walls
        cdef bint pushing = False
        for axis in range(2):
            old, new = self.settings.walls_along(axis), settings.walls_along(axis)
            if old[0] is None:  # A new surface stops only what crosses it.
                walls.low[axis] = self.physics.constants.walls.low[axis]
            if old[1] is None:
                walls.high[axis] = self.physics.constants.walls.high[axis]
            pushing |= old[1] is not None and new[1] is not None and new[1] < old[1]
        cdef Cursor cursor
        cdef Pool columns = self.read(&cursor)
        edits.keep_in_front(columns, &physics.constants, self.find_entering(columns))
        if pushing:
            edits.carry(&cursor, &walls)
        if columns.columns.stuck != NULL:
            present.begin(&cursor, &self.physics.constants, columns, self.newborn)
            edits.release_unsupported(&cursor, &physics.constants)
        if pushing or self.starts_behind or columns.columns.stuck != NULL:
            self.pool.store_columns(columns)
        self.install(settings, physics)

    cdef int install(self, settings, Physics physics) except -1:
        if physics.constants.sticks:
            self.require(STUCK)
        physics.set_phase(self.now.phase)
        physics.set_range(&self.launches)
        self.settings, self.physics, self.events.physics = settings, physics, physics
        if self.kernel is not None:
            self.kernel.pool, self.kernel.physics = self.pool, physics
        return 0

    # The width of the level: see level.pyx

    cdef int cover(self, const Bounds *places) except -1:
        """Get ready for launches anywhere in `places`."""
        self.finish_pending()
        cdef Bounds before = self.launches
        self.planned = places[0]
        if is_empty(places):
            return 0
        if self.has_none():
            self.launches = no_bounds()
        enlarge(&self.launches, places)
        if not level.holds(&self.physics.constants, places, 1):
            try:
                self.fit()
            except ValueError:
                self.launches, self.planned = before, no_bounds()
                raise
        self.physics.set_range(&self.launches)
        return 0

    cdef int fit(self) except -1:
        """Choose an origin and a number format that hold the particles for another tick."""
        if self.has_none():
            self.launches = self.planned
        if is_empty(&self.launches):
            return self.convert(self.usual_code, (0, 0)) if self.widened else 0
        cdef const Constants *c = &self.physics.constants
        cdef Bounds needed = level.to_hold(
            c, self.pool.as_columns(), self.newborn, &self.launches, &self.planned
        )
        if self.widened or not level.holds(c, &needed, 0):
            origin = level.centre_of(&needed)
            if origin is not None:
                self.convert(self.usual_code, origin)
            elif not self.may_widen:
                refuse_level(self.record.name, &needed)
            elif not self.widened:
                self.convert("d", (0, 0))
        self.physics.set_range(&self.launches)
        return 0

    cdef int convert(self, str code, origin) except -1:
        cdef Physics physics = Physics(self.settings, code, self.record.refines, origin)
        cdef const Constants *old = &self.physics.constants
        columns = level.converted(self.pool, old, &physics.constants, code)
        young = level.converted(self.newborn, old, &physics.constants, "d")
        cdef Pool pool = self.pool
        if code != pool.code:
            pool = make_pool(self.record, code, pool.capacity)
        pool.load(columns)
        self.newborn.load(young)
        self.pool, self.newborn_shown, self.ordered = pool, None, self.newborn.used
        return self.install(self.settings, physics)

    # Copies

    def save(self):
        """Return all that changes as it runs, for `load`."""
        self.finish_pending()
        frame = self.now, self.launches, self.starts_behind, self.pool.code, self.physics.origin
        return frame, self.pool.save(), self.newborn.save(), self.events.save()

    def load(self, frame, pool, newborn, events):
        self.now, self.launches, self.starts_behind, code, origin = frame
        self.convert(code, origin)
        self.pool.load(pool)
        self.newborn.load(newborn)
        self.ordered = self.newborn.used
        self.events.load(*events)


cdef refuse_level(name, const Bounds *bounds):
    raise ValueError(
        f"{name} cannot span the {max(span(bounds, X), span(bounds, Y)):,.0f} px that these "
        'particles may fly over; choose impl="auto", which can'
    )


cdef inline int view_edge(const Constants *c, int axis, double offset) noexcept:
    cdef double reach = 2.1e9 if c.format == FLOAT64 else REACH
    return <int>min(max(floor(offset) - c.origin[axis], -reach - BEFORE_REACH), reach + AFTER_REACH)


cdef void top_up_endless(Pool pool) noexcept:
    """The least cooling, 1, marks a life without end."""
    cdef Py_ssize_t i
    for i in range(pool.used):
        if pool.columns.cooling[i] == 1:
            pool.columns.heat[i] = UINT32_MAX

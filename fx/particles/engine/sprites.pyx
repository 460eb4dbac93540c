"""The engine's side of looks: their columns, and what happens to them at launch, tick and draw."""

cimport cython
from libc.math cimport floor, fmod
from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t, uint32_t
from libc.string cimport memcpy, memset

from fx.particles.engine.angles cimport spun, update_headings
from fx.particles.engine.collisions cimport clamped
from fx.particles.engine.present cimport Cursor, advance, read_positions, read_velocities
from fx.particles.engine.random cimport FIRST_OF_SPRITES, random_shares
from fx.particles.looks.choosing cimport LARGEST_SIDE
from fx.particles.looks.table cimport NOWHERE, PLAIN, Batch
from fx.particles.looks.timeline cimport Appearance
from fx.particles.physics cimport AGEING_BITS, FIXED, FLOAT32, Constants, X, Y
from fx.particles.pool cimport BLOCK, Columns, block_length, blocks_in, declare_column, pointers

# A system has only the columns that its looks need.
cdef int LOOK = declare_column("look", "B")
cdef int LOOK_HIGH = declare_column("look_high", "H")  # the rest of a number that is over 255
cdef int START = declare_column("start_angle", "H")
cdef int HEADING = declare_column("heading", "H")  # as of the last tick at which it was moving
# How far along its look's range, in 255ths.
cdef int SPIN = declare_column("spin", "B")
cdef int SCALE = declare_column("scale", "B")

cdef enum:  # the random quantities
    WHICH_LOOK = FIRST_OF_SPRITES
    START_SHARE = FIRST_OF_SPRITES + 1
    SPIN_SHARE = FIRST_OF_SPRITES + 2
    SCALE_SHARE = FIRST_OF_SPRITES + 3

# In px/s. Below this a particle has stopped, and what is left of its direction is mostly rounding.
cdef double SLOWEST = 1


@cython.final
cdef class SpriteStage(Stage):
    """`look` is a Look or a tuple of them, and `rotation` a range in degrees or None."""

    def __init__(self, make_painter, thread_limit):
        self.make_painter, self.thread_limit, self.looks = make_painter, thread_limit, LookTable()

    @property
    def nbytes(self):
        return self.looks.nbytes + (self.painter.nbytes if self.painter else 0)

    def set_style(self, style):
        self.style = style

    def save(self):
        return self.looks.looks[:], self.updates

    def load(self, saved):
        self.looks, self.updates = LookTable(saved[0]), saved[1]

    cdef int prepare(self, State state, look, tuple rotation) except -1:
        """Give the looks numbers, and the particles the columns that they will need."""
        cdef const Appearance *appearance
        cdef Py_ssize_t number
        if self.looks.is_crowded():
            self.release_unused(state, True)
        state.require(LOOK)
        for each in look if type(look) is tuple else (look,):
            number = self.looks.number_of(each)
            appearance = self.looks.appearances[number]
            if number > 255:
                state.require(LOOK_HIGH)
            if appearance.spins or rotation is not None and appearance.detail:
                state.require(START)
            if appearance.aligns:
                state.require(HEADING)
            if appearance.spin_step:
                state.require(SPIN)
            if appearance.scale_step:
                state.require(SCALE)
            self.updates |= appearance.spins or appearance.aligns
        return 0

    cdef int launch(self, Pool pool, Py_ssize_t count, look, tuple rotation, Seed seed) except -1:
        """Fill the columns of the last `count` particles, which start as zeros."""
        cdef uint32_t numbers[BLOCK]
        cdef Columns block
        cdef Py_ssize_t nth, length
        for nth in range(blocks_in(count)):
            block = pool.columns_from(pool.used - count + nth * BLOCK)
            length = block_length(nth * BLOCK, count)
            pick_looks(self.looks, look, seed, length, numbers)
            write_numbers(&block, length, numbers)
            if column(&block, START) != NULL:
                start_angles(self.looks, numbers, rotation, seed, length, &block)
            if column(&block, HEADING) != NULL:
                remember_headings(pool, &block, length, 0)
            random_bytes(seed, SPIN_SHARE, length, <uint8_t *>column(&block, SPIN))
            random_bytes(seed, SCALE_SHARE, length, <uint8_t *>column(&block, SCALE))
            seed.serial += BLOCK
        return 0

    cdef int update(self, Pool pool, const Constants *c, int64_t tick) except -1:
        """Have each sprite that stops keep its last angle."""
        cdef Columns *columns = &pool.columns
        cdef Columns block
        cdef Py_ssize_t nth
        if column(columns, HEADING) != NULL:
            remember_headings(pool, columns, pool.used, SLOWEST * c.speed_unit / c.tick_rate)
        if column(columns, START) != NULL and columns.stuck != NULL:
            for nth in range(blocks_in(pool.used)):
                block = pool.columns_from(nth * BLOCK)
                undo_spin_of_stuck(self.looks, &block, block_length(nth * BLOCK, pool.used))
        return 0

    cdef int release_unused(self, State state, bint at_once) except -1:
        """Let go of the looks that no live particle has.

        Unless `at_once`, it looks only after a compaction, which keeps it cheap.
        """
        if not (at_once or self.compactions_seen != state.compactions()):
            return 0
        self.compactions_seen = state.compactions()
        if self.looks.numbers:
            in_use = bytearray(len(self.looks.looks))
            mark_looks(state, in_use, len(self.looks.numbers))
            self.looks.keep(in_use)
            if not self.looks.numbers:
                self.looks, self.painter, self.paint, self.reader = LookTable(), None, None, None
                self.updates = False
        return 0

    cdef bint draw(self, State state, Canvas canvas, double x, double y, double zoom) except -1:
        """Draw every particle if any has a look. Return whether it did."""
        # Looks that have gone are no reason to refuse.
        if canvas.indexed or self.looks.largest * zoom > LARGEST_SIDE:
            self.release_unused(state, True)
        if not self.looks.numbers:
            return False
        if canvas.indexed:
            raise ValueError("target must have colour channels: looks have no 8-bit form")
        if self.looks.largest * zoom > LARGEST_SIDE:
            raise ValueError(
                f"zoom makes a sprite {self.looks.largest * zoom:,.0f} px across: "
                f"the most is {<int>LARGEST_SIDE:,}"
            )
        if self.painter is None:
            self.painter, self.reader = self.make_painter(self.thread_limit), Reader()
            self.paint = self.painter.draw
        self.looks.show_plain(self.style, canvas.pixels.opaque != 0)
        cdef Reader reader = <Reader>self.reader
        cdef Cursor cursor
        cdef Pool pool = state.read(&cursor)
        reader.looks, reader.count, reader.zoom = self.looks, cursor.slots, zoom
        cdef Columns *columns = &pool.columns
        reader.turned = column(columns, START) != NULL or column(columns, HEADING) != NULL
        reader.scaled = column(columns, SCALE) != NULL
        reader.left, reader.exact_zoom = floor(x * zoom) + canvas.pixels.left, zoom
        reader.top, reader.cursor = floor(y * zoom) + canvas.pixels.top, &cursor
        try:
            self.paint(canvas, reader)
        finally:
            reader.cursor = NULL
        return True


@cython.final
cdef class Reader(Sprites):
    cdef Cursor *cursor
    cdef double left, top, exact_zoom

    cdef bint read(self, Batch *batch) noexcept:
        if self.cursor == NULL or not advance(self.cursor):
            self.cursor = NULL
            return False
        cdef Columns *now = &self.cursor.now
        batch.count = self.cursor.count
        self.read_pixels(batch)
        read_numbers(now, batch.count, batch.look)
        read_ages(now, batch)
        if self.turned:
            self.read_angles(batch)
        if self.scaled:
            memcpy(batch.scale, column(now, SCALE), batch.count)
        return True

    cdef void read_pixels(self, Batch *batch) noexcept:
        cdef const Cursor *cursor = self.cursor
        cdef double xs[BLOCK]
        cdef double ys[BLOCK]
        cdef double zoom = self.exact_zoom
        cdef const double *origin = &cursor.c.origin[0]
        if cursor.c.format == FIXED and zoom == 1:
            whole_pixels(<int32_t *>cursor.now.x, self.left - origin[X], batch.count, batch.x)
            whole_pixels(<int32_t *>cursor.now.y, self.top - origin[Y], batch.count, batch.y)
        else:
            read_positions(cursor, xs, ys)
            zoomed_pixels(xs, zoom, self.left, batch.count, batch.x)
            zoomed_pixels(ys, zoom, self.top, batch.count, batch.y)

    cdef void read_angles(self, Batch *batch) noexcept:
        cdef Columns *now = &self.cursor.now
        cdef const Appearance **looks = self.looks.appearances
        cdef const uint16_t *starts = <uint16_t *>column(now, START)
        cdef const uint8_t *spins = <uint8_t *>column(now, SPIN)
        cdef const uint32_t *last_heat = self.cursor.stored.heat
        cdef uint16_t headings[BLOCK]
        cdef double vx[BLOCK]
        cdef double vy[BLOCK]
        cdef uint32_t heat
        cdef uint8_t share
        cdef Py_ssize_t i
        memset(batch.angle, 0, 2 * batch.count)
        if starts != NULL:
            for i in range(batch.count):
                heat = last_heat[i] if now.stuck != NULL and now.stuck[i] else now.heat[i]
                share = spins[i] if spins else 0
                batch.angle[i] = starts[i] + spun(looks[batch.look[i]], share, heat)
        if column(now, HEADING) != NULL:
            memcpy(headings, column(now, HEADING), 2 * batch.count)
            read_velocities(self.cursor, vx, vy)
            update_headings(&vx[0], &vy[0], batch.count, SLOWEST, headings)
            for i in range(batch.count):
                batch.angle[i] += headings[i] * looks[batch.look[i]].aligns


cdef inline void *column(Columns *columns, int number) noexcept:
    return pointers(columns)[number]


# At launch

cdef int pick_looks(
    LookTable table, look, Seed seed, Py_ssize_t count, uint32_t *numbers
) except -1:
    cdef float shares[BLOCK]
    cdef Py_ssize_t i, number
    if type(look) is tuple:
        random_shares(seed, WHICH_LOOK, count, shares)
        for i in range(count):
            numbers[i] = table.number_of((<tuple>look)[<Py_ssize_t>(<double>shares[i] * len(look))])
    else:
        number = table.number_of(look)
        for i in range(count):
            numbers[i] = number
    return 0


cdef void write_numbers(Columns *block, Py_ssize_t count, const uint32_t *numbers) noexcept:
    cdef uint8_t *low = <uint8_t *>column(block, LOOK)
    cdef uint16_t *high = <uint16_t *>column(block, LOOK_HIGH)
    cdef Py_ssize_t i
    for i in range(count):
        low[i] = numbers[i]
    for i in range(count if high else 0):
        high[i] = numbers[i] >> 8


cdef int start_angles(
    LookTable table, const uint32_t *numbers, tuple rotation, Seed seed, Py_ssize_t count,
    Columns *block,
) except -1:
    """With no `rotation`, a look that spins and does not align starts at a random angle."""
    cdef uint16_t *starts = <uint16_t *>column(block, START)
    cdef const Appearance *look
    cdef float shares[BLOCK]
    cdef double low = 0, high = 0
    cdef Py_ssize_t i
    if rotation is not None:
        low, high = rotation
    cdef double first = fmod(low, 360) / 360, width = (high - low) / 360, circles
    random_shares(seed, START_SHARE, count, shares)
    for i in range(count):
        look = table.appearances[numbers[i]]
        if rotation is not None and look.detail:
            circles = first + shares[i] * width
            starts[i] = <int32_t>((circles - floor(circles)) * 65536 + 0.5)
        elif look.spins and not look.aligns:
            starts[i] = <int32_t>(shares[i] * 65536) & look.start_mask
    return 0


cdef void random_bytes(Seed seed, int quantity, Py_ssize_t count, uint8_t *values) noexcept:
    cdef float shares[BLOCK]
    cdef Py_ssize_t i
    if values != NULL:
        random_shares(seed, quantity, count, shares)
        for i in range(count):
            values[i] = <int32_t>(shares[i] * 256)


# At each tick

cdef void remember_headings(Pool pool, Columns *block, Py_ssize_t count, float slowest) noexcept:
    cdef uint16_t *headings = <uint16_t *>column(block, HEADING)
    if pool.format == FIXED:
        update_headings(<int32_t *>block.vx, <int32_t *>block.vy, count, slowest, headings)
    elif pool.format == FLOAT32:
        update_headings(<float *>block.vx, <float *>block.vy, count, slowest, headings)
    else:
        update_headings(<double *>block.vx, <double *>block.vy, count, slowest, headings)


cdef void undo_spin_of_stuck(LookTable table, Columns *block, Py_ssize_t count) noexcept:
    """Turn each one's start back by exactly as much as the coming tick will spin it."""
    cdef uint16_t *starts = <uint16_t *>column(block, START)
    cdef const uint8_t *spins = <uint8_t *>column(block, SPIN)
    cdef const Appearance *look
    cdef uint32_t numbers[BLOCK]
    cdef uint32_t heat
    cdef uint8_t share
    cdef Py_ssize_t i
    read_numbers(block, count, numbers)
    for i in range(count):
        if block.stuck[i] and numbers[i] != PLAIN:
            look, heat = table.appearances[numbers[i]], block.heat[i]
            share = spins[i] if spins else 0
            starts[i] -= spun(look, share, heat - block.cooling[i]) - spun(look, share, heat)


cdef void read_numbers(Columns *block, Py_ssize_t count, uint32_t *numbers) noexcept:
    """The dead are given PLAIN, since their looks may have gone."""
    cdef const uint8_t *low = <uint8_t *>column(block, LOOK)
    cdef const uint16_t *high = <uint16_t *>column(block, LOOK_HIGH)
    cdef const uint32_t *cooling = block.cooling
    cdef Py_ssize_t i
    for i in range(count):  # vectorised
        numbers[i] = low[i] & -(cooling[i] & 1)
    for i in range(count if high else 0):
        numbers[i] |= high[i] << 8 & -(cooling[i] & 1)


cdef int mark_looks(State state, char *in_use, Py_ssize_t looks) except -1:
    """Mark the number of each live particle's look. Stop as soon as all `looks` are marked."""
    cdef Cursor cursor
    cdef uint32_t numbers[BLOCK]
    cdef Py_ssize_t i
    in_use[PLAIN] = True
    _keep = state.read(&cursor)
    while looks and advance(&cursor):
        read_numbers(&cursor.now, cursor.count, numbers)
        for i in range(cursor.count):
            if not in_use[numbers[i]]:
                in_use[numbers[i]], looks = True, looks - 1
    return 0


# At draw

cdef void whole_pixels(
    const int32_t *fixed, double edge, Py_ssize_t count, int32_t *pixels
) noexcept:
    cdef int32_t first = <int32_t>clamped(edge, NOWHERE, -NOWHERE)
    cdef Py_ssize_t i
    for i in range(count):  # vectorised
        pixels[i] = (fixed[i] >> 16) - first


cdef void zoomed_pixels(
    const double *places, double zoom, double edge, Py_ssize_t count, int32_t *pixels
) noexcept:
    cdef Py_ssize_t i
    for i in range(count):
        pixels[i] = <int32_t>clamped(floor(places[i] * zoom) - edge, NOWHERE, -NOWHERE)


cdef void read_ages(const Columns *now, Batch *batch) noexcept:
    """Also hide the dead.

    Ages are rounded, so one that should be exactly on a change of image may fall just short of it.
    A look's age is therefore taken as older by more than that error.
    """
    cdef const uint32_t *heats = now.heat
    cdef const uint32_t *coolings = now.cooling
    cdef uint32_t heat, margin, no_margin = 0
    cdef int32_t x, nowhere = NOWHERE
    cdef Py_ssize_t i
    for i in range(batch.count):  # vectorised
        heat, x, margin = heats[i], batch.x[i], (coolings[i] >> AGEING_BITS - 1) + (1u << 15)
        batch.age[i] = ~(heat - min(heat, margin if batch.look[i] else no_margin))
        batch.x[i] = x if heat else nowhere

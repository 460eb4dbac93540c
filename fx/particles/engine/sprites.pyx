"""The engine's side of looks: their columns, and what happens to them at launch and at draw."""

import numpy as np

from fx.particles.looks.painter import Sprites
from fx.particles.looks.wardrobe import Wardrobe

cimport cython
from libc.math cimport floor
from libc.stdint cimport int32_t, uint8_t, uint32_t
from libc.string cimport memcpy, memset

from fx.particles.engine.collisions cimport clamped
from fx.particles.engine.present cimport Cursor, advance, read_positions, read_velocities
from fx.particles.engine.random cimport FIRST_OF_SPRITES, random_shares
from fx.particles.pool cimport BLOCK, block_length, blocks_in, declare_column, pointers

cdef int LOOK = declare_column("look", "B")
cdef int TURN = declare_column("turn", "B")  # the first angle, in 256ths of a turn

cdef enum:
    NOWHERE = -(1 << 30)  # where a painter is told that the dead are


@cython.final
cdef class SpriteStage(Stage):
    def __init__(self, painter, thread_limit):
        self.wardrobe = Wardrobe(painter, thread_limit)

    @property
    def nbytes(self):
        return self.wardrobe.nbytes

    def set_style(self, style):
        self.wardrobe.set_plain(style.palette, style.size, style.blend)

    def save(self):
        return self.wardrobe.looks

    def load(self, looks):
        for number, look in looks.items():
            self.wardrobe._put_on(look, number)

    cdef int prepare(self, State state, look, list emitters) except -1:
        """Get ready to launch with `look`, which is not None. Return a number for `launch`."""
        number = self.wardrobe.index(look, lambda: numbers_in_use(self, state, emitters))
        state.require(LOOK)
        state.require(TURN)
        return 2 * number + bool(look.spin)

    cdef int launch(self, Pool pool, Py_ssize_t count, int prepared, Seed seed) except -1:
        """Fill the columns of the last `count` particles, which start as zeros."""
        cdef Py_ssize_t i, nth, length, first = pool.used - count
        cdef uint8_t *turns = <uint8_t *>pointers(&pool.columns)[TURN] + first
        cdef float shares[BLOCK]
        memset(pointers(&pool.columns)[LOOK] + first, prepared // 2, count)
        for nth in range(blocks_in(count) if prepared % 2 else 0):
            length = block_length(nth * BLOCK, count)
            random_shares(seed, FIRST_OF_SPRITES, length, shares)
            seed.serial += BLOCK
            for i in range(length):
                turns[nth * BLOCK + i] = <uint8_t>(shares[i] * 256)
        return 0

    cdef int release_unused(self, State state, list emitters, bint at_once) except -1:
        """Unless `at_once`, it looks only after a compaction, which keeps it cheap."""
        if at_once or self.compactions_seen != state.compactions():
            self.compactions_seen = state.compactions()
            if self.wardrobe:
                self.wardrobe.keep(numbers_in_use(self, state, emitters))
        return 0

    cdef bint draw(
        self, State state, list emitters, Canvas canvas, double x, double y, double zoom
    ) except -1:
        """Draw every particle if any has a look. Return whether it did."""
        if canvas.indexed:  # It refuses looks, but not because of those that have gone.
            self.release_unused(state, emitters, True)
        if not self.wardrobe:
            return False
        cdef Cursor cursor
        _keep = state.read(&cursor)
        cdef int32_t[:, ::1] pixels = np.empty((2, cursor.slots), np.int32)
        cdef uint32_t[::1] ages = np.empty(cursor.slots, np.uint32)
        cdef uint8_t[:, ::1] choices = np.empty((2, cursor.slots), np.uint8)
        cdef bint aligns = self.wardrobe.aligns
        cdef float[:, ::1] velocities = np.empty((2, cursor.slots * aligns), np.float32)
        cdef double xs[BLOCK]
        cdef double ys[BLOCK]
        cdef double left = floor(x * zoom) + canvas.pixels.left
        cdef double top = floor(y * zoom) + canvas.pixels.top
        cdef Py_ssize_t i, at = 0
        while advance(&cursor):
            read_positions(&cursor, xs, ys)
            for i in range(cursor.count):
                pixels[0, at + i] = <int32_t>clamped(floor(xs[i] * zoom) - left, NOWHERE, -NOWHERE)
                pixels[1, at + i] = <int32_t>clamped(floor(ys[i] * zoom) - top, NOWHERE, -NOWHERE)
                pixels[0, at + i] = pixels[0, at + i] if cursor.now.heat[i] else NOWHERE
                ages[at + i] = ~cursor.now.heat[i]
            memcpy(&choices[0, at], pointers(&cursor.now)[LOOK], cursor.count)
            memcpy(&choices[1, at], pointers(&cursor.now)[TURN], cursor.count)
            if aligns:
                read_velocities(&cursor, xs, ys)
                for i in range(cursor.count):
                    velocities[0, at + i], velocities[1, at + i] = xs[i], ys[i]
            at += cursor.count
        headings = velocities.base if aligns else ()
        self.wardrobe.draw(canvas, Sprites(*pixels.base, ages.base, *choices.base, *headings))
        return True


cdef numbers_in_use(SpriteStage stage, State state, list emitters):
    """Return the number of the look of every live particle and every emitter."""
    cdef Cursor cursor
    cdef uint8_t[::1] used = np.zeros(256, np.uint8)
    cdef const uint8_t *looks
    cdef Py_ssize_t i
    _keep = state.read(&cursor)
    while advance(&cursor):
        looks = <uint8_t *>pointers(&cursor.now)[LOOK]
        for i in range(cursor.count):
            used[looks[i]] |= cursor.now.cooling[i] & 1
    for emitter in emitters:
        used[<int>stage.wardrobe._numbers.get(emitter.look, 0)] = True
    return used.base.nonzero()[0].astype(np.uint8)

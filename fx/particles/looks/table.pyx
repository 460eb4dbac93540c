"""A system's looks by number, and its particles as a painter reads them."""

import heapq

from fx.particles.looks.timeline import plain_squares

cimport cython
from libc.stdint cimport uint64_t

from fx.particles.looks.timeline cimport OVERWRITE, Appearance, Timeline

cdef enum:
    FEW_LOOKS = 16
    BYTE_NUMBERS = 255  # Up to this many looks, a particle needs only one byte for its number.
    MOST_LOOKS = (1 << 24) - 1


@cython.final
cdef class LookTable:
    """Gives each look a number, which is the lowest that is free, and holds it until `keep`."""

    def __init__(self, looks=(None,)):
        """`looks` is indexed by number, and has None for the numbers that are not in use."""
        self.numbers, self.looks, self.appearance_bytes = {}, [], bytearray()
        self.crowded_at = FEW_LOOKS
        for number, look in enumerate(looks):
            self.enter(number, look)
        self.free_numbers = [n for n in range(1, len(looks)) if looks[n] is None]

    @property
    def reach(self):
        """How far from its particle a sprite can draw, at a zoom of 1."""
        return max([timeline.reach for timeline in self.numbers], default=0)

    @property
    def nbytes(self):
        timelines = [*self.numbers, self.plain] if self.plain else self.numbers
        shared = {each for timeline in timelines for each in timeline.shared}
        return sum([part.nbytes for part in [*timelines, *shared]])

    cdef Py_ssize_t number_of(self, look) except -1:
        number = self.numbers.get(look._timeline)
        if number is None:
            if len(self.numbers) == MOST_LOOKS:
                raise ValueError(f"look is one too many: a system holds {MOST_LOOKS:,} at once")
            number = heapq.heappop(self.free_numbers) if self.free_numbers else len(self.looks)
            self.enter(number, look)
        return number

    cdef int enter(self, Py_ssize_t number, look) except -1:
        """`number` is free, or is the next one."""
        cdef Timeline timeline
        if number == len(self.looks):
            self.appearance_bytes += bytes(sizeof(Appearance *))
            self.appearances = <const Appearance **><char *>self.appearance_bytes
            self.looks.append(None)
        if look is not None:
            timeline = look._timeline
            self.looks[number], self.numbers[timeline], self.version = look, number, object()
            self.appearances[number] = &timeline.appearance
            self.largest = max(self.largest, timeline.largest)
        return 0

    cdef void mark_caches(self, uint64_t draw) noexcept:
        cdef const Appearance *look
        cdef Py_ssize_t number
        for number in range(len(self.looks)):
            if number == PLAIN or self.looks[number] is not None:
                look = self.appearances[number]
                look.tinted.last_draw = look.untinted.last_draw = draw

    cdef bint is_crowded(self) noexcept:
        """Whether so many looks have come since `keep` that it is worth finding the unused ones."""
        return len(self.numbers) >= self.crowded_at

    cdef int keep(self, const char *in_use) except -1:
        """Let go of every look whose number is not marked. There is a mark for each of `looks`."""
        cdef Py_ssize_t number
        cdef Timeline timeline
        self.largest = 0
        for number in range(len(self.looks)):
            if self.looks[number] is None:
                continue
            timeline = self.looks[number]._timeline
            if in_use[number]:
                self.largest = max(self.largest, timeline.largest)
            else:
                self.numbers.pop(timeline, None)
                self.looks[number] = None
                heapq.heappush(self.free_numbers, number)
        self.crowded_at = max(2 * len(self.numbers), FEW_LOOKS)
        if len(self.numbers) + FEW_LOOKS <= BYTE_NUMBERS:
            self.crowded_at = min(self.crowded_at, BYTE_NUMBERS)
        return 0

    cdef int show_plain(self, style, bint on_layer) except -1:
        """Set how particles without a look appear."""
        if style is not self.style or on_layer != self.on_layer:
            palette = style.palette.rgba.tobytes()
            self.plain = plain_squares(palette, style.size, style.blend, on_layer)
            self.appearances[PLAIN], self.version = &self.plain.appearance, object()
            self.style, self.on_layer = style, on_layer
        return 0


cdef class Sprites:
    """A system's particles in order of emission, for one draw. The engine's subclass reads them."""

    @property
    def overwrites(self):
        """Whether some may replace a layer's pixels with translucent ones."""
        return self.looks.appearances[PLAIN].blend == OVERWRITE

    cdef bint read(self, Batch *batch) noexcept:
        """Fill a batch with the next particles. Return False if there are no more."""
        return False

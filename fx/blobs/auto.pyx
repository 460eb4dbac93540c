"""`auto`: before every frame, a few rules pick the exact kernel that should draw it soonest.

Multilevel draws whatever no rule claims. Nothing is timed, so a program makes the same choices on
every run. This is compiled because the fastest frames take only microseconds.
"""

from fx.blobs.suite.catalog import CATALOG

cimport cython
from libc.stdint cimport int64_t

from fx.blobs.charges cimport Charges
from fx.blobs.kernels.multilevel.layers cimport CELL
from fx.blobs.kernels.multilevel.patches cimport fits_two_levels
from fx.blobs.kernels.multilevel.plan cimport Plan
from fx.core.canvas cimport Canvas
from fx.core.threads cimport ThreadLimit

cdef enum:
    TWO_LEVEL, MIRRORED, DIRECT, FFT, MULTILEVEL

cdef tuple NAMES = (
    "cython-two-level", "cython-mirrored", "cython-direct", "numpy-fft", "cython-multilevel"
)

# Two-level's table must stay in a core's own cache, and take under a millisecond to build.
cdef double MOST_TABLE_BYTES = 2.5e6
# Strengths must last this long, a second of a game, before a table is built for them.
cdef int SETTLED_FRAMES = 60
# Multilevel spends a microsecond or so on each charge. In that time a table adds a charge at this
# many pixels, and the formula, with its square root and division, at this many.
cdef double TABLE_PIXELS = 16_000, FORMULA_PIXELS = 2_500
# It spends less on each of a crowd, so it wins beyond this many terms, however small the frame.
cdef double MOST_TERMS = 4e6
# A transform takes about this long for each pixel, and as long as this many more to get started.
cdef double FFT_NANOSECONDS = 40, FFT_EXTRA_PIXELS = 10_000
cdef double FFT_MOST_STRENGTH = 1e14  # Beyond this total, float64 cannot hold its rounding.
cdef int FFT_FRAMES = 16  # between plans, which for such a crowd take nearly as long as a transform
cdef double THREADED_NANOSECONDS = 8e6  # A frame this long gets its threads even by default.


@cython.final
cdef class Auto:
    """A kernel that draws with another, which is `name`. Each is made when it is first chosen."""

    cdef Charges charges
    cdef ThreadLimit thread_limit
    cdef list kernels
    cdef int chosen
    cdef int64_t edition, frames_of_edition  # The strengths, and for how long they have lasted.

    def __cinit__(self, Charges charges not None, ThreadLimit thread_limit not None):
        self.charges, self.thread_limit, self.kernels = charges, thread_limit, [None] * len(NAMES)
        self.edition, self.frames_of_edition = charges.edition, SETTLED_FRAMES
        self.chosen = self.choose()
        self.kernel(self.chosen)

    @property
    def name(self):
        return NAMES[self.chosen]

    @property
    def nbytes(self):
        return sum([kernel.nbytes for kernel in self.kernels if kernel is not None])

    def draw(self, Canvas canvas not None):
        self.frames_of_edition += 1
        if self.edition != self.charges.edition:
            self.edition, self.frames_of_edition = self.charges.edition, 0
        self.chosen = self.choose()
        if self.chosen == MULTILEVEL:
            self.kernel(MULTILEVEL).draw_as_planned(canvas)
        else:
            self.kernel(self.chosen).draw(canvas)

    cdef int choose(self) except -1:
        cdef Charges charges = self.charges
        cdef double pixels = charges.width * charges.height
        if self.suits_two_levels(pixels):
            return TWO_LEVEL
        if pixels * charges.active_count <= MOST_TERMS:
            if pixels <= TABLE_PIXELS and not (charges.subpixel or charges.off_screen):
                return MIRRORED
            if pixels <= FORMULA_PIXELS:
                return DIRECT if charges.subpixel else MIRRORED
        if self.chosen == FFT and self.frames_of_edition % FFT_FRAMES and not charges.off_screen:
            return FFT
        cdef Plan plan = self.kernel(MULTILEVEL).plan
        plan.update()
        return FFT if self.transform_is_sooner(pixels, plan.nanoseconds) else MULTILEVEL

    cdef bint suits_two_levels(self, double pixels) noexcept:
        """It does for each node of its grid what the row kernels do for each pixel."""
        cdef Charges charges = self.charges
        cdef double nodes = pixels / (CELL * CELL)
        return (
            self.frames_of_edition >= SETTLED_FRAMES
            and nodes * charges.off_screen <= FORMULA_PIXELS * charges.active_count / 2
            and fits_two_levels(charges)
            and 4 * pixels * charges.count_distinct() <= MOST_TABLE_BYTES
        )

    cdef bint transform_is_sooner(self, double pixels, double planned) noexcept:
        """It has one thread, and adds each charge off screen by the formula, in numpy."""
        cdef Charges charges = self.charges
        cdef double work = pixels * (1 + charges.off_screen / 10.0) + FFT_EXTRA_PIXELS
        if self.thread_limit.eager or planned > THREADED_NANOSECONDS:
            planned /= self.thread_limit.most
        return (
            not charges.subpixel and charges.total < FFT_MOST_STRENGTH
            and FFT_NANOSECONDS * work * charges.channels < planned
        )

    cdef object kernel(self, int number):
        if self.kernels[number] is None:
            self.kernels[number] = CATALOG[NAMES[number]].kernel(self.charges, self.thread_limit)
        return self.kernels[number]

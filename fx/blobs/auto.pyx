"""`auto`: before every frame, a few rules pick the exact kernel that should draw it soonest.

Multilevel draws whatever no rule claims. Nothing is timed, so a program makes the same choices on
every run. This is compiled because the fastest frames take only microseconds.
"""

from fx.blobs.suite.catalog import CATALOG

cimport cython
from libc.math cimport INFINITY, hypot
from libc.stdint cimport int64_t, uint16_t

from fx.blobs.charges cimport Charges
from fx.blobs.kernels.formula cimport TOP_LEVEL
from fx.blobs.kernels.multilevel.layers cimport CELL
from fx.blobs.kernels.multilevel.patches cimport fits_two_levels
from fx.blobs.kernels.multilevel.plan cimport FLAT, Plan
from fx.core.canvas cimport Canvas
from fx.core.threads cimport ThreadLimit

cdef enum:
    TWO_LEVEL, FIXED, MIRRORED, DIRECT, FFT, MULTILEVEL

cdef tuple NAMES = (
    "cython-two-level", "cython-fixed", "cython-mirrored", "cython-direct", "numpy-fft",
    "cython-multilevel",
)

# Two-level's table must stay in a core's own cache, and take under a millisecond to build.
cdef double MOST_TABLE_BYTES = 2.5e6
# Where it has no table, this many terms on its grid cost as much as multilevel's plan and grids.
cdef double MOST_COMPUTED_TERMS = 16_000
# The row kernels add this many terms in a microsecond, from a table and by the formula.
cdef double TABLE_TERMS = 12_000, FORMULA_TERMS = 1_700
# They can win only on a frame so small that multilevel's near parts would cover it.
cdef double TINY_PIXELS = 20_000
# Multilevel takes at least this many microseconds for each of its first few charges, and for any.
cdef double FEW = 25, FIRST_MICROSECONDS = 2, CHARGE_MICROSECONDS = 0.25
# A transform does this many pixels in a microsecond, and takes this many microseconds to start.
cdef double FFT_PIXELS = 30, FFT_START = 200
cdef double FFT_MOST_STRENGTH = 1e14  # Beyond this total, float64 cannot hold its rounding.
cdef int FFT_FRAMES = 16  # between plans, which for such a crowd take nearly as long as a transform
cdef double THREADED_MICROSECONDS = 8_000  # A frame this long gets its threads even by default.


@cython.final
cdef class Auto:
    """A kernel that draws with another, which is `name`. Each is made when it is first chosen."""

    cdef Charges charges
    cdef ThreadLimit thread_limit
    cdef list kernels
    cdef int chosen
    cdef double pixels, half_diagonal
    cdef int64_t first_version  # of the strengths

    def __cinit__(self, Charges charges not None, ThreadLimit thread_limit not None):
        self.charges, self.thread_limit, self.kernels = charges, thread_limit, [None] * len(NAMES)
        self.pixels, self.first_version = charges.width * charges.height, charges.version
        self.half_diagonal = hypot(charges.width, charges.height) / 2
        self.chosen = self.choose()
        self.kernel(self.chosen)

    @property
    def name(self):
        return NAMES[self.chosen]

    @property
    def nbytes(self):
        return sum([kernel.nbytes for kernel in self.kernels if kernel is not None])

    def draw(self, Canvas canvas not None):
        self.chosen = self.choose()
        if self.chosen == MULTILEVEL:
            self.kernel(MULTILEVEL).draw_as_planned(canvas)
        else:
            self.kernel(self.chosen).draw(canvas)

    cdef int choose(self) except -1:
        cdef Charges charges = self.charges
        if self.suits_two_levels() and not self.may_be_flat():
            return TWO_LEVEL
        cdef double count = charges.active_count, by_rows = self.microseconds_by_rows()
        cdef double least = FIRST_MICROSECONDS * min(count, FEW) + CHARGE_MICROSECONDS * count
        if by_rows <= least * charges.channels and not self.may_be_flat():
            return FFT if self.microseconds_by_fft() < by_rows else self.row_kernel()
        if self.chosen == FFT and charges.frames_unchanged % FFT_FRAMES and not charges.off_screen:
            return FFT
        # The rest is decided by multilevel's own estimate.
        cdef Plan plan = self.kernel(MULTILEVEL).plan
        plan.update()
        if plan.route == FLAT:
            return MULTILEVEL
        cdef double planned = plan.nanoseconds / 1000, soonest = min(planned, by_rows)
        if self.thread_limit.eager or soonest > THREADED_MICROSECONDS:
            soonest /= self.thread_limit.most  # A transform has only one thread.
        if self.microseconds_by_fft() < soonest:
            return FFT
        return self.row_kernel() if by_rows < planned else MULTILEVEL

    cdef bint suits_two_levels(self) noexcept:
        """Charges off screen, and all of them while strengths change, are not in its table."""
        cdef Charges charges = self.charges
        cdef int by_formula = charges.off_screen if charges.are_steady() else charges.active_count
        cdef double terms = by_formula * self.pixels / (CELL * CELL)
        cdef double plane_bytes = 2 * self.pixels * sizeof(uint16_t)
        return (
            terms <= MOST_COMPUTED_TERMS
            and fits_two_levels(charges)
            and plane_bytes * charges.count_distinct() <= MOST_TABLE_BYTES
        )

    cdef bint may_be_flat(self) noexcept:
        """Whether the charges would saturate the corners from the centre of the frame.

        Multilevel's plan can then often prove that the frame needs only filling.
        """
        cdef Charges charges = self.charges
        if charges.off_screen or charges.any_negative or charges.channels > 1:
            return False
        return charges.total > TOP_LEVEL * self.half_diagonal

    cdef int row_kernel(self) noexcept:
        """A table of 16 bits has the strength multiplied in, so it serves only the first."""
        if self.charges.subpixel:
            return DIRECT
        cdef bint unchanged = self.charges.version == self.first_version
        return FIXED if unchanged and self.charges.common_strength else MIRRORED

    cdef double microseconds_by_rows(self) noexcept:
        cdef Charges charges = self.charges
        if self.pixels > TINY_PIXELS:
            return INFINITY
        cdef int tabled = 0 if charges.subpixel else charges.on_screen
        cdef double each = tabled / TABLE_TERMS + (charges.active_count - tabled) / FORMULA_TERMS
        return self.pixels * charges.channels * each

    cdef double microseconds_by_fft(self) noexcept:
        """A charge off screen takes the formula in numpy, at a fifth of the compiled speed."""
        cdef Charges charges = self.charges
        if charges.subpixel or charges.total > FFT_MOST_STRENGTH:
            return INFINITY
        cdef double each = 1 / FFT_PIXELS + 5 * charges.off_screen / FORMULA_TERMS
        return (FFT_START + self.pixels * each) * charges.channels

    cdef object kernel(self, int number):
        if self.kernels[number] is None:
            self.kernels[number] = CATALOG[NAMES[number]].kernel(self.charges, self.thread_limit)
        return self.kernels[number]

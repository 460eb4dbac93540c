"""`auto`: before every frame, the exact kernel that should draw it soonest.

Times are estimated, never measured, so the same program makes the same choices on every run. They
are in nanoseconds, fitted to frames drawn with cold caches, and leave out the painting that every
kernel shares. This is compiled because the fastest frames take only microseconds.
"""

from fx.blobs.suite import catalog
from fx.blobs.tables import byte_format, premultiplied_format

cimport cython
from libc.math cimport INFINITY, sqrt
from libc.stdint cimport int64_t

from fx.blobs.charges cimport Charges
from fx.blobs.kernels.multilevel.plan cimport CELLS, FLAT, Plan
from fx.core.canvas cimport Canvas
from fx.core.threads cimport ThreadLimit

cdef enum:
    MULTILEVEL, DIRECT, MIRRORED, FIXED, BYTES, FFT, KERNELS

cdef tuple NAMES = (
    "cython-multilevel", "cython-direct", "cython-mirrored", "cython-fixed", "cython-bytes",
    "numpy-fft",
)

cdef double KERNEL_OVERHEAD = 2_500
# A pixel of one channel, and then each charge at it.
cdef double ROW_COST = 0.13
cdef double FORMULA_COST = 0.61, FLOAT_COST = 0.075, WIDE_SUM_COST = 0.053, NARROW_SUM_COST = 0.03
cdef double BYTE_COST = 0.022
cdef double DOUBLES_FACTOR = 2.3
cdef double FETCH_COST = 0.085  # a byte of a table that has left the cache
cdef double CACHE_BYTES = 2e6
# Multilevel's plan estimates a warm frame. A cold one also fetches its code and its grids.
cdef double CELLS_OVERHEAD = 10_000, SLABS_OVERHEAD = 20_000, GRIDS_FACTOR = 1.05
cdef double FFT_OVERHEAD = 230_000, FFT_PIXEL_COST = 31, FFT_CHARGE_COST = 80
cdef double FFT_FORMULA_COST = 3, FFT_DOUBLES_FACTOR = 1.6
# The 2-norm of the strengths that the transform holds in float32, and their total in float64.
cdef double FFT_FLOAT_NORM = 240_000, FFT_DOUBLE_TOTAL = 1e14
# Making a kernel, then each charge in it, and then an entry of its table.
cdef double SETUP_COST = 80_000, CHARGE_SETUP_COST = 60
cdef double BYTE_SETUP_COST = 1, TABLE_SETUP_COST = 2.5, FFT_SETUP_COST = 50

cdef double MARGIN = 1.05  # by which another kernel must win, so that a tie does not flicker
cdef double UNNOTICED = 1e6  # a pause too short for a player to see
cdef double THREADED = 8e6  # a frame this long gets its threads even by default
cdef int SETTLED_FRAMES = 4  # that strengths must last before a table for them is considered
# Plans are renewed once drawing has taken this many times as long as planning does.
cdef double RENEW_IF_CHANGED = 20, RENEW_ANYWAY = 200


@cython.final
cdef class Auto:
    """A kernel that draws with another, which is `name`.

    Multilevel is always ready and never far behind. Any other is made only once it would have
    saved what making it costs, so that charges which keep changing cannot keep it rebuilding.
    """

    cdef Charges charges
    cdef ThreadLimit thread_limit
    cdef Plan plan
    cdef list kernels  # None for those not made
    cdef int current
    cdef double pixels
    cdef double costs[KERNELS]
    cdef double setups[KERNELS]
    cdef double forgone[KERNELS]  # the time that each unmade kernel would have saved
    cdef int64_t edition, frames_of_edition, planned_edition
    cdef int planned_on_screen
    cdef double since_plan
    # The tables that these strengths need, of which 0 planes means that none will do.
    cdef bint formats_read
    cdef int byte_planes, fixed_planes
    cdef double fixed_sum_cost

    def __cinit__(self, Charges charges not None, ThreadLimit thread_limit not None):
        self.charges, self.thread_limit = charges, thread_limit
        self.pixels = charges.width * charges.height
        self.kernels = [None] * KERNELS
        self.make(MULTILEVEL)
        self.plan = self.kernels[<int>MULTILEVEL].plan
        self.edition, self.frames_of_edition = charges.edition, SETTLED_FRAMES
        self.renew_plan()
        self.read_formats()
        self.estimate()
        cdef int kernel
        for kernel in range(KERNELS):
            if self.costs[kernel] < self.costs[self.current]:
                self.current = kernel
        if self.current != MULTILEVEL:
            self.make(self.current)

    @property
    def name(self):
        return NAMES[self.current]

    @property
    def nbytes(self):
        return sum([kernel.nbytes for kernel in self.kernels if kernel is not None])

    def draw(self, Canvas canvas not None):
        self.notice_new_strengths()
        cdef bint planned = self.current == MULTILEVEL or self.plan_is_stale()
        if planned:
            self.renew_plan()
        if not self.formats_read and self.frames_of_edition >= SETTLED_FRAMES:
            self.read_formats()
        self.estimate()
        self.choose()
        self.since_plan += self.costs[self.current]
        if planned and self.current == MULTILEVEL:
            self.kernels[self.current].draw_as_planned(canvas)
        else:
            self.kernels[self.current].draw(canvas)

    cdef int notice_new_strengths(self) except -1:
        cdef int kernel
        self.frames_of_edition += 1
        if self.edition == self.charges.edition:
            return 0
        if self.frames_of_edition > SETTLED_FRAMES:
            self.since_plan = INFINITY  # a sudden change, not a step in a steady one
        self.edition, self.frames_of_edition = self.charges.edition, 0
        self.formats_read, self.byte_planes, self.fixed_planes = False, 0, 0
        for kernel in range(FIXED, BYTES + 1):  # whose tables have the old strengths in them
            self.kernels[kernel], self.forgone[kernel] = None, 0
        if self.kernels[self.current] is None:
            self.current = MULTILEVEL
        return 0

    cdef bint plan_is_stale(self) noexcept:
        """While another kernel draws, the plan only serves as multilevel's estimate."""
        cdef double plans = self.since_plan / self.plan.planning_nanoseconds()
        return (
            self.planned_on_screen != self.charges.on_screen
            or plans > (RENEW_ANYWAY if self.planned_edition == self.edition else RENEW_IF_CHANGED)
        )

    cdef void renew_plan(self) noexcept:
        self.plan.update()
        self.since_plan = 0
        self.planned_edition, self.planned_on_screen = self.edition, self.charges.on_screen

    cdef int read_formats(self) except -1:
        cdef Charges charges = self.charges
        cdef double least = self.pixels * charges.channels * charges.on_screen * BYTE_COST
        if charges.subpixel or least > self.multilevel_cost():
            return 0  # which saves sorting thousands of strengths
        self.formats_read = True
        narrow, wide = byte_format(charges), premultiplied_format(charges)
        if narrow is not None:
            self.byte_planes = len(narrow.strengths)
        if wide is not None:
            self.fixed_planes = len(wide.planes)
            self.fixed_sum_cost = NARROW_SUM_COST if wide.sum_code == "H" else WIDE_SUM_COST
        return 0

    cdef void estimate(self) noexcept:
        cdef Charges charges = self.charges
        cdef double samples = self.pixels * charges.channels, covered = charges.on_screen * samples
        cdef double wider = 1 if charges.fits_float32 else DOUBLES_FACTOR
        cdef double rows = samples * (ROW_COST + charges.off_screen * FORMULA_COST) * wider
        cdef int kernel, runs = charges.on_screen * charges.channels
        cdef int in_pairs = charges.on_screen + charges.on_screen % 2  # as bytes are averaged
        for kernel in range(KERNELS):
            self.costs[kernel] = INFINITY
        self.costs[<int>MULTILEVEL] = self.multilevel_cost()
        self.offer(DIRECT, rows + covered * FORMULA_COST * wider, 0)
        if charges.subpixel:
            return
        if charges.fits_table:
            self.offer(
                MIRRORED,
                rows + covered * FLOAT_COST * wider
                + self.fetch(1, charges.on_screen, entry_bytes=4),
                self.entries(1) * TABLE_SETUP_COST,
            )
        if self.fixed_planes:
            self.offer(
                FIXED,
                rows + covered * self.fixed_sum_cost
                + self.fetch(self.fixed_planes, runs, entry_bytes=2),
                self.entries(self.fixed_planes) * TABLE_SETUP_COST,
            )
        if self.byte_planes and not charges.off_screen:
            self.offer(
                BYTES,
                samples * in_pairs * BYTE_COST + self.fetch(self.byte_planes, runs, entry_bytes=1),
                self.entries(self.byte_planes) * BYTE_SETUP_COST,
            )
        if charges.total < FFT_DOUBLE_TOTAL:
            self.offer(FFT, self.transform_cost(), self.pixels * FFT_SETUP_COST)

    cdef void offer(self, int kernel, double cost, double table_setup) noexcept:
        self.costs[kernel] = KERNEL_OVERHEAD + cost
        self.setups[kernel] = SETUP_COST + table_setup + CHARGE_SETUP_COST * self.charges.count

    cdef double multilevel_cost(self) noexcept:
        if self.plan.route == FLAT:
            return self.plan.nanoseconds
        cdef double overhead = CELLS_OVERHEAD if self.plan.route == CELLS else SLABS_OVERHEAD
        return overhead + GRIDS_FACTOR * self.plan.nanoseconds

    cdef double entries(self, int planes) noexcept:
        return 2 * self.pixels * planes  # Rows are mirrored.

    cdef double fetch(self, int planes, double runs, int entry_bytes) noexcept:
        """Each charge reads about 3/8 of a plane."""
        cdef double share = 3.0 / 8 * runs / planes, size = self.entries(planes) * entry_bytes
        if size < CACHE_BYTES:
            share /= sqrt(1 + share * share)  # which tends to all of it, once
        return size * share * FETCH_COST

    cdef double transform_cost(self) noexcept:
        cdef Charges charges = self.charges
        cdef double per_pixel = FFT_PIXEL_COST
        if sqrt(charges.largest * charges.total) > FFT_FLOAT_NORM:
            per_pixel *= FFT_DOUBLES_FACTOR
        per_pixel += charges.off_screen * FFT_FORMULA_COST
        cdef double cost = FFT_OVERHEAD + self.pixels * per_pixel + charges.count * FFT_CHARGE_COST
        if self.thread_limit.eager or self.plan.nanoseconds > THREADED:
            cost *= self.thread_limit.most  # The others would share their work out.
        return cost * charges.channels

    cdef int choose(self) except -1:
        cdef int kernel, best = MULTILEVEL, worth_making = -1
        for kernel in range(KERNELS):
            if self.kernels[kernel] is not None and self.costs[kernel] < self.costs[best]:
                best = kernel
        for kernel in range(KERNELS):
            if self.kernels[kernel] is None and self.has_earned(kernel, self.costs[best]):
                if worth_making < 0 or self.costs[kernel] < self.costs[worth_making]:
                    worth_making = kernel
        if worth_making >= 0:
            self.make(worth_making)
            self.current = worth_making
        elif self.costs[best] * MARGIN < self.costs[self.current]:
            self.current = best
        return 0

    cdef bint has_earned(self, int kernel, double frame) noexcept:
        """Count what an unmade kernel would save on this frame. Is it time to make it?"""
        if not self.costs[kernel] * MARGIN < frame:
            self.forgone[kernel] = 0
            return False
        self.forgone[kernel] += frame - self.costs[kernel]
        return self.setups[kernel] <= min(self.forgone[kernel], max(UNNOTICED, 2 * frame))

    cdef int make(self, int kernel) except -1:
        record = catalog.CATALOG[NAMES[kernel]]
        self.kernels[kernel] = record.kernel(self.charges, self.thread_limit)
        return 0

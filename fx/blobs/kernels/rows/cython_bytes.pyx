"""A table of bytes for up to eight charges, whose sum never leaves eight bits.

Entries count eighths of a level, so the average of eight of them is their sum in levels. It is
taken in three rounds of (a + b) >> 1, each one instruction for a whole vector of pixels. Four
charges need only quarters and two rounds, and two need halves.

Close to a charge, its term is too large for a byte. There a patch holds whole levels of it, to be
added afterwards, and the entry holds the rest.

Rows go by pointer: they come from several arrays, and memoryviews, which might overlap, would need
too many checks to be vectorised.
"""

import numpy as np

from fx.blobs.tables import OVERWHELMING, byte_format
from fx.core.cpu import load_kernels

cimport cython
from libc.math cimport sqrtf
from libc.stdint cimport UINT8_MAX, int32_t, int64_t, uint8_t
from libc.stdlib cimport abs

from fx.blobs.kernels.formula cimport TOP_LEVEL, clamped
from fx.blobs.kernels.rows.row_kernel cimport RowKernel
from fx.core.canvas cimport Canvas
from fx.core.compiler cimport always_inline_void, unaliased

cdef enum:
    LEAVES = 8  # of the tree of averages
    BLOCK = 16  # Patches start and end on a multiple of this, which spares their loop an odd end.

cdef double overwhelming = OVERWHELMING
# Each round of averages loses up to half a level. Rounding the entries up a little evens that out,
# and leaves the true sum between 0.75 below the result and 1.75 above it.
cdef float ROUNDING = 0.75

# A charge that the table covers, in one channel. Its patch lies between `left` and `right`, on the
# rows less than `reach` away.
cdef struct Source:
    int32_t x, y, plane, reach, left, right

# A term, as its entry and its patch.
cdef struct Split:
    uint8_t fine, whole


@cython.final
cdef class Bytes(RowKernel):
    cdef int64_t edition  # of the strengths that the format is for
    cdef object number_format
    cdef object wider  # the 16-bit kernel, for charges that bytes cannot hold
    cdef int shift  # an entry's fraction bits, which is also the number of rounds
    cdef int32_t[::1] reaches  # by plane
    cdef int32_t[:, ::1] planes  # by channel and charge, or -1 for no strength
    cdef uint8_t[:, :, ::1] table  # [plane, abs(dy), width + dx]
    cdef uint8_t[:, :, ::1] patches  # [plane, abs(dy), middle + dx]
    cdef uint8_t[::1] zeros  # the run of a leaf that has no charge
    cdef uint8_t[:, :, :, ::1] computed  # [thread, charge off screen, fine or whole, x]
    cdef Source[:, ::1] sources  # by channel
    cdef int32_t[::1] source_counts

    def __init__(self, charges, team):
        super().__init__(charges, team)
        self.planes = np.empty((charges.channels, charges.count), np.int32)
        self.table = self.patches = np.empty((0, 1, 1), np.uint8)
        self.zeros = np.zeros(charges.width, np.uint8)
        self.computed = np.empty((team.most, LEAVES, 2, charges.width), np.uint8)
        fields = [(name, np.int32) for name in ("x", "y", "plane", "reach", "left", "right")]
        self.sources = np.empty((charges.channels, LEAVES), fields)
        self.source_counts = np.empty(charges.channels, np.int32)
        self.nanoseconds = 0.02
        self.choose_format()

    @property
    def nbytes(self):
        held = self.planes, self.table, self.patches, self.zeros, self.computed, self.wider
        return super().nbytes + sum([each.nbytes for each in held if each is not None])

    def draw(self, Canvas canvas not None):
        if self.edition != self.charges.edition:
            self.choose_format()
        if self.number_format is None:
            self.wider.draw(canvas)
        else:
            self.draw_rows(&canvas.pixels)

    cdef int choose_format(self) except -1:
        cdef int channel, i
        wanted = byte_format(self.charges)
        if wanted is None:
            if self.wider is None:
                fixed = load_kernels("fx.blobs.kernels.rows.cython_fixed")
                self.wider = fixed.Fixed(self.charges, self.team)
        else:
            if wanted != self.number_format:
                self.number_format = None  # in case there is no memory for the new tables
                self.build_tables(wanted)
            planes = {strength: plane for plane, strength in enumerate(wanted.strengths)}
            for channel in range(self.charges.channels):
                for i in range(self.charges.count):
                    self.planes[channel, i] = planes.get(self.charges.weights[channel, i], -1)
        self.number_format, self.edition = wanted, self.charges.edition
        return 0

    cdef int build_tables(self, number_format) except -1:
        width, height = self.charges.width, self.charges.height
        self.shift = number_format.shift
        numerators = [numerator(each, self.shift) for each in number_format.strengths]
        reaches = [int(min(each / UINT8_MAX + 1, max(width, height))) for each in numerators]
        self.reaches = np.array(reaches, np.int32)
        reach = max(reaches, default=1)
        patch_shape = min(reach, height), 2 * (min(reach, width) + BLOCK)
        self.patches = np.zeros((len(numerators), *patch_shape), np.uint8)
        if self.table.shape[0] != len(numerators):
            self.table = np.empty((len(numerators), height, 2 * width), np.uint8)
        fill_tables(self, np.array(numerators, np.float32))
        return 0

    cdef int begin_frame(self) except -1:
        cdef int channel, count, k, i, x, plane, reach
        self.sort_charges(has_table=True)
        for channel in range(self.charges.channels):
            count = 0
            for k in range(self.covered_count):
                i = self.covered[k]
                x, plane = <int>self.charges.xs[i], self.planes[channel, i]
                if plane < 0:
                    continue
                reach = self.reaches[plane]
                self.sources[channel, count] = Source(
                    x=x,
                    y=<int>self.charges.ys[i],
                    plane=plane,
                    reach=reach,
                    left=max(x - reach + 1, 0) // BLOCK * BLOCK,
                    right=min((x + reach + BLOCK - 1) // BLOCK * BLOCK, self.charges.width),
                )
                count += 1
            self.source_counts[channel] = count
        return 0

    cdef void sample_row(self, int thread, int y, int channel, uint8_t *out) noexcept nogil:
        cdef const Source *sources = &self.sources[channel, 0]
        cdef const uint8_t *runs[LEAVES]
        cdef Py_ssize_t width = self.columns, middle = self.patches.shape[2] // 2
        cdef int k, dy, covered = self.source_counts[channel], count = covered
        cdef Source source
        for k in range(LEAVES):
            runs[k] = &self.zeros[0]
        for k in range(covered):
            source = sources[k]
            runs[k] = &self.table[source.plane, abs(y - source.y), width - source.x]
        for k in range(self.beyond_count):
            if self.planes[channel, self.beyond[k]] >= 0:
                runs[count] = &self.computed[thread, count, 0, 0]
                compute_run(self, y, channel, self.beyond[k], <uint8_t *>runs[count])
                count += 1

        # Constant counts, so that each loop is compiled with just the averages that it needs.
        if self.shift == 1:
            average_runs(out, runs, 2, width)
        elif self.shift == 2:
            average_runs(out, runs, 4, width)
        elif count <= 6:
            average_runs(out, runs, 6, width)
        else:
            average_runs(out, runs, LEAVES, width)

        for k in range(covered):
            source, dy = sources[k], abs(y - sources[k].y)
            if dy < source.reach:
                add_levels(
                    out + source.left,
                    &self.patches[source.plane, dy, middle + source.left - source.x],
                    source.right - source.left,
                )
        for k in range(covered, count):
            add_levels(out, &self.computed[thread, k, 1, 0], width)


cdef inline always_inline_void average_runs(
    unaliased out, const uint8_t **runs, int count, Py_ssize_t width
) noexcept nogil:
    cdef Py_ssize_t x
    cdef uint8_t level, other
    # 0, where it is used. Given a literal 0, GCC merges two rounds and widens them to 16 bits.
    cdef uint8_t nothing = runs[LEAVES - 1][0]
    for x in range(width):
        level = average(runs[0][x], runs[1][x])
        if count > 2:
            level = average(level, average(runs[2][x], runs[3][x]))
        if count > 4:
            other = average(runs[6][x], runs[7][x]) if count > 6 else nothing
            level = average(level, average(average(runs[4][x], runs[5][x]), other))
        (<uint8_t *>out)[x] = level


cdef inline uint8_t average(uint8_t first, uint8_t second) noexcept nogil:
    return (first + second) >> 1


cdef inline void add_levels(unaliased out, const uint8_t *levels, Py_ssize_t count) noexcept nogil:
    """Add, stopping at the top level."""
    cdef uint8_t *row = <uint8_t *>out
    cdef uint8_t room
    cdef Py_ssize_t x
    for x in range(count):
        room = TOP_LEVEL - row[x]
        row[x] += min(levels[x], room)


cdef void compute_run(Bytes kernel, int y, int channel, int charge, uint8_t *fine) noexcept nogil:
    """A row of entries for a charge that is off screen, and after it a row of its patch."""
    cdef int x, width = kernel.charges.width, shift = kernel.shift
    cdef float strength = numerator(kernel.charges.weights[channel, charge], shift)
    cdef float centre = <float>kernel.charges.xs[charge]
    cdef float dy = <float>(y - kernel.charges.ys[charge])
    cdef uint8_t *whole = fine + width
    cdef Split term
    for x in range(width):
        term = split(strength / distance(x - centre, dy), shift)
        fine[x], whole[x] = term.fine, term.whole


cdef void fill_tables(Bytes kernel, const float[::1] numerators) noexcept:
    """In Cython, where it takes about as long as a few frames, so strengths are free to change."""
    cdef uint8_t[:, :, ::1] table = kernel.table, patches = kernel.patches
    cdef float[::1] potentials = kernel.singles[0]
    cdef int dx, dy, plane, width = kernel.charges.width, shift = kernel.shift
    cdef Py_ssize_t x, middle = patches.shape[2] // 2
    cdef float strength
    for dy in range(table.shape[1]):
        for dx in range(width):
            potentials[dx] = 1 / distance(dx, dy)
        for plane in range(table.shape[0]):
            strength = numerators[plane]
            for x in range(width):
                table[plane, dy, width + x] = split(strength * potentials[x], shift).fine
            for x in range(1, width):
                table[plane, dy, width - x] = table[plane, dy, width + x]
            if dy < patches.shape[1]:
                for x in range(middle - BLOCK):
                    patches[plane, dy, middle + x] = split(strength * potentials[x], shift).whole
                for x in range(1, middle - BLOCK):
                    patches[plane, dy, middle - x] = patches[plane, dy, middle + x]


cdef inline float numerator(double strength, int shift) noexcept nogil:
    return <float>(min(strength, overwhelming) * (1 << shift))


cdef inline float distance(float dx, float dy) noexcept nogil:
    return sqrtf(max(dx * dx + dy * dy, <float>1))


cdef inline Split split(float term, int shift) noexcept nogil:
    """Take out of a term, in units of an entry, just enough whole levels for the rest to fit."""
    cdef int32_t level = 1 << shift, none = 0
    cdef int32_t units = clamped(term + ROUNDING, (TOP_LEVEL + 1) * level - 1)
    cdef int32_t whole = max(units - UINT8_MAX + level - 1, none) >> shift
    return Split(<uint8_t>(units - (whole << shift)), <uint8_t>whole)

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

from fx.blobs import tables
from fx.core.clamping cimport clamped
from fx.core.cpu import load_kernels

cimport cython
from libc.math cimport sqrtf
from libc.stdint cimport UINT8_MAX, int32_t, int64_t, uint8_t
from libc.stdlib cimport abs

from fx.blobs.kernels.formula cimport TOP_LEVEL, mirror
from fx.blobs.kernels.rows.averages cimport LEAVES, average_runs
from fx.blobs.kernels.rows.row_kernel cimport RowKernel
from fx.core.canvas cimport Canvas
from fx.core.compiler cimport unaliased

cdef enum:
    BLOCK = 16  # Patches start and end on a multiple of this, which spares their loop an odd end.

# A round of averages loses up to half a level, and a quarter on the whole. Each entry is raised to
# match, which after three rounds leaves the true sum between 0.75 below the result and 1.75 above.
cdef float LOSS_PER_ROUND = 0.25

# A charge that the table covers, in one channel. Its patch lies between `left` and `right`, on the
# rows less than `reach` away.
cdef struct Source:
    int32_t x, y, plane, reach, left, right

# A term, as its entry and its patch.
cdef struct Split:
    uint8_t fine, whole


@cython.final
cdef class Bytes(RowKernel):
    cdef int64_t version  # of the strengths that the format is for
    cdef object number_format
    cdef object wider  # the 16-bit kernel, for charges that this table cannot hold or cover
    cdef int shift  # an entry's fraction bits, which is also the number of rounds
    cdef int32_t[::1] reaches  # by plane
    cdef int32_t[:, ::1] planes  # by channel and charge, or -1 for no strength
    cdef uint8_t[:, :, ::1] table  # [plane, abs(dy), width + dx]
    cdef uint8_t[:, :, ::1] patches  # [plane, abs(dy), middle + dx]
    cdef uint8_t[::1] zeros  # the run of a leaf that has no charge
    cdef Source[:, ::1] sources  # by channel
    cdef int32_t[::1] source_counts

    def __init__(self, charges, thread_limit):
        super().__init__(charges, thread_limit)
        self.planes = np.empty((charges.channels, charges.count), np.int32)
        self.table = self.patches = np.empty((0, 1, 1), np.uint8)
        self.zeros = np.zeros(charges.width, np.uint8)
        fields = [(name, np.int32) for name in ("x", "y", "plane", "reach", "left", "right")]
        self.sources = np.empty((charges.channels, LEAVES), fields)
        self.source_counts = np.empty(charges.channels, np.int32)
        self.nanoseconds = 0.02
        self.choose_format()

    @property
    def nbytes(self):
        held = self.planes, self.table, self.patches, self.zeros, self.wider
        return super().nbytes + sum([each.nbytes for each in held if each is not None])

    def draw(self, Canvas canvas not None):
        if not self.charges.off_screen:
            if self.version != self.charges.version:
                self.choose_format()
            if self.number_format is not None:
                self.draw_rows(&canvas.pixels)
                return
        if self.wider is None:
            fixed = load_kernels("fx.blobs.kernels.rows.cython_fixed")
            self.wider = fixed.Fixed(self.charges, self.thread_limit)
        self.wider.draw(canvas)

    cdef int choose_format(self) except -1:
        cdef int channel, i
        wanted = tables.byte_format(self.charges)
        if wanted is not None:
            if wanted != self.number_format:
                self.number_format = None  # in case there is no memory for the new tables
                self.build_tables(wanted)
            planes = {strength: plane for plane, strength in enumerate(wanted.strengths)}
            for channel in range(self.charges.channels):
                for i in range(self.charges.count):
                    self.planes[channel, i] = planes.get(self.charges.weights[channel, i], -1)
        self.number_format, self.version = wanted, self.charges.version
        return 0

    cdef int build_tables(self, number_format) except -1:
        width, height = self.charges.width, self.charges.height
        self.shift = number_format.shift
        strengths = [min(each, tables.OVERWHELMING) for each in number_format.strengths]
        numerators = [each * 2**self.shift for each in strengths]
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
        cdef int k, dy, count = self.source_counts[channel]
        cdef Source source
        for k in range(LEAVES):
            runs[k] = &self.zeros[0]
        for k in range(count):
            source = sources[k]
            runs[k] = &self.table[source.plane, abs(y - source.y), width - source.x]
        if self.shift == 1:
            average_runs(out, runs, 2, width)
        elif self.shift == 2:
            average_runs(out, runs, 4, width)
        elif count <= 6:
            average_runs(out, runs, 6, width)
        else:
            average_runs(out, runs, LEAVES, width)

        for k in range(count):
            source, dy = sources[k], abs(y - sources[k].y)
            if dy < source.reach:
                add_levels(
                    out + source.left,
                    &self.patches[source.plane, dy, middle + source.left - source.x],
                    source.right - source.left,
                )


cdef inline void add_levels(unaliased out, const uint8_t *levels, Py_ssize_t count) noexcept nogil:
    """Add, stopping at the top level."""
    cdef uint8_t *row = <uint8_t *>out
    cdef uint8_t room
    cdef Py_ssize_t x
    for x in range(count):  # vectorised
        room = TOP_LEVEL - row[x]
        row[x] += min(levels[x], room)


cdef void fill_tables(Bytes kernel, const float[::1] numerators) noexcept:
    """In Cython, where it takes about as long as drawing two charges by the formula."""
    cdef uint8_t[:, :, ::1] table = kernel.table, patches = kernel.patches
    cdef float[::1] potentials = kernel.singles[0]
    cdef int dx, dy, plane, width = kernel.charges.width, shift = kernel.shift
    cdef Py_ssize_t x, middle = patches.shape[2] // 2
    cdef float strength
    for dy in range(table.shape[1]):
        for dx in range(width):
            potentials[dx] = <float>1 / sqrtf(max(dx * dx + dy * dy, 1))
        for plane in range(table.shape[0]):
            strength = numerators[plane]
            for x in range(width):
                table[plane, dy, width + x] = split(strength * potentials[x], shift).fine
            mirror(&table[plane, dy, 0], &table[plane, dy, width], width)
            if dy < patches.shape[1]:
                for x in range(middle - BLOCK):
                    patches[plane, dy, middle + x] = split(strength * potentials[x], shift).whole
                mirror(&patches[plane, dy, 0], &patches[plane, dy, middle], middle)


cdef inline Split split(float term, int shift) noexcept nogil:
    """Take out of a term, in units of an entry, just enough whole levels for the rest to fit."""
    cdef int32_t level = 1 << shift, none = 0
    cdef int32_t units = clamped(term + shift * LOSS_PER_ROUND, (TOP_LEVEL + 1) * level - 1)
    cdef int32_t whole = max(units - UINT8_MAX + level - 1, none) >> shift
    return Split(<uint8_t>(units - (whole << shift)), <uint8_t>whole)

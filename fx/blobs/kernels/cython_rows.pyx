"""The classic techniques in Cython. Each row is summed, clamped and painted while in cache."""

from functools import partial

import numpy as np

from fx.blobs.tables import FLOAT_ENTRIES, FixedTables, mirrored_table, quadrant_table

cimport cython
from cython.parallel cimport prange
from libc.math cimport ldexp, llrint
from libc.stdint cimport int16_t, int32_t, int64_t, uint8_t, uint16_t, uint32_t
from libc.stdlib cimport abs
from libc.string cimport memset

from fx.blobs.charges cimport Charges
from fx.blobs.kernels.formula cimport add_potential, real, to_levels
from fx.blobs.paint cimport levels_row, paint_row
from fx.core.compiler cimport always_inline_void
from fx.core.team cimport Team
from fx.core.canvas cimport Canvas, Pixels

ctypedef fused entry:
    uint16_t
    int16_t
    int32_t
    float

ctypedef fused total:
    uint16_t
    uint32_t
    int32_t
    int64_t
    float
    double

# A charge that the table covers, and where its run starts in a table row.
cdef struct Covered:
    int32_t index, x, y, start

# One thread's rows.
cdef struct Scratch:
    void *sums
    void *floats
    uint8_t *samples
    uint8_t *lines


cdef class Direct:
    """The formula on every sample. Table kernels extend it, and leave it what they cannot do."""

    cdef Charges charges
    cdef Team team
    cdef int stride, columns, line
    cdef double nanoseconds  # rough cost per charge and sample, to decide on threads
    cdef uint8_t[:, ::1] scratch
    cdef int32_t[:, ::1] covered_store
    cdef int32_t[::1] beyond
    cdef Covered *covered
    cdef int covered_count, beyond_count

    def __init__(self, Charges charges not None, Team team not None, int stride=1):
        self.charges, self.team, self.stride = charges, team, stride
        self.columns = charges.width // stride + stride - 1
        self.line = (charges.width + 65) // 64 * 64
        self.scratch = np.empty((team.most, (17 + 3 * charges.channels) * self.line), np.uint8)
        self.covered_store = np.empty((charges.count + 1, 4), np.int32)
        self.covered = <Covered *>&self.covered_store[0, 0]
        self.beyond = np.empty(charges.count, np.int32)
        self.nanoseconds = 0.5

    @property
    def nbytes(self):
        return self.scratch.nbytes + self.covered_store.nbytes + self.beyond.nbytes

    def draw(self, Canvas canvas not None):
        cdef const Pixels *pixels = &canvas.pixels
        self.sort_charges(self.choose_table())
        cdef double samples = <double>self.columns * pixels.height / self.stride
        cdef double work = samples * self.charges.count * self.charges.channels * self.nanoseconds
        cdef int strip, strips = self.team.size_for(work / 1000)
        if strips == 1:
            with nogil:
                self.draw_strip(pixels, 0, 1)
        else:
            for strip in prange(strips, nogil=True, num_threads=strips, schedule="static"):
                self.draw_strip(pixels, strip, strips)

    cdef bint choose_table(self) except -1:
        """Ready this frame's table, and say whether there is one."""
        return False

    cdef int run_start(self, int x) noexcept nogil:
        return 0

    cdef void sort_charges(self, bint has_table) noexcept:
        cdef double x, y
        cdef int i
        self.covered_count = self.beyond_count = 0
        for i in range(self.charges.count):
            x, y = self.charges.xs[i], self.charges.ys[i]
            if has_table and 0 <= x < self.charges.width and 0 <= y < self.charges.height:
                self.covered[self.covered_count] = Covered(
                    i, <int>x, <int>y, self.run_start(<int>x)
                )
                self.covered_count += 1
            else:
                self.beyond[self.beyond_count] = i
                self.beyond_count += 1

    cdef void draw_strip(self, const Pixels *pixels, int strip, int strips) noexcept nogil:
        cdef uint8_t *memory = &self.scratch[strip, 0]
        cdef Scratch scratch = Scratch(
            memory, memory + 8 * self.line, memory + 16 * self.line, memory + 17 * self.line
        )
        cdef int top = pixels.top + pixels.height * strip // strips
        cdef int bottom = pixels.top + pixels.height * (strip + 1) // strips
        cdef int y, channel
        cdef uint8_t *levels
        if self.stride == 2:
            self.interpolate_strip(pixels, top, bottom, &scratch)
            return
        for y in range(top, bottom):
            levels = levels_row(pixels, y, self.charges.width, scratch.lines)
            for channel in range(self.charges.channels):
                self.sample_row(y, channel, &scratch, levels + channel * self.line)
            paint_row(pixels, y, levels, self.line, self.charges.channels)

    cdef void interpolate_strip(
        self, const Pixels *pixels, int top, int bottom, Scratch *scratch
    ) noexcept nogil:
        cdef int channels = self.charges.channels, width = self.charges.width
        cdef uint8_t *above = scratch.lines
        cdef uint8_t *below = above + channels * self.line
        cdef uint8_t *between
        cdef int y, channel, start
        for y in range(top & ~1, bottom + 1, 2):
            for channel in range(channels):
                self.sample_row(y, channel, scratch, scratch.samples)
                widen(below + channel * self.line, scratch.samples, self.columns)
            if y > top:
                between = levels_row(pixels, y - 1, width, scratch.lines + 2 * channels * self.line)
                for channel in range(channels):
                    start = channel * self.line
                    average(between + start, above + start, below + start, width)
                paint_row(pixels, y - 1, between, self.line, channels)
            if top <= y < bottom:
                paint_row(pixels, y, below, self.line, channels)
            above, below = below, above

    cdef void sample_row(self, int y, int channel, Scratch *scratch, uint8_t *out) noexcept nogil:
        memset(scratch.floats, 0, self.columns * (4 if self.charges.fits_float32 else 8))
        self.finish_row(y, channel, scratch, out)

    cdef void finish_row(self, int y, int channel, Scratch *scratch, uint8_t *out) noexcept nogil:
        """Add to `scratch.floats` the charges that no table covers, and clamp."""
        if self.charges.fits_float32:
            add_beyond(self, <float *>scratch.floats, y, channel, out)
        else:
            add_beyond(self, <double *>scratch.floats, y, channel, out)


@cython.final
cdef class Table(Direct):
    """table[abs(dy), abs(dx)]: each charge reads its row backwards, then forwards."""

    cdef const float[:, ::1] table

    def __init__(self, Charges charges not None, Team team not None, int stride=1):
        super().__init__(charges, team, stride)
        self.table = quadrant_table(charges)
        self.nanoseconds = 0.15

    @property
    def nbytes(self):
        return super().nbytes + self.table.nbytes

    cdef bint choose_table(self) except -1:
        return self.charges.fits_table

    cdef void sample_row(self, int y, int channel, Scratch *scratch, uint8_t *out) noexcept nogil:
        if self.charges.fits_float32:
            sum_quadrants(self, <float *>scratch.floats, y, channel)
        else:
            sum_quadrants(self, <double *>scratch.floats, y, channel)
        self.finish_row(y, channel, scratch, out)


cdef class Runs(Direct):
    """A table with mirrored rows, from which each charge adds one contiguous run."""

    cdef object table
    cdef const uint8_t[:, :, :, ::1] table_bytes
    cdef const int32_t[:, ::1] planes  # by channel and charge
    cdef int phase_length

    cdef int use_table(self, table, dict planes) except -1:
        if table is not self.table:
            rows = self.charges.channel_strengths.tolist()
            self.planes = np.array([[planes.get(s, 0) for s in row] for row in rows], np.int32)
            self.table_bytes = table.view(np.uint8)
            self.table, self.phase_length = table, table.shape[3]
        return 0

    cdef int run_start(self, int x) noexcept nogil:
        x = self.charges.width - x
        return x % self.stride * self.phase_length + x // self.stride


@cython.final
cdef class Mirrored(Runs):
    def __init__(self, Charges charges not None, Team team not None, int stride=1):
        super().__init__(charges, team, stride)
        self.use_table(mirrored_table(charges, stride, FLOAT_ENTRIES), {})
        self.nanoseconds = 0.1

    @property
    def nbytes(self):
        return super().nbytes + self.table.nbytes

    cdef bint choose_table(self) except -1:
        return self.charges.fits_table

    cdef void sample_row(self, int y, int channel, Scratch *scratch, uint8_t *out) noexcept nogil:
        if self.charges.fits_float32:
            sum_runs[float, float](self, NULL, <float *>scratch.floats, y, channel, 1)
        else:
            sum_runs[float, double](self, NULL, <double *>scratch.floats, y, channel, 1)
        self.finish_row(y, channel, scratch, out)


@cython.final
cdef class Fixed(Runs):
    cdef object tables
    cdef int shift
    cdef double weight_scale
    cdef Py_UCS4 sum_code

    def __init__(self, Charges charges not None, Team team not None, int stride=1):
        super().__init__(charges, team, stride)
        self.tables = FixedTables(charges, partial(mirrored_table, charges, stride))
        self.nanoseconds = 0.05

    @property
    def nbytes(self):
        return super().nbytes + sum([table.nbytes for table in self.tables.built.values()])

    cdef bint choose_table(self) except -1:
        current = self.tables.current()
        if current is None:
            return False
        number_format, table = current
        self.use_table(table, number_format.planes)
        self.shift, self.sum_code = number_format.shift, number_format.sum_code
        self.weight_scale = number_format.weight_scale
        return True

    cdef void sample_row(self, int y, int channel, Scratch *scratch, uint8_t *out) noexcept nogil:
        cdef void *sums = scratch.sums
        if not self.covered_count:
            Direct.sample_row(self, y, channel, scratch, out)
        elif self.sum_code == "H":
            sum_runs[uint16_t, uint16_t](self, NULL, <uint16_t *>sums, y, channel, 0)
            finish_fixed(self, <uint16_t *>sums, y, channel, scratch, out)
        elif self.sum_code == "I":
            sum_runs[uint16_t, uint32_t](self, NULL, <uint32_t *>sums, y, channel, 0)
            finish_fixed(self, <uint32_t *>sums, y, channel, scratch, out)
        elif self.sum_code == "i":
            sum_runs[int16_t, int32_t](self, NULL, <int32_t *>sums, y, channel, self.weight_scale)
            finish_fixed(self, <int32_t *>sums, y, channel, scratch, out)
        else:
            sum_runs[int32_t, int64_t](self, NULL, <int64_t *>sums, y, channel, self.weight_scale)
            finish_fixed(self, <int64_t *>sums, y, channel, scratch, out)


cdef void add_beyond(Direct kernel, real *sums, int y, int channel, uint8_t *out) noexcept nogil:
    cdef int k, i
    for k in range(kernel.beyond_count):
        i = kernel.beyond[k]
        add_potential(
            sums,
            kernel.columns,
            kernel.stride,
            <real>kernel.charges.xs[i],
            <real>(y - kernel.charges.ys[i]),
            <real>kernel.charges.weights[channel, i],
        )
    to_levels(out, sums, kernel.columns)


cdef void sum_quadrants(Table kernel, real *sums, int y, int channel) noexcept nogil:
    cdef Covered charge
    cdef const float *row
    cdef real strength
    cdef int k
    memset(sums, 0, kernel.columns * sizeof(real))
    for k in range(kernel.covered_count):
        charge = kernel.covered[k]
        row = &kernel.table[abs(y - charge.y), 0]
        strength = <real>kernel.charges.weights[channel, charge.index]
        # A constant stride is what lets the compiler vectorise the reads.
        if kernel.stride == 1:
            add_both_sides(sums, kernel.columns, row, charge.x, strength, 1)
        else:
            add_both_sides(sums, kernel.columns, row, charge.x, strength, 2)


cdef inline always_inline_void add_both_sides(
    real *sums, Py_ssize_t count, const float *row, Py_ssize_t x, real strength, Py_ssize_t stride
) noexcept nogil:
    cdef Py_ssize_t i, before = (x + stride - 1) // stride
    cdef const float *left = row + x - (before - 1) * stride
    for i in range(before):
        sums[before - 1 - i] += strength * left[i * stride]
    for i in range(before, count):
        sums[i] += strength * row[i * stride - x]


cdef inline always_inline_void sum_runs(
    Runs kernel, const entry *_entry_type, total *sums, int y, int channel, double weight_scale
) noexcept nogil:
    """Sum every covered charge's run, times its strength unless the table has that in it."""
    cdef int done = 0
    if kernel.covered_count >= 6:
        add_runs(kernel, _entry_type, sums, y, channel, weight_scale, 0, 6, True)
        done = 6
    else:
        memset(sums, 0, kernel.columns * sizeof(total))
    # Several charges to a pass, so that the sums are loaded and stored less often.
    while kernel.covered_count - done >= 6:
        add_runs(kernel, _entry_type, sums, y, channel, weight_scale, done, 6, False)
        done += 6
    while kernel.covered_count - done >= 2:
        add_runs(kernel, _entry_type, sums, y, channel, weight_scale, done, 2, False)
        done += 2
    if kernel.covered_count > done:
        add_runs(kernel, _entry_type, sums, y, channel, weight_scale, done, 1, False)


cdef inline always_inline_void add_runs(
    Runs kernel, const entry *_entry_type, total *sums, int y, int channel, double weight_scale,
    int first, int count, bint overwrite,
) noexcept nogil:
    cdef const entry *runs[6]
    cdef entry weights[6]
    cdef Covered charge
    cdef double weight
    cdef total term, value
    cdef Py_ssize_t x, columns = kernel.columns
    cdef int k, plane
    for k in range(count):
        charge = kernel.covered[first + k]
        plane = kernel.planes[channel, charge.index] if entry is uint16_t else 0
        runs[k] = <const entry *>&kernel.table_bytes[plane, abs(y - charge.y), 0, 0] + charge.start
        weight = kernel.charges.weights[channel, charge.index] * weight_scale
        if entry is float:
            weights[k] = <float>weight
        else:
            weights[k] = <entry>llrint(weight) if entry is not uint16_t else 1
    for x in range(columns):
        value = 0
        for k in range(count):
            term = <total>weights[k] * <total>runs[k][x]
            value = value + term if k else term
        sums[x] = value if overwrite else sums[x] + value


cdef inline void finish_fixed(
    Fixed kernel, const total *sums, int y, int channel, Scratch *scratch, uint8_t *out
) noexcept nogil:
    cdef Py_ssize_t x, columns = kernel.columns
    cdef int shift = kernel.shift & (8 * sizeof(total) - 1)
    cdef total level, scale, least = 0, most = 255
    if kernel.beyond_count:
        if kernel.charges.fits_float32:
            rescale(<float *>scratch.floats, sums, ldexp(1, -shift), columns)
        else:
            rescale(<double *>scratch.floats, sums, ldexp(1, -shift), columns)
        kernel.finish_row(y, channel, scratch, out)
    elif total is uint16_t:
        # Clamping first leaves the level in the top byte, and keeps every step in 16 bits.
        most, scale = (256 << shift) - 1, 1 << (8 - shift)
        for x in range(columns):
            level = min(sums[x], most)
            out[x] = <uint16_t>(level * scale) >> 8
    elif total is not float and total is not double:
        for x in range(columns):
            level = sums[x] >> shift
            out[x] = <uint8_t>min(max(level, least), most)


cdef inline void rescale(
    real *out, const total *sums, double scale, Py_ssize_t count
) noexcept nogil:
    cdef Py_ssize_t x
    for x in range(count):
        out[x] = <real>sums[x] * <real>scale


cdef inline void widen(uint8_t *row, const uint8_t *samples, Py_ssize_t count) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(count - 1):
        row[2 * i] = samples[i]
        row[2 * i + 1] = (samples[i] + samples[i + 1]) >> 1
    row[2 * count - 2] = samples[count - 1]


cdef inline void average(
    uint8_t *out, const uint8_t *above, const uint8_t *below, Py_ssize_t count
) noexcept nogil:
    cdef Py_ssize_t x
    for x in range(count):
        out[x] = (above[x] + below[x]) >> 1

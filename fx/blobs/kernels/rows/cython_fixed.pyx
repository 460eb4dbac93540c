"""Integers from a table with mirrored rows, as narrow as the charges allow. runs.pxd has the loop.

`FixedTables` picks the format. Each has its own table and sums here, named for their types.
"""

from functools import partial

import numpy as np

from fx.blobs.tables import FixedTables, mirrored_table

cimport cython
from libc.limits cimport CHAR_BIT
from libc.math cimport ldexp, rint
from libc.stdint cimport int16_t, int32_t, int64_t, uint8_t, uint16_t, uint32_t

from fx.blobs.kernels.formula cimport TOP_LEVEL, real
from fx.blobs.kernels.rows.floats cimport direct_row, finish_row
from fx.blobs.kernels.rows.row_kernel cimport RowKernel
from fx.blobs.kernels.rows.runs cimport (
    FULL_PASS,
    Run,
    empty_runs,
    entries_of,
    run_of,
    sum_runs,
)
from fx.core.compiler cimport always_inline_void, unaliased

ctypedef fused integer_entry:
    uint16_t
    int16_t
    int32_t

ctypedef fused whole:
    uint16_t
    uint32_t
    int32_t
    int64_t


@cython.final
cdef class Fixed(RowKernel):
    cdef bint narrow_clamp, several_per_pass, clamp_in_last_pass
    cdef object tables
    cdef int64_t version  # of the strengths that the format is for
    cdef Py_UCS4 sum_code  # or 0, with no format
    cdef int shift
    cdef double weight_scale
    cdef int32_t[:, ::1] first_rows  # of each charge's plane, by channel
    cdef Run[:, ::1] runs
    cdef Py_ssize_t table_width
    cdef const uint16_t[:, ::1] table_u16
    cdef const int16_t[:, ::1] table_i16
    cdef const int32_t[:, ::1] table_i32
    cdef uint16_t[:, ::1] sums_u16
    cdef uint32_t[:, ::1] sums_u32
    cdef int32_t[:, ::1] sums_i32
    cdef int64_t[:, ::1] sums_i64

    def __init__(
        self, charges, thread_limit, stride=1, *,
        narrow_clamp=True, several_per_pass=True, clamp_in_last_pass=False,
    ):
        """Each switch is a rung."""
        super().__init__(charges, thread_limit, stride)
        self.narrow_clamp, self.several_per_pass = narrow_clamp, several_per_pass
        self.clamp_in_last_pass = clamp_in_last_pass
        self.tables = FixedTables(charges, partial(mirrored_table, charges, stride))
        self.runs = empty_runs(self)
        self.first_rows = np.empty((charges.channels, charges.count), np.int32)
        self.sums_i64 = sums = self.row_per_thread(np.int64)
        self.sums_u16, self.sums_u32, self.sums_i32 = [sums.view(code) for code in "HIi"]
        self.nanoseconds = 0.05
        self.choose_format()

    @property
    def nbytes(self):
        held = [self.runs, self.first_rows, self.sums_i64, *self.tables.built.values()]
        return super().nbytes + sum([each.nbytes for each in held])

    cdef int choose_format(self) except -1:
        cdef int channel, i
        current = self.tables.current()
        self.version, self.sum_code = self.charges.version, 0
        if current is None:
            return 0
        number_format, table = current
        self.shift, self.sum_code = number_format.shift, number_format.sum_code
        self.weight_scale = number_format.weight_scale
        plane_count, plane_rows = table.shape[:2]
        table = table.reshape(plane_count * plane_rows, -1)
        self.table_width = table.shape[1]
        self.first_rows[:, :] = 0
        if self.sum_code == "q":
            self.table_i32 = table
        elif self.sum_code == "i":
            self.table_i16 = table
        else:
            self.table_u16 = table
            for channel in range(self.charges.channels):
                for i in range(self.charges.count):
                    plane = number_format.planes[self.charges.weights[channel, i]]
                    self.first_rows[channel, i] = plane * plane_rows
        return 0

    cdef int begin_frame(self) except -1:
        cdef int channel, k, i, first_row
        cdef double weight
        if self.version != self.charges.version:
            self.choose_format()
        self.sort_charges(self.sum_code != 0)
        for channel in range(self.charges.channels):
            for k in range(self.covered_count):
                i = self.covered[k]
                first_row = self.first_rows[channel, i]
                weight = rint(self.charges.weights[channel, i] * self.weight_scale)
                self.runs[channel, k] = run_of(self, i, self.table_width, first_row, weight)
        return 0

    cdef void sample_row(self, int thread, int y, int channel, uint8_t *out) noexcept nogil:
        cdef const Run *runs = &self.runs[channel, 0]
        cdef int count = self.covered_count
        if not count:
            direct_row(self, thread, y, channel, out)
        elif self.sum_code == "H":
            if self.clamp_in_last_pass and count >= FULL_PASS and not self.beyond_count:
                sum_and_clamp(self, runs, y, &self.sums_u16[thread, 0], out)
                return
            sum_into[uint16_t, uint16_t](self, self.table_u16, runs, y, &self.sums_u16[thread, 0])
            finish_fixed(self, self.sums_u16, thread, y, channel, out)
        elif self.sum_code == "I":
            sum_into[uint16_t, uint32_t](self, self.table_u16, runs, y, &self.sums_u32[thread, 0])
            finish_fixed(self, self.sums_u32, thread, y, channel, out)
        elif self.sum_code == "i":
            sum_into[int16_t, int32_t](self, self.table_i16, runs, y, &self.sums_i32[thread, 0])
            finish_fixed(self, self.sums_i32, thread, y, channel, out)
        else:
            sum_into[int32_t, int64_t](self, self.table_i32, runs, y, &self.sums_i64[thread, 0])
            finish_fixed(self, self.sums_i64, thread, y, channel, out)


cdef inline always_inline_void sum_into(
    Fixed kernel, const integer_entry[:, ::1] table, const Run *runs, int y, whole *sums
) noexcept nogil:
    sum_runs[integer_entry, whole](
        table, runs, kernel.covered_count, y, sums, kernel.columns, kernel.several_per_pass
    )


cdef inline void finish_fixed(
    Fixed kernel, whole[:, ::1] sums, int thread, int y, int channel, uint8_t *out
) noexcept nogil:
    """Turn the sums into levels, by way of floats if there are charges beyond the table to add."""
    if not kernel.beyond_count:
        shift_down(out, &sums[thread, 0], kernel.columns, kernel.shift, kernel.narrow_clamp)
    elif kernel.charges.fits_float32:
        rescale(kernel.singles, sums, thread, kernel.columns, kernel.shift)
        finish_row(kernel, kernel.singles, thread, y, channel, out)
    else:
        rescale(kernel.doubles, sums, thread, kernel.columns, kernel.shift)
        finish_row(kernel, kernel.doubles, thread, y, channel, out)


cdef inline void shift_down(
    uint8_t *out, whole *sums, Py_ssize_t columns, int shift, bint narrow_clamp
) noexcept nogil:
    cdef Py_ssize_t x
    cdef whole level, least = 0, most = TOP_LEVEL
    if whole is uint16_t:
        if narrow_clamp:
            for x in range(columns):  # vectorised
                out[x] = narrow_level(sums[x], shift)
            return
        shift &= 15  # as in the rung cython-int16
    for x in range(columns):
        level = sums[x] >> shift
        out[x] = <uint8_t>min(max(level, least), most)


cdef inline uint8_t narrow_level(uint16_t total, int shift) noexcept nogil:
    """Clamping first leaves the level in the top byte, and keeps every step in 16 bits."""
    cdef uint16_t most = ((TOP_LEVEL + 1) << shift) - 1, scale = 1 << (CHAR_BIT - shift)
    cdef uint16_t clamped = min(total, most)
    return <uint16_t>(clamped * scale) >> CHAR_BIT


cdef inline void sum_and_clamp(
    Fixed kernel, const Run *runs, int y, uint16_t *sums, unaliased out
) noexcept nogil:
    """The last six charges go straight from the table to the levels, past the row of sums."""
    cdef const uint16_t *entries[FULL_PASS]
    cdef int k, shift = kernel.shift, before = kernel.covered_count - FULL_PASS
    cdef Py_ssize_t x, columns = kernel.columns
    for k in range(FULL_PASS):
        entries[k] = entries_of[uint16_t](kernel.table_u16, &runs[before + k], y)
    if before:
        sum_runs[uint16_t, uint16_t](kernel.table_u16, runs, before, y, sums, columns, True)
        for x in range(columns):  # vectorised
            (<uint8_t *>out)[x] = narrow_level(sums[x] + sum_at(entries, x), shift)
    else:
        for x in range(columns):  # vectorised
            (<uint8_t *>out)[x] = narrow_level(sum_at(entries, x), shift)


cdef inline uint16_t sum_at(const uint16_t **entries, Py_ssize_t x) noexcept nogil:
    cdef uint16_t total = 0
    cdef int k
    for k in range(FULL_PASS):
        total += entries[k][x]
    return total


cdef inline void rescale(
    real[:, ::1] floats, whole[:, ::1] sums, int thread, Py_ssize_t columns, int shift
) noexcept nogil:
    cdef real unit = <real>ldexp(1, -shift)
    cdef Py_ssize_t x
    for x in range(columns):
        floats[thread, x] = <real>sums[thread, x] * unit

# Summing from a table with mirrored rows, in which each charge has one contiguous run.

from libc.stdint cimport int16_t, int32_t, int64_t, uint16_t, uint32_t
from libc.stdlib cimport abs

from fx.blobs.kernels.rows.row_kernel cimport RowKernel
from fx.core.compiler cimport always_inline_void, unaliased

# uint16_t entries have the strength multiplied in already.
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

cdef enum:
    # A pass adds this many charges, so that the sums are loaded and stored less often.
    FULL_PASS = 6
    SHORT_PASS = 2

cdef enum Store:
    ADD, OVERWRITE

# Where a covered charge reads the table, which is indexed by row and column. Planes lie one under
# another, and phases side by side.
cdef struct Run:
    int32_t y
    int32_t first_row
    int32_t start
    double weight


cdef inline Run run_of(
    RowKernel kernel, int charge, Py_ssize_t table_width, int first_row, double weight
) noexcept:
    cdef int offset = kernel.charges.width - <int>kernel.charges.xs[charge]
    cdef int phase_width = <int>table_width // kernel.stride
    cdef int start = offset % kernel.stride * phase_width + offset // kernel.stride
    return Run(<int32_t>kernel.charges.ys[charge], first_row, start, weight)


cdef inline always_inline_void sum_runs(
    const entry[:, ::1] table,
    const Run *runs,
    int count,
    int y,
    total *row,
    Py_ssize_t columns,
    bint several_per_pass,
) noexcept nogil:
    """Fill a row with the weighted sum of these runs."""
    cdef total *sum_type = NULL  # This selects add_runs for `total`, which `row` cannot.
    cdef Py_ssize_t x
    cdef int done = 0
    if several_per_pass and count >= FULL_PASS:
        add_runs(table, runs, FULL_PASS, y, sum_type, row, columns, OVERWRITE)
        done = FULL_PASS
    else:
        for x in range(columns):
            row[x] = 0
    while several_per_pass and count - done >= FULL_PASS:
        add_runs(table, runs + done, FULL_PASS, y, sum_type, row, columns, ADD)
        done += FULL_PASS
    while several_per_pass and count - done >= SHORT_PASS:
        add_runs(table, runs + done, SHORT_PASS, y, sum_type, row, columns, ADD)
        done += SHORT_PASS
    while done < count:
        add_runs(table, runs + done, 1, y, sum_type, row, columns, ADD)
        done += 1


cdef inline const entry *entries_of(
    const entry[:, ::1] table, const Run *run, int y
) noexcept nogil:
    return &table[run.first_row + abs(y - run.y), run.start]


cdef inline always_inline_void add_runs(
    const entry[:, ::1] table,
    const Run *runs,
    int count,
    int y,
    total *_type,
    unaliased row,
    Py_ssize_t columns,
    Store store,
) noexcept nogil:
    """One pass. `count` is a constant, so the loops over k unroll and the arrays are registers.

    By pointer: on short rows, setting up memoryviews for each pass costs 5% more.
    """
    cdef total *sums = <total *>row
    cdef const entry *entries[FULL_PASS]
    cdef entry weights[FULL_PASS]
    cdef total term, value
    cdef Py_ssize_t x
    cdef int k
    for k in range(count):
        entries[k] = entries_of(table, &runs[k], y)
        weights[k] = 1 if entry is uint16_t else <entry>runs[k].weight
    for x in range(columns):  # vectorised
        value = 0
        for k in range(count):
            term = <total>weights[k] * <total>entries[k][x]
            value = value + term if k else term
        sums[x] = value if store == OVERWRITE else sums[x] + value


cdef inline Run[:, ::1] empty_runs(RowKernel kernel):
    """Room for a run per channel and charge."""
    import numpy as np

    fields = [("y", "i4"), ("first_row", "i4"), ("start", "i4"), ("weight", "f8")]
    shape = kernel.charges.channels, kernel.charges.count + 1  # so that each row has an address
    return np.empty(shape, np.dtype(fields, align=True))

"""A float table of 1/r for one quadrant. Each charge reads its row backwards, then forwards."""

from fx.blobs.tables import quadrant_table

cimport cython
from libc.stdint cimport uint8_t
from libc.stdlib cimport abs

from fx.blobs.kernels.formula cimport real
from fx.blobs.kernels.rows.floats cimport clear, finish_row
from fx.blobs.kernels.rows.row_kernel cimport RowKernel
from fx.core.compiler cimport always_inline_void, unaliased


@cython.final
cdef class Quadrant(RowKernel):
    cdef const float[:, ::1] table

    def __init__(self, charges, thread_limit, stride=1):
        super().__init__(charges, thread_limit, stride)
        self.table = quadrant_table(charges)
        self.nanoseconds = 0.15

    @property
    def nbytes(self):
        return super().nbytes + self.table.nbytes

    cdef int begin_frame(self) except -1:
        self.sort_charges(self.charges.fits_table)
        return 0

    cdef void sample_row(self, int thread, int y, int channel, uint8_t *out) noexcept nogil:
        if self.charges.fits_float32:
            sum_row(self, self.singles, thread, y, channel, out)
        else:
            sum_row(self, self.doubles, thread, y, channel, out)


cdef inline void sum_row(
    Quadrant kernel, real[:, ::1] sums, int thread, int y, int channel, uint8_t *out
) noexcept nogil:
    cdef Py_ssize_t centre, dy
    cdef const float *row
    cdef real strength
    cdef int k, i
    clear(sums, thread, kernel.columns)
    for k in range(kernel.covered_count):
        i = kernel.covered[k]
        centre, dy = <Py_ssize_t>kernel.charges.xs[i], abs(y - <int>kernel.charges.ys[i])
        strength = <real>kernel.charges.weights[channel, i]
        row = &kernel.table[dy, 0]
        # A constant stride is what lets the compiler vectorise the reads.
        if kernel.stride == 1:
            add_both_sides(&sums[thread, 0], kernel.columns, row, centre, strength, 1)
        else:
            add_both_sides(&sums[thread, 0], kernel.columns, row, centre, strength, 2)
    finish_row(kernel, sums, thread, y, channel, out)


cdef inline always_inline_void add_both_sides(
    unaliased row_of_sums,
    Py_ssize_t columns,
    const float *row,
    Py_ssize_t centre,
    real strength,
    Py_ssize_t stride,
) noexcept nogil:
    """By pointer: on these short loops, indexing memoryviews costs 5% more."""
    cdef real *sums = <real *>row_of_sums
    cdef Py_ssize_t i, before = (centre + stride - 1) // stride
    cdef const float *nearest = row + centre - (before - 1) * stride
    # Write the sums backwards, since compilers cannot vectorise reading backwards by twos.
    for i in range(before):
        sums[before - 1 - i] += strength * nearest[i * stride]
    for i in range(before, columns):  # vectorised
        sums[i] += strength * row[i * stride - centre]

# distutils: extra_compile_args = -ffp-contract=fast
"""A float table of 1/r with mirrored rows. runs.pxd has the loop.

Multiplying by the strength is fused with the addition, which makes it free.
"""

from fx.blobs.tables import FLOAT_ENTRIES, mirrored_table

cimport cython
from libc.stdint cimport uint8_t

from fx.blobs.kernels.formula cimport real
from fx.blobs.kernels.rows.floats cimport finish_row
from fx.blobs.kernels.rows.row_kernel cimport RowKernel
from fx.blobs.kernels.rows.runs cimport Run, empty_runs, run_of, sum_runs


@cython.final
cdef class Mirrored(RowKernel):
    cdef const float[:, ::1] table
    cdef Run[:, ::1] runs
    cdef bint several_per_pass

    def __init__(self, charges, thread_limit, several_per_pass=True):
        super().__init__(charges, thread_limit)
        self.several_per_pass = several_per_pass
        self.table = mirrored_table(charges, 1, FLOAT_ENTRIES).reshape(charges.height + 1, -1)
        self.runs = empty_runs(self)
        self.nanoseconds = 0.1

    @property
    def nbytes(self):
        return super().nbytes + self.table.nbytes + self.runs.nbytes

    cdef int begin_frame(self) except -1:
        cdef int channel, k, i
        cdef double weight
        self.sort_charges(self.charges.fits_table)
        for channel in range(self.charges.channels):
            for k in range(self.covered_count):
                i = self.covered[k]
                weight = self.charges.weights[channel, i]
                self.runs[channel, k] = run_of(self, i, self.table.shape[1], 0, weight)
        return 0

    cdef void sample_row(self, int thread, int y, int channel, uint8_t *out) noexcept nogil:
        if self.charges.fits_float32:
            sum_row(self, self.singles, thread, y, channel, out)
        else:
            sum_row(self, self.doubles, thread, y, channel, out)


cdef inline void sum_row(
    Mirrored kernel, real[:, ::1] sums, int thread, int y, int channel, uint8_t *out
) noexcept nogil:
    sum_runs[float, real](
        kernel.table, &kernel.runs[channel, 0], kernel.covered_count, y, &sums[thread, 0],
        kernel.columns, kernel.several_per_pass,
    )
    finish_row(kernel, sums, thread, y, channel, out)

"""The formula on every sample, a row and a charge at a time. floats.pxd has the loop."""

cimport cython
from libc.stdint cimport uint8_t

from fx.blobs.kernels.rows.floats cimport direct_row
from fx.blobs.kernels.rows.row_kernel cimport RowKernel


@cython.final
cdef class Direct(RowKernel):
    def __cinit__(self):
        self.nanoseconds = 0.5

    cdef int begin_frame(self) except -1:
        self.sort_charges(has_table=False)
        return 0

    cdef void sample_row(self, int thread, int y, int channel, uint8_t *out) noexcept nogil:
        direct_row(self, thread, y, channel, out)

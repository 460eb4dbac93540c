from libc.stdint cimport int32_t, uint8_t

from fx.blobs.charges cimport Charges
from fx.core.canvas cimport Pixels
from fx.core.threads cimport ThreadLimit


cdef class RowKernel:
    cdef Charges charges
    cdef ThreadLimit thread_limit
    cdef int stride  # pixels from one sample to the next: 2 when interpolating
    cdef Py_ssize_t columns  # samples in a row
    cdef double nanoseconds  # the rough cost per charge and sample, to decide on threads

    # The numbers of the charges that this frame's table covers, and of the others.
    cdef int32_t[::1] covered, beyond
    cdef int covered_count, beyond_count

    # A row for each thread. These two share their memory.
    cdef float[:, ::1] singles
    cdef double[:, ::1] doubles
    cdef uint8_t[:, :, :, ::1] lines  # by thread, use and channel

    cdef int draw_rows(self, const Pixels *pixels) except -1
    cdef int begin_frame(self) except -1
    cdef void sample_row(self, int thread, int y, int channel, uint8_t *out) noexcept nogil
    cdef void sort_charges(self, bint has_table) noexcept
    cdef object row_per_thread(self, dtype)

# A row of float sums: the formula for the charges that no table covers, and then the clamp.

from libc.stdint cimport uint8_t

from fx.blobs.kernels.formula cimport TOP_LEVEL, real, root
from fx.blobs.kernels.rows.row_kernel cimport RowKernel
from fx.core.clamping cimport clamped


cdef inline void direct_row(
    RowKernel kernel, int thread, int y, int channel, uint8_t *out
) noexcept nogil:
    """A row that no table adds to."""
    if kernel.charges.fits_float32:
        clear(kernel.singles, thread, kernel.columns)
        finish_row(kernel, kernel.singles, thread, y, channel, out)
    else:
        clear(kernel.doubles, thread, kernel.columns)
        finish_row(kernel, kernel.doubles, thread, y, channel, out)


cdef inline void clear(real[:, ::1] sums, int thread, Py_ssize_t columns) noexcept nogil:
    cdef Py_ssize_t x
    for x in range(columns):
        sums[thread, x] = 0


cdef inline void finish_row(
    RowKernel kernel, real[:, ::1] sums, int thread, int y, int channel, uint8_t *out
) noexcept nogil:
    """Add the charges beyond the table to the thread's sums, and turn those into levels."""
    cdef Py_ssize_t x, columns = kernel.columns
    cdef int k, i
    for k in range(kernel.beyond_count):
        i = kernel.beyond[k]
        add_potential(
            sums,
            thread,
            <int>columns,
            kernel.stride,
            <real>kernel.charges.xs[i],
            <real>(y - kernel.charges.ys[i]),
            <real>kernel.charges.weights[channel, i],
        )
    for x in range(columns):  # vectorised
        out[x] = <uint8_t>clamped(<float>sums[thread, x], TOP_LEVEL)


cdef inline void add_potential(
    real[:, ::1] sums, int thread, int columns, int stride, real x, real dy, real strength
) noexcept nogil:
    """Add a charge at `x`, `dy` from the row, to samples that lie `stride` apart from 0."""
    cdef real dx, dy2 = dy * dy
    cdef int i  # Not Py_ssize_t, which AVX2 cannot convert to floats.
    if dy2 >= 1:
        for i in range(columns):  # vectorised
            dx = <real>(i * stride) - x
            sums[thread, i] += strength / root(dx * dx + dy2)
    else:
        for i in range(columns):
            dx = <real>(i * stride) - x
            sums[thread, i] += strength / root(max(dx * dx + dy2, <real>1))

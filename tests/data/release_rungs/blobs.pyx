"""16-bit integers: half the bytes to read, and twice as many to a vector instruction."""

import numpy as np

from fx.blobs.kernel import BlobKernel
from fx.blobs.tables import distances, fraction_bits, plane_strengths

from libc.stdint cimport uint8_t, uint16_t, uint32_t
from libc.stdlib cimport llabs as abs

cdef enum:
    TOP_LEVEL = 255

# The sums of a few charges fit 16 bits too. Cython compiles `draw` once for each type.
ctypedef fused total:
    uint16_t
    uint32_t


class Int16(BlobKernel):
    rung = "cython-int16"

    def prepare(self):
        self.strengths = plane_strengths(self.charges, self.rung)
        dy, dx = np.ogrid[:self.height, -self.width:self.width]
        # One charge that gives the top level saturates the pixel, so no entry need hold more.
        terms = np.divide.outer(self.strengths, distances(dx, dy)).clip(0, TOP_LEVEL)
        self.bits = fraction_bits(self.charges.count)
        entries = np.rint(terms * 2**self.bits)
        largest = entries.max(initial=0)
        if largest >= 2**16:
            raise ValueError(f"{self.rung} cannot hold so many charges of this strength")
        self.table = entries.astype(np.uint16)
        self.narrow = self.charges.count * largest < 2**16
        self.sums = np.empty(self.width, np.uint16 if self.narrow else np.uint32)

    def fill(self, uint8_t[:, ::1] levels, charge_xs, charge_ys, charge_strengths):
        cdef const Py_ssize_t[::1] xs = charge_xs.astype(np.intp)
        cdef const Py_ssize_t[::1] ys = charge_ys.astype(np.intp)
        cdef const Py_ssize_t[::1] planes = self.strengths.searchsorted(charge_strengths)
        if self.narrow:
            draw[uint16_t](levels, xs, ys, planes, self.table, self.sums, self.bits)
        else:
            draw[uint32_t](levels, xs, ys, planes, self.table, self.sums, self.bits)


cdef void draw(
    uint8_t[:, ::1] levels,
    const Py_ssize_t[::1] xs,
    const Py_ssize_t[::1] ys,
    const Py_ssize_t[::1] planes,
    const uint16_t[:, :, ::1] table,
    total[::1] sums,
    int bits,
):
    cdef Py_ssize_t height = levels.shape[0], width = levels.shape[1]
    cdef Py_ssize_t x, y, i, plane, dy, start
    # C would widen every sum to an int, if the shift could be too long or the limit were an int.
    cdef total level, top_level = TOP_LEVEL
    bits &= 8 * sizeof(total) - 1
    with nogil:
        for y in range(height):
            for x in range(width):
                sums[x] = 0
            for i in range(xs.shape[0]):
                plane, dy, start = planes[i], abs(y - ys[i]), width - xs[i]
                for x in range(width):
                    sums[x] += table[plane, dy, start + x]
            for x in range(width):
                level = sums[x] >> bits
                levels[y, x] = <uint8_t>min(top_level, level)

"""Your own Cython in the race: fx race blobs --plugin docs/examples/my_kernel.pyx"""

import numpy as np

import fx

from libc.math cimport sqrtf


@fx.register(
    "my-squares",
    "the formula, with each column's dx squared worked out once per frame",
    parent="cython-direct",
    change="Square dx once per column, rather than once per pixel.",
)
class Squares(fx.BlobKernel):
    def prepare(self):
        self.sums = np.empty(self.width, np.float32)

    def fill(self, unsigned char[:, ::1] levels, x, const double[:] y, const double[:] strengths):
        cdef float[:, ::1] dx_squared = np.float32(np.arange(self.width) - x[:, None]) ** 2
        cdef float[::1] sums = self.sums
        cdef Py_ssize_t row, column, charge
        cdef float dy_squared, strength, radius_squared, level
        for row in range(levels.shape[0]):
            for column in range(sums.shape[0]):
                sums[column] = 0
            for charge in range(y.shape[0]):
                dy_squared, strength = (row - y[charge]) ** 2, strengths[charge]
                for column in range(sums.shape[0]):
                    radius_squared = dx_squared[charge, column] + dy_squared
                    sums[column] += strength / sqrtf(max(radius_squared, <float>1))
            for column in range(sums.shape[0]):
                level = min(max(sums[column], <float>0), <float>255)
                levels[row, column] = <unsigned char>level

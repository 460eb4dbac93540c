"""Loops as a learner writes them. Each comment is part of what must be said of its line."""

import math

import numpy as np

import fx

cimport cython
from libc.math cimport sqrt, sqrtf, tgamma

SCALE = 2


class Mistakes(fx.BlobKernel):
    def prepare(self):
        for _ in range(2):  # not vectorised, set-up: it calls Python
            self.sums = np.zeros((self.height, self.width), "f")  # python, set-up: np.zeros

    def fill(self, unsigned char[:, :] levels, const double[:] xs, const double[:] ys, strengths):
        cdef float[:, ::1] sums = self.sums
        cdef const double[:] later = xs[1:]
        cdef int x, y, i
        cdef float dx, dy, strength
        sums[:, :] = 0
        for i in range(xs.shape[0]):
            strength = strengths[i]  # python: outer loop ... `strengths` is indexed by Python
            for y in range(sums.shape[0]):
                for x in range(self.width):  # python: outer loop ... `self.width` is looked up
                    dx, dy = x - later[i - 1], y - ys[i]  # Only bounds checks mind the -1.
                    sums[y, x] += strength / sqrtf(max(dx * dx + dy * dy, <float>1))
        for x in range(sums.shape[1]):
            for y in range(sums.shape[0]):  # loop: `levels` may be strided ... over `x` is innermost
                levels[y, x] = <unsigned char>min(max(sums[y, x], 0), 255)


def python_calls(double[::1] a, bint rarely):
    cdef Py_ssize_t i
    for i in range(a.shape[0]):  # not vectorised: it calls Python
        a[i] = math.sqrt(a[i])  # python: every pass: a[i] ... from libc.math cimport sqrt
        a[i] = scaled(a[i])
        if rarely:
            print(i)  # python: some passes
        if a[i] < 0:
            raise ValueError(i)


cdef double scaled(double value):
    return (  # python: return (value * SCALE) ... `SCALE` is a Python global
        value * SCALE
    )


def untyped(double[::1] a):
    cdef Py_ssize_t i
    total = None
    for i in range(a.shape[0]):  # not vectorised: it calls Python
        total = total + a[i]  # python: no C type is declared for `total`


def right(float[:, ::1] a):
    cdef Py_ssize_t x, y
    for y in range(a.shape[0]):
        for x in range(a.shape[1]):  # vectorised: at a time
            a[y, x] *= 2


def by_columns(float[::1, :] a):
    cdef Py_ssize_t x, y
    for x in range(a.shape[1]):
        for y in range(a.shape[0]):  # vectorised: at a time$
            a[y, x] *= 2


def charges_innermost(float[::1] out, const float[::1] terms):
    cdef Py_ssize_t x, i
    cdef float total
    for x in range(out.shape[0]):
        total = 0
        for i in range(terms.shape[0]):  # loop: the terms of `total` must be added one by one
            total += terms[i] / x
        out[x] = total


@cython.boundscheck(True)
@cython.cdivision(False)
def checked(float[::1] a, float[::1] b):
    cdef Py_ssize_t i
    for i in range(a.shape[0]):  # not vectorised: `boundscheck=False` ... `cdivision=True`
        a[i] = a[i] / b[i]


def library_call(double[::1] a):
    cdef Py_ssize_t i
    for i in range(a.shape[0]):  # not vectorised: it calls a function
        a[i] = tgamma(a[i])


def widened(float[::1] a):
    cdef Py_ssize_t i
    cdef float r
    for i in range(a.shape[0]):  # vectorised: use `sqrtf`
        r = a[i]
        a[i] = 1 / sqrt(r)


def cleared(float[::1] a):
    cdef Py_ssize_t i
    for i in range(a.shape[0]):  # removed: memset
        a[i] = 0

"""Checks on the arrays that particles are added or set from.

Compiled, because numpy's own checks would cost several times as much as adding one particle.
"""

import numpy as np

from fx.core import arguments

from libc.float cimport DBL_MAX
from libc.math cimport INFINITY
from libc.stdint cimport int64_t

cdef object FLOAT64 = np.dtype(np.float64), numeric = arguments.numeric
cdef double MAX_COORDINATE = arguments.MAX_COORDINATE
cdef Py_ssize_t MAX_PARTICLES = arguments.MAX_PARTICLES


def is_many(position):
    """Whether this is a sequence of points, even an empty one, and not one point."""
    if isinstance(position, np.ndarray):
        return position.ndim > 1 or position.shape == (0,)
    return isinstance(position, (tuple, list)) and (
        not position or hasattr(position[0], "__len__") and getattr(position[0], "ndim", 1) > 0
    )


def places(str name, value):
    """An (n, 2) array of positions."""
    array = doubles(name, value)
    shape = array.shape
    if len(shape) != 2 or shape[1] != 2 or shape[0] > MAX_PARTICLES:
        array = arguments.points(name, array, MAX_PARTICLES)
    return within(name, array, -MAX_COORDINATE, MAX_COORDINATE)


def pairs(str name, value, Py_ssize_t count, double most=DBL_MAX):
    """A (count, 2) array, or a (1, 2) one that stands for all."""
    array = doubles(name, value)
    if array.shape != (count, 2) and array.shape != (2,):
        array = arguments.each(name, array, (count, 2))
    return within(name, array if array.ndim == 2 else array.reshape(1, 2), -most, most)


def lives(str name, value, Py_ssize_t count):
    """A (count, 1) array, or a (1, 1) one that stands for all."""
    array = doubles(name, value)
    if array.ndim and array.shape != (count,):
        array = arguments.each(name, array, (count,))
    return within(name, array.reshape(-1, 1), 0, INFINITY)


cdef doubles(str name, value):
    array = numeric(name, value)
    return array if array.dtype is FLOAT64 and array.flags.aligned else array.astype(FLOAT64)


cdef within(str name, array, double low, double high):
    cdef const double[:, :] values = array
    cdef Py_ssize_t row, column
    for column in range(values.shape[1]):
        if values.strides[0] == sizeof(double) and all_within(values[:, column], low, high):
            continue
        for row in range(values.shape[0]):
            if not low <= values[row, column] <= high:
                arguments.number(name, values[row, column], low, high)  # Raises the usual error.
    return array


cdef bint all_within(const double[:] contiguous, double low, double high) noexcept:
    cdef const double *values = &contiguous[0] if len(contiguous) else NULL
    cdef int64_t outside = 0
    cdef Py_ssize_t i
    for i in range(len(contiguous)):
        outside |= 0 if (low <= values[i]) & (values[i] <= high) else -1
    return not outside

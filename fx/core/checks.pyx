"""The checks of arguments that run on every frame, compiled. Use them through fx.core.arguments."""

import inspect
import reprlib
from functools import cache
from numbers import Real

import numpy as np

from cpython.buffer cimport PyBUF_ANY_CONTIGUOUS, PyBuffer_Release, PyObject_GetBuffer
from cpython.object cimport PyObject_GenericSetAttr
from libc.math cimport INFINITY, isfinite
from libc.stdint cimport uint64_t

cdef object FLOAT64 = np.dtype(np.float64)
cdef uint64_t EXPONENT_ONE = 1ULL << 52, EXPONENT = 0x7FFULL << 52  # of a float64
cdef double LARGEST_OFFSET = 1e18  # No finite position minus this can overflow.
cdef double LARGEST_ZOOM = 64


cpdef double number(name, value, double low=-INFINITY, double high=INFINITY) except? -1:
    """A finite float from `low` to `high`."""
    cdef double result = value if type(value) is float else as_float(name, value)
    if low <= result <= high and isfinite(result):
        return result
    if not isfinite(result):
        raise ValueError(f"{name} must be finite, not {result}")
    bounds = f"at least {low:,.10g}" if high == INFINITY else f"from {low:,.10g} to {high:,.10g}"
    raise ValueError(f"{name} must be {bounds}, not {result:,.10g}")


cdef double as_float(name, value) except? -1:
    if type(value) is not int:
        if isinstance(value, np.ndarray) and value.ndim == 0:
            value = value.item()
        if not isinstance(value, Real):
            raise TypeError(f"{name} must be a number, not {reprlib.repr(value)}")
    try:
        return value
    except OverflowError:
        raise ValueError(f"{name} is too large") from None


cpdef tuple pair(name, value, double low=-INFINITY, double high=INFINITY):
    """Two finite floats from `low` to `high`."""
    try:
        first, second = value
    except (TypeError, ValueError) as error:
        raise type(error)(f"{name} must be two numbers, not {reprlib.repr(value)}") from None
    return number(name, first, low, high), number(name, second, low, high)


def offset(value):
    """The point that `draw` shows at the top left corner."""
    return pair("offset", value, -LARGEST_OFFSET, LARGEST_OFFSET)


def zoom(value):
    """The factor by which `draw` magnifies."""
    return number("zoom", value, 1 / LARGEST_ZOOM, LARGEST_ZOOM)


def is_finite_array(array):
    """Whether an array is of contiguous float64, with no NaN or infinity.

    Games pass such arrays on every frame, and numpy takes microseconds to find as much.
    """
    if array.dtype is not FLOAT64 or not (flags := array.flags).forc or not flags.aligned:
        return False
    cdef Py_buffer view
    cdef uint64_t carries = 0
    cdef Py_ssize_t i
    PyObject_GetBuffer(array, &view, PyBUF_ANY_CONTIGUOUS)
    for i in range(view.len // 8):  # Only an exponent of all ones carries into the top bit.
        carries |= ((<const uint64_t *>view.buf)[i] & EXPONENT) + EXPONENT_ONE
    PyBuffer_Release(&view)
    return not carries >> 63


def set_known_attribute(self, str name, value):
    """A `__setattr__` that refuses a misspelt setting, which would otherwise do nothing."""
    if not name.startswith("_") and not is_settable(type(self), name):
        raise AttributeError(f"{type(self).__name__} has no setting {name!r}", name=name, obj=self)
    PyObject_GenericSetAttr(self, name, value)


@cache
def is_settable(cls, name):
    """Whether it is annotated or a property. A program's own subclass may hold anything."""
    if cls.__module__.partition(".")[0] != "fx":
        return True
    declared = any(name in inspect.get_annotations(base) for base in cls.__mro__)
    return declared or hasattr(getattr(cls, name, None), "__set__")

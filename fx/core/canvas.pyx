"""Reduce every kind of target to one description that all kernels draw on.

Compiled, because it runs once a frame and a small effect's whole frame takes a microsecond or two.
"""

import sys
from functools import cache

import numpy as np

from fx.core.palette import ARGB
from fx.core.paletted import StandIn, share_palette

cimport cython
from cpython.buffer cimport (
    PyBUF_RECORDS,
    PyBUF_STRIDES,
    PyBuffer_Release,
    PyObject_GetBuffer,
)
from libc.stdint cimport uint8_t, uint32_t, uint64_t

cdef object NDARRAY = np.ndarray
cdef object UINT8 = np.dtype(np.uint8)
cdef object UINT32 = np.dtype(np.uint32)
cdef int LARGE_FRAME = 250_000  # pixels: enough to repay extra memory
cdef tuple RGB = (0, 8, 16, -1)
cdef tuple RGBA = (0, 8, 16, 24)


@cython.final
cdef class Canvas:
    """The writable part of a target. A Surface stays locked until `close`.

    As a buffer it is (h, w) uint8 indices, (h, w) uint32 pixels, or (h, w, 3 or 4) bytes, which
    take the bytes of a packed colour from the lowest up.
    """

    def __cinit__(self, target, size, palette, int planes=0):
        """`planes` is how many planes of levels will cover it: 1, 3 or 4, or none for particles."""
        cdef int channel
        width, height = size
        if isinstance(target, NDARRAY):
            self.open_array(target, width, height, planes)
        # Only a program that has imported pygame can hold a Surface.
        elif isinstance(target, getattr(sys.modules.get("pygame"), "Surface", ())):
            self.open_surface(target, width, height, palette, planes)
        else:
            raise TypeError(
                f"target must be a numpy array or a pygame Surface, not {type(target).__name__}"
            )
        self.target = target
        self.colors = palette.packed(self.shifts)
        self.pixels.colors = <const uint32_t *><const char *>self.colors
        self.pixels.words = (
            self.pixels.depth == 4
            and self.pixels.channel_stride == 1
            and (<size_t>self.pixels.data | self.pixels.row_stride | self.pixels.pixel_stride) % 4
            == 0
        )
        if self.shifts is not None:
            for channel in range(3):
                self.pixels.shifts[channel] = self.shifts[channel]
            channel = self.shifts[3]
            self.pixels.opaque = 0 if channel < 0 else 255u << channel
            if planes == 1 and self.pixels.words and width * height >= LARGE_FRAME:
                self.pairs = palette.paired(self.shifts)
                self.pixels.pairs = <const uint64_t *><const char *>self.pairs

    cdef int open_array(self, array, int width, int height, int planes) except -1:
        dtype = array.dtype
        cdef bint packed = dtype is not UINT8 and dtype == UINT32
        if not packed and dtype != UINT8:
            raise TypeError(f"target must have dtype uint8 or uint32, not {dtype}")
        PyObject_GetBuffer(array, &self.source, PyBUF_STRIDES)
        self.locked = True
        cdef Py_ssize_t *shape = self.source.shape
        cdef bint channels = not packed and self.source.ndim == 3 and 3 <= shape[2] <= 4
        if not (channels or self.source.ndim == 2) or shape[0] != height or shape[1] != width:
            also = "" if packed else ", or that with 3 or 4 channels"
            raise ValueError(f"target must have shape {(height, width)}{also}, not {array.shape}")
        if self.source.readonly:
            raise ValueError("target is read-only")
        self.pixels.data = <uint8_t *>self.source.buf
        self.pixels.width, self.pixels.height = width, height
        self.pixels.row_stride = self.source.strides[0]
        self.pixels.pixel_stride = self.source.strides[1]
        self.pixels.channel_stride = self.source.strides[2] if channels else 1
        self.pixels.depth = shape[2] if channels else self.source.itemsize
        if self.pixels.depth == 1:
            self.hold_indices(planes)
        elif packed:
            self.shifts = ARGB
        elif channels:
            self.shifts = RGB if shape[2] == 3 else RGBA
        return 0

    cdef int open_surface(self, surface, int width, int height, palette, int planes) except -1:
        if surface.get_size() != (width, height):
            raise ValueError(f"target must have size {(width, height)}, not {surface.get_size()}")
        cdef int bits = surface.get_bitsize()
        if bits != 8 and bits != 24 and bits != 32:
            raise ValueError(f"target must be an 8, 24 or 32-bit Surface, not a {bits}-bit one")
        clip = surface.get_clip()
        if clip.w > 0 and clip.h > 0:
            self.pixels.left, self.pixels.top = clip.x, clip.y
            self.pixels.width, self.pixels.height = clip.w, clip.h
        if bits != 8:
            self.shifts = shifts_of(surface.get_masks())
        else:
            self.hold_indices(planes)
            if not share_palette(surface, palette, planes > 0):
                self.stand_in = StandIn(surface)
                height, width = self.stand_in.pixels.shape
                return self.open_array(self.stand_in.pixels, width, height, planes)
        # Through the parent: RLEACCEL frees its pixels, and a subsurface still points at them.
        cdef Py_ssize_t left, top
        left, top = surface.get_abs_offset()
        PyObject_GetBuffer(surface.get_abs_parent().get_view("2"), &self.source, PyBUF_RECORDS)
        self.locked = True
        self.pixels.pixel_stride = self.source.strides[0]
        self.pixels.row_stride = self.source.strides[1]
        self.pixels.channel_stride = 1
        self.pixels.depth = self.source.itemsize
        self.pixels.data = (
            <uint8_t *>self.source.buf
            + (top + self.pixels.top) * self.pixels.row_stride
            + (left + self.pixels.left) * self.pixels.pixel_stride
        )
        return 0

    cdef int hold_indices(self, int planes) except -1:
        if planes > 1:
            raise ValueError("target must have colour channels: truecolor has no 8-bit form")
        self.indexed = True
        return 0

    @property
    def rect(self):
        """Left, top, width and height of the writable part, in the frame."""
        return self.pixels.left, self.pixels.top, self.pixels.width, self.pixels.height

    @property
    def is_large_and_transposed(self):
        """Whether walking along its rows would miss the cache on every pixel."""
        return (
            abs(self.pixels.pixel_stride) > abs(self.pixels.row_stride)
            and self.pixels.width * self.pixels.height >= LARGE_FRAME
        )

    cpdef close(self):
        if self.locked:
            self.locked = False
            PyBuffer_Release(&self.source)
            if self.stand_in is not None:
                self.stand_in.hand_back()

    def __dealloc__(self):
        if self.locked:
            PyBuffer_Release(&self.source)

    def __getbuffer__(self, Py_buffer *view, int flags):
        if flags & PyBUF_STRIDES != PyBUF_STRIDES:
            raise BufferError("a canvas has strides")
        self.shape[0], self.strides[0] = self.pixels.height, self.pixels.row_stride
        self.shape[1], self.strides[1] = self.pixels.width, self.pixels.pixel_stride
        self.shape[2], self.strides[2] = self.pixels.depth, self.pixels.channel_stride
        view.obj = self
        view.buf = self.pixels.data
        view.len = self.shape[0] * self.shape[1] * self.shape[2]
        view.readonly = False
        view.ndim = 2 if self.pixels.words or self.pixels.depth == 1 else 3
        view.itemsize = 4 if self.pixels.words else 1
        view.format = <char *>"I" if self.pixels.words else <char *>"B"
        view.shape = self.shape
        view.strides = self.strides
        view.suboffsets = NULL
        view.internal = NULL


@cache
def shifts_of(masks):
    """Where a Surface with these masks keeps each channel."""
    places = {0xFF: 0, 0xFF00: 8, 0xFF0000: 16, 0xFF000000: 24}
    masks = [mask & 0xFFFFFFFF for mask in masks]
    if not all(mask in places for mask in masks[: 4 if masks[3] else 3]):
        raise ValueError("target must be a Surface with one byte per channel")
    return tuple([places.get(mask, -1) for mask in masks])

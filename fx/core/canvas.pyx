"""Reduce every kind of target to one description that all kernels draw on.

Compiled, because it runs once a frame and a small effect's whole frame takes a microsecond or two.
"""

import sys

import numpy as np

from fx.core.palette import ARGB
from fx.core.paletted import StandIn, share_palette

cimport cython
from cpython.buffer cimport PyBUF_STRIDES, PyBuffer_Release, PyObject_GetBuffer
from cpython.sequence cimport PySequence_ITEM
from libc.stdint cimport uint8_t, uint32_t, uint64_t

cdef object NDARRAY = np.ndarray
cdef object UINT8 = np.dtype(np.uint8)
cdef object UINT32 = np.dtype(np.uint32)
cdef int LARGE_FRAME = 250_000  # pixels: enough to repay extra memory
cdef tuple RGB = (0, 8, 16, -1)
cdef tuple RGBA = (0, 8, 16, 24)
# Among a Surface's flags. The second is RLEACCEL and RLEACCELOK together.
cdef unsigned long SRCALPHA = 0x10000, RUN_LENGTH_ENCODED = 0x6000

cdef object surface_type = ()  # pygame.Surface, once a program has imported pygame
cdef dict shifts_by_masks = {}


@cython.final
@cython.no_gc
@cython.freelist(2)
cdef class Canvas:
    """The writable part of a target, for one frame. Call `close` when it has been drawn.

    As a buffer it is (h, w) uint8 indices, (h, w) uint32 pixels, or (h, w, 3 or 4) bytes, which
    take the bytes of a packed colour from the lowest up.
    """

    def __cinit__(self, target, tuple size, palette, int planes=0, bint blended=False):
        """`planes` is how many planes of levels will cover it: 1, 3 or 4, or none for particles.

        `blended` says that on a colour target they are blended, rather than looked up and stored.
        """
        width, height = size
        if isinstance(target, NDARRAY):
            self.open_array(target, width, height, planes)
        elif is_surface(target):
            self.open_surface(target, width, height, palette, planes)
        else:
            raise TypeError(
                f"target must be a numpy array or a pygame Surface, not {type(target).__name__}"
            )
        self.target = target
        if self.shifts is not self.format_shifts:
            palette = palette.opaque
        self.colors = (<dict>palette.layouts).get(self.format_shifts)  # It spares a Python call.
        if self.colors is None:
            self.colors = palette.packed(self.format_shifts)
        self.pixels.colors = <const uint32_t *><const char *>self.colors
        self.pixels.words = (
            self.pixels.depth == 4
            and self.pixels.channel_stride == 1
            and (<size_t>self.pixels.data | self.pixels.row_stride | self.pixels.pixel_stride) % 4
            == 0
        )
        if self.shifts is None:
            return
        cdef int channel
        for channel in range(3):
            self.pixels.shifts[channel] = self.shifts[channel]
        self.pixels.opaque = mask_at(self.shifts[3])
        self.pixels.alpha_mask = mask_at(self.format_shifts[3])
        cdef bint large = self.pixels.width * self.pixels.height >= LARGE_FRAME
        if large and planes == 1 and self.pixels.words and not blended:
            self.pairs = palette.paired(self.format_shifts)
            self.pixels.pairs = <const uint64_t *><const char *>self.pairs

    cdef int open_array(self, array, int width, int height, int planes) except -1:
        dtype = array.dtype
        cdef bint packed = dtype is not UINT8 and dtype == UINT32
        if not packed and dtype != UINT8:
            raise TypeError(f"target must have dtype uint8 or uint32, not {dtype}")
        PyObject_GetBuffer(array, &self.source, PyBUF_STRIDES)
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
        self.format_shifts = self.shifts
        return 0

    cdef int open_surface(self, surface, int width, int height, palette, int planes) except -1:
        """Nothing is kept from the last frame: `set_mode` gives the same object new pixels."""
        if not same_size(surface.get_size(), width, height):
            raise ValueError(f"target must have size {(width, height)}, not {surface.get_size()}")
        whole, clip = surface.get_abs_parent(), surface.get_clip()
        cdef int bits = whole.get_bitsize()
        if bits != 8 and bits != 24 and bits != 32:
            raise ValueError(f"target must be an 8, 24 or 32-bit Surface, not a {bits}-bit one")
        cdef Pixels *pixels = &self.pixels
        pixels.left, pixels.top = PySequence_ITEM(clip, 0), PySequence_ITEM(clip, 1)
        pixels.width, pixels.height = PySequence_ITEM(clip, 2), PySequence_ITEM(clip, 3)
        if pixels.width <= 0 or pixels.height <= 0:
            pixels.left = pixels.top = pixels.width = pixels.height = 0
        pixels.depth = pixels.pixel_stride = bits // 8
        pixels.channel_stride = 1
        cdef unsigned long flags = whole.get_flags()
        if flags & RUN_LENGTH_ENCODED:  # Only such a Surface needs a lock, which decodes it.
            whole.lock()
            self.locked_surface = whole
        self.find_pixels(surface, whole, width, height)
        if bits == 8:
            self.hold_indices(planes)
            if not share_palette(surface, palette, planes > 0):
                self.stand_in = StandIn(surface)
                height, width = self.stand_in.pixels.shape
                self.open_array(self.stand_in.pixels, width, height, planes)
            return 0
        self.format_shifts, without_alpha = shifts_of(whole.get_masks())
        # pygame gives SRCALPHA to any subsurface with an alpha mask, even one of the display.
        if flags & SRCALPHA and (surface is whole or surface.get_flags() & SRCALPHA):
            self.shifts = self.format_shifts
        else:
            self.shifts = without_alpha
        return 0

    cdef int find_pixels(self, surface, whole, int width, int height) except -1:
        """Through the outermost parent: a subsurface may point at pixels that have been freed."""
        cdef Pixels *pixels = &self.pixels
        cdef Py_ssize_t left = 0, top = 0
        if surface is not whole:
            left, top = surface.get_abs_offset()
            if left + width > whole.get_width() or top + height > whole.get_height():
                raise ValueError("target is a subsurface of a display that has since shrunk")
        pixels.row_stride = whole.get_pitch()
        pixels.data = (
            <uint8_t *><size_t>whole._pixels_address
            + (top + pixels.top) * pixels.row_stride
            + (left + pixels.left) * pixels.pixel_stride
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
        if self.stand_in is not None:
            stand_in, self.stand_in = self.stand_in, None
            stand_in.copy_back()
        if self.locked_surface is not None:
            surface, self.locked_surface = self.locked_surface, None
            surface.unlock()

    def __dealloc__(self):
        PyBuffer_Release(&self.source)
        if self.locked_surface is not None:
            self.locked_surface.unlock()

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


cdef bint is_surface(target) except -1:
    global surface_type
    if type(target) is not surface_type:  # Only a program that has imported pygame can hold one.
        surface_type = getattr(sys.modules.get("pygame"), "Surface", ())
    return isinstance(target, surface_type)


cdef inline bint same_size(tuple size, int width, int height) except -1:
    return <int>size[0] == width and <int>size[1] == height


cdef inline uint32_t mask_at(int shift) noexcept:
    return 0 if shift < 0 else 255u << shift


cdef tuple shifts_of(tuple masks):
    """Where a Surface with these masks keeps each channel, and the same without alpha."""
    known = shifts_by_masks.get(masks)
    if known is not None:
        return known
    places = {0xFF: 0, 0xFF00: 8, 0xFF0000: 16, 0xFF000000: 24, 0: -1}
    shifts = tuple([places.get(mask & 0xFFFFFFFF) for mask in masks])
    if None in shifts or -1 in shifts[:3]:
        raise ValueError("target must be a Surface with one byte per channel")
    shifts_by_masks[masks] = shifts, shifts if shifts[3] < 0 else (*shifts[:3], -1)
    return shifts_by_masks[masks]

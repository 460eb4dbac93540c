"""One frame of blobs, from the arguments of `draw` to the call of a kernel.

Compiled, because the fastest frames take only microseconds.
"""

import numpy as np

from fx.blobs import features
from fx.blobs.auto import Auto
from fx.blobs.suite.catalog import CATALOG
from fx.core import arguments

cimport cython

from fx.blobs.charges cimport Charges
from fx.core.canvas cimport Canvas

cdef object checked_offset = arguments.offset, checked_zoom = arguments.zoom
cdef int COPIED_ROWS = 128  # at a time into a transposed target: few enough to stay in cache


@cython.final
cdef class Renderer:
    """The charges and the kernel that draws them, which is `record`'s, or with None, auto."""

    cdef Charges charges
    cdef tuple size
    cdef readonly object kernel
    cdef object record, staging
    cdef bytes first_strengths  # or None, if the kernel can draw whatever a frame may bring

    def __cinit__(self, Charges charges not None, thread_limit, record):
        self.charges, self.size, self.record = charges, (charges.width, charges.height), record
        self.kernel = (Auto if record is None else record.kernel)(charges, thread_limit)
        self.staging = np.empty(0)
        if record is not None and features.PER_FRAME - record.features:
            self.first_strengths = charges.channel_strengths.tobytes()

    @property
    def name(self):
        return (self.kernel if self.record is None else self.record).name

    @property
    def nbytes(self):
        return self.kernel.nbytes + self.charges.nbytes + self.staging.nbytes

    def draw(self, target, palette, offset, zoom):
        cdef double x, y, factor = checked_zoom(zoom)
        x, y = checked_offset(offset)
        self.charges.refresh(x, y, factor)
        if self.first_strengths is not None:
            self.require_features(factor)
        cdef Canvas canvas = Canvas.__new__(
            Canvas, target, self.size, palette, self.charges.channels
        )
        try:
            if canvas.is_large_and_transposed and isinstance(target, np.ndarray):
                self.draw_by_copy(target, palette)
            else:
                self.kernel.draw(canvas)
        finally:
            canvas.close()

    cdef int require_features(self, double zoom) except -1:
        """Kernels index their tables unchecked, so this comes before every frame."""
        cdef Charges charges = self.charges
        cdef bint changed = charges.channel_strengths.tobytes() != self.first_strengths
        if not (changed or charges.any_off_screen or charges.any_negative):
            return 0
        if changed and zoom != 1 and features.CHANGING_STRENGTHS not in self.record.features:
            raise ValueError(f"{self.name} cannot do zoom, since it cannot do changing-strengths")
        used = {
            features.OFF_SCREEN: charges.any_off_screen,
            features.NEGATIVE: charges.any_negative,
            features.CHANGING_STRENGTHS: changed,
        }
        self.record.require(filter(used.get, used), CATALOG)
        return 0

    cdef int draw_by_copy(self, target, palette) except -1:
        if self.staging.shape != target.shape or self.staging.dtype != target.dtype:
            self.staging = np.empty(target.shape, target.dtype)
        self.kernel.draw(Canvas(self.staging, self.size, palette, self.charges.channels))
        for top in range(0, len(target), COPIED_ROWS):
            rows = slice(top, top + COPIED_ROWS)
            # Channel by channel, or numpy's innermost loop would be three bytes long.
            planes, sources = np.atleast_3d(target[rows]).T, np.atleast_3d(self.staging[rows]).T
            for plane, source in zip(planes, sources):
                plane[...] = source
        return 0

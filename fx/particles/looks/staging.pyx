"""Staging a whole canvas, for the painters that do not stage band by band."""

import numpy as np

from libc.stdint cimport uint32_t

from fx.core.canvas cimport Canvas, Pixels
from fx.particles.looks.staging cimport (
    SEGMENT,
    is_native,
    is_opaque,
    load_segment,
    store_segment,
)


def needs_stage(Canvas canvas not None):
    return not (is_native(&canvas.pixels) and is_opaque(&canvas.pixels, 0, canvas.pixels.height))


def load(Canvas canvas not None):
    """The canvas as (height, width) premultiplied words."""
    cdef const Pixels *pixels = &canvas.pixels
    cdef int y, x, segment
    result = np.empty((pixels.height, pixels.width), np.uint32)
    cdef uint32_t[:, ::1] stage = result
    for y in range(pixels.height):
        for segment in range((pixels.width + SEGMENT - 1) // SEGMENT):
            x = segment * SEGMENT
            load_segment(pixels, x, y, min(<int>SEGMENT, pixels.width - x), &stage[y, x])
    return result


def store(Canvas canvas not None, uint32_t[:, ::1] stage):
    """Put back what `load` gave."""
    cdef const Pixels *pixels = &canvas.pixels
    cdef int y, x, segment
    for y in range(pixels.height):
        for segment in range((pixels.width + SEGMENT - 1) // SEGMENT):
            x = segment * SEGMENT
            store_segment(pixels, x, y, min(<int>SEGMENT, pixels.width - x), &stage[y, x])

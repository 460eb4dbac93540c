"""Staging a whole canvas, for the painters that do not stage band by band."""

import numpy as np

from libc.stdint cimport uint32_t, uint64_t

from fx.core.canvas cimport Canvas, Pixels
from fx.particles.looks.staging cimport (
    OPAQUE,
    TILE_HEIGHT,
    TILE_WIDTH,
    content_of,
    is_native,
    load_tile,
    row_bits,
    store_tile,
)


def needs_stage(Canvas canvas not None):
    cdef const Pixels *pixels = &canvas.pixels
    if not is_native(pixels):
        return True
    return pixels.opaque != 0 and content_of(pixels, 0, pixels.width, 0, pixels.height) != OPAQUE


def load(Canvas canvas not None):
    """The canvas as (height, width) premultiplied words."""
    stage = np.empty((canvas.pixels.height, canvas.pixels.width), np.uint32)
    exchange(&canvas.pixels, stage, True)
    return stage


def store(Canvas canvas not None, stage):
    """Put back what `load` gave."""
    exchange(&canvas.pixels, stage, False)


cdef void exchange(const Pixels *pixels, uint32_t[:, ::1] stage, bint loading) noexcept:
    cdef int band, tile, top
    cdef uint64_t rows
    for band in range((pixels.height + TILE_HEIGHT - 1) // TILE_HEIGHT):
        top = band * TILE_HEIGHT
        rows = row_bits(0, min(<int>TILE_HEIGHT, pixels.height - top))
        for tile in range((pixels.width + TILE_WIDTH - 1) // TILE_WIDTH):
            if loading:
                load_tile(pixels, tile * TILE_WIDTH, top, rows, &stage[top, 0])
            else:
                store_tile(pixels, tile * TILE_WIDTH, top, rows, &stage[top, 0], False)

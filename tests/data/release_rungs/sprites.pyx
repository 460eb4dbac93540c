"""Sprites in Cython: sorted into bands of rows, each of which stays in cache while it is drawn."""

import numpy as np

from fx.particles.looks.painter import Painter

from cython cimport view
from libc.stdint cimport uint8_t

from fx.core.blending cimport add_byte, over_byte
from fx.particles.looks.choosing cimport Placed

cdef enum:
    BAND = 32  # rows


class BandedSprites(Painter):
    rung = "cython-sprites-bands"

    def paint(self, uint8_t[:, ::view.contiguous] pixels, atlas, const Placed[::1] sprites):
        cdef const uint8_t[::1] color = atlas.color, through = atlas.through
        cdef Py_ssize_t i, band, top, height = pixels.shape[0], bands = (height - 1) // BAND + 1

        # A counting sort, which keeps each band's sprites in order. One on an edge is in both.
        cdef Py_ssize_t[::1] starts = np.zeros(bands + 1, np.intp)
        for i in range(len(sprites)):
            for band in range(first_band(sprites[i]), last_band(sprites[i], height) + 1):
                starts[band + 1] += 1
        starts = np.cumsum(starts)
        cdef Py_ssize_t[::1] ends = starts.copy()
        cdef Placed[::1] banded = np.empty(starts[bands], sprites.base.dtype)
        for i in range(len(sprites)):
            for band in range(first_band(sprites[i]), last_band(sprites[i], height) + 1):
                banded[ends[band]] = sprites[i]
                ends[band] += 1

        for band in range(bands):
            top = band * BAND
            for i in range(starts[band], ends[band]):
                blend(pixels, color, through, banded[i], top, min(top + BAND, height))


cdef inline Py_ssize_t first_band(Placed sprite) noexcept nogil:
    return max(sprite.y, 0) // BAND


cdef inline Py_ssize_t last_band(Placed sprite, Py_ssize_t height) noexcept nogil:
    return (min(sprite.y + sprite.height, height) - 1) // BAND


cdef inline void blend(
    uint8_t[:, ::view.contiguous] pixels, const uint8_t[::1] color, const uint8_t[::1] through,
    Placed sprite, Py_ssize_t top, Py_ssize_t bottom,
) noexcept nogil:
    """Blend what lies between two rows. All four channels are alike, so a row is one loop."""
    cdef Py_ssize_t x = sprite.x, y = sprite.y, row, first, k
    cdef Py_ssize_t left = max(x, 0), right = min(x + sprite.width, pixels.shape[1] // 4)
    for row in range(max(y, top), min(y + sprite.height, bottom)):
        first = 4 * (sprite.start + (row - y) * sprite.width - x)
        if sprite.adds:
            for k in range(4 * left, 4 * right):
                pixels[row, k] = add_byte(pixels[row, k], color[first + k])
        else:
            for k in range(4 * left, 4 * right):
                pixels[row, k] = over_byte(pixels[row, k], color[first + k], through[first + k])

"""Sprites in Cython: in order, a row of bytes at a time."""

from fx.particles.looks.painter import Painter

from cython cimport view
from libc.stdint cimport uint8_t

from fx.core.blending cimport add_byte, over_byte
from fx.particles.looks.choosing cimport Placed


class CompiledSprites(Painter):
    rung = "cython-sprites"

    def paint(self, uint8_t[:, ::view.contiguous] pixels, atlas, const Placed[::1] sprites):
        cdef const uint8_t[::1] color = atlas.color, through = atlas.through
        cdef Py_ssize_t i, height = pixels.shape[0]
        for i in range(len(sprites)):
            blend(pixels, color, through, sprites[i], 0, height)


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

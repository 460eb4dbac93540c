"""An image in the form that it is sampled from. Looks with equal images share one."""

from weakref import WeakValueDictionary

import numpy as np

from fx.particles.looks import images

cimport cython
from libc.math cimport INFINITY, fabs, lround
from libc.stdint cimport uint8_t, uint16_t, uint32_t

from fx.core.blending cimport premultiplied
from fx.particles.looks.sampling cimport BITMAP, DISC, GLOW, Texels

cdef enum:
    TAPS = 4

cdef double GLOW_STEEPNESS = 876  # 255 * 2 * the steepest slope of (1 - r**2)**3
cdef int FAINT = 8  # An image whose border has no more alpha than this shows no edge there.
cdef object WHITE = np.full((1, 1, 4), 255, np.uint8)
cdef object textures = WeakValueDictionary()


def texture_of(image, bint stencil):
    """In a `stencil`, every pixel that is not clear hides all that is under it."""
    texture = textures.get((image, stencil))
    if texture is None:
        texture = textures[image, stencil] = Texture(image, stencil)
    return texture


@cython.final
cdef class Texture:
    """`steepness` is how many levels the image would change by across its width, at its fastest."""

    def __init__(self, image, bint stencil):
        self.image, self.arrays, self.steepness = image, [], INFINITY
        self.mipmap.width, self.mipmap.height = images.own_size(image)
        self.mipmap.shape = DISC if image == "disc" else GLOW if image == "glow" else BITMAP
        if self.mipmap.shape == GLOW:
            self.steepness = GLOW_STEEPNESS
        elif self.mipmap.shape == BITMAP:
            self.add_levels(premultiply(WHITE if image == "square" else image.rgba, stencil))
            self.steepness = steepness_of(self.mipmap.levels[0])
        self.nbytes = sum([array.nbytes for array in self.arrays])

    cdef int add_levels(self, words) except -1:
        """Add the premultiplied (h, w) words, and each smaller level."""
        height, width = words.shape
        padded = np.empty((height + 1, width + 1), np.uint32)
        padded[:height, :width], padded[:height, width] = words, words[:, width - 1]
        padded[height] = padded[height - 1]
        cdef const uint32_t[:, ::1] level = padded
        self.mipmap.levels[len(self.arrays)] = Texels(&level[0, 0], width, height)
        self.arrays.append(padded)
        if words.size > 1:
            self.add_levels(half_height(half_height(words).T.copy()).T.copy())
        return 0


cdef premultiply(const uint8_t[:, :, ::1] rgba, bint stencil):
    result = np.empty((rgba.shape[0], rgba.shape[1]), np.uint32)
    cdef uint32_t[:, ::1] rows = result
    cdef uint32_t *words = &rows[0, 0]
    cdef const uint8_t *pixels = &rgba[0, 0, 0]
    cdef uint32_t word, opaque = 0xFF000000u if stencil else 0
    cdef Py_ssize_t i
    for i in range(rgba.shape[0] * rgba.shape[1]):
        word = <uint32_t>pixels[4 * i + 3] << 24 | pixels[4 * i] << 16 | pixels[4 * i + 1] << 8
        word = premultiplied(word | pixels[4 * i + 2], 24)
        words[i] = word | opaque if word else word
    return result


cdef half_height(words):
    """Filter with a tent that is two new rows wide, so that fine patterns do not alias."""
    result = np.empty(((len(words) + 1) // 2, words.shape[1]), np.uint32)
    cdef const uint8_t[:, ::1] old = words.view(np.uint8)
    cdef uint8_t[:, ::1] new = result.view(np.uint8)
    cdef double middle, total, ratio = len(old) / <double>len(new)
    cdef double sums[TAPS + 1]
    cdef uint16_t weights[TAPS]
    cdef uint16_t weighted
    cdef const uint8_t *rows[TAPS]
    cdef uint8_t *row
    cdef Py_ssize_t x, y, tap, first, size = old.shape[1]
    for y in range(len(new)):
        middle = (y + 0.5) * ratio - 0.5
        first, sums[0] = <Py_ssize_t>middle - 1, 0
        for tap in range(TAPS):
            sums[tap + 1] = sums[tap] + max(ratio - fabs(first + tap - middle), 0)
            rows[tap] = &old[min(max(first + tap, 0), len(old) - 1), 0]
        total, row = sums[TAPS], &new[y, 0]
        for tap in range(TAPS):  # Rounding the running sum keeps the total at exactly 256.
            weights[tap] = lround(256 * sums[tap + 1] / total) - lround(256 * sums[tap] / total)
        for x in range(size):
            weighted = 128
            for tap in range(TAPS):
                weighted += rows[tap][x] * weights[tap]
            row[x] = weighted >> 8
    return result


cdef double steepness_of(Texels texels) noexcept:
    cdef Py_ssize_t x, y, pitch = 4 * (texels.width + 1), last = 4 * texels.width - 1
    cdef const uint8_t *row
    cdef uint8_t most = 0, border = 0
    for y in range(texels.height):
        row = <const uint8_t *>texels.words + y * pitch
        border = max(border, row[3], row[last])
        for x in range(last + 1 if y == 0 or y == texels.height - 1 else 0):
            border = max(border, row[x])
        for x in range(last + 1):
            most = max(most, gap(row[x], row[x + 4]), gap(row[x], row[x + pitch]))
    return INFINITY if border > FAINT else <double>most * max(texels.width, texels.height)


cdef inline uint8_t gap(uint8_t first, uint8_t second) noexcept:
    return max(first, second) - min(first, second)

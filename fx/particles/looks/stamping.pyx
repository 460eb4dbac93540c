"""The pixel loops of baking: turn, tint and trim. Compiled, so that a new look drops no frame."""

import numpy as np

cimport cython
from libc.math cimport cos, sin
from libc.stdint cimport int32_t, uint8_t, uint32_t
from libc.string cimport memmove

cdef enum:
    ALPHA = 3


@cython.final
cdef class Sheet:
    """Collects frames of at most these `areas`. A `stencil` has hard edges."""

    cdef uint32_t[::1] words
    cdef int32_t[:, ::1] boxes
    cdef Py_ssize_t used, count
    cdef bint stencil
    cdef float tint[4]

    def __init__(self, areas, bint stencil):
        self.words = np.empty(areas.sum() + 1, np.uint32)
        self.boxes = np.empty((areas.size, 5), np.int32)
        self.stencil = stencil

    def stamp(
        self, const uint8_t[:, :, ::1] picture, tint, const double[::1] angles,
        const Py_ssize_t[:, :] sizes,
    ):
        """Add a frame per angle and size. `picture` is premultiplied, with a clear border."""
        cdef Py_ssize_t turn
        cdef int width, height
        self.tint = tint
        for turn in range(len(angles)):
            width, height = sizes[turn, 0], sizes[turn, 1]
            if angles[turn] == 0:
                self.copy(picture, width, height)
            else:
                self.turn(picture, angles[turn], width, height)
            self.trim(width, height)

    def finish(self):
        """The `pixels` and `boxes` of Frames."""
        words = np.array(self.words[:self.used])
        return words.view(np.uint8).reshape(-1, 4), np.asarray(self.boxes)

    cdef void copy(self, const uint8_t[:, :, ::1] picture, int width, int height) noexcept:
        cdef Py_ssize_t x, y, k
        cdef float color[4]
        for y in range(height):
            for x in range(width):
                for k in range(4):
                    color[k] = picture[y + 1, x + 1, k]
                self.words[self.used + y * width + x] = self.tinted(color)

    cdef void turn(
        self, const uint8_t[:, :, ::1] picture, double angle, int width, int height
    ) noexcept:
        """Each pixel is a bilinear sample from where the turn took it from."""
        cdef float along = cos(angle), across = sin(angle), dx, dy, u, v, upper, lower
        cdef float middle_u = (picture.shape[1] - 1) * 0.5, middle_v = (picture.shape[0] - 1) * 0.5
        cdef float color[4]
        cdef Py_ssize_t x, y, k, column, row
        cdef uint32_t word
        for y in range(height):
            for x in range(width):
                dx, dy = x - (width - 1) * 0.5, y - (height - 1) * 0.5
                u, v = middle_u + dx * along + dy * across, middle_v + dy * along - dx * across
                word = 0
                if 0 < u < 2 * middle_u and 0 < v < 2 * middle_v:
                    column, row = <Py_ssize_t>u, <Py_ssize_t>v
                    u, v = u - column, v - row
                    for k in range(4):
                        upper = between(picture[row, column, k], picture[row, column + 1, k], u)
                        lower = between(
                            picture[row + 1, column, k], picture[row + 1, column + 1, k], u
                        )
                        color[k] = between(upper, lower, v)
                    word = self.tinted(color)
                self.words[self.used + y * width + x] = word

    cdef inline uint32_t tinted(self, const float *color) noexcept:
        cdef float gain = 1, alpha = color[ALPHA], half = 0.5
        cdef uint32_t word = 0
        cdef int k
        if self.stencil:
            if alpha < 127.5:
                return 0
            gain = 255 / alpha
        for k in range(4):
            word |= <uint32_t>(min(color[k], alpha) * gain * self.tint[k] + half) << 8 * k
        return word

    cdef void trim(self, int width, int height) noexcept:
        """Cut the newest frame down to what is not clear, and record where that lies."""
        cdef int x, y, left = width, right = 0, top = height, bottom = 0
        cdef Py_ssize_t start = self.used
        for y in range(height):
            for x in range(width):
                if self.words[start + y * width + x]:
                    left, right = min(left, x), max(right, x + 1)
                    top, bottom = min(top, y), y + 1
        left, top = min(left, right), min(top, bottom)
        for y in range(top, bottom):
            memmove(
                &self.words[self.used], &self.words[start + y * width + left], 4 * (right - left)
            )
            self.used += right - left
        cdef int32_t[::1] box = self.boxes[self.count]
        box[0], box[1], box[2] = start, left - width // 2, top - height // 2
        box[3], box[4] = right - left, bottom - top
        self.count += 1


cdef inline float between(float start, float stop, float share) noexcept:
    return start + (stop - start) * share

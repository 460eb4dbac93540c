"""The pixel loops of baking: turn, tint and trim. Compiled, so that a new look drops no frame."""

import numpy as np

cimport cython
from libc.math cimport cos, lround, sin
from libc.stdint cimport int32_t, uint32_t, uint64_t
from libc.string cimport memmove

cdef enum:
    ONE = 1 << 16  # in the fixed point of places and tints

# A picture's pixel is a uint64 of four 16-bit lanes, so one multiplication weighs all its channels.
cdef extern from *:
    const uint64_t EACH_LANE "0x0001000100010001ULL"


cdef struct Gains:
    uint32_t red, green, blue, alpha


@cython.final
cdef class Sheet:
    """Collects frames of at most these `areas`. A `stencil` has hard edges."""

    cdef uint32_t[::1] words
    cdef const uint64_t[:, ::1] picture  # with a clear border, which softens a turned edge
    cdef int32_t[:, ::1] boxes
    cdef Py_ssize_t used, count
    cdef bint stencil

    def __init__(self, areas, bint stencil):
        self.words = np.empty(areas.sum() + 1, np.uint32)
        self.boxes = np.empty((areas.size, 5), np.int32)
        self.stencil = stencil

    def show(self, picture):
        """Take the (h, w, 4) premultiplied RGBA bytes that the next frames are made from."""
        height, width, _ = picture.shape
        bordered = np.zeros((height + 2, width + 2, 4), np.uint16)
        bordered[1:height + 1, 1:width + 1] = picture
        self.picture = bordered.view(np.uint64)[..., 0]

    def stamp(self, tint, const double[::1] angles, const Py_ssize_t[:, :] sizes):
        """Add a frame per angle and size. `tint` is premultiplied RGBA, from 0 to 1."""
        red, green, blue, alpha = [round(share * ONE) for share in tint]
        cdef Gains gains = Gains(red, green, blue, alpha)
        cdef Py_ssize_t turn
        for turn in range(len(angles)):
            if angles[turn]:
                self.turn(gains, angles[turn], sizes[turn, 0], sizes[turn, 1])
            else:
                self.copy(gains, sizes[turn, 0], sizes[turn, 1])
            self.trim(sizes[turn, 0], sizes[turn, 1])

    def finish(self):
        """The `pixels` and `boxes` of Frames."""
        words = np.array(self.words[:self.used])
        return words.view(np.uint8).reshape(-1, 4), np.asarray(self.boxes)

    cdef void copy(self, Gains gains, Py_ssize_t width, Py_ssize_t height) noexcept:
        cdef const uint64_t[:, ::1] picture = self.picture
        cdef uint32_t[::1] words = self.words[self.used:]
        cdef bint stencil = self.stencil
        cdef Py_ssize_t x, y
        for y in range(height):
            for x in range(width):
                words[y * width + x] = tinted(picture[y + 1, x + 1], gains, stencil)

    cdef void turn(self, Gains gains, double angle, int width, int height) noexcept:
        """Each pixel is a bilinear sample of the picture, at the place (u, v) that it came from."""
        cdef const uint64_t[:, ::1] picture = self.picture
        cdef int along = lround(cos(angle) * ONE), across = lround(sin(angle) * ONE)
        cdef int last_u = (picture.shape[1] - 1) * ONE, last_v = (picture.shape[0] - 1) * ONE
        cdef int x, y, u, v, row, column
        cdef uint32_t[::1] words = self.words[self.used:]
        cdef uint64_t upper, lower
        for y in range(height):
            u = (last_u + (1 - width) * along + (2 * y + 1 - height) * across) >> 1
            v = (last_v - (1 - width) * across + (2 * y + 1 - height) * along) >> 1
            for x in range(width):
                words[y * width + x] = 0
                if 0 < u < last_u and 0 < v < last_v:
                    row, column = v >> 16, u >> 16
                    upper = between(picture[row, column], picture[row, column + 1], u)
                    lower = between(picture[row + 1, column], picture[row + 1, column + 1], u)
                    words[y * width + x] = tinted(between(upper, lower, v), gains, self.stencil)
                u, v = u + along, v - across

    cdef void trim(self, int width, int height) noexcept:
        """Cut the newest frame down to what is not clear, and record where that lies."""
        cdef int y, first, last, left = width, right = 0, top = height, bottom = 0
        cdef Py_ssize_t row, start = self.used
        for y in range(height):
            row, first, last = start + y * width, 0, width
            while first < width and not self.words[row + first]:
                first += 1
            if first < width:
                while not self.words[row + last - 1]:
                    last -= 1
                left, right, top, bottom = min(left, first), max(right, last), min(top, y), y + 1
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


cdef inline uint64_t between(uint64_t start, uint64_t stop, int place) noexcept:
    """Interpolate by the fraction in `place`, to 8 bits."""
    cdef uint64_t share = place >> 8 & 255
    return (start * (256 - share) + stop * share + 128 * EACH_LANE) >> 8 & 255 * EACH_LANE


cdef inline uint32_t tinted(uint64_t lanes, Gains gains, bint stencil) noexcept:
    """From lanes of red, green, blue and alpha to 0xAARRGGBB."""
    cdef uint32_t red = lanes & 255, green = lanes >> 16 & 255, blue = lanes >> 32 & 255
    cdef uint32_t alpha = lanes >> 48
    if stencil:
        if alpha < 128:
            return 0
        red, green, blue = whole(red, alpha), whole(green, alpha), whole(blue, alpha)
        alpha = 255
    return (
        times(alpha, gains.alpha) << 24
        | times(red, gains.red) << 16
        | times(green, gains.green) << 8
        | times(blue, gains.blue)
    )


cdef inline uint32_t whole(uint32_t channel, uint32_t cover) noexcept:
    """The colour of a pixel that is partly covered, were it all covered."""
    return (channel * 255 + cover // 2) // cover


cdef inline uint32_t times(uint32_t channel, uint32_t gain) noexcept:
    return (channel * gain + ONE // 2) >> 16

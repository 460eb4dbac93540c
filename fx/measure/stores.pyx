"""The compiled ways to put pixels."""

from libc.stdint cimport int32_t, uint8_t, uint32_t
from libc.string cimport memcpy


cdef struct Screen:
    uint8_t *pixels
    Py_ssize_t pitch, depth


def with_putpixel(
    surface, const int32_t[::1] xs, const int32_t[::1] ys, const uint32_t[::1] colors
):
    cdef uint8_t[::1] memory = surface.get_view("0")
    cdef Screen screen = Screen(&memory[0], surface.get_pitch(), surface.get_bytesize())
    cdef Py_ssize_t i
    for i in range(xs.shape[0]):
        putpixel(&screen, xs[i], ys[i], colors[i])


cdef void putpixel(const Screen *screen, int x, int y, uint32_t color) noexcept:
    memcpy(screen.pixels + screen.pitch * y + screen.depth * x, &color, screen.depth)


def with_typed_store(
    surface, const int32_t[::1] xs, const int32_t[::1] ys, const uint32_t[::1] colors
):
    cdef uint32_t[:, :] pixels = surface.get_view("2")
    cdef Py_ssize_t i
    for i in range(xs.shape[0]):
        pixels[xs[i], ys[i]] = colors[i]

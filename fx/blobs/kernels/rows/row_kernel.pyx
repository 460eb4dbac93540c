"""What the tuned row kernels share: threads, interpolation, and painting a row while in cache.

Rows of levels go by pointer, because a row may be the target's own memory.
"""

import numpy as np

from cython.parallel cimport prange
from libc.stdint cimport uint8_t

from fx.blobs.charges cimport Charges
from fx.blobs.paint cimport levels_row, paint_row
from fx.core.canvas cimport Canvas, Pixels
from fx.core.compiler cimport unaliased
from fx.core.threads cimport ThreadLimit

cdef enum:
    CACHE_LINE = 64  # bytes

# What each of a thread's lines of levels is used for.
cdef enum:
    PAINTED, SAMPLES, ABOVE, BELOW, USES


cdef class RowKernel:
    """A subclass readies its table in `begin_frame`, and makes a row of levels in `sample_row`."""

    def __init__(self, Charges charges not None, ThreadLimit thread_limit not None, int stride=1):
        self.charges, self.thread_limit, self.stride = charges, thread_limit, stride
        self.columns = charges.width // stride + stride - 1
        self.covered, self.beyond = np.empty((2, charges.count), np.int32)
        # Interpolation makes one pixel more than an even width. Threads share no cache line.
        padded_width = (charges.width // CACHE_LINE + 1) * CACHE_LINE
        uses = USES if stride == 2 else PAINTED + 1
        self.lines = np.empty((thread_limit.most, uses, charges.channels, padded_width), np.uint8)
        floats = self.row_per_thread(np.float64)
        self.singles, self.doubles = floats.view(np.float32), floats

    @property
    def nbytes(self):
        return self.lines.nbytes + self.doubles.nbytes + self.covered.nbytes + self.beyond.nbytes

    def draw(self, Canvas canvas not None):
        self.draw_rows(&canvas.pixels)

    cdef int draw_rows(self, const Pixels *pixels) except -1:
        self.begin_frame()
        cdef double samples = <double>self.columns * pixels.height / self.stride
        cdef double terms = (self.covered_count + self.beyond_count) * self.charges.channels
        cdef double microseconds = samples * terms * self.nanoseconds / 1000
        cdef int strip, strips = self.thread_limit.size_for(microseconds)
        if strips == 1:
            with nogil:
                draw_strip(self, pixels, 0, 1)
        else:
            for strip in prange(strips, nogil=True, num_threads=strips, schedule="static"):
                draw_strip(self, pixels, strip, strips)
        return 0

    cdef int begin_frame(self) except -1:
        raise NotImplementedError

    cdef void sample_row(self, int thread, int y, int channel, uint8_t *out) noexcept nogil:
        pass

    cdef void sort_charges(self, bint has_table) noexcept:
        """List those that a table covers, and those beyond it. Strength 0 is in neither list."""
        cdef Charges charges = self.charges
        cdef int i
        self.covered_count = self.beyond_count = 0
        for i in range(charges.count):
            if charges.magnitudes[i] == 0:
                continue
            if has_table and charges.is_on_screen(i):
                self.covered[self.covered_count] = i
                self.covered_count += 1
            else:
                self.beyond[self.beyond_count] = i
                self.beyond_count += 1

    cdef object row_per_thread(self, dtype):
        return np.zeros((self.thread_limit.most, self.lines.shape[3]), dtype)


cdef void draw_strip(
    RowKernel kernel, const Pixels *pixels, int thread, int threads
) noexcept nogil:
    """Draw one thread's share of the rows."""
    cdef int top = pixels.top + pixels.height * thread // threads
    cdef int bottom = pixels.top + pixels.height * (thread + 1) // threads
    if kernel.stride == 2:
        interpolate_strip(kernel, pixels, thread, top, bottom)
        return
    cdef int y, channel, channels = kernel.charges.channels
    cdef Py_ssize_t line = kernel.lines.shape[3]
    cdef uint8_t *spare = &kernel.lines[thread, PAINTED, 0, 0]
    cdef uint8_t *levels
    for y in range(top, bottom):
        levels = levels_row(pixels, y, kernel.charges.width, spare)
        for channel in range(channels):
            kernel.sample_row(thread, y, channel, levels + channel * line)
        paint_row(pixels, y, levels, line, channels)


cdef void interpolate_strip(
    RowKernel kernel, const Pixels *pixels, int thread, int top, int bottom
) noexcept nogil:
    cdef int y, channel, channels = kernel.charges.channels, width = kernel.charges.width
    cdef Py_ssize_t start, line = kernel.lines.shape[3]
    cdef uint8_t *samples = &kernel.lines[thread, SAMPLES, 0, 0]
    cdef uint8_t *above = &kernel.lines[thread, ABOVE, 0, 0]
    cdef uint8_t *below = &kernel.lines[thread, BELOW, 0, 0]
    cdef uint8_t *between
    for y in range(top - top % 2, bottom + 1, 2):
        for channel in range(channels):
            kernel.sample_row(thread, y, channel, samples)
            widen(below + channel * line, samples, kernel.columns)
        if y > top:
            between = levels_row(pixels, y - 1, width, &kernel.lines[thread, PAINTED, 0, 0])
            for channel in range(channels):
                start = channel * line
                average(between + start, above + start, below + start, width)
            paint_row(pixels, y - 1, between, line, channels)
        if top <= y < bottom:
            paint_row(pixels, y, below, line, channels)
        above, below = below, above


cdef inline void widen(unaliased out, const uint8_t *samples, Py_ssize_t count) noexcept nogil:
    cdef uint8_t *row = <uint8_t *>out
    cdef Py_ssize_t i
    cdef uint8_t left, right
    for i in range(count - 1):
        left, right = samples[i], samples[i + 1]  # Clang vectorises only if both are read first.
        row[2 * i], row[2 * i + 1] = left, (left + right) >> 1
    row[2 * count - 2] = samples[count - 1]


cdef inline void average(
    uint8_t *out, const uint8_t *above, const uint8_t *below, Py_ssize_t count
) noexcept nogil:
    cdef Py_ssize_t x
    for x in range(count):
        out[x] = (above[x] + below[x]) >> 1

"""Cutting a look's frames into the tuned painter's runs, once per look."""

import numpy as np

cimport cython
from libc.stdint cimport int32_t, uint8_t, uint16_t, uint32_t

from fx.particles.kernels.sprites.runs cimport ADD, FOLDED, LONGEST_RUN, OVER, Frame, Ink, Spot

cdef tuple LENGTHS = (4, 8, 12, 16)
cdef int RUN_OVERHEAD = 2  # what starting a run costs, in pixels
cdef int CACHE_LINE = 64


@cython.final
cdef class Runs:
    """A look's frames as runs. `table` holds a Frame for each, which points into this object."""

    cdef readonly int steps, turns, widest
    cdef readonly bint align, pierces
    cdef readonly Py_ssize_t nbytes
    #: The pixels in an average frame's runs.
    cdef readonly double area
    cdef readonly object table
    cdef uint8_t[::1] data
    cdef uint16_t[:, ::1] spots
    cdef uint32_t[::1] row_starts
    cdef object __weakref__

    def __init__(self, frames, bint folded=True):
        self.steps, self.turns, self.align = frames.steps, frames.turns, frames.align
        self.pierces = frames.blend == "replace"
        cdef const uint32_t[::1] words = frames.pixels.view(np.uint32).ravel()
        cdef const int32_t[:, ::1] boxes = frames.boxes
        cdef Ink ink = ADD if frames.blend == "add" else FOLDED if folded else OVER
        counts = [(self.count_runs(words, boxes, length), length) for length in LENGTHS]
        _, runs, length = min([(n * (length + RUN_OVERHEAD), n, length) for n, length in counts])
        self.area = runs * length / len(boxes)

        data = np.empty(runs * 4 * length * ink + CACHE_LINE, np.uint8)
        self.data = data[-data.ctypes.data % CACHE_LINE:]
        self.spots = np.empty((runs + 1, 2), np.uint16)
        self.row_starts = np.empty(frames.boxes[:, 4].sum() + len(boxes), np.uint32)
        self.table = np.zeros((len(boxes), sizeof(Frame)), np.uint8)
        self.nbytes = data.nbytes + self.spots.nbytes + self.row_starts.nbytes + self.table.nbytes
        self.cut(words, boxes, ink, length)

    cdef inline int next_run(
        self, const uint32_t[::1] words, Py_ssize_t row, int free, int width, int length
    ) noexcept:
        """Where the next run starts, from `free` on, or `width` if the row needs no more."""
        cdef int x = free
        while x < width and not (words[row + x] or self.pierces):
            x += 1
        # Padding that sticks out of the frame would make more sprites cross the canvas's edge.
        return max(min(x, width - length), free) if x < width else width

    cdef Py_ssize_t count_runs(
        self, const uint32_t[::1] words, const int32_t[:, ::1] boxes, int length
    ) noexcept:
        cdef Py_ssize_t number, row, runs = 0
        cdef int x, y, width
        for number in range(len(boxes)):
            width = boxes[number, 3]
            for y in range(boxes[number, 4]):
                row = boxes[number, 0] + y * width
                x = self.next_run(words, row, 0, width, length)
                while x < width:
                    runs += 1
                    x = self.next_run(words, row, x + length, width, length)
        return runs

    cdef int cut(
        self, const uint32_t[::1] words, const int32_t[:, ::1] boxes, Ink ink, int length
    ) except -1:
        cdef uint8_t[:, ::1] table = self.table
        cdef Py_ssize_t number, row, first, run = 0, rows = 0, size = 4 * length * ink
        cdef int x, y, width
        cdef Frame *frame
        for number in range(len(boxes)):
            frame, first, width = <Frame *>&table[number, 0], run, boxes[number, 3]
            frame.data, frame.spots = &self.data[run * size], <Spot *>&self.spots[run, 0]
            frame.row_starts, frame.ink, frame.length = &self.row_starts[rows], ink, length
            frame.left, frame.top = boxes[number, 1], boxes[number, 2]
            frame.height = boxes[number, 4]
            for y in range(frame.height):
                self.row_starts[rows + y] = run - first
                row = boxes[number, 0] + y * width
                x = self.next_run(words, row, 0, width, length)
                while x < width:
                    self.spots[run, 0], self.spots[run, 1] = y, 4 * x
                    self.fill(&self.data[run * size], ink, length, &words[row + x], width - x)
                    frame.width = max(frame.width, x + length)
                    run += 1
                    x = self.next_run(words, row, x + length, width, length)
            self.row_starts[rows + frame.height] = run - first
            rows += frame.height + 1
            self.widest = max(self.widest, frame.width)
        return 0

    cdef void fill(
        self, uint8_t *data, Ink ink, Py_ssize_t length, const uint32_t *words, Py_ssize_t real
    ) noexcept:
        """Lay out one run, of which the pixels beyond `real` are padding."""
        cdef uint32_t padded[LONGEST_RUN]
        cdef const uint8_t *color = <const uint8_t *>padded
        cdef Py_ssize_t k, size = 4 * length
        for k in range(length):
            padded[k] = words[k] if k < real else 0
        if ink != ADD:
            for k in range(length):
                (<uint32_t *>data)[k] = 0 if self.pierces and k < real else (
                    (~padded[k] >> 24) * 0x01010101u
                )
            data += size
        for k in range(size):
            if ink == FOLDED:
                (<uint16_t *>data)[k] = color[k] * 255 + 128
            else:
                data[k] = color[k]

# The tuned painter's frames, and its inner loops.
#
# A frame is a flat list of runs: 4, 8, 12 or 16 pixels of one row, always as many within a look.
# So a sprite of any size and shape is one loop whose body is a few whole vectors, with no loop per
# row and no remainder. Clear parts have no run, and padding blends to no change.

from libc.stdint cimport int16_t, uint8_t, uint16_t, uint32_t
from libc.string cimport memcpy

from fx.core.blending cimport add_byte, over_255, over_byte
from fx.core.compiler cimport always_inline_void, prefetch, unaliased

cdef enum Ink:
    # Per byte of a run, the data holds:
    ADD = 1  # the colour
    OVER = 2  # 255 - alpha, and the colour
    FOLDED = 3  # 255 - alpha, and in two bytes colour * 255 + 128, which saves two additions

cdef enum:
    LONGEST_RUN = 16


cdef struct Spot:
    # Where a run starts in its frame, in rows and in bytes.
    uint16_t row, byte


cdef struct Frame:
    # Pointers, because each look has its own arrays and one table describes all their frames.
    const uint8_t *data
    const Spot *spots
    const uint32_t *row_starts  # each row's first run, and lastly the number of runs
    int16_t left, top, width, height  # the width includes padding
    uint8_t ink, length


cdef inline always_inline_void blend_bytes(
    Ink ink, unaliased target, const uint8_t *data, Py_ssize_t size,
    Py_ssize_t start, Py_ssize_t stop,
) noexcept nogil:
    """Blend bytes `start` to `stop` of a run of `size` bytes, into those of `target`."""
    cdef uint8_t *dst = <uint8_t *>target
    cdef const uint16_t *folded = <const uint16_t *>(data + size)
    cdef Py_ssize_t k
    if ink == ADD:
        for k in range(start, stop):
            dst[k] = add_byte(dst[k], data[k])
    elif ink == OVER:
        for k in range(start, stop):
            dst[k] = over_byte(dst[k], data[size + k], data[k])
    else:
        for k in range(start, stop):
            dst[k] = over_255(dst[k] * data[k] + folded[k])


cdef inline always_inline_void blend_runs(
    Ink ink, Py_ssize_t size, const Frame *frame, Py_ssize_t first, Py_ssize_t last,
    uint8_t *corner, Py_ssize_t pitch, Py_ssize_t ahead, bint prefetching,
) noexcept nogil:
    """`ink` and `size` are constants. `ahead` leads from this sprite's corner to the next one's."""
    cdef const uint8_t *data = frame.data + first * size * ink
    cdef const Spot *spots = frame.spots
    cdef uint8_t *dst
    cdef uint8_t held[16]
    cdef Py_ssize_t run
    for run in range(first, last):
        dst = corner + spots[run].row * pitch + spots[run].byte
        if prefetching:
            prefetch(dst + ahead, 1)
            if size > 32:
                prefetch(dst + ahead + size - 1, 1)
        if size == 16:
            # GCC unrolls so short a loop first, and then vectorises it only on a local copy.
            memcpy(held, dst, 16)
            blend_bytes(ink, held, data, 16, 0, 16)
            memcpy(dst, held, 16)
        else:
            blend_bytes(ink, dst, data, size, 0, size)
        data += size * ink


cdef inline always_inline_void blend_inked(
    Ink ink, const Frame *frame, Py_ssize_t first, Py_ssize_t last,
    uint8_t *corner, Py_ssize_t pitch, Py_ssize_t ahead, bint prefetching,
) noexcept nogil:
    if frame.length == 16:
        blend_runs(ink, 4 * 16, frame, first, last, corner, pitch, ahead, prefetching)
    elif frame.length == 12:
        blend_runs(ink, 4 * 12, frame, first, last, corner, pitch, ahead, prefetching)
    elif frame.length == 8:
        blend_runs(ink, 4 * 8, frame, first, last, corner, pitch, ahead, prefetching)
    else:
        blend_runs(ink, 4 * 4, frame, first, last, corner, pitch, ahead, prefetching)


cdef inline always_inline_void blend_whole(
    const Frame *frame, Py_ssize_t first, Py_ssize_t last,
    uint8_t *corner, Py_ssize_t pitch, Py_ssize_t ahead, bint prefetching,
) noexcept nogil:
    """For a sprite that is clear of the left and right edges."""
    if frame.ink == FOLDED:
        blend_inked(FOLDED, frame, first, last, corner, pitch, ahead, prefetching)
    elif frame.ink == ADD:
        blend_inked(ADD, frame, first, last, corner, pitch, ahead, prefetching)
    else:
        blend_inked(OVER, frame, first, last, corner, pitch, ahead, prefetching)


cdef inline void blend_clipped(
    const Frame *frame, Py_ssize_t first, Py_ssize_t last,
    uint8_t *corner, Py_ssize_t pitch, Py_ssize_t left, Py_ssize_t right,
) noexcept nogil:
    """Touch only bytes `left` to `right` of the frame's rows."""
    cdef Py_ssize_t run, byte, size = 4 * frame.length
    cdef Ink ink = <Ink>frame.ink
    for run in range(first, last):
        byte = frame.spots[run].byte
        blend_bytes(
            ink, corner + frame.spots[run].row * pitch + byte, frame.data + run * size * ink, size,
            max(left - byte, 0), min(right - byte, size),
        )

# Adding up part of a band by the formula, for drops that no one table fits.
#
# Sums are kept in blocks of 8x8 pixels, so that every loop has a constant length and no remainder.
# With colours, a block has a plane for each channel after its first two.

from cython cimport floating
from libc.math cimport floor, sqrt
from libc.stdint cimport uint8_t
from libc.string cimport memcpy, memset

from fx.core.clamping cimport clamped
from fx.core.compiler cimport always_inline_void
from fx.goo.drops cimport Drops
from fx.goo.kernels.tiles.boxes cimport BAND, Span

cdef enum:
    BLOCK_WIDTH = 8
    BLOCK = BLOCK_WIDTH * BAND
    # Where a block's planes start. Without colours, ADDED is all that there is.
    ADDED = 0
    TAKEN = BLOCK  # by negative drops, which have no say in the hue
    HUES = 2 * BLOCK
    COLORED_BLOCK = 5 * BLOCK


cdef inline void add_up(const Span *span, Drops drops, bint colored, floating *sums) noexcept nogil:
    cdef Py_ssize_t i, drop, size = COLORED_BLOCK if colored else BLOCK
    cdef Py_ssize_t blocks = (span.right - span.left) // BLOCK_WIDTH
    memset(sums, 0, blocks * size * sizeof(floating))
    for i in range(span.count):
        drop = span.boxes[i].drop
        if not colored:
            add_drop(span, drops, drop, sums + ADDED, size, False)
        elif drops.strengths[drop] < 0:
            add_drop(span, drops, drop, sums + TAKEN, size, False)
        else:
            add_drop(span, drops, drop, sums + ADDED, size, True)
    for i in range(blocks):
        if colored:
            store_hues(span, i, sums + i * size)
        store_levels(span, i, sums + i * size)


cdef inline always_inline_void add_drop(
    const Span *span, Drops drops, Py_ssize_t drop, floating *sums, Py_ssize_t size, bint tinting
) noexcept nogil:
    cdef double x = drops.x[drop] - span.left, y = drops.y[drop] - span.top
    cdef double radius = drops.radii[drop], middle = (BAND - 1) / 2.0
    cdef double gap = max(abs(y - middle) - middle, 0)
    cdef double half_chord = sqrt(max(radius * radius - gap * gap, 0))
    cdef Py_ssize_t first = <int>max(x - half_chord, 0) // BLOCK_WIDTH
    cdef Py_ssize_t last = <int>min(x + half_chord, span.right - span.left - 1) // BLOCK_WIDTH
    # Fractions are kept apart from whole pixels, or a float32 would lose them.
    cdef floating whole_x = floor(x + 0.5), fraction_x = x - whole_x
    cdef floating whole_y = floor(y + 0.5), fraction_y = y - whole_y
    cdef floating scale = min(1 / radius, 1e15), eighth = drops.strengths[drop] / 8, one = 1
    cdef floating red = 0, green = 0, blue = 0, start, dx, dy, nearness, adds
    cdef floating rest[BAND]
    cdef floating *block
    cdef floating *pixel
    cdef Py_ssize_t i
    cdef int row, column
    if tinting:
        red, green, blue = drops.colors[0, drop], drops.colors[1, drop], drops.colors[2, drop]
    for row in range(BAND):
        dy = (<floating>row - whole_y - fraction_y) * scale
        rest[row] = one - dy * dy
    for i in range(first, last + 1):
        block, start = sums + i * size, <floating>(i * BLOCK_WIDTH) - whole_x
        # The compiler unrolls the inner loop and vectorises the outer, so columns go outside.
        for column in range(BLOCK_WIDTH):
            dx = (start + <floating>column - fraction_x) * scale
            for row in range(BAND):
                nearness = rest[row] - dx * dx
                nearness += abs(nearness)  # 2 * max(nearness, 0), with no comparison
                adds = eighth * nearness * (nearness * nearness)
                pixel = block + row * BLOCK_WIDTH + column
                pixel[0] += adds
                if tinting:
                    pixel[HUES] += adds * red
                    pixel[HUES + BLOCK] += adds * green
                    pixel[HUES + 2 * BLOCK] += adds * blue


cdef inline void store_hues(const Span *span, Py_ssize_t index, floating *block) noexcept nogil:
    """Store a block's hues, and leave its levels in its first plane."""
    cdef floating share, half = 0.5, one = 1, speck = 1e-6  # keeps an empty pixel's hue finite
    cdef uint8_t hues[3][BLOCK]
    cdef Py_ssize_t pixel, channel
    for pixel in range(BLOCK):
        share = one / (block[ADDED + pixel] + speck)
        block[ADDED + pixel] += block[TAKEN + pixel]
        for channel in range(3):
            hues[channel][pixel] = <int>(block[HUES + channel * BLOCK + pixel] * share + half)
    for channel in range(3):
        store(span, index, 1 + channel, hues[channel])


cdef inline void store_levels(
    const Span *span, Py_ssize_t index, const floating *sums
) noexcept nogil:
    cdef uint8_t levels[BLOCK]
    cdef Py_ssize_t pixel
    for pixel in range(BLOCK):
        if floating is float:
            levels[pixel] = clamped(sums[pixel], 255)
        else:
            levels[pixel] = <int>min(max(sums[pixel], 0.0), 255.0)
    store(span, index, 0, levels)


cdef inline void store(
    const Span *span, Py_ssize_t index, int plane, const uint8_t *block
) noexcept nogil:
    cdef Py_ssize_t row, stride = span.stride
    cdef uint8_t *corner = span.levels + plane * BAND * stride + span.left + index * BLOCK_WIDTH
    for row in range(BAND):
        memcpy(corner + row * stride, block + row * BLOCK_WIDTH, BLOCK_WIDTH)

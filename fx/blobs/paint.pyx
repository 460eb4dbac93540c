"""Turn rows of levels into the target's pixels, for every backend alike.

Rows go by pointer, because a target may have any strides and any depth.
"""

from libc.stdint cimport uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memcpy

from fx.core.canvas cimport Canvas, Pixels, put_bytes

cdef enum:
    BATCH = 16  # pixels to each turn of an unrolled loop

cdef extern from *:
    const uint64_t EVEN_BYTES "0x00FF00FF00FF00FFULL"  # a literal, so that it folds into the code


def paint(Canvas canvas not None, const uint8_t[:, :, ::1] planes not None):
    """Paint a whole frame: from a plane of levels for each channel."""
    cdef const Pixels *pixels = &canvas.pixels
    cdef int y
    with nogil:
        for y in range(pixels.top, pixels.top + pixels.height):
            paint_row(pixels, y, &planes[0, y, 0], planes.strides[0], planes.shape[0])


cdef void paint_row(
    const Pixels *pixels, int y, const uint8_t *levels, Py_ssize_t plane_stride, int channels
) noexcept nogil:
    """Paint row y of the frame, as far as it lies inside the clip.

    One channel goes through the palette. Three are red, green and blue, and a fourth picks the
    palette's alpha.
    """
    if not pixels.top <= y < pixels.top + pixels.height:
        return
    cdef uint8_t *row = pixels.data + (y - pixels.top) * pixels.row_stride
    levels += pixels.left
    if channels > 1:
        paint_channels(pixels[0], row, levels, levels + plane_stride, levels + 2 * plane_stride)
        if channels == 4 and pixels.opaque:
            paint_alpha(pixels[0], row, levels + 3 * plane_stride)
    elif pixels.depth == 1 and pixels.pixel_stride == 1:
        if row != levels:
            memcpy(row, levels, pixels.width)
    else:
        look_up(pixels[0], row, levels)


cdef void look_up(Pixels pixels, uint8_t *row, const uint8_t *levels) noexcept nogil:
    cdef const uint32_t *colors = pixels.colors
    cdef Py_ssize_t x, done = 0
    if pixels.words and pixels.pixel_stride == 4:
        done = pixels.width - pixels.width % BATCH
        if pixels.pairs != NULL:
            look_up_pairs(row, levels, done, pixels.pairs)
        else:
            look_up_singly(row, levels, done, colors)
    elif pixels.depth == 3 and pixels.pixel_stride == 3 and pixels.channel_stride == 1:
        # Each store's fourth byte is overwritten by the next pixel.
        done = pixels.width - 1
        for x in range(done):
            memcpy(row + 3 * x, colors + levels[x], 4)
    for x in range(done, pixels.width):
        put(&pixels, row + x * pixels.pixel_stride, colors[levels[x]])


# Loads and stores are the bottleneck here, so each moves as many levels or pixels as it can.

cdef inline void look_up_singly(
    uint8_t *row, const uint8_t *levels, Py_ssize_t count, const uint32_t *colors
) noexcept nogil:
    cdef Py_ssize_t batch, quarter, x
    cdef uint32_t four
    cdef uint64_t first, second
    for batch in range(count // BATCH):
        for quarter in range(BATCH // 4):
            x = batch * BATCH + 4 * quarter
            memcpy(&four, levels + x, sizeof(four))
            first = colors[<uint8_t>four] | <uint64_t>colors[<uint8_t>(four >> 8)] << 32
            second = colors[<uint8_t>(four >> 16)] | <uint64_t>colors[four >> 24] << 32
            put_four(row, x, first, second)


cdef inline void look_up_pairs(
    uint8_t *row, const uint8_t *levels, Py_ssize_t count, const uint64_t *pairs
) noexcept nogil:
    cdef Py_ssize_t batch, half, x
    cdef uint64_t eight, first, second, third, fourth
    for batch in range(count // BATCH):
        for half in range(BATCH // 8):
            x = batch * BATCH + 8 * half
            memcpy(&eight, levels + x, sizeof(eight))
            eight ^= (eight & EVEN_BYTES) << 8  # Each a, b becomes a, a ^ b: see Palette.paired.
            first, second = pairs[<uint16_t>eight], pairs[<uint16_t>(eight >> 16)]
            third, fourth = pairs[<uint16_t>(eight >> 32)], pairs[eight >> 48]
            put_four(row, x, first, second)
            put_four(row, x + 4, third, fourth)


cdef inline void put_four(uint8_t *row, Py_ssize_t x, uint64_t two, uint64_t more) noexcept nogil:
    memcpy(row + 4 * x, &two, sizeof(two))
    memcpy(row + 4 * x + sizeof(two), &more, sizeof(more))


cdef void paint_channels(
    Pixels pixels, uint8_t *row, const uint8_t *red, const uint8_t *green, const uint8_t *blue
) noexcept nogil:
    cdef Py_ssize_t x
    cdef const uint8_t *planes[4]
    planes[0] = planes[1] = planes[2] = planes[3] = NULL
    planes[pixels.shifts[0] // 8] = red
    planes[pixels.shifts[1] // 8] = green
    planes[pixels.shifts[2] // 8] = blue
    cdef const uint8_t *first = planes[0]
    cdef const uint8_t *second = planes[1]
    cdef const uint8_t *third = planes[2]
    cdef uint8_t alpha = pixels.alpha_mask >> 24
    cdef bint packed = (
        planes[3] == NULL and pixels.channel_stride == 1 and pixels.pixel_stride == pixels.depth
    )
    if packed and pixels.depth == 4:
        for x in range(pixels.width):
            row[4 * x], row[4 * x + 1], row[4 * x + 2] = first[x], second[x], third[x]
            row[4 * x + 3] = alpha
    elif packed:
        for x in range(pixels.width):
            row[3 * x], row[3 * x + 1], row[3 * x + 2] = first[x], second[x], third[x]
    else:
        for x in range(pixels.width):
            put(
                &pixels,
                row + x * pixels.pixel_stride,
                <uint32_t>red[x] << pixels.shifts[0]
                | <uint32_t>green[x] << pixels.shifts[1]
                | <uint32_t>blue[x] << pixels.shifts[2]
                | pixels.alpha_mask,
            )


cdef void paint_alpha(Pixels pixels, uint8_t *row, const uint8_t *levels) noexcept nogil:
    cdef Py_ssize_t x
    cdef int byte = 0
    while not pixels.opaque >> 8 * byte & 0xFF:
        byte += 1
    row += byte * pixels.channel_stride
    for x in range(pixels.width):
        row[x * pixels.pixel_stride] = <uint8_t>(pixels.colors[levels[x]] >> 8 * byte)


cdef inline void put(const Pixels *pixels, uint8_t *pixel, uint32_t color) noexcept nogil:
    if pixels.words:
        (<uint32_t *>pixel)[0] = color
    else:
        put_bytes(pixels, pixel, color)

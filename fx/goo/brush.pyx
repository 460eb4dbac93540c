"""Turn rows of levels into the target's pixels, for every backend alike."""

import numpy as np

cimport cython
from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from fx.core.blending cimport (
    common_bits,
    over_byte,
    over_layer,
    over_word,
    premultiplied,
    scaled,
)
from fx.core.canvas cimport Canvas, Pixels, get_bytes, put_bytes
from fx.core.compiler cimport always_inline_void, unaliased

cdef enum:
    RUN = 16  # pixels that are skipped, stored or blended together
    STRETCH = 32 * RUN  # pixels that are sorted into those kinds at a time
    # What is known of a pixel, and of a run if any of its pixels is so.
    VISIBLE = 1
    SEE_THROUGH = 2
    UNSATURATED = 4
    ALL_SHIFTS = 0 + 8 + 16 + 24


@cython.final
cdef class Brush:
    """Paints levels on a canvas, through a palette.

    blends       the target has colours; otherwise it takes the levels as they are
    leaves_gaps  level 0 changes nothing, so empty space need not be painted
    layer        the target has alpha
    in_words     its rows are contiguous 32-bit pixels
    """

    def draw(self, kernel, target, tuple size, palette):
        """Have a kernel draw a frame on the target with this brush."""
        cdef Canvas canvas = Canvas.__new__(Canvas, target, size, palette, 1, True)
        cdef const Pixels *pixels = &self.pixels
        self.canvas, self.pixels = canvas, canvas.pixels
        try:
            self.top, self.bottom = pixels.top, pixels.top + pixels.height
            self.blends, self.layer = pixels.depth > 1, pixels.opaque != 0
            self.in_words = pixels.words and pixels.pixel_stride == 4
            if self.blends and canvas.colors is not self.colors:
                self.make_inks(palette.rgba)
            self.leaves_gaps = self.blends and self.visible_from > 0
            kernel.draw(self)
        finally:
            self.canvas, self.top, self.bottom = None, 0, 0
            canvas.close()

    cdef int make_inks(self, const uint8_t[:, ::1] rgba) except -1:
        cdef const Pixels *pixels = &self.pixels
        self.alpha_shift = ALL_SHIFTS - pixels.shifts[0] - pixels.shifts[1] - pixels.shifts[2]
        cdef uint32_t color
        cdef int level
        for level in range(256):
            self.alphas[level] = rgba[level, 3] * 0x01010101u
            color = pixels.colors[level] & ~pixels.alpha_mask
            self.inks[level] = premultiplied(
                color | <uint32_t>rgba[level, 3] << self.alpha_shift, self.alpha_shift
            )
        self.visible_from, self.see_through_to = 0, 255
        while self.see_through_to > 0 and rgba[self.see_through_to, 3] == 255:
            self.see_through_to -= 1
        while self.visible_from < 255 and rgba[self.visible_from, 3] == 0:
            self.visible_from += 1
        self.colors = self.canvas.colors
        return 0

    @property
    def shifts(self):
        """Where a hue, as a pixel of the target, keeps red, green and blue."""
        return tuple(self.pixels.shifts)

    cdef uint8_t *own_rows(self, int top, int rows, int width) noexcept nogil:
        """The target's row `top`, if a kernel can write this block of levels straight into it."""
        cdef const Pixels *pixels = &self.pixels
        if self.blends or pixels.pixel_stride != 1 or pixels.left or pixels.width != width:
            return NULL
        if not self.top <= top <= self.bottom - rows:
            return NULL
        return pixels.data + (top - self.top) * pixels.row_stride

    def own_levels(self, int width, int height):
        """The target, if it is a whole contiguous frame of levels that a kernel can fill."""
        if self.own_rows(0, height, width) == NULL or self.pixels.row_stride != width:
            return None
        return np.asarray(self.canvas)

    def paint(self, const uint8_t[:, ::1] levels not None, const uint32_t[:, ::1] hues):
        """Paint a whole frame. `hues` may be None."""
        cdef bint colored = hues is not None
        cdef int y
        with nogil:
            for y in range(self.top, self.bottom):
                self.paint_row(
                    y, 0, levels.shape[1], &levels[y, 0], &hues[y, 0] if colored else NULL
                )

    cdef void paint_row(
        self, int y, int left, int right, const uint8_t *levels, const uint32_t *hues
    ) noexcept nogil:
        """Paint these columns, where the clip allows. `levels` and `hues` start at column 0."""
        cdef const Pixels *pixels = &self.pixels
        left, right = max(left, pixels.left), min(right, pixels.left + pixels.width)
        if left >= right or not self.top <= y < self.bottom:
            return
        cdef Py_ssize_t x = 0, step = pixels.pixel_stride, count = right - left
        cdef uint8_t *row = (
            pixels.data + (y - self.top) * pixels.row_stride + (left - pixels.left) * step
        )
        levels += left
        if self.blends:
            while x < count:
                paint_stretch(
                    self, row + x * step, min(count - x, STRETCH), levels + x,
                    hues if hues == NULL else hues + left + x,
                )
                x += STRETCH
        elif step == 1:
            memcpy(row, levels, count)
        else:
            for x in range(count):
                row[x * step] = levels[x]


cdef void paint_stretch(
    Brush brush, uint8_t *target, Py_ssize_t count, const uint8_t *levels, const uint32_t *hues
) noexcept nogil:
    """Most runs are wholly clear or wholly opaque. Only those on an edge need blending."""
    cdef uint8_t marks[STRETCH + RUN]
    cdef uint8_t visible = brush.visible_from, see_through = brush.see_through_to, full = 255
    cdef uint8_t kind
    cdef uint8_t *run
    cdef const uint32_t *run_hues
    cdef Py_ssize_t i, x, length, step = brush.pixels.pixel_stride
    for x in range(count):
        marks[x] = (
            (levels[x] >= visible) * VISIBLE
            | (levels[x] <= see_through) * SEE_THROUGH
            | (levels[x] != full) * UNSATURATED
        )
    memset(&marks[count], 0, RUN)
    for i in range((count + RUN - 1) // RUN):
        x = i * RUN
        kind, run, length = any_of(&marks[x]), target + x * step, min(count - x, RUN)
        if not kind & VISIBLE:
            continue
        run_hues = hues if hues == NULL else hues + x
        if length == RUN:  # As a constant, it makes every loop a few whole vectors.
            paint_run(brush, run, RUN, levels + x, kind, run_hues)
        else:
            paint_run(brush, run, length, levels + x, kind, run_hues)


cdef inline uint8_t any_of(const uint8_t *marks) noexcept nogil:
    """A run's marks, combined by folding them in half."""
    cdef uint64_t halves[2]
    memcpy(halves, marks, RUN)
    cdef uint64_t bits = halves[0] | halves[1]
    bits |= bits >> 32
    bits |= bits >> 16
    return <uint8_t>(bits | bits >> 8)


cdef inline always_inline_void look_up(
    Brush brush, uint32_t *inks, Py_ssize_t count, const uint8_t *levels, uint8_t kind
) noexcept nogil:
    cdef uint32_t top = brush.inks[255]
    cdef Py_ssize_t i
    if kind & UNSATURATED:
        for i in range(count):
            inks[i] = brush.inks[levels[i]]
    else:
        for i in range(count):
            inks[i] = top


cdef inline always_inline_void store_opaque(
    unaliased words, const uint32_t *hues, Py_ssize_t count, uint32_t alpha
) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(count):
        (<uint32_t *>words)[i] = hues[i] | alpha


cdef inline always_inline_void tint(
    Brush brush, uint32_t *inks, Py_ssize_t count, const uint8_t *levels, const uint32_t *hues
) noexcept nogil:
    """Make inks of these hues and the palette's alpha. At level 0 no drop has a say."""
    cdef uint32_t alphas[RUN]
    cdef Py_ssize_t i
    for i in range(count):
        alphas[i] = brush.alphas[levels[i]]
    store_opaque(inks, hues, count, 255u << brush.alpha_shift)
    for i in range(4 * count):
        (<uint8_t *>inks)[i] = scaled((<uint8_t *>inks)[i], (<uint8_t *>alphas)[i])
    if not brush.leaves_gaps:
        for i in range(count):
            inks[i] = inks[i] if levels[i] else brush.inks[0]


cdef inline always_inline_void paint_run(
    Brush brush, uint8_t *run, Py_ssize_t count, const uint8_t *levels, uint8_t kind,
    const uint32_t *hues,
) noexcept nogil:
    cdef uint32_t inks[RUN]
    cdef uint32_t throughs[RUN]
    cdef uint32_t *words = <uint32_t *>run
    cdef int shift = brush.alpha_shift
    cdef Py_ssize_t i
    if brush.in_words and not kind & SEE_THROUGH:
        if hues == NULL:
            look_up(brush, words, count, levels, kind)
        else:
            store_opaque(words, hues, count, 255u << shift)
        return
    if hues == NULL:
        look_up(brush, inks, count, levels, kind)
    else:
        tint(brush, inks, count, levels, hues)
    if not brush.in_words:
        blend_bytes(brush, run, count, inks)
    elif brush.layer and common_bits(words, count) >> shift & 255u != 255u:
        for i in range(count):
            words[i] = over_layer(words[i], inks[i], shift)
    else:  # Byte by byte takes half the operations of `over_word`.
        for i in range(count):
            throughs[i] = (~inks[i] >> shift & 255u) * 0x01010101u
        for i in range(4 * count):
            run[i] = over_byte(run[i], (<uint8_t *>inks)[i], (<uint8_t *>throughs)[i])


cdef void blend_bytes(
    Brush brush, uint8_t *target, Py_ssize_t count, const uint32_t *inks
) noexcept nogil:
    """For 24-bit, strided and unaligned targets."""
    cdef Pixels pixels = brush.pixels
    cdef uint32_t ink, alpha
    cdef Py_ssize_t i
    for i in range(count):
        ink = inks[i]
        alpha = ink >> brush.alpha_shift & 255u
        if 0 < alpha < 255 and brush.layer:
            ink = over_layer(get_bytes(&pixels, target), ink, brush.alpha_shift)
        elif 0 < alpha < 255:
            ink = over_word(get_bytes(&pixels, target), ink, alpha)
        if alpha:
            put_bytes(&pixels, target, ink)
        target += pixels.pixel_stride

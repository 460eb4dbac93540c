# The tuned painter's frames, and its inner loops.
#
# A frame is a flat list of runs: 4, 8, 12 or 16 pixels of one row, all as long as each other. So a
# sprite of any size and shape is one loop whose body is a few whole vectors, with no loop per row
# and no remainder. Clear parts have no run, and padding blends to no change.

from libc.stdint cimport int16_t, uint8_t, uint16_t, uint32_t
from libc.string cimport memcpy

from fx.core.blending cimport add_byte, over_255, over_byte
from fx.core.compiler cimport always_inline_void, prefetch, unaliased
from fx.particles.kernels.sprites.neon cimport (
    HAS_NEON,
    add_saturating,
    load,
    over,
    repeated,
    scaled_bytes,
    sixteen_bytes,
    store,
)
from fx.particles.looks.sampling cimport CHUNK, through_word, tint_words

cdef enum Form:
    # What a run holds for each of its bytes, and how that is blended.
    SAMPLED  # There are no runs: the sprite is sampled from its image each time.
    OVER  # 255 - alpha, and the colour
    FOLDED  # 255 - alpha, and in two bytes colour * 255 + 128, which saves two additions
    ADDED  # the colour
    COMPACT  # the colour, from which 255 - alpha is worked out
    # The same two before the tint, so that one frame serves for every age.
    UNTINTED_ADDED
    UNTINTED

cdef enum:
    LONGEST_RUN = 16
    CACHE_LINE = 64


cdef struct Spot:
    # Where a run starts in its frame, in rows and in bytes.
    uint16_t row, byte


cdef struct Frame:
    # In one block of memory, it is followed by its row starts, its spots and its data.
    const uint8_t *data
    const Spot *spots
    int16_t left, top, width, height  # the width includes padding
    uint32_t area  # the pixels that are blended
    uint8_t form, length, stride, adds  # `length` is a run's pixels, and `stride` its bytes


cdef struct Stroke:
    # The runs of a frame that lie in a band, and where they go.
    const Frame *frame
    Py_ssize_t first, last
    uint8_t *corner
    Py_ssize_t pitch
    uint32_t tint
    # For prefetching: from this sprite's corner to the next one's; and that one's data.
    Py_ssize_t ahead
    const uint8_t *next_data


cdef inline uint32_t *row_starts(const Frame *frame) noexcept nogil:
    """Each row's first run, and lastly the number of runs."""
    return <uint32_t *>(frame + 1)


cdef inline bint adds_light(Form form) noexcept nogil:
    return form == ADDED or form == UNTINTED_ADDED


cdef inline Py_ssize_t bytes_per_byte(Form form) noexcept nogil:
    return 3 if form == FOLDED else 2 if form == OVER else 1


cdef inline always_inline_void blend_bytes(
    Form form, unaliased target, const uint8_t *data, Py_ssize_t size,
    Py_ssize_t start, Py_ssize_t stop, uint32_t tint,
) noexcept nogil:
    """Blend bytes `start` to `stop` of a run of `size` bytes, into those of `target`."""
    cdef uint8_t *dst = <uint8_t *>target
    cdef const uint16_t *folded = <const uint16_t *>(data + size)
    cdef Py_ssize_t k
    if form == FOLDED:
        for k in range(start, stop):
            dst[k] = over_255(dst[k] * data[k] + folded[k])
    elif form == OVER:
        for k in range(start, stop):
            dst[k] = over_byte(dst[k], data[size + k], data[k])
    else:
        if HAS_NEON:
            for _ in range((stop - start) >> 4):
                blend_vector(form, dst + start, data + start, tint)
                start += 16
        if start < stop:
            blend_colors(form, dst + start, data + start, stop - start, tint)


cdef inline always_inline_void blend_colors(
    Form form, uint8_t *dst, const uint8_t *data, Py_ssize_t size, uint32_t tint
) noexcept nogil:
    """For the forms that hold only colours."""
    cdef uint32_t tinted[CHUNK]
    cdef uint32_t through[CHUNK]
    cdef Py_ssize_t k
    if form >= UNTINTED_ADDED:
        memcpy(tinted, data, size)
        tint_words(tinted, size >> 2, tint)
        data = <const uint8_t *>tinted
    if adds_light(form):
        for k in range(size):
            dst[k] = add_byte(dst[k], data[k])
    else:
        for k in range(size >> 2):
            through[k] = through_word((<const uint32_t *>data)[k])
        for k in range(size):
            dst[k] = over_byte(dst[k], data[k], (<uint8_t *>through)[k])


cdef inline always_inline_void blend_vector(
    Form form, uint8_t *dst, const uint8_t *data, uint32_t tint
) noexcept nogil:
    """`blend_colors` for four pixels, on Arm."""
    cdef sixteen_bytes color = load(data)
    if form >= UNTINTED_ADDED:
        color = scaled_bytes(color, repeated(tint))
    if adds_light(form):
        store(dst, add_saturating(load(dst), color))
    else:
        store(dst, over(load(dst), color))


cdef inline always_inline_void blend_runs(
    Form form, Py_ssize_t size, Stroke stroke, bint prefetching
) noexcept nogil:
    """`form` and `size` are constants."""
    cdef Py_ssize_t run, line, stride = size * bytes_per_byte(form)
    cdef const uint8_t *data = stroke.frame.data + stroke.first * stride
    cdef const uint8_t *upcoming = stroke.next_data
    cdef const Spot *spots = stroke.frame.spots
    cdef uint8_t *dst
    cdef uint8_t held[16]
    for run in range(stroke.first, stroke.last):
        dst = stroke.corner + spots[run].row * stroke.pitch + spots[run].byte
        if prefetching:
            prefetch(dst + stroke.ahead, 1)
            if size > 32:
                prefetch(dst + stroke.ahead + size - 1, 1)
            for line in range((stride - 1) // CACHE_LINE + 1):
                prefetch(upcoming + line * CACHE_LINE, 0)
            upcoming += stride
        if size == 16:
            # GCC unrolls so short a loop first, and then vectorises it only on a local copy.
            memcpy(held, dst, 16)
            blend_bytes(form, held, data, 16, 0, 16, stroke.tint)
            memcpy(dst, held, 16)
        else:
            blend_bytes(form, dst, data, size, 0, size, stroke.tint)
        data += stride


cdef inline always_inline_void blend_form(
    Form form, Stroke stroke, bint prefetching
) noexcept nogil:
    cdef int length = stroke.frame.length
    if length == 16:
        blend_runs(form, 4 * 16, stroke, prefetching)
    elif length == 12:
        blend_runs(form, 4 * 12, stroke, prefetching)
    elif length == 8:
        blend_runs(form, 4 * 8, stroke, prefetching)
    else:
        blend_runs(form, 4 * 4, stroke, prefetching)


cdef inline always_inline_void blend_whole(Stroke stroke, bint prefetching) noexcept nogil:
    """For a sprite that is clear of the left and right edges."""
    cdef Form form = <Form>stroke.frame.form
    if form == FOLDED:
        blend_form(FOLDED, stroke, prefetching)
    elif form == ADDED:
        blend_form(ADDED, stroke, prefetching)
    elif form == COMPACT:
        blend_form(COMPACT, stroke, prefetching)
    elif form == UNTINTED:
        blend_form(UNTINTED, stroke, prefetching)
    elif form == UNTINTED_ADDED:
        blend_form(UNTINTED_ADDED, stroke, prefetching)
    else:
        blend_form(OVER, stroke, prefetching)


cdef inline void blend_clipped(Stroke stroke, Py_ssize_t left, Py_ssize_t right) noexcept nogil:
    """Touch only bytes `left` to `right` of the frame's rows."""
    cdef const Frame *frame = stroke.frame
    cdef Form form = <Form>frame.form
    cdef Py_ssize_t run, byte, size = 4 * frame.length
    for run in range(stroke.first, stroke.last):
        byte = frame.spots[run].byte
        blend_bytes(
            form, stroke.corner + frame.spots[run].row * stroke.pitch + byte,
            frame.data + run * size * bytes_per_byte(form), size,
            max(left - byte, 0), min(right - byte, size), stroke.tint,
        )

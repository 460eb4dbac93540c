# Whether a sprite is drawn from a kept frame or sampled straight from its image, and in what form.
# The pixels are the same either way.

from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy

from fx.core.compiler cimport prefetch
from fx.particles.kernels.sprites.packing cimport packed
from fx.particles.kernels.sprites.runs cimport (
    CACHE_LINE,
    SAMPLED,
    UNTINTED,
    UNTINTED_ADDED,
    Form,
    Frame,
    blend_bytes,
    bytes_per_byte,
)
from fx.particles.looks.cache cimport Cache, allocate, has_room, keep
from fx.particles.looks.choosing cimport KEY_BITS, Choice, frame_key, pose_of
from fx.particles.looks.hashing cimport find
from fx.particles.looks.sampling cimport CHUNK, Box, Pose, Span, covered, sample, tint_words
from fx.particles.looks.timeline cimport ADD, OVERWRITE, Appearance

cdef enum:
    # A frame of up to this many pixels is kept when it is first needed. A larger one may never be
    # needed again, so it is sampled until it has been asked for a few times.
    SMALL_FRAME = 64 * 64
    USES_TO_KEEP = 3
    # Folded frames are the quickest while a look's frames, of this many pixels, stay in cache.
    MOST_FOLDED = 1 << 17
    # A large frame is read in one long stream, which hides the misses, so there may be more.
    LARGE_SIDE = 64
    MOST_LARGE_FOLDED = 1 << 20
    # With more pixels than this, frames are left untinted if that makes them far fewer.
    MOST_TINTED = 1 << 19
    # With more than this, also if looks of one image can then share them.
    MOST_UNSHARED = 1 << 21


cdef struct Policy:
    int switches  # the painter's, a bit each
    # A form by blend, and by whether a look has few frames, many, or too many to tint.
    uint8_t forms[3][3]


cdef struct SampledFrame:
    Frame frame
    Pose pose
    bint overwrites
    int uses


cdef inline Form form_for(
    const Policy *policy, const Appearance *look, Choice choice, float zoom
) noexcept:
    cdef const uint8_t *forms = policy.forms[<int>look.blend]
    cdef float pixels = look.baked_pixels[look.turns] * zoom * zoom
    if look.many_tints and pixels > MOST_TINTED:
        return <Form>forms[2]
    if look.untinted.looks > 1 and pixels > MOST_UNSHARED:
        return <Form>forms[2]
    return <Form>forms[pixels > (MOST_LARGE_FOLDED if choice.side >= LARGE_SIDE else MOST_FOLDED)]


cdef inline Cache *cache_for(const Appearance *look, Form form) noexcept:
    return look.untinted if form >= UNTINTED_ADDED else look.tinted


cdef inline uint64_t key_for(Form form, Choice choice) noexcept:
    return <uint64_t>form << KEY_BITS | frame_key(choice, SAMPLED < form < UNTINTED_ADDED)


cdef inline const Frame *frame_for(Appearance *look, Choice choice, Form form) except NULL:
    cdef uint64_t key = key_for(form, choice)
    cdef Frame *frame = <Frame *>find(&cache_for(look, form).frames, key)
    if frame != NULL and frame.form == form:
        return frame
    return new_frame(look, choice, form, key, <SampledFrame *>frame)


cdef inline const Frame *new_frame(
    Appearance *look, Choice choice, Form form, uint64_t key, SampledFrame *sampled
) except NULL:
    """`sampled` is what has stood for this frame so far, or NULL."""
    cdef Pose pose = pose_of(look, choice)
    cdef Box box = pose.box
    cdef Py_ssize_t area = box.width * box.height
    cdef bint due = area <= SMALL_FRAME or sampled != NULL and sampled.uses + 1 >= USES_TO_KEEP
    cdef Cache *cache = cache_for(look, form)
    cdef Frame *frame
    if form != SAMPLED and due and has_room(4 * area * bytes_per_byte(form)):
        frame = packed(cache, &pose, form, choice.step.tint, look.blend == OVERWRITE)
        keep(cache, key, frame)
        return frame
    if sampled == NULL:
        sampled = <SampledFrame *>allocate(cache, sizeof(SampledFrame))
        sampled.frame = Frame(
            data=NULL, spots=NULL, left=box.left, top=box.top, width=box.width, height=box.height,
            area=area, form=SAMPLED, length=0, stride=0, adds=look.blend == ADD,
        )
        sampled.pose, sampled.overwrites, sampled.uses = pose, look.blend == OVERWRITE, 0
        keep(cache, key, sampled)
    sampled.uses = min(sampled.uses + 1, USES_TO_KEEP)
    return &sampled.frame


cdef inline void blend_sampled(
    const Frame *frame, uint32_t tint, uint8_t *corner, Py_ssize_t pitch, Span columns, Span rows
) noexcept nogil:
    """Sample and blend these columns and rows of a frame, a chunk of a row at a time."""
    cdef const SampledFrame *sampled = <const SampledFrame *>frame
    cdef uint32_t words[CHUNK]
    cdef const uint8_t *data = <const uint8_t *>words
    cdef uint8_t *dst
    cdef Span span
    cdef int y, line, size
    for y in range(rows.start, rows.stop):
        span = Span(frame.left + columns.start, frame.left + columns.stop)
        span = covered(&sampled.pose, frame.top + y, span)
        while span.start < span.stop:
            size = 4 * min(span.stop - span.start, CHUNK)
            dst = corner + y * pitch + 4 * (span.start - frame.left)
            for line in range(size // CACHE_LINE + 1):
                prefetch(dst + line * CACHE_LINE, 1)
            sample(&sampled.pose, span.start, frame.top + y, size // 4, words)
            if sampled.overwrites:
                tint_words(words, size // 4, tint)
                memcpy(dst, words, size)
            elif frame.adds:
                blend_bytes(UNTINTED_ADDED, dst, data, size, 0, size, tint)
            else:
                blend_bytes(UNTINTED, dst, data, size, 0, size, tint)
            span.start += CHUNK

# Finding each sprite's frame. Rounding its size and angle and hashing them would cost as much as
# blending a small sprite, so a look remembers the answers: a shortcut for each step and scale,
# which leads to the frames at each angle.

from libc.stdint cimport uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memset

from fx.core.compiler cimport prefetch
from fx.particles.kernels.sprites.caching cimport Policy, cache_for, form_for, frame_for, key_for
from fx.particles.kernels.sprites.runs cimport SAMPLED, Form, Frame
from fx.particles.looks.cache cimport Cache, allocate, keep
from fx.particles.looks.choosing cimport Choice, angle_shift, choose, may_show, step_number
from fx.particles.looks.hashing cimport find
from fx.particles.looks.table cimport BATCH, Batch
from fx.particles.looks.timeline cimport Appearance

cdef enum:
    # Sprites with more than these are large, so that finding their frames is a small cost.
    MOST_SHORTCUTS = 4096
    LEAST_ANGLE_SHIFT = 9  # 128 angles
    UPRIGHT = 16  # the shift that leaves one angle


cdef struct Shortcut:
    uint64_t stamp  # of the draw that it was made in, or 0
    const Frame **by_angle  # NULL for a frame that is not kept
    uint32_t tint
    uint16_t rounding, shift  # from an angle to its index


cdef struct Finder:
    Appearance **looks
    Policy policy
    uint64_t stamp  # Draws with the same one give a particle the same frame.
    float zoom
    bint turned, scaled
    int width, height


cdef inline Finder finder_for(Policy policy, float zoom, bint turned, bint scaled) noexcept:
    cdef Finder finder
    finder.policy, finder.zoom, finder.turned, finder.scaled = policy, zoom, turned, scaled
    finder.stamp = <uint64_t>(policy.switches << 1 | turned) << 32 | (<uint32_t *>&zoom)[0]
    return finder


cdef inline int find_frames(
    const Finder *finder, const Batch *batch, const Frame **frames, uint32_t *tints
) except -1:
    """Give each sprite its frame and its tint. One that is surely out of view may get NULL."""
    cdef uint64_t stamp = finder.stamp
    cdef Appearance **looks = finder.looks
    cdef bint turned = finder.turned, scaled = finder.scaled
    cdef const Shortcut *shortcut
    cdef const Frame *frame
    cdef uint8_t missing[BATCH]
    cdef Py_ssize_t i, n, missed = 0
    for i in range(batch.count):
        shortcut, frame = shortcut_of(looks[batch.look[i]], batch, i, scaled), NULL
        if shortcut != NULL and shortcut.stamp == stamp:
            frame, tints[i] = frame_at(shortcut, batch, i, turned)[0], shortcut.tint
            prefetch(frame, 0)
        frames[i], missing[missed] = frame, i
        missed += frame == NULL
    for n in range(missed):
        i = missing[n]
        find_frame(finder, batch, i, &frames[i], &tints[i])
    return 0


cdef inline Shortcut *shortcut_of(
    const Appearance *look, const Batch *batch, Py_ssize_t i, bint scaled
) noexcept:
    cdef Py_ssize_t number = step_number(look, batch.age[i])
    if scaled:
        number = (number << 8 | batch.scale[i]) >> look.scale_shift
    return <Shortcut *>look.tinted.shortcuts + number if look.tinted.shortcuts else NULL


cdef inline const Frame **frame_at(
    const Shortcut *shortcut, const Batch *batch, Py_ssize_t i, bint turned
) noexcept:
    cdef uint16_t angle = batch.angle[i] + shortcut.rounding if turned else 0
    return &shortcut.by_angle[angle >> shortcut.shift]


cdef inline int find_frame(
    const Finder *finder, const Batch *batch, Py_ssize_t i, const Frame **frame, uint32_t *tint
) except -1:
    """The long way, which leaves a shortcut for the next sprite."""
    cdef Appearance *look = finder.looks[batch.look[i]]
    cdef Choice choice = choose(look, batch, i, finder.zoom, finder.turned, finder.scaled)
    if not may_show(choice, batch.x[i], batch.y[i], finder.width, finder.height):
        return 0
    look.turns |= choice.angle != 0
    cdef Form form = form_for(&finder.policy, look, choice, finder.zoom)
    frame[0], tint[0] = frame_for(look, choice, form), choice.step.tint
    cdef int shift = angle_shift(look, choice.side) if finder.turned else UPRIGHT
    cdef Py_ssize_t count = look.step_count << 8 >> look.scale_shift
    if frame[0].form == SAMPLED or shift < LEAST_ANGLE_SHIFT or count > MOST_SHORTCUTS:
        return 0
    if look.tinted.shortcuts == NULL:
        look.tinted.shortcuts = zeros(look.tinted, count * sizeof(Shortcut))
    cdef Shortcut *shortcut = shortcut_of(look, batch, i, finder.scaled)
    shortcut.by_angle = angles_of(look, choice, form, shift)
    shortcut.stamp, shortcut.tint = finder.stamp, choice.step.tint
    shortcut.rounding, shortcut.shift = 1 << shift >> 1, shift
    frame_at(shortcut, batch, i, finder.turned)[0] = frame[0]
    return 0


cdef inline const Frame **angles_of(
    Appearance *look, Choice choice, Form form, int shift
) except NULL:
    """The frames that differ from this one only in angle. Steps and zooms may share them."""
    choice.angle = shift
    cdef uint64_t key = key_for(form, choice) | 1ull << 63
    cdef Cache *cache = cache_for(look, form)
    cdef void *frames = find(&cache.frames, key)
    if frames == NULL:
        frames = zeros(cache, sizeof(Frame *) << UPRIGHT - shift)
        keep(cache, key, frames)
    return <const Frame **>frames


cdef inline void *zeros(Cache *cache, Py_ssize_t size) except NULL:
    return memset(allocate(cache, size), 0, size)

# Listing sprites by the bands of rows that they reach, in their order.

from cpython.mem cimport PyMem_RawRealloc
from libc.stdint cimport int16_t, uint8_t, uint32_t, uint64_t

from fx.core.canvas cimport Pixels
from fx.core.compiler cimport unlikely
from fx.particles.kernels.sprites.caching cimport Policy, frame_for
from fx.particles.kernels.sprites.runs cimport SAMPLED, Frame
from fx.particles.looks.choosing cimport Choice, choose, may_show, step_at
from fx.particles.looks.table cimport BATCH, Batch
from fx.particles.looks.timeline cimport Appearance, Step

cdef enum:
    LOOKAHEAD = 4  # A list has room for this many more, so that painting can read ahead.


cdef struct Entry:
    # A frame, where its top left is, and the tint that it needs if it has none.
    const Frame *frame
    int16_t x, y
    uint32_t tint


cdef struct Band:
    Entry *entries
    int count, room
    int unsplit  # how many of the first entries are drawn whole, even beyond the band


cdef struct Job:
    # One draw. Pointers, so that threads can share it without touching reference counts.
    Pixels pixels
    Band *bands  # with a spare one at the end
    int band_count, band_shift, threads
    Policy policy
    Appearance **looks
    float zoom
    bint turned, scaled, overwrites
    # Of the sprites that have been listed:
    Py_ssize_t listed, area
    int widest
    bint unsplit  # whether all add light. Such sums are the same in any order.


cdef inline int list_batch(Job *job, const Batch *batch) except -1:
    """Append each visible sprite to the list of every band that it reaches."""
    cdef const Frame *frames[BATCH]
    cdef uint32_t tints[BATCH]
    find_frames(job, batch, frames, tints)
    cdef int x, y, band, first, last, width = job.pixels.width, height = job.pixels.height
    cdef int shift = job.band_shift, widest = job.widest
    cdef Py_ssize_t i, listed = 0, area = 0
    cdef Band *bands = job.bands
    cdef const Frame *frame
    cdef Entry entry
    for i in range(batch.count):
        frame = frames[i]
        if frame == NULL:
            continue
        x, y = batch.x[i] + frame.left, batch.y[i] + frame.top
        if not (frame.width and -frame.width < x < width and -frame.height < y < height):
            continue
        listed, area, widest = listed + 1, area + frame.area, max(widest, frame.width)
        entry = Entry(frame, x, y, tints[i])
        first, last = max(y, 0) >> shift, (min(y + frame.height, height) - 1) >> shift
        if job.unsplit and not frame.adds:
            end_unsplit(job)
        append(&bands[first], entry, True)
        if job.unsplit:
            continue
        # Whether it reaches the next band cannot be predicted, so it is written there anyway.
        append(&bands[first + 1], entry, last > first)
        for band in range(first + 2, last + 1):
            append(&bands[band], entry, True)
    job.listed, job.area, job.widest = job.listed + listed, job.area + area, widest
    return 0


cdef inline void end_unsplit(Job *job) noexcept:
    """So far, each sprite is listed only in its first band. Those that follow must keep order."""
    cdef int band
    for band in range(job.band_count):
        job.bands[band].unsplit = job.bands[band].count
    job.unsplit = False


cdef inline int find_frames(
    const Job *job, const Batch *batch, const Frame **frames, uint32_t *tints
) except -1:
    """Give NULL to a sprite that is surely out of view.

    Sprites that are neither turned nor scaled show one frame for each step, which the step
    remembers. The others are put off to a loop of their own, so that neither loop has to guess.
    """
    cdef uint64_t stamp = job.policy.stamp
    cdef Appearance **looks = job.looks
    cdef Appearance *look
    cdef Step *step
    cdef Choice choice
    cdef uint8_t others[BATCH]
    cdef Py_ssize_t i, n, other_count = 0
    cdef bint turned = job.turned
    for i in range(batch.count):
        step = step_at(looks[batch.look[i]], batch.age[i])
        frames[i], tints[i], others[other_count] = <const Frame *>step.frame, step.tint, i
        other_count += (step.stamp != stamp) | (turned and batch.angle[i] != 0)
    for n in range(other_count):
        i = others[n]
        look, frames[i] = looks[batch.look[i]], NULL
        choice = choose(look, batch, i, job.zoom, turned, job.scaled)
        if may_show(choice, batch.x[i], batch.y[i], job.pixels.width, job.pixels.height):
            frames[i] = frame_for(&job.policy, look, choice)
            if not (look.scale_step or choice.angle or frames[i].form == SAMPLED):
                choice.step.frame, choice.step.stamp = frames[i], stamp
    return 0


cdef inline int append(Band *band, Entry entry, bint counts) except -1:
    cdef int count = band.count
    if unlikely(count + LOOKAHEAD >= band.room):
        resize(band, count)
    band.entries[count] = entry
    band.count = count + counts
    return 0


cdef inline int resize(Band *band, int count) except -1:
    """Make room for somewhat more than `count` entries."""
    cdef int room = count + count // 8 + 3 * LOOKAHEAD
    cdef Entry *entries = <Entry *>PyMem_RawRealloc(band.entries, room * sizeof(Entry))
    if entries == NULL:
        raise MemoryError
    band.entries, band.room = entries, room
    return 0

# Listing sprites by the bands of rows that they reach, in their order.

cimport cython
from cpython.mem cimport PyMem_RawRealloc
from libc.stdint cimport int16_t, uint32_t

from fx.core.canvas cimport Pixels
from fx.particles.kernels.sprites.finding cimport Finder, find_frames
from fx.particles.kernels.sprites.runs cimport Frame
from fx.particles.looks.table cimport BATCH, Batch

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
    Finder finder
    bint overwrites
    # Of the sprites that have been listed:
    Py_ssize_t listed, area
    int widest
    bint unsplit  # whether all add light. Such sums are the same in any order.


cdef inline int list_batch(Job *job, const Batch *batch) except -1:
    """Append each visible sprite to the list of every band that it reaches."""
    cdef const Frame *frames[BATCH]
    cdef uint32_t tints[BATCH]
    find_frames(&job.finder, batch, frames, tints)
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


cdef inline int append(Band *band, Entry entry, bint counts) except -1:
    cdef int count = band.count
    if cython.unlikely(count + LOOKAHEAD >= band.room):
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

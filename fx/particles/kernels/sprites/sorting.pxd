# The two passes of the counting sort that lists sprites by band, keeping their order. Each thread
# takes a part of the particles, and has lists of its own.

from libc.stdint cimport int16_t, int32_t, uint8_t, uint32_t

from fx.core.canvas cimport Pixels
from fx.particles.kernels.sprites.runs cimport Frame
from fx.particles.looks.choosing cimport Grid, frame_number


cdef struct Entry:
    # A frame, and where its top left is.
    int16_t x, y
    uint32_t frame


cdef struct Visible:
    Entry entry
    int16_t first_band, last_band


cdef struct Job:
    # Pointers, so that threads can share one frame's work without touching reference counts.
    Pixels pixels
    const int32_t *x
    const int32_t *y
    const uint32_t *age
    const uint8_t *look
    const uint8_t *turn
    const Grid *grids
    const Frame *frames
    Visible *visible
    Entry *banded
    Py_ssize_t count
    int parts, bands, band_shift
    bint frames_are_cold


cdef inline Py_ssize_t count_part(const Job *shared, int part, Py_ssize_t *changes) noexcept nogil:
    """Return how many are visible, and set how many more each band has than the one before."""
    cdef Job job = shared[0]
    cdef Py_ssize_t i, start = job.count * part // job.parts, kept = start
    cdef Frame frame
    cdef uint32_t number
    cdef int x, y, width = job.pixels.width, height = job.pixels.height
    for i in range(start, job.count * (part + 1) // job.parts):
        number = frame_number(&job.grids[job.look[i]], job.age[i], job.turn[i])
        frame = job.frames[number]
        x, y = job.x[i] + frame.left, job.y[i] + frame.top
        if frame.width and -frame.width < x < width and -frame.height < y < height:
            job.visible[kept] = Visible(
                Entry(x, y, number),
                max(y, 0) >> job.band_shift,
                (min(y + frame.height, height) - 1) >> job.band_shift,
            )
            kept += 1
    # In a loop of its own, where no count has to wait for a frame to be looked up.
    for i in range(job.bands + 1):
        changes[i] = 0
    for i in range(start, kept):
        changes[job.visible[i].first_band] += 1
        changes[job.visible[i].last_band + 1] -= 1
    return kept - start


cdef inline void list_part(
    const Job *shared, int part, Py_ssize_t visible, Py_ssize_t *ends
) noexcept nogil:
    """Append each visible sprite to the list of every band that it reaches."""
    cdef Job job = shared[0]
    cdef Py_ssize_t i, end, next_end, start = job.count * part // job.parts
    cdef Entry entry
    cdef int band, first, last
    for i in range(start, start + visible):
        entry = job.visible[i].entry
        first, last = job.visible[i].first_band, job.visible[i].last_band
        end, next_end = ends[first], ends[first + 1]
        # Whether it reaches the next band cannot be predicted, so it is written there anyway.
        job.banded[end] = job.banded[next_end] = entry
        ends[first], ends[first + 1] = end + 1, next_end + (last > first)
        for band in range(first + 2, last + 1):
            job.banded[ends[band]] = entry
            ends[band] += 1

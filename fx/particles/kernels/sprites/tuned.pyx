"""The tuned painter: sprites are sorted into bands, and each band is drawn from runs."""

from functools import partial

import numpy as np

from fx.particles.kernels.sprites.packing import Runs
from fx.particles.looks import choosing
from fx.particles.looks.frames import PLAIN, grids
from fx.particles.looks.painter import Painter

cimport cython
from cython.parallel cimport prange, threadid
from libc.stdint cimport int16_t, int32_t, uint8_t, uint32_t

from fx.core.canvas cimport Canvas, Pixels
from fx.core.compiler cimport always_inline_void
from fx.core.team cimport Team
from fx.particles.kernels.sprites.runs cimport Frame, blend_clipped, blend_whole
from fx.particles.looks.choosing cimport Grid, frame_number
from fx.particles.looks.staging cimport (
    SEGMENT,
    is_native,
    is_opaque,
    load_segment,
    store_segment,
)

cdef enum:
    BAND_BYTES = 330_000  # with the frames, this stays in a second-level cache
    LEAST_BAND_SHIFT = 3
    BANDS_PER_THREAD = 8  # so that threads finish together although some bands are busier
    MOST_SEGMENTS = 8192 // SEGMENT
    LINE_OF_COUNTS = 16  # keeps the threads' counters on cache lines of their own

cdef double MICROSECONDS_PER_SPRITE = 0.015

unfolded = partial(Runs, folded=False)


cdef struct Entry:
    # A frame, and where its top left is.
    int16_t x, y
    uint32_t frame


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
    Entry *visible
    Entry *banded
    Py_ssize_t count
    int parts, bands, band_shift


class TunedSprites(Painter):
    """Its switches turn off one idea each, for the rungs below it."""

    def __init__(self, team, folded=True, prefetching=True):
        super().__init__(team)
        self.prepare = Runs if folded else unfolded
        self.bands = Bands(team, prefetching)

    @property
    def nbytes(self):
        return self.bands.nbytes

    def wear(self, looks):
        self.bands.wear(looks)

    def draw(self, canvas, sprites):
        self.bands.draw(canvas, sprites)


@cython.final
cdef class Bands:
    cdef Team team
    cdef bint prefetching, pierces, stale
    cdef double microseconds
    cdef object looks, grids
    cdef const uint8_t[:, ::1] frames
    cdef Py_ssize_t[:, ::1] starts, ends
    cdef Py_ssize_t[::1] visible_counts
    cdef object visible, banded, stages

    def __init__(self, Team team not None, bint prefetching):
        self.team, self.prefetching = team, prefetching
        self.visible = self.banded = self.stages = np.empty(0, np.uint8)
        self.starts = self.ends = np.empty((0, 0), np.intp)
        self.visible_counts = np.empty(team.most, np.intp)
        self.wear({})

    @property
    def nbytes(self):
        scratch = self.visible, self.banded, self.stages, self.starts, self.ends
        return sum([array.nbytes for array in scratch]) + (
            0 if self.stale else self.frames.nbytes + self.grids.nbytes
        )

    def wear(self, looks):
        self.looks, self.frames, self.grids, self.stale = looks, None, None, True

    cdef int join_looks(self) except -1:
        """Put off until a draw, since many looks can come and go between two."""
        looks = self.looks.values()
        empty = np.zeros((1, sizeof(Frame)), np.uint8)
        self.frames = np.concatenate([empty, *[look.table for look in looks]])
        self.grids = grids(self.looks)
        self.pierces = PLAIN in self.looks and self.looks[PLAIN].pierces
        self.microseconds = sum([look.microseconds for look in looks]) / max(len(looks), 1)
        self.stale = False
        return 0

    def draw(self, Canvas canvas not None, sprites):
        if self.stale:
            self.join_looks()
        cdef const int32_t[::1] x = sprites.x, y = sprites.y
        cdef const uint32_t[::1] age = sprites.age
        cdef const uint8_t[::1] look = sprites.look, turn = choosing.turns(sprites, self.grids)
        cdef const uint32_t[:, ::1] grid_rows = self.grids
        cdef Job job
        if not len(x) or not canvas.pixels.width:
            return
        job.pixels, job.count = canvas.pixels, len(x)
        job.x, job.y, job.age, job.look, job.turn = &x[0], &y[0], &age[0], &look[0], &turn[0]
        job.grids, job.frames = <const Grid *>&grid_rows[0, 0], <const Frame *>&self.frames[0, 0]
        job.parts = self.team.size_for(job.count * (MICROSECONDS_PER_SPRITE + self.microseconds))
        self.choose_bands(&job)
        self.sort(&job)
        self.draw_bands(&job)

    cdef int choose_bands(self, Job *job) except -1:
        cdef int rows = min(BAND_BYTES // (4 * job.pixels.width), 2 * job.pixels.height)
        if job.parts > 1:
            rows = min(rows, job.pixels.height // (BANDS_PER_THREAD * job.parts))
        job.band_shift = LEAST_BAND_SHIFT
        while 2 << job.band_shift <= rows:
            job.band_shift += 1
        job.bands = ((job.pixels.height - 1) >> job.band_shift) + 1
        if self.starts.shape[0] < job.parts or self.starts.shape[1] < job.bands + LINE_OF_COUNTS:
            self.starts, self.ends = np.empty((2, job.parts, job.bands + LINE_OF_COUNTS), np.intp)
        return 0

    cdef int sort(self, Job *job) except -1:
        """A counting sort. Each thread sorts a stretch of the particles into lists of its own."""
        cdef Py_ssize_t total = 0, listed
        cdef int part, band
        self.visible = fitted(self.visible, job.count * sizeof(Entry))
        job.visible = <Entry *>address(self.visible)
        if job.parts == 1:
            with nogil:
                self.count_part(job, 0)
        else:
            for part in prange(job.parts, nogil=True, num_threads=job.parts, schedule="static"):
                self.count_part(job, part)
        for part in range(job.parts):
            listed = 0
            for band in range(job.bands + 1):
                listed += self.ends[part, band]
                self.starts[part, band] = self.ends[part, band] = total
                total += listed + 1  # A spare entry, for `list_part` and `paint` to overshoot into.
        self.banded = fitted(self.banded, total * sizeof(Entry))
        job.banded = <Entry *>address(self.banded)
        if job.parts == 1:
            with nogil:
                self.list_part(job, 0)
        else:
            for part in prange(job.parts, nogil=True, num_threads=job.parts, schedule="static"):
                self.list_part(job, part)
        return 0

    cdef void count_part(self, const Job *shared, int part) noexcept nogil:
        """Find the visible, and leave in `ends` how many more each band has than the one before."""
        cdef Job job = shared[0]
        cdef Py_ssize_t i, start = job.count * part // job.parts, kept = start
        cdef Py_ssize_t *changes = &self.ends[part, 0]
        cdef const Frame *frame
        cdef uint32_t number
        cdef int x, y
        for i in range(job.bands + 1):
            changes[i] = 0
        for i in range(start, job.count * (part + 1) // job.parts):
            number = frame_number(&job.grids[job.look[i]], job.age[i], job.turn[i])
            frame = &job.frames[number]
            x, y = job.x[i] + frame.left, job.y[i] + frame.top
            if -frame.width < x < job.pixels.width and -frame.height < y < job.pixels.height:
                if frame.width:
                    job.visible[kept] = Entry(x, y, number)
                    kept += 1
                    changes[first_band(&job, y)] += 1
                    changes[last_band(&job, y + frame.height) + 1] -= 1
        self.visible_counts[part] = kept - start

    cdef void list_part(self, const Job *shared, int part) noexcept nogil:
        cdef Job job = shared[0]
        cdef Py_ssize_t i, start = job.count * part // job.parts
        cdef Py_ssize_t *ends = &self.ends[part, 0]
        cdef Entry entry
        cdef int band, first, last
        for i in range(start, start + self.visible_counts[part]):
            entry = job.visible[i]
            first = first_band(&job, entry.y)
            last = last_band(&job, entry.y + job.frames[entry.frame].height)
            job.banded[ends[first]] = entry
            ends[first] += 1
            # Whether it reaches the next band cannot be predicted, so it is written there anyway.
            job.banded[ends[first + 1]] = entry
            ends[first + 1] += last > first
            for band in range(first + 2, last + 1):
                job.banded[ends[band]] = entry
                ends[band] += 1

    cdef int draw_bands(self, const Job *job) except -1:
        cdef bint in_place = is_native(&job.pixels) and not job.pixels.opaque
        cdef Py_ssize_t stage_words = 0 if in_place else job.pixels.width << job.band_shift
        cdef int band
        self.stages = fitted(self.stages, 4 * stage_words * job.parts)
        cdef uint32_t *stages = <uint32_t *>address(self.stages)
        if job.parts == 1:
            with nogil:
                for band in range(job.bands):
                    self.draw_band(job, band, stages)
        else:
            for band in prange(job.bands, nogil=True, num_threads=job.parts, schedule="dynamic"):
                self.draw_band(job, band, stages + threadid() * stage_words)
        return 0

    cdef void draw_band(self, const Job *job, int band, uint32_t *stage) noexcept nogil:
        cdef const Pixels *pixels = &job.pixels
        cdef int part, top = band << job.band_shift
        cdef int bottom = min(top + (1 << job.band_shift), pixels.height)
        cdef Py_ssize_t count = 0
        for part in range(job.parts):
            count += self.ends[part, band] - self.starts[part, band]
        if not count:
            return
        # To learn that a layer is opaque takes a look at the whole band, which a few cannot repay.
        if is_native(pixels) and (
            not pixels.opaque
            or not self.pierces and count * SEGMENT >= pixels.width and is_opaque(pixels, top, bottom)
        ):
            self.paint(job, band, pixels.data + top * pixels.row_stride, pixels.row_stride)
        else:
            self.draw_staged(job, band, top, bottom, stage)

    cdef void draw_staged(
        self, const Job *job, int band, int top, int bottom, uint32_t *stage
    ) noexcept nogil:
        """Stage only the rows that sprites reach in each column of segments."""
        cdef int firsts[MOST_SEGMENTS]
        cdef int lasts[MOST_SEGMENTS]
        cdef int part, segment, x, y, width = job.pixels.width
        cdef int segments = (width - 1) // SEGMENT + 1
        cdef Py_ssize_t i
        cdef Entry entry
        cdef const Frame *frame
        for segment in range(segments):
            firsts[segment], lasts[segment] = bottom, top
        for part in range(job.parts):
            for i in range(self.starts[part, band], self.ends[part, band]):
                entry = job.banded[i]
                frame = &job.frames[entry.frame]
                for segment in range(
                    max(entry.x, 0) // SEGMENT, (min(entry.x + frame.width, width) - 1) // SEGMENT + 1
                ):
                    firsts[segment] = min(firsts[segment], entry.y)
                    lasts[segment] = max(lasts[segment], entry.y + frame.height)
        for y in range(top, bottom):
            for segment in range(segments):
                if firsts[segment] <= y < lasts[segment]:
                    x = segment * SEGMENT
                    load_segment(
                        &job.pixels, x, y, min(<int>SEGMENT, width - x), stage + (y - top) * width + x
                    )
        self.paint(job, band, <uint8_t *>stage, 4 * width)
        for y in range(top, bottom):
            for segment in range(segments):
                if firsts[segment] <= y < lasts[segment]:
                    x = segment * SEGMENT
                    store_segment(
                        &job.pixels, x, y, min(<int>SEGMENT, width - x), stage + (y - top) * width + x
                    )

    cdef void paint(self, const Job *job, int band, uint8_t *rows, Py_ssize_t pitch) noexcept nogil:
        cdef int part
        cdef const Entry *entries
        cdef Py_ssize_t count
        for part in range(job.parts):
            entries = job.banded + self.starts[part, band]
            count = self.ends[part, band] - self.starts[part, band]
            if self.prefetching:
                paint_entries(job, entries, count, band, rows, pitch, True)
            else:
                paint_entries(job, entries, count, band, rows, pitch, False)


cdef inline always_inline_void paint_entries(
    const Job *job, const Entry *entries, Py_ssize_t count, int band,
    uint8_t *rows, Py_ssize_t pitch, bint prefetching,
) noexcept nogil:
    """`rows` is the band's top left. While one sprite is drawn, the next one's pixels are fetched."""
    cdef int width = job.pixels.width, top = band << job.band_shift
    cdef int height = min(1 << job.band_shift, job.pixels.height - top)
    cdef const Frame *frames = job.frames
    cdef const Frame *frame
    cdef Py_ssize_t i, x, y, first, last, ahead
    cdef uint8_t *corner
    for i in range(count):
        frame, x, y = &frames[entries[i].frame], entries[i].x, entries[i].y - top
        first, last = frame.row_starts[max(-y, 0)], frame.row_starts[min(height - y, frame.height)]
        corner = rows + y * pitch + 4 * x
        if x >= 0 and x + frame.width <= width:
            ahead = (max(entries[i + 1].y - top, 0) - max(y, 0)) * pitch + 4 * (entries[i + 1].x - x)
            blend_whole(frame, first, last, corner, pitch, ahead, prefetching)
        else:
            blend_clipped(frame, first, last, corner, pitch, -4 * x, 4 * (width - x))


cdef inline int first_band(const Job *job, int top) noexcept nogil:
    return max(top, 0) >> job.band_shift


cdef inline int last_band(const Job *job, int bottom) noexcept nogil:
    return (min(bottom, job.pixels.height) - 1) >> job.band_shift


cdef object fitted(scratch, Py_ssize_t nbytes):
    """The same scratch if it is large enough and not wasteful, and otherwise new with room to grow."""
    if nbytes < len(scratch) <= 4 * nbytes + 4096:
        return scratch
    return np.empty(nbytes + nbytes // 4 + 1, np.uint8)


cdef uint8_t *address(uint8_t[::1] scratch) except NULL:
    return &scratch[0]

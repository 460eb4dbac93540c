"""The tuned painter: sprites are sorted into bands, and each band is drawn from runs."""

from functools import partial

import numpy as np

from fx.particles.kernels.sprites.packing import Runs
from fx.particles.looks import choosing
from fx.particles.looks.frames import PLAIN, grids
from fx.particles.looks.painter import Painter

cimport cython
from cython.parallel cimport prange, threadid
from libc.stdint cimport int32_t, uint8_t, uint32_t, uint64_t

from fx.core.canvas cimport Canvas, Pixels
from fx.core.compiler cimport always_inline_void
from fx.core.threads cimport ThreadLimit
from fx.particles.kernels.sprites.fetching cimport CACHE_LINE, Stream, fetch_frames, fetch_share
from fx.particles.kernels.sprites.runs cimport Frame, blend_clipped, blend_whole
from fx.particles.kernels.sprites.sorting cimport Entry, Job, Visible, count_part, list_part
from fx.particles.looks.choosing cimport Grid
from fx.particles.looks.staging cimport (
    TILE_HEIGHT,
    TILE_WIDTH,
    is_native,
    is_opaque,
    load_tile,
    row_bits,
    store_tile,
)

cdef enum:
    BAND_BYTES = 250_000  # two bands and the frames fit a second-level cache
    LEAST_BAND_SHIFT = 3
    WARM_FRAME_BYTES = 3_000_000  # of more frames than this, even those in use seldom stay there
    BANDS_PER_THREAD = 8  # so that threads finish together although some bands are busier
    MOST_TILES = 8192 // TILE_WIDTH
    SAMPLE = 32  # sprites
    LINE_OF_COUNTS = 16  # keeps the threads' counters on cache lines of their own

cdef double MICROSECONDS_PER_SPRITE = 0.015, MICROSECONDS_PER_PIXEL = 0.0003
# Sprites with this share of a band's area touch most of its cache lines.
cdef double DENSE = 0.25

unfolded = partial(Runs, folded=False)


cdef struct Span:
    # The columns that a band's sprites lie in.
    int left, width


class TunedSprites(Painter):
    """Its switches turn off one idea each, for the rungs below it."""

    def __init__(self, thread_limit, folded=True, prefetching=True):
        super().__init__(thread_limit)
        self.prepare = Runs if folded else unfolded
        self.bands = Bands(thread_limit, prefetching)

    @property
    def nbytes(self):
        return self.bands.nbytes

    def wear(self, looks):
        self.bands.wear(looks)

    def draw(self, canvas, sprites):
        self.bands.draw(canvas, sprites)


@cython.final
cdef class Bands:
    """The joined frames of a system's looks, and the scratch memory for sorting and staging."""

    cdef ThreadLimit thread_limit
    cdef bint frames_are_cold, prefetching, stale
    cdef bint pierces  # whether plain squares can make an opaque layer translucent
    cdef int widest
    cdef double area  # of a typical sprite
    cdef object looks, grids
    cdef const uint8_t[:, ::1] frames
    cdef Py_ssize_t[:, ::1] starts, ends
    cdef Py_ssize_t[::1] visible_counts
    cdef object visible, banded, stages

    def __init__(self, ThreadLimit thread_limit not None, bint prefetching):
        self.thread_limit, self.prefetching = thread_limit, prefetching
        self.visible = self.banded = self.stages = np.empty(0, np.uint8)
        self.starts = self.ends = np.empty((0, 0), np.intp)
        self.visible_counts = np.empty(thread_limit.most, np.intp)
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
        self.area = sum([look.area for look in looks]) / max(len(looks), 1)
        self.widest = max([look.widest for look in looks], default=0)
        self.frames_are_cold = sum([look.nbytes for look in looks]) > WARM_FRAME_BYTES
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
        job.frames_are_cold = self.frames_are_cold
        job.parts = self.thread_limit.size_for(
            job.count * (MICROSECONDS_PER_SPRITE + MICROSECONDS_PER_PIXEL * self.area)
        )
        self.choose_bands(&job)
        self.sort(&job)
        self.draw_bands(&job)

    cdef int choose_bands(self, Job *job) except -1:
        cdef int rows = min(BAND_BYTES // (4 * job.pixels.width), TILE_HEIGHT)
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
        """Leave each part's list for each band in `banded`, from `starts` to `ends`."""
        cdef Py_ssize_t total = 0, listed
        cdef int part, band
        self.visible = fitted(self.visible, job.count * sizeof(Visible))
        job.visible = <Visible *>address(self.visible)
        if job.parts == 1:
            with nogil:
                self.visible_counts[0] = count_part(job, 0, &self.ends[0, 0])
        else:
            for part in prange(job.parts, nogil=True, num_threads=job.parts, schedule="static"):
                self.visible_counts[part] = count_part(job, part, &self.ends[part, 0])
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
                list_part(job, 0, self.visible_counts[0], &self.ends[0, 0])
        else:
            for part in prange(job.parts, nogil=True, num_threads=job.parts, schedule="static"):
                list_part(job, part, self.visible_counts[part], &self.ends[part, 0])
        return 0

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

    cdef inline Py_ssize_t listed(self, const Job *job, int band) noexcept nogil:
        cdef Py_ssize_t count = 0
        cdef int part
        for part in range(job.parts):
            count += self.ends[part, band] - self.starts[part, band]
        return count

    cdef Span span_of(self, const Job *job, int band, bint exact) noexcept nogil:
        """Unless `exact`, from a sample. The band must list some."""
        cdef Py_ssize_t i, stride = 1 if exact else self.listed(job, band) // SAMPLE + 1
        cdef int part, left = job.pixels.width, right = 0
        for part in range(job.parts):
            i = self.starts[part, band]
            while i < self.ends[part, band]:
                left, right = min(left, job.banded[i].x), max(right, job.banded[i].x)
                i += stride
        left, right = max(left, 0), min(right + self.widest, job.pixels.width)
        return Span(left, right - left)

    cdef inline bint is_dense(self, const Job *job, int band, Span span) noexcept nogil:
        return self.listed(job, band) * self.area >= DENSE * span.width * rows_in(job, band)

    cdef void draw_band(self, const Job *job, int band, uint32_t *stage) noexcept nogil:
        cdef const Pixels *pixels = &job.pixels
        cdef int top = band << job.band_shift, bottom = top + rows_in(job, band)
        cdef bint in_place = is_native(pixels)
        cdef Span span
        if not self.listed(job, band):
            return
        if in_place and pixels.opaque:
            # To learn that a layer is opaque takes a look at all the span, which few cannot repay.
            span = self.span_of(job, band, True)
            in_place = self.is_dense(job, band, span) and not self.pierces
            in_place = in_place and is_opaque(pixels, span.left, span.width, top, bottom)
        if in_place:
            self.paint(job, band, pixels.data + top * pixels.row_stride, pixels.row_stride)
        else:
            self.draw_staged(job, band, top, bottom, stage)

    cdef void draw_staged(
        self, const Job *job, int band, int top, int bottom, uint32_t *stage
    ) noexcept nogil:
        """Stage only the rows that sprites reach in each tile."""
        cdef uint64_t reached[MOST_TILES]
        cdef int part, tile, left, right, width = job.pixels.width
        cdef int tiles = (width - 1) // TILE_WIDTH + 1
        cdef uint64_t rows
        cdef Py_ssize_t i
        cdef Entry entry
        cdef const Frame *frame
        for tile in range(tiles):
            reached[tile] = 0
        for part in range(job.parts):
            for i in range(self.starts[part, band], self.ends[part, band]):
                entry = job.banded[i]
                frame = &job.frames[entry.frame]
                left, right = max(entry.x, 0), min(entry.x + frame.width, width)
                rows = row_bits(max(entry.y - top, 0), min(entry.y + frame.height, bottom) - top)
                for tile in range(left // TILE_WIDTH, (right - 1) // TILE_WIDTH + 1):
                    reached[tile] |= rows
        for tile in range(tiles):
            if reached[tile]:
                load_tile(&job.pixels, tile * TILE_WIDTH, top, reached[tile], stage)
        self.paint(job, band, <uint8_t *>stage, 4 * width)
        for tile in range(tiles):
            if reached[tile]:
                store_tile(&job.pixels, tile * TILE_WIDTH, top, reached[tile], stage)

    cdef void paint(self, const Job *job, int band, uint8_t *rows, Py_ssize_t pitch) noexcept nogil:
        cdef Stream stream = self.stream_after(job, band)
        cdef const Entry *entries
        cdef Py_ssize_t count
        cdef int part
        for part in range(job.parts):
            entries = job.banded + self.starts[part, band]
            count = self.ends[part, band] - self.starts[part, band]
            if self.prefetching:
                paint_entries(job, entries, count, band, rows, pitch, &stream, True)
            else:
                paint_entries(job, entries, count, band, rows, pitch, &stream, False)

    cdef Stream stream_after(self, const Job *job, int band) noexcept nogil:
        """The band that this thread will probably draw next, if it is worth fetching whole."""
        cdef const Pixels *pixels = &job.pixels
        cdef int upcoming = band + job.parts
        cdef Stream stream = Stream(pixels.data, 0, 0, 0, 0)
        cdef Span span
        if pixels.pixel_stride != pixels.depth:
            return stream
        if upcoming < job.bands and 0 < self.listed(job, upcoming) <= 2 * self.listed(job, band):
            span = self.span_of(job, upcoming, False)
            if self.is_dense(job, upcoming, span):
                stream.row += (upcoming << job.band_shift) * pixels.row_stride
                stream.row += span.left * pixels.depth
                stream.row_bytes = span.width * pixels.depth
                stream.rows_left = rows_in(job, upcoming)
                stream.share = stream.rows_left * stream.row_bytes // CACHE_LINE
                stream.share = stream.share // self.listed(job, band) + 1
        return stream


cdef inline always_inline_void paint_entries(
    const Job *job, const Entry *entries, Py_ssize_t count, int band,
    uint8_t *rows, Py_ssize_t pitch, Stream *shared_stream, bint prefetching,
) noexcept nogil:
    """`rows` is the band's top left."""
    cdef int width = job.pixels.width, height = rows_in(job, band), top = band << job.band_shift
    cdef const Frame *frames = job.frames
    cdef const Frame *frame
    cdef Stream stream = shared_stream[0]
    cdef Py_ssize_t i, x, y, first, last, ahead
    cdef uint8_t *corner
    for i in range(count):
        if prefetching:
            fetch_share(&stream, job.pixels.row_stride)
            if job.frames_are_cold and i + 3 < count:
                fetch_frames(frames, &entries[i])
        frame, x, y = &frames[entries[i].frame], entries[i].x, entries[i].y - top
        first, last = frame.row_starts[max(-y, 0)], frame.row_starts[min(height - y, frame.height)]
        corner = rows + y * pitch + 4 * x
        if x >= 0 and x + frame.width <= width:
            ahead = (max(entries[i + 1].y - top, 0) - max(y, 0)) * pitch
            ahead += 4 * (entries[i + 1].x - x)
            blend_whole(frame, first, last, corner, pitch, ahead, prefetching)
        else:
            blend_clipped(frame, first, last, corner, pitch, -4 * x, 4 * (width - x))
    shared_stream[0] = stream


cdef inline int rows_in(const Job *job, int band) noexcept nogil:
    return min(1 << job.band_shift, job.pixels.height - (band << job.band_shift))


cdef object fitted(scratch, Py_ssize_t nbytes):
    """The same scratch if it is large enough and not wasteful, or else new with room to grow."""
    if nbytes < len(scratch) <= 4 * nbytes + 4096:
        return scratch
    return np.empty(nbytes + nbytes // 4 + 1, np.uint8)


cdef uint8_t *address(uint8_t[::1] scratch) except NULL:
    return &scratch[0]

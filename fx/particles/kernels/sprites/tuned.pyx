"""The tuned painter: sprites are sorted into bands, and each band is drawn from runs."""

from fx.particles.looks.painter import Painter

cimport cython
from cpython.mem cimport PyMem_RawCalloc, PyMem_RawFree
from cython.parallel cimport prange, threadid
from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.string cimport memset

from fx.core.canvas cimport Canvas, Pixels
from fx.core.compiler cimport always_inline_void
from fx.core.threads cimport ThreadLimit
from fx.particles.kernels.sprites.caching cimport Policy, blend_sampled
from fx.particles.kernels.sprites.fetching cimport Stream, fetch_head, fetch_share
from fx.particles.kernels.sprites.finding cimport finder_for
from fx.particles.kernels.sprites.runs cimport (
    ADDED,
    CACHE_LINE,
    COMPACT,
    FOLDED,
    OVER,
    SAMPLED,
    UNTINTED,
    UNTINTED_ADDED,
    Frame,
    Stroke,
    blend_clipped,
    blend_whole,
    row_starts,
)
from fx.particles.kernels.sprites.sorting cimport (
    LOOKAHEAD,
    Band,
    Entry,
    Job,
    end_unsplit,
    list_batch,
    resize,
)
from fx.particles.looks.cache cimport begin_draw, cache_lock, end_draw
from fx.particles.looks.sampling cimport Span
from fx.particles.looks.staging cimport (
    CLEAR,
    MIXED,
    TILE_HEIGHT,
    TILE_WIDTH,
    Content,
    content_of,
    is_native,
    load_tile,
    row_bits,
    row_of,
    store_tile,
    straighten,
)
from fx.particles.looks.table cimport PLAIN, Batch, Sprites
from fx.particles.looks.timeline cimport ADD, ALPHA, OVERWRITE, Appearance

cdef enum:
    BAND_BYTES = 330_000  # two bands and the frames fit a second-level cache
    LEAST_BAND_SHIFT = 3
    ONE_BAND_SHIFT = 13  # No canvas has more rows.
    BANDS_PER_THREAD = 8  # so that threads finish together although some bands are busier
    MOST_TILES = 8192 // TILE_WIDTH
    SAMPLE = 32  # sprites
    LARGE_FRAME = 1024  # pixels

cdef double MICROSECONDS_PER_PIXEL = 0.0003
cdef double SPRITE_OVERHEAD = 50  # in pixels
# Sprites with this share of a band's area touch most of its cache lines.
cdef double DENSE = 0.25


class TunedSprites(Painter):
    """Its switches turn off one idea each, for the rungs beside it."""

    def __init__(self, thread_limit, **switches):
        super().__init__(thread_limit)
        self.bands = Bands(thread_limit, **switches)
        self.draw = self.bands.draw

    @property
    def nbytes(self):
        return self.bands.nbytes


@cython.final
cdef class Bands:
    """The lists of sprites by band, and the scratch memory for staging."""

    cdef ThreadLimit thread_limit
    cdef Policy policy
    cdef bint prefetching, unsplit
    cdef bint all_unsplit  # in the last draw
    cdef Band *bands
    cdef int band_count
    cdef double area  # of a typical sprite, as of the last draw
    cdef uint64_t last_draw
    cdef bytearray stages

    def __init__(
        self, ThreadLimit thread_limit not None, bint folded=True, bint prefetch=True,
        bint unsplit=True, bint compact=True, bint late_tint=True, bint sampled=False,
    ):
        self.thread_limit, self.prefetching, self.unsplit = thread_limit, prefetch, unsplit
        self.area, self.stages = 256, bytearray()
        self.policy.switches = sampled | folded << 1 | compact << 2 | late_tint << 3
        if not sampled:
            self.choose_forms(folded, compact, late_tint)

    def __dealloc__(self):
        self.free_bands()

    @property
    def nbytes(self):
        entries = sum([self.bands[n].room for n in range(self.band_count)])
        return entries * sizeof(Entry) + self.band_count * sizeof(Band) + len(self.stages)

    cdef int choose_forms(self, bint folded, bint compact, bint late_tint) except -1:
        few = FOLDED if folded else OVER
        many = COMPACT if compact else few
        self.policy.forms[<int>ALPHA] = [few, many, UNTINTED if late_tint else many]
        self.policy.forms[<int>ADD] = [ADDED, ADDED, UNTINTED_ADDED if late_tint else ADDED]
        self.policy.forms[<int>OVERWRITE] = [few, few, few]
        return 0

    def draw(self, Canvas canvas not None, Sprites sprites not None):
        cdef Job job
        job.pixels = canvas.pixels
        job.finder = finder_for(self.policy, sprites.zoom, sprites.turned, sprites.scaled)
        job.finder.looks = <Appearance **>sprites.looks.appearances
        job.finder.width, job.finder.height = job.pixels.width, job.pixels.height
        job.overwrites = job.finder.looks[PLAIN].blend == OVERWRITE
        job.listed = job.area = job.widest = 0
        self.choose_bands(&job, sprites.count * (self.area + SPRITE_OVERHEAD))
        job.unsplit = self.unsplit and job.threads == 1 and never_staged(&job.pixels)
        lock = cache_lock()
        try:
            with cython.critical_section(lock):
                self.last_draw = begin_draw(self.last_draw)
                sprites.looks.mark_caches(self.last_draw)
                list_sprites(&job, sprites)
            if job.listed:
                self.area, self.all_unsplit = job.area / <double>job.listed, job.unsplit
                self.draw_bands(&job)
        finally:
            with cython.critical_section(lock):
                end_draw(job.area)

    cdef int choose_bands(self, Job *job, double pixels) except -1:
        """For about this many pixels of sprites. Leave the bands' lists empty."""
        cdef int n, rows = min(BAND_BYTES // (4 * job.pixels.width), TILE_HEIGHT)
        job.threads = self.thread_limit.size_for(pixels * MICROSECONDS_PER_PIXEL)
        if job.threads > 1:
            rows = min(rows, job.pixels.height // (BANDS_PER_THREAD * job.threads))
        job.band_shift = LEAST_BAND_SHIFT
        while 2 << job.band_shift <= rows:
            job.band_shift += 1
        if self.all_unsplit and job.threads == 1 and never_staged(&job.pixels):
            job.band_shift = LEAST_BAND_SHIFT  # No sprite is cut, so thin bands only sort finer.
        if 4 * pixels < BAND_BYTES and never_staged(&job.pixels):
            job.band_shift = ONE_BAND_SHIFT
        job.band_count = ((job.pixels.height - 1) >> job.band_shift) + 1
        if job.band_count + 1 != self.band_count:
            self.free_bands()
            self.bands = <Band *>PyMem_RawCalloc(job.band_count + 1, sizeof(Band))
            if self.bands == NULL:
                raise MemoryError
            self.band_count = job.band_count + 1
        job.bands = self.bands
        for n in range(self.band_count):
            if job.bands[n].room > job.bands[n].count * 3 // 2 + 8 * LOOKAHEAD:
                resize(&job.bands[n], job.bands[n].count)
            job.bands[n].count = job.bands[n].unsplit = 0
        return 0

    cdef void free_bands(self) noexcept:
        cdef int n
        for n in range(self.band_count):
            PyMem_RawFree(self.bands[n].entries)
        PyMem_RawFree(self.bands)
        self.bands, self.band_count = NULL, 0

    cdef int draw_bands(self, const Job *job) except -1:
        cdef Py_ssize_t stage_size = 0 if never_staged(&job.pixels) else 4 * job.pixels.width
        stage_size <<= job.band_shift
        if len(self.stages) != stage_size * job.threads:
            self.stages = bytearray(stage_size * job.threads)
        cdef char *stages = self.stages
        cdef int n, threads = job.threads
        if threads == 1:
            with nogil:
                for n in range(job.band_count):
                    draw_band(job, n, <uint32_t *>stages, self.prefetching)
        else:
            for n in prange(job.band_count, nogil=True, num_threads=threads, schedule="dynamic"):
                draw_band(job, n, <uint32_t *>(stages + threadid() * stage_size), self.prefetching)
        return 0


cdef int list_sprites(Job *job, Sprites sprites) except -1:
    cdef Batch batch
    while sprites.read(&batch):
        list_batch(job, &batch)
    if job.unsplit:
        end_unsplit(job)
        job.unsplit = True  # It now says that all of them were.
    return 0


cdef inline bint never_staged(const Pixels *pixels) noexcept nogil:
    return is_native(pixels) and not pixels.opaque


cdef void draw_band(const Job *job, int band, uint32_t *stage, bint prefetching) noexcept nogil:
    """A layer is painted in place where it is all opaque or all clear, since it is then the same
    premultiplied. To learn that takes a look at the whole span, which few sprites cannot repay.
    """
    cdef const Pixels *pixels = &job.pixels
    cdef int y, top = band << job.band_shift, bottom = top + rows_in(job, band)
    cdef uint8_t *rows = pixels.data + top * pixels.row_stride
    cdef Content content = MIXED
    cdef Span span
    if not job.bands[band].count:
        return
    if is_native(pixels) and pixels.opaque and not job.overwrites:
        span = span_of(job, band, True)
        if is_dense(job, band, span):
            content = content_of(pixels, span.start, span.stop, top, bottom)
    if never_staged(pixels) or content != MIXED:
        paint(job, band, rows, pixels.row_stride, prefetching)
        if content == CLEAR:
            for y in range(top, bottom):
                straighten(row_of(pixels, y) + span.start, span.stop - span.start)
    else:
        draw_staged(job, band, top, bottom, stage, prefetching)


cdef void draw_staged(
    const Job *job, int band, int top, int bottom, uint32_t *stage, bint prefetching
) noexcept nogil:
    """Stage only the rows that sprites reach in each tile."""
    cdef uint64_t reached[MOST_TILES]
    cdef bint was_clear[MOST_TILES]
    cdef int i, tile, left, right, width = job.pixels.width, tiles = (width - 1) // TILE_WIDTH + 1
    cdef uint64_t rows
    cdef Entry entry
    memset(reached, 0, tiles * sizeof(uint64_t))
    for i in range(job.bands[band].count):
        entry = job.bands[band].entries[i]
        left, right = max(entry.x, 0), min(entry.x + entry.frame.width, width)
        rows = row_bits(max(entry.y - top, 0), min(entry.y + entry.frame.height, bottom) - top)
        for tile in range(left // TILE_WIDTH, (right - 1) // TILE_WIDTH + 1):
            reached[tile] |= rows
    for tile in range(tiles):
        if reached[tile]:
            was_clear[tile] = load_tile(&job.pixels, tile * TILE_WIDTH, top, reached[tile], stage)
    paint(job, band, <uint8_t *>stage, 4 * width, prefetching)
    for tile in range(tiles):
        if reached[tile]:
            store_tile(&job.pixels, tile * TILE_WIDTH, top, reached[tile], stage, was_clear[tile])


cdef void paint(
    const Job *job, int band, uint8_t *rows, Py_ssize_t pitch, bint prefetching
) noexcept nogil:
    cdef Band listed = job.bands[band]
    cdef int i
    for i in range(LOOKAHEAD):
        listed.entries[listed.count + i] = listed.entries[listed.count - 1]
    if prefetching:
        paint_entries(job, band, rows, pitch, True)
    else:
        paint_entries(job, band, rows, pitch, False)


cdef inline always_inline_void paint_entries(
    const Job *job, int band, uint8_t *rows, Py_ssize_t pitch, bint prefetching
) noexcept nogil:
    """`rows` is the band's top left."""
    cdef int width = job.pixels.width, top = band << job.band_shift, rows_seen = rows_in(job, band)
    cdef int height, unsplit = job.bands[band].unsplit, rows_below = job.pixels.height - top
    cdef const Entry *entries = job.bands[band].entries
    cdef const Frame *frame
    cdef Stream stream = stream_after(job, band)
    cdef Stroke stroke
    cdef Span seen
    cdef Py_ssize_t i, x, y
    stroke.pitch = pitch
    for i in range(job.bands[band].count):
        if prefetching:
            fetch_share(&stream, job.pixels.row_stride)
            fetch_head(entries[i + LOOKAHEAD].frame)
        frame, x, y = entries[i].frame, entries[i].x, entries[i].y - top
        height = rows_below if i < unsplit else rows_seen
        seen = Span(max(-y, 0), min(height - y, frame.height))
        stroke.frame, stroke.tint, stroke.corner = frame, entries[i].tint, rows + y * pitch + 4 * x
        if frame.form == SAMPLED:
            blend_sampled(
                frame, stroke.tint, stroke.corner, pitch,
                Span(max(-x, 0), min(width - x, frame.width)), seen,
            )
            continue
        stroke.first, stroke.last = row_starts(frame)[seen.start], row_starts(frame)[seen.stop]
        stroke.ahead = (max(entries[i + 1].y - top, 0) - max(y, 0)) * pitch
        stroke.ahead += 4 * (entries[i + 1].x - x)
        stroke.next_data = entries[i + 1].frame.data
        if frame.area > LARGE_FRAME:  # It would push the next one out again, so it fetches itself.
            stroke.next_data = frame.data + stroke.first * frame.stride + 8 * CACHE_LINE
        if x >= 0 and x + frame.width <= width:
            blend_whole(stroke, prefetching)
        else:
            blend_clipped(stroke, -4 * x, 4 * (width - x))


cdef Stream stream_after(const Job *job, int band) noexcept nogil:
    """The band that this thread will probably draw next, if it is worth fetching whole."""
    cdef const Pixels *pixels = &job.pixels
    cdef int top, upcoming = band + job.threads, count = job.bands[band].count
    cdef Stream stream = Stream(pixels.data, 0, 0, 0, 0)
    cdef Span span
    if pixels.pixel_stride != pixels.depth:
        return stream
    if upcoming < job.band_count and 0 < job.bands[upcoming].count <= 2 * count:
        span = span_of(job, upcoming, False)
        if is_dense(job, upcoming, span):
            # Unsplit sprites reach on below their band, so the rows that are new lie further down.
            top = (upcoming << job.band_shift) + job.unsplit * job.widest
            stream.row += top * pixels.row_stride
            stream.row += span.start * pixels.depth
            stream.row_bytes = (span.stop - span.start) * pixels.depth
            stream.rows_left = rows_in(job, upcoming)
            stream.share = stream.rows_left * stream.row_bytes // CACHE_LINE // count + 1
    return stream


cdef Span span_of(const Job *job, int band, bint exact) noexcept nogil:
    """The columns that a band's sprites lie in: unless `exact`, by a sample. It must list some."""
    cdef Band listed = job.bands[band]
    cdef int i = 0, left = job.pixels.width, right = 0
    while i < listed.count:
        left, right = min(left, listed.entries[i].x), max(right, listed.entries[i].x)
        i += 1 if exact else listed.count // SAMPLE + 1
    return Span(max(left, 0), min(right + job.widest, job.pixels.width))


cdef inline bint is_dense(const Job *job, int band, Span span) noexcept nogil:
    cdef double area = <double>job.bands[band].count * job.area / job.listed
    return area >= DENSE * (span.stop - span.start) * rows_in(job, band)


cdef inline int rows_in(const Job *job, int band) noexcept nogil:
    return min(1 << job.band_shift, job.pixels.height - (band << job.band_shift))

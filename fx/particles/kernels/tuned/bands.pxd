# Sorting pixels into bands of the frame before drawing them. A band fits in cache, keeps its
# particles in order, and can be given to any thread.

cimport cython
from libc.stdint cimport uint8_t, uint32_t

from fx.core.compiler cimport always_inline_void, prefetch
from fx.particles.kernels.tuned.raster cimport ADD_WORD, SET_INDEX, SET_WORD, Ink, put, step_of
from fx.core.canvas cimport Pixels

cdef enum:
    MAX_BANDS = 64
    PAGE = 256  # words
    INDEX_BITS = 8
    SPOT_BITS = 32 - INDEX_BITS

# Each band is a chain of pages, starting with the page of its own number. A word is the low
# SPOT_BITS of a spot, then the palette index.
cdef struct Bands:
    uint32_t *words
    uint32_t *next_page
    uint32_t free_page, count, shift
    uint32_t ends[MAX_BANDS]
    char own_cache_line[64]


cdef inline Py_ssize_t pages_for(Py_ssize_t particles) noexcept nogil:
    return particles // PAGE + MAX_BANDS + 1


cdef inline void clear_bands(
    Bands *bands, uint32_t *memory, Py_ssize_t pages, size_t limit
) noexcept nogil:
    """`memory` holds PAGE + 1 words for each of `pages`."""
    cdef uint32_t band
    bands.words, bands.next_page, bands.shift = memory, memory + pages * PAGE, 0
    while limit >> bands.shift >= MAX_BANDS:
        bands.shift += 1
    bands.count = (limit >> bands.shift) + 1
    bands.free_page = bands.count
    for band in range(bands.count):
        bands.ends[band] = band * PAGE


cdef inline always_inline_void append(
    Bands *bands, uint32_t *words, uint32_t shift, uint32_t spot, uint8_t index, bint keep
) noexcept nogil:
    """Writes even if not to `keep`, because a branch on that could not be predicted."""
    cdef uint32_t band = spot >> shift, end = bands.ends[band]
    words[end] = spot << INDEX_BITS | index
    if cython.unlikely((end + 1) % PAGE == 0 and keep):
        bands.next_page[end // PAGE] = bands.free_page
        bands.ends[band] = bands.free_page * PAGE
        bands.free_page += 1
    else:
        bands.ends[band] = end + keep


cdef inline always_inline_void draw_words(
    Pixels pixels, Ink ink, uint8_t *base, const uint32_t *words, Py_ssize_t count,
    const uint32_t *upcoming, Py_ssize_t ahead,
) noexcept nogil:
    """Draw a page, while fetching the pixels of the first `ahead` words of the next."""
    cdef Py_ssize_t i, step = step_of(&pixels, ink)
    for i in range(ahead):
        prefetch(base + (upcoming[i] >> INDEX_BITS) * step, 1)
        put(&pixels, ink, base + (words[i] >> INDEX_BITS) * step, <uint8_t>words[i])
    for i in range(ahead, count):
        put(&pixels, ink, base + (words[i] >> INDEX_BITS) * step, <uint8_t>words[i])


cdef inline void draw_band(
    const Pixels *pixels, Ink ink, const Bands *bands, uint32_t band
) noexcept nogil:
    cdef size_t high_bits = <size_t>band << bands.shift >> SPOT_BITS << SPOT_BITS
    cdef uint8_t *base = pixels.data + high_bits * pixels.pixel_stride
    cdef uint32_t page = band, last = bands.ends[band] // PAGE, rest = bands.ends[band] % PAGE
    cdef const uint32_t *words
    cdef const uint32_t *upcoming
    cdef Py_ssize_t ahead, count = PAGE
    while count == PAGE:
        words, count, ahead = bands.words + page * PAGE, rest, 0
        if page != last:
            page = bands.next_page[page]
            count, ahead = PAGE, rest if page == last else PAGE
        upcoming = bands.words + page * PAGE
        if ink == SET_WORD:
            draw_words(pixels[0], SET_WORD, base, words, count, upcoming, ahead)
        elif ink == ADD_WORD:
            draw_words(pixels[0], ADD_WORD, base, words, count, upcoming, ahead)
        elif ink == SET_INDEX:
            draw_words(pixels[0], SET_INDEX, base, words, count, upcoming, ahead)
        else:
            draw_words(pixels[0], ink, base, words, count, upcoming, ahead)

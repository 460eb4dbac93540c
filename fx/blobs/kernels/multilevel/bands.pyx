"""From the grid of cells to the target, one band of CELL rows at a time.

This is what the kernels with such a grid share: threads, listing the patches on each tile, and
painting a band while it is in cache. tiles.pxd has the loop over pixels.
"""

import numpy as np

from cpython.mem cimport PyMem_Free, PyMem_Malloc
from cpython.object cimport PyObject
from cpython.sequence cimport PySequence_Fast_ITEMS
from cython.parallel cimport prange, threadid
from libc.math cimport sqrtf
from libc.stdint cimport int32_t, uint16_t, uint64_t
from libc.string cimport memset

from fx.blobs.kernels.multilevel.fixed_point cimport NO_EDGE
from fx.blobs.kernels.multilevel.patches cimport Patch
from fx.blobs.paint cimport paint_row, takes_levels

cdef enum:
    BANDS_PER_CHUNK = 32
    BANDS_PER_SHARED_CHUNK = 8  # fewer, so that the threads finish together


cdef class Band:
    """One thread's scratch memory. A subclass writes `read_nodes` and `fill`."""

    def __init__(self, Patches patches not None):
        self.patches, self.charges = patches, patches.charges
        cdef int channels = self.charges.channels, tiles = (self.charges.width + TILE - 1) // TILE
        self.cells = tiles * TILE // CELL
        cdef int columns = nodes_across(self.charges.width) + TILE  # Widening reads past them.
        self.nodes = np.zeros((channels, 2, columns), np.uint16)
        self.edges = np.empty((channels, 2, columns * CELL), np.uint16)
        self.halfway = np.empty(columns * CELL // 2, np.uint16)
        self.nearby = np.empty(self.charges.count + 1, np.int32)
        self.windows = <Window *>PyMem_Malloc(self.charges.count * sizeof(Window))
        if self.windows == NULL:
            raise MemoryError
        self.toggles = np.zeros((self.charges.count // WORD_BITS + 1, tiles + 1), np.uint64)
        self.levels = np.empty((channels, CELL, tiles * TILE), np.uint8)

    def __dealloc__(self):
        PyMem_Free(self.windows)

    @property
    def nbytes(self):
        held = [self.nodes, self.edges, self.halfway, self.levels, self.nearby, self.toggles]
        return sum([view.nbytes for view in held]) + self.charges.count * sizeof(Window)

    cdef void read_nodes(self, int row, uint16_t *nodes) noexcept nogil:
        """Write the `cells + 1` nodes of this channel that lie on pixel row `row * CELL`."""

    cdef void fill(self) noexcept nogil:
        """Write this channel's levels to `out`."""


cdef void draw_bands(list bands, const Pixels *pixels, int threads) noexcept:
    """Draw the frame, given a Band for each thread."""
    cdef PyObject **each = PySequence_Fast_ITEMS(bands)  # Indexing a list would need the GIL.
    cdef int top = pixels.top // CELL, end = (pixels.top + pixels.height + CELL - 1) // CELL
    cdef int length = BANDS_PER_CHUNK if threads == 1 else BANDS_PER_SHARED_CHUNK
    cdef int chunk, chunks = (end - top + length - 1) // length
    if threads == 1:
        with nogil:
            for chunk in range(chunks):
                draw_chunk(<Band>each[0], pixels, top + chunk * length, length, end)
    else:
        for chunk in prange(chunks, nogil=True, num_threads=threads, schedule="dynamic"):
            draw_chunk(<Band>each[threadid()], pixels, top + chunk * length, length, end)


cdef void draw_chunk(
    Band band, const Pixels *pixels, int first, int length, int end
) noexcept nogil:
    """Draw `length` bands from number `first`, but none from `end` on."""
    cdef int channels = band.charges.channels, number, channel, row
    cdef bint direct
    end = min(end, first + length)
    list_nearby(band, first * CELL, end * CELL)
    for channel in range(channels):
        band.channel, band.edge_formats[channel] = channel, NO_EDGE
        band.read_nodes(first, &band.nodes[channel, first & 1, 0])
    for number in range(first, end):
        direct = takes_levels(pixels, number * CELL, CELL, band.cells * CELL)
        for channel in range(channels):
            band.number, band.channel = number, channel
            if direct:
                band.out = pixels.data + (number * CELL - pixels.top) * pixels.row_stride
                band.out_stride = pixels.row_stride
            else:
                band.out, band.out_stride = &band.levels[channel, 0, 0], band.levels.shape[2]
            band.next_out = band.out
            if direct and band.out_stride == pixels.width:
                band.next_out += CELL * band.out_stride
            band.read_nodes(number + 1, &band.nodes[channel, (number + 1) & 1, 0])
            list_windows(band)
            band.fill()
        if not direct:
            for row in range(CELL):
                paint_row(
                    pixels, number * CELL + row, &band.levels[0, row, 0], band.levels.strides[0],
                    channels,
                )


cdef inline void list_nearby(Band band, int top, int bottom) noexcept nogil:
    """List the patches that reach a chunk, so that each band has only a few to look through."""
    cdef const Patch *patch
    cdef int k, count = 0
    for k in range(band.patches.count):
        patch, band.nearby[count] = &band.patches.placed[k], k
        count += (patch.y + patch.radius > top) & (patch.y - patch.radius < bottom)
    band.nearby_count = count


cdef inline void list_windows(Band band) noexcept nogil:
    """Find the patches whose discs reach this band, and the run of tiles that each one covers."""
    cdef const Patch *placed = band.patches.placed
    cdef const Patch *patch
    cdef const int32_t *nearby = &band.nearby[0]
    cdef uint64_t *toggles = &band.toggles[0, 0]
    cdef uint64_t bit = 1
    cdef Window *window = band.windows
    cdef int place, dy, gap, chord, left, right, none = 0
    cdef int last = band.charges.width - 1, top = band.number * CELL, channel = band.channel
    memset(toggles, 0, band.words * band.toggles.strides[0])
    for place in range(band.nearby_count):
        patch = &placed[nearby[place]]
        dy = top - patch.y
        gap = max(dy, 1 - CELL - dy, none)
        if gap >= patch.radius or not patch.centres[channel]:
            continue
        chord = <int>sqrtf(patch.radius * patch.radius - gap * gap - 1)
        left, right = max(patch.x - chord, none), min(patch.x + chord, last)
        if left > right:
            continue
        window.stride = patch.row_length if dy > -CELL else -patch.row_length
        window.entries = &band.patches.entries[patch.centres[channel]]
        window.entries += dy * window.stride - patch.x
        toggles[<size_t>left // TILE] |= bit
        toggles[<size_t>right // TILE + 1] |= bit
        window += 1
        bit <<= 1
        if not bit:
            toggles, bit = toggles + band.toggles.shape[1], 1
    band.words = (window - band.windows + WORD_BITS - 1) // WORD_BITS

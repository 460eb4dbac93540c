# From a band's two rows of nodes to its pixels, in 16-bit fixed point. This is most of a frame.
#
# Linear interpolation is done by taking the mean of two neighbours, three times across and three
# times down. The loops along a row take pointers, since only a pointer can be `unaliased`.

from libc.stdint cimport uint8_t, uint16_t, uint64_t

from fx.blobs.kernels.multilevel.bands cimport WORD_BITS, Band, Window
from fx.blobs.kernels.multilevel.fixed_point cimport BRIGHT, DIM, LEVEL_256, NO_EDGE
from fx.blobs.kernels.multilevel.layers cimport CELL
from fx.blobs.kernels.multilevel.patches cimport TILE
from fx.core.compiler cimport always_inline_void, prefetch, trailing_zeros, unaliased
from fx.core.lanes cimport (
    SHORT_LANES,
    VECTORS_OF_16,
    add_saturating,
    load_lanes,
    mean_of_lanes,
    short_lanes,
    store_16_high_bytes,
)

cdef enum:
    CACHE_LINE = 64  # bytes
    WHOLE_STEPS = 8  # Rows of nodes are widened in multiples of this, which leaves no scalar loop.


cdef inline always_inline_void interpolate(Band band) noexcept nogil:
    """Write the band's levels: its nodes interpolated, plus the patches listed for each tile."""
    cdef int channel = band.channel, top = band.number & 1, bottom = 1 - top
    cdef Py_ssize_t columns = band.nodes.shape[2]
    if band.edge_formats[channel] == NO_EDGE:
        band.top_is_bright[channel] = reaches_256(&band.nodes[channel, top, 0], columns)
    cdef bint bottom_is_bright = reaches_256(&band.nodes[channel, bottom, 0], columns)
    cdef bint bright = band.top_is_bright[channel] or bottom_is_bright
    cdef int number_format = BRIGHT if bright else DIM
    # The top edge was the last band's bottom edge, so it is usually there already.
    if band.edge_formats[channel] != number_format:
        widen(band, top, bright)
    widen(band, bottom, bright)
    band.edge_formats[channel], band.top_is_bright[channel] = number_format, bottom_is_bright
    cdef const uint16_t *above = &band.edges[channel, top, 0]
    cdef const uint16_t *below = &band.edges[channel, bottom, 0]
    if band.words > 1:
        draw_tiles(band, above, below, bright, True)
    elif bright:  # The usual cases are compiled without the two tests.
        draw_tiles(band, above, below, True, False)
    else:
        draw_tiles(band, above, below, False, False)


cdef inline bint reaches_256(const uint16_t *nodes, Py_ssize_t count) noexcept nogil:
    cdef uint16_t bits = 0
    cdef Py_ssize_t i
    for i in range(count):  # vectorised
        bits |= nodes[i]
    return bits >= LEVEL_256


cdef inline void widen(Band band, int row, bint bright) noexcept nogil:
    """Interpolate a row of nodes along an edge of the band, to one value for each pixel."""
    cdef uint16_t *edge = &band.edges[band.channel, row, 0]
    cdef uint16_t *halfway = &band.halfway[0]
    cdef Py_ssize_t steps = (band.cells + WHOLE_STEPS - 1) // WHOLE_STEPS * WHOLE_STEPS
    if bright:
        halve_steps(edge, &band.nodes[band.channel, row, 0], steps, 1)
    else:
        halve_steps(edge, &band.nodes[band.channel, row, 0], steps, 2)
    halve_steps(halfway, edge, 2 * steps, 1)
    halve_steps(edge, halfway, 4 * steps, 1)


cdef inline always_inline_void halve_steps(
    unaliased out, const uint16_t *values, Py_ssize_t steps, uint16_t scale
) noexcept nogil:
    """Multiply the values by `scale`, and put the mean between each two."""
    cdef uint16_t left, right
    cdef Py_ssize_t i
    for i in range(steps):  # vectorised
        left, right = values[i], values[i + 1]  # Clang vectorises only if both loads come first.
        (<uint16_t *>out)[2 * i] = left * scale
        (<uint16_t *>out)[2 * i + 1] = left + right if scale == 2 else (left + right + 1) >> 1
    (<uint16_t *>out)[2 * steps] = values[steps] * scale


cdef inline always_inline_void draw_tiles(
    Band band, const uint16_t *above, const uint16_t *below, bint bright, bint crowded
) noexcept nogil:
    """A tile stays in registers from its edges to its levels, so each pixel is stored only once.

    `bright` edges are still in the format of nodes. A `crowded` band has over WORD_BITS windows.
    """
    cdef short_lanes rows[CELL + 1][VECTORS_OF_16]
    cdef uint8_t *out = band.out
    cdef const uint8_t *next_out = band.next_out
    cdef uint64_t *toggles = &band.toggles[0, 0]
    cdef const Window *windows = band.windows
    cdef Py_ssize_t tiles = band.toggles.shape[1] - 1, words = band.words, stride = band.out_stride
    cdef Py_ssize_t tile, x, row, v, word
    cdef uint64_t present = 0
    for tile in range(tiles):
        x = tile * TILE
        for v in range(VECTORS_OF_16):
            rows[0][v] = load_lanes(above + x + v * SHORT_LANES)
            rows[<int>CELL][v] = load_lanes(below + x + v * SHORT_LANES)
            rows[4][v] = mean_of_lanes(rows[0][v], rows[<int>CELL][v])
            for row in range(2, CELL, 4):
                rows[row][v] = mean_of_lanes(rows[row - 2][v], rows[row + 2][v])
            for row in range(1, CELL, 2):
                rows[row][v] = mean_of_lanes(rows[row - 1][v], rows[row + 1][v])
            if bright:
                for row in range(CELL):
                    rows[row][v] = add_saturating(rows[row][v], rows[row][v])
        present ^= toggles[tile]
        add_windows(&rows[0][0], windows, present, x)
        if crowded:
            for word in range(1, words):
                band.toggles[word, tile + 1] ^= band.toggles[word, tile]
                add_windows(&rows[0][0], windows + word * WORD_BITS, band.toggles[word, tile], x)
        # Writing eight rows at once defeats the CPU's own prefetching.
        prefetch(next_out + x * CELL, True)
        prefetch(next_out + x * CELL + CACHE_LINE, True)
        store_four_rows(out + x, stride, &rows[0][0])
        store_four_rows(out + x + 4 * stride, stride, &rows[4][0])


cdef inline always_inline_void add_windows(
    short_lanes *tile, const Window *windows, uint64_t present, Py_ssize_t x
) noexcept nogil:
    """Add to the tile at `x` each window whose bit is set."""
    cdef const uint16_t *entries
    cdef Window window
    cdef Py_ssize_t row, v, i
    while present:
        window = windows[trailing_zeros(present)]
        present &= present - 1
        entries = window.entries + x
        for row in range(CELL):
            for v in range(VECTORS_OF_16):
                i = row * VECTORS_OF_16 + v
                tile[i] = add_saturating(tile[i], load_lanes(entries + v * SHORT_LANES))
            entries += window.stride


cdef inline always_inline_void store_four_rows(
    uint8_t *out, Py_ssize_t stride, short_lanes *rows
) noexcept nogil:
    """Clang would not unroll a loop of these, and would then keep the whole tile in memory."""
    store_16_high_bytes(out, rows)
    store_16_high_bytes(out + stride, rows + VECTORS_OF_16)
    store_16_high_bytes(out + 2 * stride, rows + 2 * VECTORS_OF_16)
    store_16_high_bytes(out + 3 * stride, rows + 3 * VECTORS_OF_16)

# Adding up one tile from a table of 16-bit integers. Its size is a constant, so the loops unroll.
# These take pointers because they run for every tile, and a memoryview is 200 bytes to pass.

from libc.stdint cimport uint8_t, uint16_t
from libc.string cimport memcpy, memset

from fx.core.compiler cimport SHORT_LANES, add_saturating, always_inline_void, short_lanes
from fx.goo.kernels.tiles.boxes cimport BAND, TILE_WIDTH, Span

cdef enum:
    TILE_PIXELS = TILE_WIDTH * BAND
    PARTS = TILE_WIDTH // SHORT_LANES  # vectors to a row
    FRACTION_BITS = 8
    FULL = (256 << FRACTION_BITS) - 1
    # Each stamp is off by up to half a step, so this many are off by less than a level.
    MOST_STAMPS = (2 << FRACTION_BITS) - 1
    # A stamp has a tile's margin of zeros all round, so that nothing is clipped. Its rows are a
    # constant distance apart, so that one address serves a whole tile.
    LARGEST_STAMPED_RADIUS = 256
    STAMP_STRIDE = 2 * (LARGEST_STAMPED_RADIUS + TILE_WIDTH)
    BATCH = 32  # drops added between looks at whether a tile is full


cdef inline always_inline_void add_stamps(
    const Span *tile, const uint16_t *stamp, Py_ssize_t first, Py_ssize_t step, uint16_t *totals
) noexcept nogil:
    """Add every `step`th drop to `totals`. Meanwhile the sums stay in registers."""
    cdef short_lanes sums[BAND][PARTS]
    cdef short_lanes added
    cdef const uint16_t *window
    cdef Py_ssize_t row, part, i = first
    for row in range(BAND):
        for part in range(PARTS):
            memcpy(&added, totals + row * TILE_WIDTH + part * SHORT_LANES, sizeof(added))
            sums[row][part] = added
    while i < tile.count:
        window = stamp + (
            (tile.top - tile.boxes[i].top) * STAMP_STRIDE + (tile.left - tile.boxes[i].left)
        )
        for row in range(BAND):
            for part in range(PARTS):
                memcpy(&added, window + row * STAMP_STRIDE + part * SHORT_LANES, sizeof(added))
                sums[row][part] = add_saturating(sums[row][part], added)
        i += step
    for row in range(BAND):
        for part in range(PARTS):
            added = sums[row][part]
            memcpy(totals + row * TILE_WIDTH + part * SHORT_LANES, &added, sizeof(added))


cdef inline always_inline_void store_totals(const Span *tile, uint16_t *totals) noexcept nogil:
    cdef Py_ssize_t row, column, stride = tile.stride
    cdef uint8_t *levels = tile.levels + tile.left
    for row in range(BAND):
        for column in range(TILE_WIDTH):
            levels[row * stride + column] = totals[row * TILE_WIDTH + column] >> FRACTION_BITS


cdef inline always_inline_void clear_tile(const Span *tile) noexcept nogil:
    cdef Py_ssize_t row
    for row in range(BAND):
        memset(tile.levels + row * tile.stride + tile.left, 0, TILE_WIDTH)


cdef inline always_inline_void stamp_few(const Span *tile, const uint16_t *stamp) noexcept nogil:
    cdef uint16_t totals[TILE_PIXELS]
    memset(totals, 0, sizeof(totals))
    add_stamps(tile, stamp, 0, 1, totals)
    store_totals(tile, totals)


cdef inline bint stamp_crowd(const Span *tile, const uint16_t *stamp) noexcept nogil:
    """Add stamps until the tile is full. Fails if their rounding could add up to a level.

    The passes are interleaved, because a sample from all sides fills a tile soonest.
    """
    cdef uint16_t totals[TILE_PIXELS]
    cdef uint16_t common_bits
    cdef Py_ssize_t first, pixel, passes = (tile.count + BATCH - 1) // BATCH
    memset(totals, 0, sizeof(totals))
    for first in range(passes):
        if min((first + 1) * BATCH, tile.count) > MOST_STAMPS:
            return False
        add_stamps(tile, stamp, first, passes, totals)
        common_bits = FULL
        for pixel in range(TILE_PIXELS):
            common_bits &= totals[pixel]
        if common_bits == FULL:
            break
    store_totals(tile, totals)
    return True

# Adding up one tile from a table of 16-bit integers. Its size is a constant, so the loops unroll.
# These take pointers because they run for every tile, and a memoryview is 200 bytes to pass.

from libc.stdint cimport UINT64_MAX, uint8_t, uint16_t, uint64_t
from libc.string cimport memcpy

from fx.core.lanes cimport SHORT_LANES, add_saturating, load_lanes, short_lanes, store_high_bytes
from fx.goo.kernels.tiles.boxes cimport BAND, TILE_WIDTH, Span

cdef enum:
    TILE_PIXELS = TILE_WIDTH * BAND
    PARTS = TILE_WIDTH // SHORT_LANES  # vectors to a row
    FRACTION_BITS = 8  # so a sum's high byte is its level
    FULL = (256 << FRACTION_BITS) - 1
    # Each stamp is off by up to half a step, so this many are off by less than a level.
    MOST_STAMPS = (2 << FRACTION_BITS) - 1
    # A stamp has a tile's margin of zeros all round, so that nothing is clipped. Its rows are a
    # constant distance apart, so that one address serves a whole tile.
    LARGEST_STAMPED_RADIUS = 256
    STAMP_STRIDE = 2 * (LARGEST_STAMPED_RADIUS + TILE_WIDTH)
    BATCH = 32  # drops added between looks at whether a tile is full


cdef inline bint stamp_tile(const Span *tile, const uint16_t *stamp) noexcept nogil:
    """Add up in registers. Fails if the stamps' rounding could add up to a level.

    A crowd is added in interleaved passes, because a sample from all sides fills a tile soonest.
    """
    cdef short_lanes sums[BAND][PARTS]
    cdef short_lanes added, zeros = load_lanes(stamp - TILE_WIDTH)  # from the margin
    cdef const uint16_t *window
    cdef uint8_t *levels = tile.levels + tile.left
    cdef Py_ssize_t i, row, part, done = 0, passes = <size_t>(tile.count + BATCH - 1) // BATCH
    for row in range(BAND):
        for part in range(PARTS):
            sums[row][part] = zeros
    while True:
        i = done
        while i < tile.count:
            window = stamp + (
                (tile.top - tile.boxes[i].top) * STAMP_STRIDE + (tile.left - tile.boxes[i].left)
            )
            for row in range(BAND):
                for part in range(PARTS):
                    added = load_lanes(window + row * STAMP_STRIDE + part * SHORT_LANES)
                    sums[row][part] = add_saturating(sums[row][part], added)
            i += passes
        for row in range(BAND):
            for part in range(PARTS):
                store_high_bytes(levels + row * tile.stride + part * SHORT_LANES, sums[row][part])
        done += 1
        if done >= passes or is_full(levels, tile.stride):
            return True
        if (done + 1) * BATCH > MOST_STAMPS:
            return False


cdef inline bint is_full(const uint8_t *levels, Py_ssize_t stride) noexcept nogil:
    cdef uint64_t halves[2]
    cdef uint64_t common_bits = UINT64_MAX
    cdef Py_ssize_t row
    for row in range(BAND):
        memcpy(halves, levels + row * stride, TILE_WIDTH)
        common_bits &= halves[0] & halves[1]
    return common_bits == UINT64_MAX

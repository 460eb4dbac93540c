# Adding up one tile. Its size is a constant, so the compiler unrolls and vectorises every loop.
# These take pointers because they run for every tile, and a memoryview is 200 bytes to pass.

from cython cimport floating
from libc.math cimport floor
from libc.stdint cimport uint8_t, uint16_t
from libc.string cimport memcpy, memset

from fx.core.compiler cimport always_inline_void
from fx.goo.drops cimport Drops
from fx.goo.kernels.tiles.boxes cimport Box
from fx.goo.kernels.tiles.lanes cimport LANES, add_saturating, lanes

cdef enum:
    # 16-bit sums for a tile fill 16 vector registers of 128 bits, or 8 of 256.
    TILE_WIDTH = 16
    TILE_HEIGHT = 8
    TILE_PIXELS = TILE_WIDTH * TILE_HEIGHT
    PARTS = TILE_WIDTH // LANES  # vectors to a row
    # A stamp holds levels with 8 bits of fraction.
    FRACTION_BITS = 8
    FULL = (256 << FRACTION_BITS) - 1
    # Each stamp is off by up to half a step, so this many are off by less than a level.
    MOST_STAMPS = (2 << FRACTION_BITS) - 1
    # A stamp has a tile's margin of zeros all round, so that nothing is clipped. Its rows are a
    # constant distance apart, so that one address serves a whole tile.
    LARGEST_STAMPED_RADIUS = 256
    STAMP_STRIDE = 2 * (LARGEST_STAMPED_RADIUS + TILE_WIDTH)
    # Drops added between looks at whether a tile is saturated.
    BATCH = 32


cdef struct Tile:
    int left, top
    const Box *boxes
    Py_ssize_t count
    # Where its levels go. If it has hues, their planes follow, each TILE_HEIGHT rows further on.
    uint8_t *levels
    Py_ssize_t stride


cdef inline Py_ssize_t passes_over(const Tile *tile) noexcept nogil:
    """A crowd is added in interleaved passes, since a sample from all sides saturates soonest."""
    return (tile.count + BATCH - 1) // BATCH


cdef inline always_inline_void add_stamps(
    const Tile *tile, const uint16_t *stamp, Py_ssize_t first, Py_ssize_t step, uint16_t *totals
) noexcept nogil:
    """Add every `step`th drop to `totals`. Meanwhile the sums stay in registers."""
    cdef lanes sums[TILE_HEIGHT][PARTS]
    cdef lanes added
    cdef const uint16_t *window
    cdef Py_ssize_t row, part, i = first
    for row in range(TILE_HEIGHT):
        for part in range(PARTS):
            memcpy(&added, totals + row * TILE_WIDTH + part * LANES, sizeof(lanes))
            sums[row][part] = added
    while i < tile.count:
        window = stamp + (
            (tile.top - tile.boxes[i].top) * STAMP_STRIDE + (tile.left - tile.boxes[i].left)
        )
        for row in range(TILE_HEIGHT):
            for part in range(PARTS):
                memcpy(&added, window + row * STAMP_STRIDE + part * LANES, sizeof(lanes))
                sums[row][part] = add_saturating(sums[row][part], added)
        i += step
    for row in range(TILE_HEIGHT):
        for part in range(PARTS):
            added = sums[row][part]
            memcpy(totals + row * TILE_WIDTH + part * LANES, &added, sizeof(lanes))


cdef inline always_inline_void store_totals(const Tile *tile, uint16_t *totals) noexcept nogil:
    cdef Py_ssize_t row, column, stride = tile.stride
    cdef uint8_t *levels = tile.levels
    for row in range(TILE_HEIGHT):
        for column in range(TILE_WIDTH):
            levels[row * stride + column] = totals[row * TILE_WIDTH + column] >> FRACTION_BITS


cdef inline always_inline_void stamp_few(const Tile *tile, const uint16_t *stamp) noexcept nogil:
    cdef uint16_t totals[TILE_PIXELS]
    memset(totals, 0, sizeof(totals))
    add_stamps(tile, stamp, 0, 1, totals)
    store_totals(tile, totals)


cdef inline bint stamp_crowd(const Tile *tile, const uint16_t *stamp) noexcept nogil:
    """Add stamps until the tile is full. Fails if their rounding could add up to a level."""
    cdef uint16_t totals[TILE_PIXELS]
    cdef uint16_t common_bits
    cdef Py_ssize_t first, pixel, passes = passes_over(tile)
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


cdef inline void weigh(
    const Tile *tile, Drops drops, Py_ssize_t drop, floating *sums
) noexcept nogil:
    """Add one drop to a tile's sums, by the formula."""
    cdef floating across[TILE_WIDTH]
    cdef floating down[TILE_HEIGHT]
    cdef floating nearness, one = 1, eighth = drops.strengths[drop] / 8
    cdef floating scale = min(1 / drops.radii[drop], 1e15)
    cdef Py_ssize_t row, column
    squares(across, TILE_WIDTH, drops.x[drop] - tile.left, scale)
    squares(down, TILE_HEIGHT, drops.y[drop] - tile.top, scale)
    # The inner loop is unrolled and the outer one vectorised, so the outer goes along the rows.
    for column in range(TILE_WIDTH):
        for row in range(TILE_HEIGHT):
            nearness = one - across[column] - down[row]
            nearness += abs(nearness)  # 2 * max(nearness, 0), with no comparison
            sums[row * TILE_WIDTH + column] += eighth * nearness * (nearness * nearness)


cdef inline void squares(floating *out, int count, double centre, floating scale) noexcept nogil:
    """The squared distances of 0, 1, 2... from `centre`, in radii."""
    cdef floating whole = floor(centre + 0.5)  # Kept apart, or a float32 would lose the fraction.
    cdef floating distance, fraction = centre - whole
    cdef int i
    for i in range(count):
        distance = (<floating>i - whole - fraction) * scale
        out[i] = distance * distance


cdef inline void formula_tile(
    const Tile *tile, Drops drops, bint stops_early, floating zero
) noexcept nogil:
    """Add up in the type of `zero`."""
    cdef floating sums[TILE_PIXELS]
    cdef floating full = 255
    cdef bint unsaturated
    cdef Py_ssize_t i, first, pixel, passes = passes_over(tile) if stops_early else 1
    for pixel in range(TILE_PIXELS):
        sums[pixel] = 0
    for first in range(passes):
        if first:
            unsaturated = 0
            for pixel in range(TILE_PIXELS):
                unsaturated |= sums[pixel] < full
            if not unsaturated:
                break
        i = first
        while i < tile.count:
            weigh(tile, drops, tile.boxes[i].drop, &sums[0])
            i += passes
    store(tile, 0, &sums[0])


cdef inline void colored_tile(const Tile *tile, Drops drops, floating zero) noexcept nogil:
    """Add up levels, and the colours of the drops that add to them."""
    cdef floating sums[TILE_PIXELS]
    cdef floating added[TILE_PIXELS]
    cdef floating weights[TILE_PIXELS]
    cdef floating hues[3][TILE_PIXELS]
    cdef floating red, green, blue, weight, half = 0.5
    cdef Py_ssize_t i, drop, pixel, channel
    for pixel in range(TILE_PIXELS):
        sums[pixel] = weights[pixel] = hues[0][pixel] = hues[1][pixel] = hues[2][pixel] = 0
    for i in range(tile.count):
        drop = tile.boxes[i].drop
        if drops.strengths[drop] < 0:
            weigh(tile, drops, drop, &sums[0])
            continue
        for pixel in range(TILE_PIXELS):
            added[pixel] = 0
        weigh(tile, drops, drop, &added[0])
        red, green, blue = drops.colors[0, drop], drops.colors[1, drop], drops.colors[2, drop]
        for pixel in range(TILE_PIXELS):
            weights[pixel] += added[pixel]
            hues[0][pixel] += added[pixel] * red
            hues[1][pixel] += added[pixel] * green
            hues[2][pixel] += added[pixel] * blue
    for pixel in range(TILE_PIXELS):
        sums[pixel] += weights[pixel]
        weight = <floating>1 / max(weights[pixel], half)  # Below that, the level is 0.
        for channel in range(3):
            hues[channel][pixel] = hues[channel][pixel] * weight + half
    store(tile, 0, &sums[0])
    for channel in range(3):
        store(tile, 1 + channel, &hues[channel][0])


cdef inline void store(const Tile *tile, int plane, const floating *sums) noexcept nogil:
    cdef floating darkest = 0, brightest = 255
    cdef uint8_t clamped[TILE_PIXELS]
    cdef Py_ssize_t pixel, row, stride = tile.stride
    cdef uint8_t *levels = tile.levels + plane * TILE_HEIGHT * stride
    for pixel in range(TILE_PIXELS):
        clamped[pixel] = <int>min(max(sums[pixel], darkest), brightest)
    for row in range(TILE_HEIGHT):
        memcpy(levels + row * stride, &clamped[row * TILE_WIDTH], TILE_WIDTH)

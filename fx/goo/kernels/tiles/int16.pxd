# Adding up a tile in 16-bit integers, twice as many to a vector as floats: from the table, or by
# the formula. The sums stay in registers, and saturate rather than overflow.
#
# The formula works in fractions of 15 bits, of a unit that exceeds every strength. Its terms are
# multiplied by the cube root of strength / unit, so what a drop adds is just its nearness cubed.

cimport cython
from libc.math cimport cbrt, sqrt
from libc.stdint cimport UINT64_MAX, int32_t, uint8_t, uint16_t, uint64_t
from libc.string cimport memcpy

from fx.core.compiler cimport always_inline_void
from fx.core.lanes cimport (
    SHORT_LANES,
    VECTORS_OF_16,
    add_saturating,
    load_lanes,
    multiply_fractions,
    same_lanes,
    short_lanes,
    store_16_high_bytes,
    subtract_saturating,
)
from fx.goo.drops cimport Drops
from fx.goo.kernels.tiles.boxes cimport BAND, COLUMN, SLAB, Tile
from fx.goo.kernels.tiles.formula cimport ROUNDER, Axis, axis_of, bits_of, distance, scale_of
from fx.goo.kernels.tiles.stamps cimport MOST_STAMPS, STRIP
from fx.goo.kernels.tiles.sweep cimport Disc

cdef enum:
    ONE = 1 << 15
    LARGEST_INT16_STRENGTH = 4 * 255
    # With a unit of 256, n drops are off by at most (n / 2 + n^(2/3) / 2 + 4.5 n^(1/3)) / 128 of a
    # level. This many are off by less than one, as are half as many with twice the unit.
    MOST_FORMULAS = 160
    BATCH = 32  # drops added between looks at whether a tile is full


cdef struct Unit:
    int doublings  # from 256 levels
    # For the last strength met, since drops often share one and a cube root is slow.
    double strength, peak, root


cdef struct Int16Drop:
    Disc disc
    Axis across
    float padding  # keeps the vectors below within cache lines
    uint16_t rows[SLAB]
    uint16_t columns[COLUMN]


cdef inline Unit unit_for(double largest_strength) noexcept nogil:
    return Unit((largest_strength > 255) + (largest_strength > 2 * 255), 0, 0, 0)


cdef inline void prepare_rows(Int16Drop *drop, Drops drops, int top, Unit *unit) noexcept nogil:
    cdef int row, index = drop.disc.drop
    if drops.strengths[index] != unit.strength:
        unit.strength = drops.strengths[index]
        unit.peak = cbrt(unit.strength / (256 << unit.doublings)) * <double>ONE
        unit.root = sqrt(unit.peak)
    cdef double scale = scale_of(drops.radii[index]) * unit.root
    cdef Axis down = axis_of(drops.y[index], scale)
    cdef float dy, peak = unit.peak + <double>ROUNDER
    cdef int32_t zero = bits_of(ROUNDER)
    drop.across = axis_of(drops.x[index], scale)
    for row in range(SLAB):  # vectorised
        dy = distance(down, top + row)
        drop.rows[row] = <uint16_t>max(bits_of(peak - dy * dy), zero)


cdef inline void prepare_columns(Int16Drop *drop, int left) noexcept nogil:
    cdef Axis across = drop.across
    cdef int32_t most = bits_of(ROUNDER + ONE)
    cdef float dx
    cdef int column
    for column in range(COLUMN):
        dx = distance(across, left + column)
        drop.columns[column] = <uint16_t>min(bits_of(dx * dx + <float>ROUNDER), most)


cdef inline always_inline_void add_drop(
    short_lanes[BAND][VECTORS_OF_16] sums, const Tile *tile, const uint8_t *source, bint stamping,
    bint first,
) noexcept nogil:
    """`source` is where the tile falls in the table, or else the drop."""
    cdef const uint16_t *window = <const uint16_t *>source
    cdef const Int16Drop *drop = <const Int16Drop *>source
    cdef short_lanes nearness, adds
    cdef Py_ssize_t row, part
    for row in range(BAND):
        for part in range(VECTORS_OF_16):
            if stamping:
                adds = load_lanes(window + row * STRIP + part * SHORT_LANES)
            else:
                nearness = subtract_saturating(
                    same_lanes(drop.rows[tile.row + row]),
                    load_lanes(&drop.columns[part * SHORT_LANES]),
                )
                adds = multiply_fractions(multiply_fractions(nearness, nearness), nearness)
            sums[row][part] = adds if first else add_saturating(sums[row][part], adds)


cdef inline always_inline_void store_levels(
    short_lanes[BAND][VECTORS_OF_16] sums, const Tile *tile, int doublings
) noexcept nogil:
    """Each sum's high byte is its level, once it has been doubled this many times."""
    cdef short_lanes doubled[VECTORS_OF_16]
    cdef uint8_t *levels = tile.levels
    cdef Py_ssize_t row, part, _, stride = tile.stride
    for row in range(BAND):
        for part in range(VECTORS_OF_16):
            doubled[part] = sums[row][part]
            for _ in range(doublings):
                doubled[part] = add_saturating(doubled[part], doubled[part])
        store_16_high_bytes(levels, doubled)
        levels += stride


cdef inline always_inline_void add_levels(
    const Tile *tile, bint stamping, const uint8_t *source, int doublings, bint *exact
) noexcept nogil:
    """Add up a tile that some drop reaches. Clear `exact` if rounding could add up to a level."""
    cdef short_lanes sums[BAND][VECTORS_OF_16]
    cdef Py_ssize_t i
    if cython.unlikely(tile.count > BATCH or doublings):
        add_in_passes(tile, stamping, source, doublings, exact)
        return
    add_drop(sums, tile, source + tile.entries[0], stamping, True)
    for i in range(1, tile.count):
        add_drop(sums, tile, source + tile.entries[i], stamping, False)
    store_levels(sums, tile, not stamping)


cdef inline always_inline_void add_in_passes(
    const Tile *tile, bint stamping, const uint8_t *source, int doublings, bint *exact
) noexcept nogil:
    """Stop once the tile is full, which interleaved passes over a crowd reach soonest."""
    cdef short_lanes sums[BAND][VECTORS_OF_16]
    cdef Py_ssize_t i, start, passes = <size_t>(tile.count + BATCH - 1) // BATCH
    add_drop(sums, tile, source + tile.entries[0], stamping, True)
    for start in range(passes):
        if (start + 1) * BATCH > (MOST_STAMPS if stamping else MOST_FORMULAS >> doublings):
            exact[0] = False
            return
        i = start or passes
        while i < tile.count:
            add_drop(sums, tile, source + tile.entries[i], stamping, False)
            i += passes
        store_levels(sums, tile, (not stamping) + doublings)
        if is_full(tile):
            return


cdef inline bint is_full(const Tile *tile) noexcept nogil:
    cdef uint64_t halves[2]
    cdef uint64_t common_bits = UINT64_MAX
    cdef Py_ssize_t row
    for row in range(BAND):
        memcpy(halves, tile.levels + row * tile.stride, COLUMN)
        common_bits &= halves[0] & halves[1]
    return common_bits == UINT64_MAX

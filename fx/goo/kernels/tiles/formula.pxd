# Adding up a tile by the formula in floats: its levels, or its hues.
#
# A drop's nearness, 1 - r^2 / radius^2, is a term for the row less a term for the column. Each is
# computed once, the rows' for a slab and the columns' for a tile's width, and serves several tiles.

from cython cimport floating
from libc.math cimport ceil, floor, sqrt
from libc.stdint cimport int32_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy

from fx.core.clamping cimport clamped
from fx.core.compiler cimport always_inline_void
from fx.core.lanes cimport (
    FLOAT_LANES,
    float_lanes,
    larger,
    load_floats,
    same_floats,
    store_floats,
)
from fx.goo.brush cimport Brush
from fx.goo.drops cimport Drops
from fx.goo.kernels.tiles.boxes cimport BAND, COLUMN, SLAB, Tile
from fx.goo.kernels.tiles.stamps cimport STRIP
from fx.goo.kernels.tiles.sweep cimport Disc

cdef enum:
    # Floats take longer to add, so it pays to list their drops for tiles of half a column.
    FLOAT_WIDTH = COLUMN // 2
    PARTS = FLOAT_WIDTH // FLOAT_LANES  # vectors to a row
    # A pixel's hue comes from four sums: what the drops add, and that times red, green and blue.
    HUE_SUMS = 4
    HUE_ROWS = 2  # at a time, so that their sums fit in the registers
    MOST_HUES = 8_192  # float32 sums of this many drops give a hue to within a quarter
    # Adding this to a smaller float rounds it, and leaves the whole number in the low bits.
    ROUNDER = 1 << 23


cdef struct Axis:
    # A drop along x or y. The fraction is kept apart from whole pixels, or a float32 would lose it.
    float whole, fraction, scale


cdef struct FloatDrop:
    Disc disc
    Axis across
    float weights[HUE_SUMS]
    float rows[SLAB]
    float columns[FLOAT_WIDTH]


cdef struct StampedDrop:
    # For the hues of like drops, which take what they add from the table.
    float color[3]
    int32_t offset  # into the table


cdef inline double scale_of(double radius) noexcept nogil:
    return 1 / max(radius, 1e-15)


cdef inline Axis axis_of(double centre, double scale) noexcept nogil:
    cdef double whole = floor(centre + 0.5)
    return Axis(whole, (whole - centre) * scale, scale)


cdef inline float distance(Axis axis, int pixel) noexcept nogil:
    """From the drop to a row or a column, times the scale."""
    return (<float>pixel - axis.whole) * axis.scale + axis.fraction


cdef inline int32_t bits_of(float value) noexcept nogil:
    cdef int32_t bits
    memcpy(&bits, &value, sizeof(bits))
    return bits


cdef inline double weight_of(Drops drops, int drop, int sum, bint hues) noexcept nogil:
    """What the cube of a drop's nearness is multiplied by. A negative drop has no say in a hue."""
    cdef double strength = drops.strengths[drop]
    return max(strength, 0.0) * (drops.colors[sum - 1, drop] if sum else 1) if hues else strength


cdef inline void prepare_rows(FloatDrop *drop, Drops drops, int top, bint hues) noexcept nogil:
    cdef int row, sum, index = drop.disc.drop
    cdef double scale = scale_of(drops.radii[index])
    cdef Axis down = axis_of(drops.y[index], scale)
    cdef float dy, one = 1
    drop.across = axis_of(drops.x[index], scale)
    for sum in range(HUE_SUMS if hues else 1):
        drop.weights[sum] = weight_of(drops, index, sum, hues)
    for row in range(SLAB):  # vectorised
        dy = distance(down, top + row)
        drop.rows[row] = one - dy * dy


cdef inline void prepare_columns(FloatDrop *drop, int left) noexcept nogil:
    cdef Axis across = drop.across
    cdef float dx
    cdef int column
    for column in range(FLOAT_WIDTH):
        dx = distance(across, left + column)
        drop.columns[column] = dx * dx


cdef inline always_inline_void add_rows(
    const Tile *tile, const uint8_t *memory, bint stamping, const float *table, int top, int rows,
    int sums, float *totals,
) noexcept nogil:
    """Add up some rows of a tile in registers, and store them as totals[sum][row][column]."""
    cdef float_lanes registers[HUE_SUMS][BAND][PARTS]
    cdef float_lanes adds, nearness, cube, zero = same_floats(0)
    cdef const FloatDrop *drop
    cdef const StampedDrop *stamped
    cdef const float *window
    cdef Py_ssize_t i, row, part, sum, first_row = tile.row + top
    for sum in range(sums):
        for row in range(rows):
            for part in range(PARTS):
                registers[sum][row][part] = zero
    for i in range(tile.count):
        drop = <const FloatDrop *>(memory + tile.entries[i])
        stamped = <const StampedDrop *>drop
        window = table + top * STRIP + stamped.offset if stamping else NULL
        for row in range(rows):
            for part in range(PARTS):
                if stamping:
                    adds = load_floats(window + row * STRIP + part * FLOAT_LANES)
                    registers[0][row][part] += adds
                    for sum in range(1, sums):
                        registers[sum][row][part] += adds * same_floats(stamped.color[sum - 1])
                else:
                    nearness = larger(
                        same_floats(drop.rows[first_row + row])
                        - load_floats(&drop.columns[part * FLOAT_LANES]),
                        zero,
                    )
                    cube = nearness * nearness * nearness
                    for sum in range(sums):
                        registers[sum][row][part] += cube * same_floats(drop.weights[sum])
    for sum in range(sums):
        for row in range(rows):
            for part in range(PARTS):
                store_floats(
                    totals + (sum * rows + row) * FLOAT_WIDTH + part * FLOAT_LANES,
                    registers[sum][row][part],
                )


cdef inline void add_levels(const Tile *tile, const uint8_t *memory) noexcept nogil:
    cdef float totals[BAND * FLOAT_WIDTH]
    cdef uint8_t levels[BAND * FLOAT_WIDTH]
    cdef Py_ssize_t i
    add_rows(tile, memory, False, NULL, 0, BAND, 1, totals)
    for i in range(BAND * FLOAT_WIDTH):  # vectorised
        levels[i] = clamped(totals[i], 255)
    for i in range(BAND):
        memcpy(tile.levels + i * tile.stride, &levels[i * FLOAT_WIDTH], FLOAT_WIDTH)


cdef inline always_inline_void add_hues(
    const Tile *tile, const uint8_t *memory, bint stamping, const float *table, Brush brush
) noexcept nogil:
    """The tile's levels are known by now, so rows that the palette hides are left out."""
    cdef float totals[HUE_SUMS][HUE_ROWS][FLOAT_WIDTH]
    cdef Py_ssize_t block, top, row, x, stride = tile.stride
    cdef uint32_t *corner = tile.hues
    cdef int visible = max(brush.visible_from, 1)
    cdef int shifts[3]
    shifts = brush.pixels.shifts
    for block in range(BAND // HUE_ROWS):
        top = block * HUE_ROWS
        if not any_reaches(tile.levels + top * stride, stride, visible):
            continue
        add_rows(tile, memory, stamping, table, top, HUE_ROWS, HUE_SUMS, totals[0][0])
        for row in range(HUE_ROWS):
            for x in range(FLOAT_WIDTH):
                corner[(top + row) * stride + x] = hue_of(
                    totals[0][row][x], totals[1][row][x], totals[2][row][x], totals[3][row][x],
                    shifts,
                )


cdef inline bint any_reaches(const uint8_t *levels, Py_ssize_t stride, int level) noexcept nogil:
    """Whether these rows hold this level or a higher one: adding 256 - level to a byte carries."""
    cdef uint64_t ones = 0x0101010101010101u, tops = ones << 7, room = ones * (256 - level)
    cdef uint64_t row, low_sums, carries = 0
    cdef Py_ssize_t y
    for y in range(HUE_ROWS):
        memcpy(&row, levels + y * stride, FLOAT_WIDTH)
        low_sums = (row & ~tops) + (room & ~tops)
        carries |= row & room | (row | room) & low_sums
    return carries & tops != 0


cdef inline uint32_t hue_of(
    float total, float red, float green, float blue, const int *shifts
) noexcept nogil:
    """The mean colour, as a pixel of the target. Its fourth byte may hold anything."""
    cdef float speck = 1e-6  # keeps the hue of an empty pixel finite
    cdef float share = <float>1 / (total + speck), rounder = ROUNDER
    return (
        <uint32_t>bits_of(red * share + rounder) << shifts[0]
        | <uint32_t>bits_of(green * share + rounder) << shifts[1]
        | <uint32_t>bits_of(blue * share + rounder) << shifts[2]
    )


# For the rare tile that so many drops reach that the quicker sums could be a level out. These need
# nothing prepared, and a tile's entries are the drops' numbers.

cdef inline void add_crowd(
    const Tile *tile, int width, Drops drops, int sum, bint hues, floating *totals
) noexcept nogil:
    """Add up one of the sums, as totals[row][column] for a whole column's width."""
    cdef floating rows[BAND]
    cdef floating eighth, scale, whole_x, whole_y, fraction_x, fraction_y, dx, dy, nearness, one = 1
    cdef floating *block
    cdef double x, y, radius, gap, half_chord, middle = (BAND - 1) / 2.0
    cdef Py_ssize_t i, drop
    cdef int row, column, half, left, first, last
    for i in range(BAND * COLUMN):
        totals[i] = 0
    for i in range(tile.count):
        drop = tile.entries[i]
        x, y, radius = drops.x[drop] - tile.left, drops.y[drop] - tile.top, drops.radii[drop]
        gap = max(abs(y - middle) - middle, 0)
        if gap >= radius:
            continue
        half_chord = sqrt(radius * radius - gap * gap)
        first, last = max(<int>ceil(x - half_chord), 0), min(<int>floor(x + half_chord), width - 1)
        scale, eighth = scale_of(radius), weight_of(drops, drop, sum, hues) / 8
        whole_x, whole_y = floor(x + 0.5), floor(y + 0.5)
        fraction_x, fraction_y = x - whole_x, y - whole_y
        for row in range(BAND):
            dy = (<floating>row - whole_y - fraction_y) * scale
            rows[row] = one - dy * dy
        for half in range(first // FLOAT_WIDTH, (last + FLOAT_WIDTH) // FLOAT_WIDTH):
            left = half * FLOAT_WIDTH
            block = totals + left
            # The compiler unrolls the inner loop and vectorises the outer, so columns go outside.
            for column in range(FLOAT_WIDTH):  # vectorised
                dx = (<floating>(left + column) - whole_x - fraction_x) * scale
                for row in range(BAND):
                    nearness = rows[row] - dx * dx
                    nearness += abs(nearness)  # 2 * max(nearness, 0), with no comparison
                    block[row * COLUMN + column] += eighth * nearness * (nearness * nearness)


cdef inline void add_crowd_levels(
    const Tile *tile, int width, Drops drops, floating *totals
) noexcept nogil:
    cdef int row, column
    add_crowd(tile, width, drops, 0, False, totals)
    for row in range(BAND):
        for column in range(width):
            tile.levels[row * tile.stride + column] = clamped(totals[row * COLUMN + column], 255)


cdef inline void add_crowd_hues(
    const Tile *tile, int width, Drops drops, Brush brush
) noexcept nogil:
    cdef double totals[HUE_SUMS][BAND * COLUMN]
    cdef int sum, row, column, i
    for sum in range(HUE_SUMS):
        add_crowd(tile, width, drops, sum, True, <double *>totals[sum])
    for row in range(BAND):
        for column in range(width):
            i = row * COLUMN + column
            tile.hues[row * tile.stride + column] = hue_of(
                totals[0][i], totals[1][i], totals[2][i], totals[3][i], brush.pixels.shifts
            )

# The table of what one drop adds around itself, in 16-bit integers for levels, and floats for hues.
#
# It is cut into upright strips, which start a column apart and are two columns wide. A row of
# integers is one cache line, so wherever a tile falls on the drop, no load straddles two lines.
# A margin of zeros goes all round, so that nothing is clipped.

from libc.math cimport ceil
from libc.stdint cimport uint16_t
from libc.string cimport memcpy, memset

from fx.goo.kernels.tiles.boxes cimport BAND, COLUMN, COLUMN_BITS, STEP_BITS, Box

cdef enum:
    STAMP_FRACTION_BITS = 8  # so a sum's high byte is its level
    # Each stamp is off by up to half a step, so this many are off by less than a level.
    MOST_STAMPS = (2 << STAMP_FRACTION_BITS) - 1
    LARGEST_STAMPED_RADIUS = 256
    STRIP = 2 * COLUMN


ctypedef fused entry:
    uint16_t
    float


cdef struct Stamp:
    uint16_t *values
    float *floats  # or NULL
    double radius, strength
    int middle_row, middle_column, strips, strip_size


cdef inline Stamp stamp_shape(double radius, double strength) noexcept nogil:
    """Its `values` and `floats` each need room for `strips * strip_size`."""
    cdef int reach = max(<int>ceil(radius) - 1, 0), row = reach + BAND - 1
    cdef int column = reach + COLUMN - 1, strips = (column + reach) // COLUMN + 1
    return Stamp(NULL, NULL, radius, strength, row, column, strips, (2 * row + 1) * STRIP)


cdef inline void fill_stamp(const Stamp *stamp, entry *table) noexcept nogil:
    cdef entry line[2 * LARGEST_STAMPED_RADIUS + 4 * COLUMN]
    cdef double scale = 1 / max(stamp.radius * stamp.radius, 1.0), nearness, value
    cdef int dx, dy, strip, middle = stamp.middle_column, reach = middle - (COLUMN - 1)
    cdef entry *centre
    memset(line, 0, (stamp.strips + 1) * COLUMN * sizeof(entry))
    for dy in range(stamp.middle_row + 1):
        for dx in range(reach + 1):
            nearness = max(1 - (dx * dx + dy * dy) * scale, 0.0)
            value = stamp.strength * nearness * nearness * nearness * (1 << STAMP_FRACTION_BITS)
            line[middle + dx] = <entry>(value if entry is float else min(value + 0.5, 65535.0))
        for dx in range(1, reach + 1):
            line[middle - dx] = line[middle + dx]
        for strip in range(stamp.strips):
            centre = table + strip * stamp.strip_size + stamp.middle_row * STRIP
            memcpy(centre - dy * STRIP, &line[strip * COLUMN], STRIP * sizeof(entry))
            memcpy(centre + dy * STRIP, &line[strip * COLUMN], STRIP * sizeof(entry))


# A tile's place in the table is the sum of a part for the tile and a part for the drop.

cdef inline int tile_part(const Stamp *stamp, int column, int band) noexcept nogil:
    return column * stamp.strip_size + band * BAND * STRIP


cdef inline int drop_part(const Stamp *stamp, const Box *box, int top) noexcept nogil:
    """For the tiles of the slab at `top`."""
    cdef int column = stamp.middle_column - (box.x >> STEP_BITS)
    cdef int row = stamp.middle_row + top - (box.y >> STEP_BITS)
    cdef int strip = column >> COLUMN_BITS, within = column & (COLUMN - 1)
    return strip * stamp.strip_size + row * STRIP + within

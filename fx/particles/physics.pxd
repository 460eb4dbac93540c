cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t, uint32_t

cpdef enum:
    # Bits of fraction in fixed point.
    POSITION_BITS = 16
    RESTITUTION_BITS = 30
    DRAG_BITS = 31
    GRAVITY_EXTRA_BITS = 32
    SHARE_BITS = 31
    AGEING_BITS = 12
    # Heat, shifted by this, is the palette index.
    INDEX_SHIFT = 24
    # In pixels. A particle dies once it is this far from every place of launch.
    RANGE = 16_384
    # In pixels. Positions of 32 bits are kept this close to the pool's origin.
    REACH = 24_576
    # In pixels per tick.
    MAX_SPEED = 8_192
    # A particle that bounces this often in one tick goes no further in it.
    MAX_BOUNCES = 8

cdef enum:
    # In fixed point. Below this, a speed times the restitution is exact in a double too.
    USUAL_SPEED = 1 << 22

cdef enum NumberFormat:
    FIXED, FLOAT32, FLOAT64

# A position or a velocity, in each of those formats.
ctypedef fused number:
    int32_t
    float
    double

cdef enum:
    X, Y  # Every pair here is indexed by axis.

cdef struct Bounds:
    double low[2]
    double high[2]

# Whole pixels, modulo 2**16: x is inside when <uint16_t>(x - left) < width.
cdef struct Box:
    uint16_t left, top, width, height

cdef struct Grid:
    const uint8_t *solid  # NULL without tiles
    int64_t tiles[2]
    double corner[2]
    double tile_size
    # See `_near` in tiles.py. A pixel's cell is (pixel + pixel_offset) * cells_per_pixel.
    const uint8_t *near
    int32_t cells[2]
    int32_t pixel_offset[2]
    int32_t last_pixel[2]
    float cells_per_pixel
    # The same in fixed point, or 0 unless the level's pixels fit in 16 bits.
    uint16_t reciprocal
    uint32_t reciprocal_bits

# Fixed-point values as integers, for the code that handles one particle at a time.
cdef struct Whole:
    int32_t walls[2][2]
    int32_t rest_speeds[2][2]
    int32_t slow_speeds[2][2]
    int32_t usual_depth  # `bounce_usually` takes the hits that go less far into a wall
    int32_t restitution, inset
    int32_t mean_gravity[2]
    int32_t share_moved

# What compiled code needs of the Physics, which says what these mean. Whatever the number format,
# doubles hold its values exactly.
cdef struct Constants:
    NumberFormat format
    double tick_rate
    double origin[2]  # in pixels
    double unit, pixel  # units of length per pixel, and pixels per unit
    double speed_unit, step_per_speed  # units of velocity per pixel a tick, and unit / speed_unit
    int fine_bits
    double mean_gravity[2]
    double loss, restitution  # the shares of velocity that drag takes in a tick, and a bounce keeps
    double drag, max_speed, inset, slack, reach
    double rest_speeds[2][2]  # by axis, and then 0 for a low wall or 1 for a high one
    double slow_speeds[2][2]
    bint sticks, traces
    Bounds walls
    Grid grid
    # The rest change as the system runs.
    double gravity[2]
    int32_t drag_dither, step_dither
    Bounds range
    Bounds open  # within both the walls and the range, so that nothing happens there
    Box open_pixels
    double phase  # the share of a tick that has passed since the last one
    double share_moved  # of a velocity, since then. Drag and the phase both scale it.
    uint32_t ageing  # the phase, with AGEING_BITS of fraction
    Whole whole


@cython.final
cdef class Physics:
    cdef Constants constants
    cdef dict __dict__
    cdef int64_t fine_gravity[2]

    cdef int set_rest(self, settings) except -1
    cdef int set_tiles(self, tiles) except -1
    cdef void set_range(self, const Bounds *launches) noexcept
    cdef void set_whole(self) noexcept
    cdef void set_phase(self, double phase) noexcept
    cdef tuple begin_tick(self, int64_t tick)


cdef NumberFormat format_of(str code) except *

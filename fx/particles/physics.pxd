cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t

cpdef enum:
    # Bits of fraction in fixed point.
    POSITION_BITS = 16
    RESTITUTION_BITS = 30
    DRAG_BITS = 31
    GRAVITY_EXTRA_BITS = 32
    LEAD_BITS = 31
    AGEING_BITS = 12
    # Heat, shifted by this, is the palette index.
    INDEX_SHIFT = 24
    # In pixels. A particle dies beyond RANGE from the newest launch, which is kept within LEASH of
    # the pool's origin, so that none is further than REACH from that.
    RANGE = 16_384
    LEASH = 8_192
    REACH = RANGE + LEASH
    # In pixels per tick.
    MAX_SPEED = 8_192
    # A particle that bounces this often in one tick goes no further in it.
    MAX_BOUNCES = 8
    # For `Hits`, in place of the axis of a wall.
    TILE = 2

cdef enum NumberFormat:
    FIXED, FLOAT32, FLOAT64

# A position or a velocity, in each of those formats.
ctypedef fused number:
    int32_t
    float
    double

cdef enum:
    X, Y  # every pair here is indexed by axis

cdef struct Bounds:
    double low[2]
    double high[2]

cdef struct WholeBounds:
    int64_t low[2]
    int64_t high[2]

# What a bounce needs of the Laws, as integers, so that fixed point need not convert them each time.
cdef struct WholeLaws:
    NumberFormat format
    WholeBounds walls, range, calm
    int64_t restitution, rest_speed, max_speed, inset, slack

cdef struct Grid:
    const uint8_t *solid  # NULL without tiles
    int64_t tiles[2]
    double corner[2]
    double tile_size, pixels_per_unit
    # See `_near` in tiles.py. A pixel's cell is (pixel + pixel_offset) * cells_per_pixel.
    const uint8_t *near
    int32_t cells[2]
    int32_t pixel_offset[2]
    int32_t last_pixel[2]
    float cells_per_pixel

# How to show a particle `share` of a tick after its last one.
cdef struct Lead:
    double share
    double factor  # times the velocity with a tick's gravity: how far it has gone
    uint32_t ageing  # the share, with AGEING_BITS

# Physics for compiled code. Whatever the format, doubles hold its values exactly.
cdef struct Laws:
    NumberFormat format
    double origin[2]  # in pixels
    double unit, pixel  # units of length per pixel, and pixels per unit
    double speed_unit  # of velocity, per pixel per tick
    int fine_bits
    double mean_gravity[2]
    double loss  # the share of velocity that drag takes in a tick
    double drag, restitution, rest_speed, max_speed, inset, slack  # as in Physics
    bint sticks
    Bounds walls
    Grid grid
    WholeLaws whole
    # These change from tick to tick.
    double gravity[2]
    int32_t drag_dither, step_dither
    Bounds range
    Bounds calm  # within both the walls and the range
    Lead lead


@cython.final
cdef class Physics:
    cdef Laws laws
    cdef dict __dict__
    cdef int64_t fine_gravity[2]

    cdef int place_tiles(self, tiles) except -1
    cdef void centre_range(self, const double *launch) noexcept
    cdef void set_lead(self, double share) noexcept
    cdef tuple begin_tick(self, int64_t tick)

"""The rules of a tick, in pixels and ticks, and in the number format that a kernel computes in."""

import math

from fx.particles.rules import fine_bits

cimport cython
from libc.float cimport FLT_EPSILON
from libc.math cimport expm1, ldexp, rint
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t

#: Gravity along x and y for one tick, and the value that rounds that tick's fixed-point drag.
Forces = tuple[float, float, int]

# In pixels: where a wall that is not there stands; how far inside a right or bottom edge a bounce
# leaves a particle at least (a float32 step); and how far beyond an edge still counts as on it.
cdef double UNREACHABLE = 2 * RANGE - 1, INSET = 2.0**-10, SLACK = 2.0**-8
# Multiples of the golden ratio fall evenly over any run of ticks.
cdef uint64_t DITHER_STEP = int(2**DRAG_BITS * (math.sqrt(5) - 1) / 2) | 1
cdef dict FORMATS = {"i": FIXED, "f": FLOAT32, "d": FLOAT64}


@cython.final
cdef class Physics:
    """Lengths are in 1 / `unit` pixel from the point `origin`. When `fixed`, all are integers.

    left, right, top, bottom  A particle that was within these, give or take `slack`, bounces when
                              x < left, x >= right, y < top or y >= bottom. Where there is no wall,
                              the bound is out of reach.
    drag, restitution         shares, with DRAG_BITS and RESTITUTION_BITS of fraction when fixed
    rest_speed, max_speed     per tick; a bounce leaves at no more than max_speed
    inset                     a bounce ends at least this far inside a right or bottom edge
    range                     no live particle is further out; `range_box` is the exact rule
    sticks                    whether one that comes to rest stays, marked in `pool.stuck`
    tiles                     None, or Tiles of side `tile_size` that start at `tile_corner`
    fine_bits                 0, unless the record `refines` and the tick rate is high. Then a
                              move is velocity + step_dither >> fine_bits.
    """

    def __cinit__(self, rules, str code, bint refines, origin):
        cdef Laws *laws = &self.laws
        cdef bint fixed = code == "i"
        cdef double rate = rules.tick_rate, gravity, low, high
        cdef int axis, extra_bits = fine_bits(rate)
        laws.format, self.origin = FORMATS[code], tuple(origin)
        laws.origin[X], laws.origin[Y] = origin
        laws.fine_bits = extra_bits if fixed and refines else 0
        laws.unit = 1 << POSITION_BITS if fixed else 1
        laws.pixel = 1 / laws.unit
        laws.speed_unit = ldexp(laws.unit, laws.fine_bits)
        for axis in range(2):
            gravity = rules.gravity[axis] / (rate * rate) * laws.speed_unit
            laws.mean_gravity[axis] = laws.gravity[axis] = gravity
            self.fine_gravity[axis] = <int64_t>rint(ldexp(gravity, GRAVITY_EXTRA_BITS))
            low, high = (0, rules.size[axis]) if rules.walls else (-math.inf, math.inf)
            if axis == Y and rules.floor is not None:
                high = min(high, <double>rules.floor)
            laws.walls.low[axis] = wall_at(laws, low - laws.origin[axis])
            laws.walls.high[axis] = wall_at(laws, high - laws.origin[axis])
        laws.drag = laws.loss = -expm1(-rules.drag / rate)
        laws.restitution, laws.sticks = rules.restitution, rules.at_rest == "stick"
        laws.max_speed = ldexp(MAX_SPEED, -extra_bits) * laws.speed_unit
        laws.rest_speed = min(<double>rules.rest_speed / rate * laws.speed_unit, 2 * laws.max_speed)
        laws.inset, laws.slack = INSET * laws.unit, SLACK * laws.unit
        if fixed:
            laws.drag = min(rint(ldexp(laws.loss, DRAG_BITS)), ldexp(1, DRAG_BITS) - 1)
            laws.restitution = rint(ldexp(laws.restitution, RESTITUTION_BITS))
            laws.rest_speed = max(rint(laws.rest_speed), <double>(laws.rest_speed > 0))
        copy_as_integers(laws)
        self.place_tiles(rules.tiles)
        self.centre_range(laws.origin)

        held = int if fixed else float
        self.fixed, self.fine_bits, self.sticks = fixed, laws.fine_bits, laws.sticks
        self.gravity_x = self.fine_gravity[X] if fixed else laws.gravity[X]
        self.gravity_y = self.fine_gravity[Y] if fixed else laws.gravity[Y]
        self.left, self.top = map(held, laws.walls.low)
        self.right, self.bottom = map(held, laws.walls.high)
        self.unit, self.range = held(laws.unit), held(REACH * laws.unit)
        self.drag, self.restitution = held(laws.drag), held(laws.restitution)
        self.rest_speed, self.max_speed = held(laws.rest_speed), held(laws.max_speed)
        self.inset, self.slack = held(laws.inset), held(laws.slack)
        self.tiles, self.tile_size = rules.tiles, held(laws.grid.tile_size)
        self.tile_corner = held(laws.grid.corner[X]), held(laws.grid.corner[Y])

    @property
    def range_box(self):
        """Left, top, right and bottom. A particle that ends this tick beyond them dies."""
        cdef Bounds bounds = self.laws.range
        box = [bounds.low[X], bounds.low[Y], bounds.high[X], bounds.high[Y]]
        return tuple(map(int, box) if self.laws.format == FIXED else box)

    @property
    def step_dither(self):
        return self.laws.step_dither

    @property
    def lead(self):
        """The share of a tick that has passed since the last one."""
        return self.laws.lead.share

    cdef int place_tiles(self, tiles) except -1:
        if tiles is None:
            return 0
        cdef Grid *grid = &self.laws.grid
        cdef const uint8_t[:, ::1] solid = tiles.solid.view("B")
        cdef const uint8_t[:, :, :, ::1] near = tiles._near.view("B")
        cdef double cell_size = tiles._cell_size
        cdef int axis
        grid.solid, grid.near = &solid[0, 0], &near[0, 0, 0, 0]
        grid.tile_size = tiles.tile_size * self.laws.unit
        # A float32 step too large, so that a cell's first pixel is never rounded out of it.
        grid.cells_per_pixel = (1 + FLT_EPSILON) / cell_size
        grid.pixels_per_unit = self.laws.pixel
        for axis in range(2):
            grid.tiles[axis], grid.cells[axis] = solid.shape[1 - axis], near.shape[1 - axis]
            grid.corner[axis] = -self.laws.origin[axis] * self.laws.unit
            grid.pixel_offset[axis] = <int32_t>(self.laws.origin[axis] + cell_size)  # The border.
            grid.last_pixel[axis] = <int32_t>((grid.cells[axis] - 1) * cell_size)
        return 0

    cdef void centre_range(self, const double *launch) noexcept:
        cdef Laws *laws = &self.laws
        cdef double centre
        cdef int axis
        for axis in range(2):
            centre = rint(launch[axis] - laws.origin[axis])
            laws.range.low[axis] = (centre - RANGE) * laws.unit
            laws.range.high[axis] = (centre + RANGE) * laws.unit
            laws.calm.low[axis] = max(laws.walls.low[axis], laws.range.low[axis])
            laws.calm.high[axis] = min(laws.walls.high[axis], laws.range.high[axis])
        copy_bounds(&laws.whole.range, &laws.range)
        copy_bounds(&laws.whole.calm, &laws.calm)

    cdef void set_lead(self, double share) noexcept:
        cdef Lead *lead = &self.laws.lead
        lead.share, lead.factor = share, share * (1 - self.laws.loss)
        lead.ageing = <uint32_t>(share * (1 << AGEING_BITS))
        if self.laws.format == FIXED:
            lead.factor = rint(lead.factor * (1u << LEAD_BITS - self.laws.fine_bits))

    cdef tuple begin_tick(self, int64_t tick):
        """This tick's Forces. What rounding takes from one tick is given back in later ones."""
        cdef Laws *laws = &self.laws
        if laws.format != FIXED:
            return laws.gravity[X], laws.gravity[Y], 0
        cdef uint64_t dither = tick * DITHER_STEP % (1ULL << DRAG_BITS)
        cdef int64_t along_x = diffused(self.fine_gravity[X], tick)
        cdef int64_t along_y = diffused(self.fine_gravity[Y], tick)
        laws.gravity[X], laws.gravity[Y] = along_x, along_y
        laws.drag_dither = dither if laws.drag else 0
        laws.step_dither = dither >> DRAG_BITS - laws.fine_bits
        return along_x, along_y, laws.drag_dither


cdef void copy_as_integers(Laws *laws) noexcept:
    cdef WholeLaws *whole = &laws.whole
    copy_bounds(&whole.walls, &laws.walls)
    whole.format, whole.restitution = laws.format, <int64_t>laws.restitution
    whole.rest_speed, whole.max_speed = <int64_t>laws.rest_speed, <int64_t>laws.max_speed
    whole.inset, whole.slack = <int64_t>laws.inset, <int64_t>laws.slack


cdef void copy_bounds(WholeBounds *whole, const Bounds *bounds) noexcept:
    cdef int axis
    for axis in range(2):
        whole.low[axis], whole.high[axis] = <int64_t>bounds.low[axis], <int64_t>bounds.high[axis]


cdef double wall_at(const Laws *laws, double pixels) noexcept:
    cdef double place = min(max(pixels, -UNREACHABLE), UNREACHABLE) * laws.unit
    return rint(place) if laws.format == FIXED else place


cdef inline int64_t diffused(int64_t gravity, uint64_t tick) noexcept:
    cdef uint64_t one = 1ULL << GRAVITY_EXTRA_BITS
    return (gravity + <int64_t>((<uint64_t>gravity * tick + one // 2) % one)) >> GRAVITY_EXTRA_BITS

"""The settings of a system as a kernel needs them: per tick, and in its own number format."""

import math

from fx.particles.settings import fine_bits

cimport cython
from libc.float cimport FLT_EPSILON
from libc.math cimport INFINITY, ceil, expm1, fabs, floor, ldexp, rint, sqrt
from libc.stdint cimport INT16_MAX, int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t

#: Gravity along x and y for one tick, and the value that rounds that tick's fixed-point drag.
Forces = tuple[float, float, int]

# In pixels: how far inside a right or bottom edge a bounce leaves a particle at least (a float32
# step), and how far beyond an edge still counts as on it.
cdef double INSET = 2.0**-10, SLACK = 2.0**-8
# In pixels: REACH for float64, which holds any place, and the size of the one tile of no level.
cdef double WIDE_REACH = 2.0**40, WHOLE_LEVEL = 2.0**20
# Multiples of the golden ratio fall evenly over any run of ticks.
cdef uint64_t DITHER_STEP = int(2**DRAG_BITS * (math.sqrt(5) - 1) / 2) | 1


@cython.final
cdef class Physics:
    """Lengths are in 1 / `unit` pixel from the point `origin`. When `fixed`, all are integers.

    left, right, top, bottom  A particle that was within these, give or take `slack`, bounces when
                              x < left, x >= right, y < top or y >= bottom. Where there is no wall,
                              the bound is out of reach.
    drag, restitution         Shares, with DRAG_BITS and RESTITUTION_BITS of fraction when fixed.
    max_speed, inset          A bounce leaves at no more than max_speed, and ends at least inset
                              inside a right or bottom edge.
    rest_speeds               [axis][forward]: a particle that leaves such a surface slower than
                              this comes to rest. `forward` means that it hit it toward +x or +y.
                              `rest_speed` is the one for the floor.
    slow_speeds               [axis][forward]: a slower hit rebounds no further than it came.
    range                     No live particle is further out. `range_box` is the exact rule.
    sticks                    Whether one that comes to rest stays, marked in `pool.stuck`.
    tiles                     None, or Tiles of side `tile_size` that start at `tile_corner`.
    traces                    Whether a move must be followed to the point of each hit.
    fine_bits                 0, unless the record `refines` and the tick rate is high. Then a
                              move is velocity + step_dither >> fine_bits.
    """

    def __cinit__(self, settings, str code, bint refines, origin):
        cdef Constants *c = &self.constants
        cdef bint fixed = code == "i"
        cdef double rate = settings.tick_rate, gravity
        cdef int axis, extra_bits = fine_bits(rate)
        c.format, c.tick_rate, self.origin = format_of(code), rate, tuple(origin)
        c.origin[X], c.origin[Y] = origin
        c.fine_bits = extra_bits if fixed and refines else 0
        c.unit = 1 << POSITION_BITS if fixed else 1
        c.pixel, c.step_per_speed = 1 / c.unit, ldexp(1, -c.fine_bits)
        c.speed_unit = c.unit / c.step_per_speed
        c.reach = WIDE_REACH if c.format == FLOAT64 else REACH * c.unit
        for axis in range(2):
            gravity = settings.gravity[axis] / (rate * rate) * c.speed_unit
            c.mean_gravity[axis] = c.gravity[axis] = gravity
            self.fine_gravity[axis] = <int64_t>rint(ldexp(gravity, GRAVITY_EXTRA_BITS))
            low, high = settings.walls_along(axis)
            c.walls.low[axis] = wall_at(c, axis, -INFINITY if low is None else low)
            c.walls.high[axis] = wall_at(c, axis, INFINITY if high is None else high)
        c.drag = c.loss = -expm1(-settings.drag / rate)
        c.restitution = settings.restitution if settings.at_hit == "bounce" else 0
        c.max_speed = ldexp(MAX_SPEED, -extra_bits) * c.speed_unit
        c.inset, c.slack = INSET * c.unit, SLACK * c.unit
        if fixed:
            c.drag = min(rint(ldexp(c.loss, DRAG_BITS)), ldexp(1, DRAG_BITS) - 1)
            c.restitution = ldexp(rint(ldexp(c.restitution, RESTITUTION_BITS)), -RESTITUTION_BITS)
        self.set_rest(settings)
        self.set_tiles(settings.tiles)
        if fixed:
            self.set_whole()

        held = int if fixed else float
        self.fixed, self.fine_bits = fixed, c.fine_bits
        self.sticks, self.traces = c.sticks, c.traces
        self.gravity_x = self.fine_gravity[X] if fixed else c.gravity[X]
        self.gravity_y = self.fine_gravity[Y] if fixed else c.gravity[Y]
        self.left, self.top = map(held, c.walls.low)
        self.right, self.bottom = map(held, c.walls.high)
        self.unit, self.range, self.drag = held(c.unit), held(c.reach), held(c.drag)
        self.restitution = held(ldexp(c.restitution, RESTITUTION_BITS * fixed))
        self.rest_speeds, self.slow_speeds = c.rest_speeds, c.slow_speeds
        self.rest_speed = held(min(c.rest_speeds[Y][1], 2 * c.max_speed))
        self.max_speed, self.inset, self.slack = held(c.max_speed), held(c.inset), held(c.slack)
        self.tiles, self.tile_size = settings.tiles, held(c.grid.tile_size)
        self.tile_corner = held(c.grid.corner[X]), held(c.grid.corner[Y])

    @property
    def range_box(self):
        """Left, top, right and bottom. A particle that ends this tick beyond them dies."""
        cdef Bounds bounds = self.constants.range
        box = [bounds.low[X], bounds.low[Y], bounds.high[X], bounds.high[Y]]
        return tuple(map(int, box) if self.constants.format == FIXED else box)

    @property
    def step_dither(self):
        return self.constants.step_dither

    @property
    def phase(self):
        """The share of a tick that has passed since the last one."""
        return self.constants.phase

    cdef int set_rest(self, settings) except -1:
        """Only a surface that gravity presses a particle into can hold it, unless `at_hit` does."""
        cdef Constants *c = &self.constants
        cdef double wanted = settings.rest_speed / c.tick_rate * c.speed_unit
        cdef double pressing, rest_speed, lost = 1 - c.restitution
        cdef int axis, forward
        c.traces = settings.at_hit != "bounce"
        c.sticks = (settings.at_hit if c.traces else settings.at_rest) == "stick"
        for axis in range(2):
            for forward in range(2):
                pressing = c.mean_gravity[axis] * (2 * forward - 1)
                rest_speed = wanted if pressing > 0 else 0
                if pressing > 0 and lost:
                    # Below half this speed, mirroring a tick's overshoot can add more energy than
                    # restitution takes, and a particle would hop for ever.
                    c.slow_speeds[axis][forward] = 2 * pressing / lost
                if rest_speed and lost:
                    rest_speed = max(rest_speed, least_rest_speed(c, pressing))
                if rest_speed and c.format == FIXED:
                    rest_speed = max(rint(rest_speed), 1.0)
                c.rest_speeds[axis][forward] = INFINITY if c.traces else rest_speed
        return 0

    cdef int set_tiles(self, tiles) except -1:
        cdef Constants *c = &self.constants
        cdef Grid *grid = &c.grid
        grid.tile_size = WHOLE_LEVEL * c.unit
        if tiles is None:
            return 0
        cdef const uint8_t[:, ::1] solid = tiles.solid.view("B")
        cdef const uint8_t[:, :, :, ::1] near = tiles._near.view("B")
        cdef double cell_size = tiles._cell_size
        cdef bint narrow = True
        cdef int axis
        c.traces, grid.solid, grid.near = True, &solid[0, 0], &near[0, 0, 0, 0]
        grid.tile_size = tiles.tile_size * c.unit
        # A float32 step too large, so that a cell's first pixel is never rounded out of it.
        grid.cells_per_pixel = (1 + FLT_EPSILON) / cell_size
        for axis in range(2):
            grid.tiles[axis], grid.cells[axis] = solid.shape[1 - axis], near.shape[2 - 2 * axis]
            grid.corner[axis] = -c.origin[axis] * c.unit
            # Cells start one cell before the level. From far off it, any far offset will do.
            grid.pixel_offset[axis] = <int32_t>min(max(c.origin[axis] + cell_size, -1e9), 1e9)
            grid.last_pixel[axis] = <int32_t>((grid.cells[axis] - 1) * cell_size)
            narrow &= abs(grid.pixel_offset[axis]) + grid.last_pixel[axis] <= INT16_MAX
        # Rounded up to 16 significant bits, it divides every number of 15 bits exactly.
        grid.reciprocal_bits = 15 + (tiles._cell_size - 1).bit_length()
        grid.reciprocal = <uint16_t>ceil(ldexp(1, grid.reciprocal_bits) / cell_size) * narrow
        return 0

    cdef void set_whole(self) noexcept:
        cdef Constants *c = &self.constants
        cdef double rest, slow, fastest = USUAL_SPEED
        cdef int axis, forward
        c.whole.restitution = <int32_t>ldexp(c.restitution, RESTITUTION_BITS)
        c.whole.inset = <int32_t>c.inset
        for axis in range(2):
            c.whole.mean_gravity[axis] = <int32_t>rint(c.mean_gravity[axis])
            c.whole.walls[axis] = <int32_t>c.walls.low[axis], <int32_t>c.walls.high[axis]
            for forward in range(2):
                rest, slow = c.rest_speeds[axis][forward], c.slow_speeds[axis][forward]
                c.whole.rest_speeds[axis][forward] = <int32_t>min(rest, fastest)
                c.whole.slow_speeds[axis][forward] = <int32_t>min(ceil(slow), fastest)

    cdef void set_phase(self, double phase) noexcept:
        cdef Constants *c = &self.constants
        c.phase, c.share_moved = phase, phase * (1 - c.loss)
        c.ageing = <uint32_t>(phase * (1 << AGEING_BITS))
        c.whole.share_moved = <int32_t>rint(c.share_moved * (1u << SHARE_BITS - c.fine_bits))

    cdef void set_range(self, const Bounds *launches) noexcept:
        """`launches` holds every place of launch, in pixels."""
        cdef Constants *c = &self.constants
        cdef double low, high
        cdef int32_t first[2]
        cdef int32_t count[2]
        cdef int axis
        for axis in range(2):
            low = (floor(launches.low[axis]) - RANGE - c.origin[axis]) * c.unit
            high = (ceil(launches.high[axis]) + RANGE - c.origin[axis]) * c.unit
            c.range.low[axis] = min(max(low, -c.reach), c.reach)
            c.range.high[axis] = min(max(high, -c.reach), c.reach)
            c.open.low[axis] = max(c.walls.low[axis], c.range.low[axis])
            c.open.high[axis] = min(c.walls.high[axis], c.range.high[axis])
            if c.format != FLOAT64:
                first[axis] = <int32_t>ceil(c.open.low[axis] * c.pixel)
                count[axis] = max(<int32_t>floor(c.open.high[axis] * c.pixel) - first[axis], 0)
        if c.format != FLOAT64:
            c.open_pixels = Box(<uint16_t>first[X], <uint16_t>first[Y], count[X], count[Y])
            # A rebound from this deep still ends in the open.
            c.whole.usual_depth = min(count[X] - 1, count[Y] - 1, USUAL_SPEED >> POSITION_BITS)
            c.whole.usual_depth *= 0 if c.traces or c.fine_bits else 1 << POSITION_BITS

    cdef tuple begin_tick(self, int64_t tick):
        """Return this tick's Forces. What rounding takes on one tick, later ones give back."""
        cdef Constants *c = &self.constants
        if c.format != FIXED:
            return c.gravity[X], c.gravity[Y], 0
        cdef uint64_t dither = tick * DITHER_STEP % (1ULL << DRAG_BITS)
        cdef int64_t along_x = diffused(self.fine_gravity[X], tick)
        cdef int64_t along_y = diffused(self.fine_gravity[Y], tick)
        c.gravity[X], c.gravity[Y] = along_x, along_y
        c.drag_dither = dither if c.drag else 0
        c.step_dither = dither >> DRAG_BITS - c.fine_bits
        return along_x, along_y, c.drag_dither


cdef NumberFormat format_of(str code) except *:
    """From numpy's type code."""
    return FIXED if code == "i" else FLOAT32 if code == "f" else FLOAT64


cdef double wall_at(const Constants *c, int axis, double pixels) noexcept:
    cdef double furthest = c.reach + (MAX_SPEED - 1) * c.unit
    cdef double place = min(max((pixels - c.origin[axis]) * c.unit, -furthest), furthest)
    return rint(place) if c.format == FIXED else place


cdef double least_rest_speed(const Constants *c, double gravity) noexcept:
    """Hops die down only as far as one tick's gravity, and the lift of `inset`, let them."""
    cdef double lift = 4 * fabs(gravity) * c.inset / c.step_per_speed
    return max(fabs(gravity), c.restitution * sqrt(lift / (1 - c.restitution * c.restitution)))


cdef inline int64_t diffused(int64_t gravity, uint64_t tick) noexcept:
    cdef uint64_t one = 1ULL << GRAVITY_EXTRA_BITS
    return (gravity + <int64_t>((<uint64_t>gravity * tick + one // 2) % one)) >> GRAVITY_EXTRA_BITS

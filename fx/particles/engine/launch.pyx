"""Making new particles, for every backend alike."""

from libc.math cimport M_PI, ceil, fabs, fmod, sqrt, sqrtf
from libc.stdint cimport UINT32_MAX, int32_t, uint32_t
from libc.string cimport memcpy

from fx.particles.engine.random cimport (
    ALONG,
    ANGLE,
    BEARING,
    DISTANCE,
    DOWN,
    LIFE,
    POINT,
    SPEED,
    random_shares,
)
from fx.particles.physics cimport FLOAT64, X, Y
from fx.particles.pool cimport BLOCK, Block, block_length, blocks_in, columns_of

cdef enum:
    # Beyond this many ticks, a life is rounded up so that it too starts at palette[255].
    EXACT_TICKS = 1 << 23

# Of a tick: a life that is this much over a whole number of them is a rounding error.
cdef double TICK_TOLERANCE = 1e-6
# In ticks. A life this long has the least cooling, 1, and so no end.
cdef double ENDLESS = UINT32_MAX - 2

# A block of particles on its way, in the pool's units and in ticks.
cdef struct Batch:
    Block block
    double life[BLOCK]
    double from_x[BLOCK]  # the places that a radial launch flies out from
    double from_y[BLOCK]
    Py_ssize_t count
    Seed seed


cdef int launch(
    Pool pool, const Constants *c, const Spray *spray, const Births *births, Py_ssize_t count
) except -1:
    """Fill `count` reserved slots at random."""
    cdef Span speed = Span(velocity_of(c, spray.speed.low), velocity_of(c, spray.speed.width))
    cdef Span life = Span(ticks_of(c, spray.life.low), 0)
    cdef double added[2]
    cdef Batch batch
    cdef Py_ssize_t nth, start
    cdef int axis
    life.width = ticks_of(c, spray.life.low + spray.life.width) - life.low
    for axis in range(2):
        added[axis] = velocity_of(c, spray.velocity[axis])
        added[axis] += spray.inherit * births.velocity[axis] * c.speed_unit
    cdef double fastest = speed.low + speed.width + max(fabs(added[X]), fabs(added[Y]))
    for nth in range(blocks_in(count)):
        start = nth * BLOCK
        begin(&batch, c, births, start, block_length(start, count))
        if spray.radial:
            memcpy(batch.from_x, batch.block.x, batch.count * sizeof(double))
            memcpy(batch.from_y, batch.block.y, batch.count * sizeof(double))
        scatter(&batch, &spray.spread, c.unit)
        aim(&batch, speed, spray.angle)
        if spray.radial:
            turn_outward(&batch, &spray.spread, c.unit)
        add_to(batch.block.vx, batch.count, added[X])
        add_to(batch.block.vy, batch.count, added[Y])
        draw_from(&batch, LIFE, life, batch.life)
        set_heat(&batch)
        if not fastest <= c.max_speed or life.low + life.width > EXACT_TICKS:
            enforce_limits(&batch, c)
        pool.append(columns_of(&batch.block), batch.count, FLOAT64)
    return 0


cdef int add_from_arrays(
    Pool pool, const Constants *c, double epoch, const double[:, :] positions,
    const double[:, :] velocities, const double[:, :] lives,
) except -1:
    """Fill a reserved slot for each position. One row of velocities or lives stands for all."""
    cdef Batch batch
    cdef Block *block = &batch.block
    cdef Py_ssize_t i, nth, row, count = positions.shape[0]
    cdef bint own_velocity = velocities.shape[0] > 1, own_life = lives.shape[0] > 1
    for nth in range(blocks_in(count)):
        batch.count = block_length(nth * BLOCK, count)
        for i in range(batch.count):
            row = nth * BLOCK + i
            block.x[i] = place_of(c, X, positions[row, X])
            block.y[i] = place_of(c, Y, positions[row, Y])
            block.vx[i] = velocity_of(c, velocities[row * own_velocity, X])
            block.vy[i] = velocity_of(c, velocities[row * own_velocity, Y])
            block.born[i], batch.life[i] = epoch, ticks_of(c, lives[row * own_life, 0])
        set_heat(&batch)
        enforce_limits(&batch, c)
        pool.append(columns_of(block), batch.count, FLOAT64)
    return 0


cdef inline double place_of(const Constants *c, int axis, double pixels) noexcept:
    return (pixels - c.origin[axis]) * c.unit


cdef inline double velocity_of(const Constants *c, double per_second) noexcept:
    return per_second / c.tick_rate * c.speed_unit


cdef inline double ticks_of(const Constants *c, double seconds) noexcept:
    return min(seconds * c.tick_rate, ENDLESS)


cdef void enforce_limits(Batch *batch, const Constants *c) noexcept:
    cdef Block *block = &batch.block
    cdef Py_ssize_t i
    for i in range(batch.count):
        if batch.life[i] > EXACT_TICKS:
            block.heat[i] = (UINT32_MAX // block.cooling[i] - 1) * block.cooling[i]
        if not (fabs(block.vx[i]) <= c.max_speed and fabs(block.vy[i]) <= c.max_speed):
            block.vx[i] = block.vy[i] = 0
            block.heat[i] = block.cooling[i] = UINT32_MAX  # It dies in its first whole tick.


cdef void begin(
    Batch *batch, const Constants *c, const Births *births, Py_ssize_t start, Py_ssize_t count
) noexcept:
    """Set when and where each is born."""
    cdef Block *block = &batch.block
    cdef double x = place_of(c, X, births.place[X]), vx = births.velocity[X] * c.unit
    cdef double y = place_of(c, Y, births.place[Y]), vy = births.velocity[Y] * c.unit
    cdef double first = births.index + start, interval = births.interval, epoch = births.epoch
    cdef double place_time = births.place_time
    cdef const double *place
    cdef int32_t i, length = <int32_t>count
    batch.count, batch.seed = count, Seed(births.seed.key, births.seed.serial + start)
    for i in range(length):
        block.born[i], block.x[i], block.y[i] = epoch, x, y
    if interval:
        for i in range(length):
            block.born[i] = min((first + i) * interval + epoch, 1.0)
    if vx or vy:
        for i in range(length):
            block.x[i] += vx * (block.born[i] - place_time)
            block.y[i] += vy * (block.born[i] - place_time)
    if births.places != NULL:
        for i in range(length):
            place = births.places + 2 * ((start + i) // births.per_place)
            block.x[i] += place[X] * c.unit
            block.y[i] += place[Y] * c.unit


cdef inline void add_to(double *values, Py_ssize_t count, double term) noexcept:
    cdef Py_ssize_t i
    if term:
        for i in range(count):
            values[i] += term


cdef void draw_from(const Batch *batch, int quantity, Span span, double *values) noexcept:
    cdef Py_ssize_t i
    for i in range(batch.count):
        values[i] = span.low
    add_random(batch, quantity, span.width, values)


cdef void add_random(const Batch *batch, int quantity, double most, double *values) noexcept:
    cdef float shares[BLOCK]
    cdef Py_ssize_t i
    if most:
        random_shares(batch.seed, quantity, batch.count, shares)
        for i in range(batch.count):
            values[i] += most * shares[i]


cdef void scatter(Batch *batch, const Spread *spread, double unit) noexcept:
    """Spread the births evenly over the area."""
    cdef float shares[BLOCK]
    cdef float cosines[BLOCK]
    cdef float sines[BLOCK]
    cdef float hole = spread.hole * spread.hole, rim = 1 - hole  # shares of the disc's area
    cdef double distance, radius = spread.radius * unit
    cdef const double *point
    cdef Py_ssize_t i
    if radius:
        random_shares(batch.seed, DISTANCE, batch.count, shares)
        random_directions(batch, BEARING, Span(0, 360), cosines, sines)
        for i in range(batch.count):
            distance = radius * sqrtf(hole + rim * shares[i])
            batch.block.x[i] += distance * cosines[i]
            batch.block.y[i] += distance * sines[i]
    if spread.point_count:
        random_shares(batch.seed, POINT, batch.count, shares)
        for i in range(batch.count):
            point = spread.points + 2 * <Py_ssize_t>(<double>shares[i] * spread.point_count)
            batch.block.x[i] += point[X] * unit
            batch.block.y[i] += point[Y] * unit
    add_random(batch, ALONG, spread.dx * unit, batch.block.x)
    add_random(batch, ALONG, spread.dy * unit, batch.block.y)
    add_random(batch, DOWN, spread.height * unit, batch.block.y)


cdef void aim(Batch *batch, Span speed, Span angle) noexcept:
    cdef float cosines[BLOCK]
    cdef float sines[BLOCK]
    cdef Block *block = &batch.block
    cdef Py_ssize_t i
    draw_from(batch, SPEED, speed, block.vx)
    random_directions(batch, ANGLE, angle, cosines, sines)
    for i in range(batch.count):
        block.vx[i], block.vy[i] = block.vx[i] * cosines[i], block.vx[i] * sines[i]


cdef void turn_outward(Batch *batch, const Spread *spread, double unit) noexcept:
    """Turn each velocity so that angle 0 points away from the centre. There, any way is out."""
    cdef float cosines[BLOCK]
    cdef float sines[BLOCK]
    cdef Block *block = &batch.block
    cdef double dx, dy, distance
    cdef Py_ssize_t i
    random_directions(batch, BEARING, Span(0, 360), cosines, sines)
    for i in range(batch.count):
        dx = block.x[i] - batch.from_x[i] - spread.centre[X] * unit
        dy = block.y[i] - batch.from_y[i] - spread.centre[Y] * unit
        distance = sqrt(dx * dx + dy * dy)
        dx, dy = dx / distance if distance else cosines[i], dy / distance if distance else sines[i]
        block.vx[i], block.vy[i] = (
            block.vx[i] * dx - block.vy[i] * dy, block.vx[i] * dy + block.vy[i] * dx
        )


cdef void random_directions(
    const Batch *batch, int quantity, Span degrees, float *cosines, float *sines
) noexcept:
    """Quarter turns are taken out first: they are exact, and a short series does the rest."""
    cdef double start = degrees.low if -360 <= degrees.low <= 360 else fmod(degrees.low, 360)
    cdef float low = <float>(start / 90 + 4 * (start < 0))
    # Over so many turns, every direction is as likely.
    cdef float width = <float>((degrees.width if degrees.width < 1e5 else 360) / 90)
    cdef float shares[BLOCK]
    cdef float turned, rest, square, cosine, sine, one = 1
    cdef int32_t quarters
    cdef Py_ssize_t i
    random_shares(batch.seed, quantity, batch.count, shares)
    for i in range(batch.count):
        turned = low + width * shares[i]
        quarters = <int32_t>(turned + <float>0.5)
        rest = (turned - <float>quarters) * <float>(M_PI / 2)
        square = rest * rest
        sine = <float>(1.0 / 120) - square * <float>(1.0 / 5040)
        sine = rest * (one - square * (<float>(1.0 / 6) - square * sine))
        cosine = <float>(1.0 / 720) - square * <float>(1.0 / 40320)
        cosine = one - square * (<float>0.5 - square * (<float>(1.0 / 24) - square * cosine))
        cosine, sine = (-sine if quarters & 1 else cosine), (cosine if quarters & 1 else sine)
        cosines[i] = -cosine if quarters & 2 else cosine
        sines[i] = -sine if quarters & 2 else sine


cdef void set_heat(Batch *batch) noexcept:
    """Set heat as of the next tick. A life is rounded up to end on a tick after that."""
    cdef Block *block = &batch.block
    cdef double first, ticks, full = UINT32_MAX, tolerance = TICK_TOLERANCE
    cdef uint32_t cooling
    cdef Py_ssize_t i
    for i in range(batch.count):
        first = 1 - block.born[i]
        ticks = max(ceil(batch.life[i] - first - tolerance), 1.0)
        cooling = (<uint32_t>(full / (ticks + first)) - 1) | 1  # The odd number at or below.
        block.cooling[i], block.heat[i] = cooling, <uint32_t>ticks * cooling

"""Making new particles, for every backend alike.

A random value is a hash of the particle's serial number, not the next of a sequence. So the loops
vectorise, and a stream gives the same particles however its time is cut into frames.
"""

from libc.math cimport M_PI, ceil, fabs, fmod, sqrtf
from libc.stdint cimport UINT32_MAX, int32_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memset

from fx.particles.physics cimport FLOAT64, RANGE, X, Y
from fx.particles.pool cimport BLOCK, Block, block_length, blocks_in, columns_of

# Each has random values of its own.
cdef enum Quantity:
    DISTANCE, BEARING, ALONG, DOWN, SPEED, ANGLE, LIFE, FIRST_TURN

cdef enum:
    RANDOM_BITS = 24  # as many as a float32 holds
    # Beyond this many ticks, a life is rounded up so that it too starts at palette[255].
    EXACT_TICKS = 1 << 23

# Of a tick: a life that is this much over a whole number of them is a rounding error.
cdef double TICK_TOLERANCE = 1e-6
# In ticks. A life this long has the least cooling, 1, and so no end: see `rekindle`.
cdef double ENDLESS = UINT32_MAX - 2

# A block of particles on its way, in the pool's units and in ticks.
cdef struct Batch:
    Block block
    double life[BLOCK]
    Py_ssize_t count
    uint64_t key
    uint32_t serial


cdef int launch(
    Pool pool, const Site *site, const Spray *given, const Births *births, Py_ssize_t count
) except -1:
    """Fill `count` reserved slots at random. A birth out of range fills its slot dead."""
    cdef Spray spray = in_pool_units(given, site)
    cdef Batch batch
    cdef Py_ssize_t nth, start
    cdef bint safe
    for nth in range(blocks_in(count)):
        start = nth * BLOCK
        begin(&batch, site, births, start, block_length(start, count))
        safe = is_safe(&batch, site, &spray)
        scatter(&batch, &spray)
        aim(&batch, &spray)
        draw_from(&batch, LIFE, spray.life, batch.life)
        kindle(&batch)
        if not safe:
            enforce_limits(&batch, site)
        pool.append(columns_of(&batch.block), batch.count, FLOAT64)
    return 0


cdef int place_given(
    Pool pool, const Site *site, const Births *births, const double[:, :] positions,
    const double[:, :] velocities, const double[:, :] lives, Py_ssize_t room,
) except -1:
    """Fill up to `room` reserved slots with those of these particles that are in range.

    One row of `velocities` or of `lives` stands for all.
    """
    cdef Batch batch
    cdef Block *block = &batch.block
    cdef Py_ssize_t i = 0, taken, placed = 0, count = positions.shape[0]
    cdef bint own_velocity = velocities.shape[0] > 1, own_life = lives.shape[0] > 1
    while i < count and placed < room:
        begin(&batch, site, births, placed, block_length(placed, room))
        taken = 0
        while i < count and taken < batch.count:
            block.x[taken] = place_of(site, X, positions[i, X])
            block.y[taken] = place_of(site, Y, positions[i, Y])
            block.vx[taken] = velocity_of(site, velocities[i * own_velocity, X])
            block.vy[taken] = velocity_of(site, velocities[i * own_velocity, Y])
            batch.life[taken] = ticks_of(site, lives[i * own_life, 0])
            taken += is_in_range(site, block.x[taken], block.y[taken], 0)
            i += 1
        batch.count = taken
        kindle(&batch)
        enforce_limits(&batch, site)
        pool.append(columns_of(block), taken, FLOAT64)
        placed += taken
    return 0


cdef inline double place_of(const Site *site, int axis, double pixels) noexcept:
    return (pixels - site.laws.origin[axis]) * site.laws.unit


cdef inline double velocity_of(const Site *site, double per_second) noexcept:
    return per_second / site.tick_rate * site.laws.speed_unit


cdef inline double ticks_of(const Site *site, double seconds) noexcept:
    return min(seconds * site.tick_rate, ENDLESS)


cdef Spray in_pool_units(const Spray *spray, const Site *site) noexcept:
    cdef double unit = site.laws.unit, shortest = ticks_of(site, spray.life.low)
    cdef double longest = ticks_of(site, spray.life.low + spray.life.width)
    cdef Spray scaled
    scaled.speed.low = velocity_of(site, spray.speed.low)
    scaled.speed.width = velocity_of(site, spray.speed.width)
    scaled.angle, scaled.life.low, scaled.life.width = spray.angle, shortest, longest - shortest
    scaled.radius, scaled.height = spray.radius * unit, spray.height * unit
    scaled.dx, scaled.dy = spray.dx * unit, spray.dy * unit
    return scaled


cdef inline bint is_in_range(const Site *site, double x, double y, double margin) noexcept:
    cdef double reach = RANGE * site.laws.unit - margin
    cdef double dx = x - place_of(site, X, site.newest[X])
    cdef double dy = y - place_of(site, Y, site.newest[Y])
    return (fabs(dx) <= reach) & (fabs(dy) <= reach)


cdef bint is_safe(const Batch *batch, const Site *site, const Spray *spray) noexcept:
    """Whether no birth that is scattered from these places can be beyond a limit."""
    cdef const Block *block = &batch.block
    cdef double spread = spray.radius + fabs(spray.dx) + fabs(spray.dy) + spray.height
    return (
        is_in_range(site, block.x[0], block.y[0], spread)
        and is_in_range(site, block.x[batch.count - 1], block.y[batch.count - 1], spread)
        and spray.speed.low + spray.speed.width <= site.laws.max_speed
        and spray.life.low + spray.life.width <= EXACT_TICKS
    )


cdef void enforce_limits(Batch *batch, const Site *site) noexcept:
    cdef Block *block = &batch.block
    cdef double most = site.laws.max_speed
    cdef Py_ssize_t i
    for i in range(batch.count):
        if batch.life[i] > EXACT_TICKS:
            block.heat[i] = (UINT32_MAX // block.cooling[i] - 1) * block.cooling[i]
        if not (fabs(block.vx[i]) <= most and fabs(block.vy[i]) <= most):
            block.vx[i] = block.vy[i] = 0
            block.heat[i] = block.cooling[i] = UINT32_MAX  # It dies in its first whole tick.
        if not is_in_range(site, block.x[i], block.y[i], 0):
            block.x[i] = block.y[i] = block.heat[i] = block.cooling[i] = 0


cdef void begin(
    Batch *batch, const Site *site, const Births *births, Py_ssize_t start, Py_ssize_t count
) noexcept:
    """Set when and where each is born, and its look."""
    cdef Block *block = &batch.block
    cdef double x = place_of(site, X, births.place[X]), pace_x = births.pace[X] * site.laws.unit
    cdef double y = place_of(site, Y, births.place[Y]), pace_y = births.pace[Y] * site.laws.unit
    cdef double first = births.index + start, interval = births.interval, epoch = births.epoch
    cdef double place_time = births.place_time
    cdef float shares[BLOCK]
    cdef int32_t i, length = <int32_t>count
    batch.count, batch.key, batch.serial = count, births.key, births.serial + start
    for i in range(length):
        block.born[i], block.x[i], block.y[i] = epoch, x, y
    if interval:
        for i in range(length):
            block.born[i] = min((first + i) * interval + epoch, 1.0)
    if pace_x or pace_y:
        for i in range(length):
            block.x[i] += pace_x * (block.born[i] - place_time)
            block.y[i] += pace_y * (block.born[i] - place_time)
    memset(block.look, births.look, BLOCK)
    memset(block.turn, 0, BLOCK)
    if births.spins:
        random_shares(batch, FIRST_TURN, shares)
        for i in range(length):
            block.turn[i] = <uint8_t>(shares[i] * 256)


cdef void random_shares(const Batch *batch, Quantity quantity, float *shares) noexcept:
    """A value from 0 up to 1 for each particle, by the finaliser of MurmurHash3."""
    cdef uint64_t key = scrambled(batch.key + quantity)
    cdef uint32_t first = batch.serial * 0x9E3779B9u + <uint32_t>key, salt = key >> 32, bits
    cdef float scale = 1.0 / (1 << RANDOM_BITS)
    cdef Py_ssize_t i
    for i in range(batch.count):
        bits = first
        first += 0x9E3779B9u
        bits = (bits ^ bits >> 16) * 0x85EBCA6Bu + salt
        bits = (bits ^ bits >> 13) * 0xC2B2AE35u
        shares[i] = <float><int32_t>((bits ^ bits >> 16) >> 32 - RANDOM_BITS) * scale


cdef void draw_from(const Batch *batch, Quantity quantity, Span span, double *values) noexcept:
    cdef Py_ssize_t i
    for i in range(batch.count):
        values[i] = span.low
    add_random(batch, quantity, span.width, values)


cdef void add_random(const Batch *batch, Quantity quantity, double most, double *values) noexcept:
    cdef float shares[BLOCK]
    cdef Py_ssize_t i
    if most:
        random_shares(batch, quantity, shares)
        for i in range(batch.count):
            values[i] += most * shares[i]


cdef void scatter(Batch *batch, const Spray *spray) noexcept:
    """Spread the births over the area."""
    cdef float shares[BLOCK]
    cdef float cosines[BLOCK]
    cdef float sines[BLOCK]
    cdef double distance, radius = spray.radius
    cdef Py_ssize_t i
    if radius:
        random_shares(batch, DISTANCE, shares)
        random_directions(batch, BEARING, Span(0, 360), cosines, sines)
        for i in range(batch.count):
            distance = radius * sqrtf(shares[i])
            batch.block.x[i] += distance * cosines[i]
            batch.block.y[i] += distance * sines[i]
    add_random(batch, ALONG, spray.dx, batch.block.x)
    add_random(batch, ALONG, spray.dy, batch.block.y)
    add_random(batch, DOWN, spray.height, batch.block.y)


cdef void aim(Batch *batch, const Spray *spray) noexcept:
    cdef float cosines[BLOCK]
    cdef float sines[BLOCK]
    cdef Block *block = &batch.block
    cdef Py_ssize_t i
    draw_from(batch, SPEED, spray.speed, block.vx)
    random_directions(batch, ANGLE, spray.angle, cosines, sines)
    for i in range(batch.count):
        block.vx[i], block.vy[i] = block.vx[i] * cosines[i], block.vx[i] * sines[i]


cdef void random_directions(
    const Batch *batch, Quantity quantity, Span degrees, float *cosines, float *sines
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
    random_shares(batch, quantity, shares)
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


cdef void kindle(Batch *batch) noexcept:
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

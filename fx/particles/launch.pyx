"""Making new particles, for every backend alike.

A random value is a hash of the particle's serial number, not the next of a sequence. So the loops
vectorise, and a stream gives the same particles however its time is cut into frames.
"""

from libc.math cimport M_PI, ceil, fabs, floor, fmod, sqrtf
from libc.stdint cimport UINT32_MAX, int32_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memset

from fx.particles.physics cimport FLOAT64, RANGE, X, Y
from fx.particles.pool cimport BLOCK, Block, columns_of

# Each has random values of its own.
cdef enum Quantity:
    DISTANCE, BEARING, ALONG, DOWN, SPEED, ANGLE, LIFE, FIRST_TURN

cdef enum:
    RANDOM_BITS = 24  # as many as a float32 holds
    # Beyond this many ticks, a life is rounded up so that it too starts at palette[255].
    EXACT_TICKS = 1 << 23

# Of a tick: a life that is this much over a whole number of them is a rounding error.
cdef double TICK_TOLERANCE = 1e-6

# A block of particles on its way: positions in pixels, velocities in pixels per second.
cdef struct Batch:
    Block block
    double life[BLOCK]
    Py_ssize_t count
    uint64_t key
    uint32_t serial


cdef int launch(
    Pool pool, const Site *site, const Spray *spray, const Births *births, Py_ssize_t count
) except -1:
    """Fill `count` reserved slots at random. A birth out of range fills its slot dead."""
    cdef Batch batch
    cdef Py_ssize_t start
    for start in range(0, count, BLOCK):
        begin(&batch, births, start, min(<Py_ssize_t>BLOCK, count - start))
        scatter(&batch, spray)
        aim(&batch, spray)
        draw_from(&batch, LIFE, spray.life, batch.life)
        finish(&batch, site)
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
        begin(&batch, births, placed, min(<Py_ssize_t>BLOCK, room - placed))
        taken = 0
        while i < count and taken < batch.count:
            block.x[taken], block.y[taken] = positions[i, X], positions[i, Y]
            block.vx[taken] = velocities[i * own_velocity, X]
            block.vy[taken] = velocities[i * own_velocity, Y]
            batch.life[taken] = lives[i * own_life, 0]
            taken += is_in_range(site.newest, positions[i, X], positions[i, Y])
            i += 1
        batch.count = taken
        finish(&batch, site)
        pool.append(columns_of(block), taken, FLOAT64)
        placed += taken
    return 0


cdef inline bint is_in_range(const double *newest, double x, double y) noexcept:
    return (fabs(x - newest[X]) <= RANGE) & (fabs(y - newest[Y]) <= RANGE)


cdef void begin(Batch *batch, const Births *given, Py_ssize_t start, Py_ssize_t count) noexcept:
    """Set when and where each is born, and its look."""
    cdef Births births = given[0]
    cdef Block *block = &batch.block
    cdef double born, first = births.index + start
    cdef float shares[BLOCK]
    cdef int32_t i
    batch.count, batch.key, batch.serial = count, births.key, births.serial + start
    for i in range(<int32_t>count):
        born = min(max((first + i) * births.interval + births.epoch, 0.0), 1.0)
        block.born[i] = born
        block.x[i] = births.place[X] + births.pace[X] * (born - births.place_time)
        block.y[i] = births.place[Y] + births.pace[Y] * (born - births.place_time)
    memset(block.look, births.look, BLOCK)
    memset(block.turn, 0, BLOCK)
    if births.spins:
        random_shares(batch, FIRST_TURN, shares)
        for i in range(<int32_t>count):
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
        quarters = <int32_t>(turned + one / 2)
        rest = (turned - <float>quarters) * <float>(M_PI / 2)
        square = rest * rest
        sine = rest * (one - square * (one / 6 - square * (one / 120 - square * (one / 5040))))
        cosine = one / 24 - square * (one / 720 - square * (one / 40320))
        cosine = one - square * (one / 2 - square * cosine)
        cosine, sine = (-sine if quarters & 1 else cosine), (cosine if quarters & 1 else sine)
        cosines[i] = -cosine if quarters & 2 else cosine
        sines[i] = -sine if quarters & 2 else sine


cdef void finish(Batch *batch, const Site *site) noexcept:
    """Convert to the pool's units, and give each its heat."""
    cdef Block *block = &batch.block
    cdef double origin_x = site.laws.origin[X], origin_y = site.laws.origin[Y]
    cdef double unit = site.laws.unit, speed_unit = site.laws.speed_unit, rate = site.tick_rate
    cdef double max_speed = site.laws.max_speed, vx, vy, ticks
    cdef double newest[2]
    cdef bint accepted, sane
    cdef Py_ssize_t i
    newest[X], newest[Y] = site.newest[X], site.newest[Y]
    for i in range(batch.count):
        accepted = is_in_range(newest, block.x[i], block.y[i])
        vx, vy = block.vx[i] / rate * speed_unit, block.vy[i] / rate * speed_unit
        sane = (fabs(vx) <= max_speed) & (fabs(vy) <= max_speed)
        block.x[i] = (block.x[i] - origin_x) * unit if accepted else 0
        block.y[i] = (block.y[i] - origin_y) * unit if accepted else 0
        block.vx[i], block.vy[i] = vx if sane else 0, vy if sane else 0
        ticks = batch.life[i] * rate if sane else 0
        batch.life[i] = ticks if accepted else -1
    kindle(batch)


cdef void kindle(Batch *batch) noexcept:
    """Set heat as of the next tick, from a life in ticks; or to 0, from a negative one.

    A life is rounded up to end on a tick, and lasts at least one whole tick.
    """
    cdef Block *block = &batch.block
    cdef double first, ticks, cooling, full = UINT32_MAX
    cdef Py_ssize_t i
    for i in range(batch.count):
        first = 1 - block.born[i]
        ticks = min(max(ceil(batch.life[i] - first - TICK_TOLERANCE), 1.0), full - 1)
        cooling = 2 * floor((full / (ticks + first) - 1) / 2) + 1  # The odd number at or below.
        cooling = cooling if batch.life[i] >= 0 else 0
        block.cooling[i], block.heat[i] = <uint32_t>cooling, <uint32_t>(ticks * cooling)
    for i in range(batch.count):
        if batch.life[i] > EXACT_TICKS:
            block.heat[i] = (UINT32_MAX // block.cooling[i] - 1) * block.cooling[i]

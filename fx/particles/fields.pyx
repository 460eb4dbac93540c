"""Fields that pull and swirl particles, for every backend alike."""

from fx.core import arguments

cimport cython
from libc.math cimport INFINITY, fabs, frexp, ldexp, sqrt
from libc.stdint cimport int32_t, uint32_t
from libc.string cimport memcpy

from fx.particles.physics cimport FIXED, FLOAT32, X, Y, number
from fx.particles.pool cimport BLOCK, Columns, block_length, blocks_in

ctypedef fused real:
    float
    double

# A field in the pool's units.
cdef struct Source:
    double x, y, pull, swirl, per_radius, until
    # In fixed point, a gain is worked out with this many more bits, and rounded with this dither.
    int32_t extra_bits, dither

cdef enum:
    MOST_EXTRA_BITS = 16
    GAIN_BITS = 29
    # Less half the bits of a float32, this is the bits of about 0.89 / its square root.
    INVERSE_ROOT_MAGIC = 0x5F200000

# Added to a squared distance, so that the centre itself is pulled nowhere rather than to NaN.
cdef double SPECK = 1e-12
# GAIN * (t * (t - SLOPE) + LEVEL) is within 0.002% of 1 / sqrt(t), for t from 0.75 to 0.844.
cdef float GAIN = 0.66279325, SLOPE = 2.6559637, LEVEL = 3.1716174


@cython.final
cdef class Field:
    """Made by `Particles.field`. Set `position`, `pull`, `swirl` or `radius` to change it."""

    def __init__(self, position, pull, swirl, radius, double strongest):
        self.strongest = strongest
        self.position, self.pull, self.swirl, self.radius = position, pull, swirl, radius

    @property
    def position(self):
        return self.centre[X], self.centre[Y]

    @position.setter
    def position(self, position):
        self.centre = arguments.place("position", position)

    @property
    def pull(self):
        """Acceleration toward the position, in px/s²."""
        return self._pull

    @pull.setter
    def pull(self, pull):
        self._pull = arguments.number("pull", pull, -self.strongest, self.strongest)

    @property
    def swirl(self):
        """Acceleration around the position, clockwise on screen, in px/s²."""
        return self._swirl

    @swirl.setter
    def swirl(self, swirl):
        self._swirl = arguments.number("swirl", swirl, -self.strongest, self.strongest)

    @property
    def radius(self):
        """Where both have fallen to 0, or None if they do not fall."""
        return None if self._radius == INFINITY else self._radius

    @radius.setter
    def radius(self, radius):
        self._radius = INFINITY if radius is None else arguments.number("radius", radius, 0)

    def stop(self):
        """End it for good."""
        self.stopped = True

    def __reduce__(self):
        settings = self.position, self.pull, self.swirl, self.radius, self.strongest
        return Field, settings, self.stopped

    def __setstate__(self, stopped):
        self.stopped = stopped


cdef int apply_fields(
    list fields, const Laws *laws, double tick_rate, Pool pool, double until, double dither
) except -1:
    """Accelerate a plain pool for a tick, or the newborn from their birth up to `until`.

    `dither`, from 0 to 1, rounds fixed point up as often as it should be over many ticks.
    """
    cdef double per_tick = laws.speed_unit / (tick_rate * tick_rate)
    cdef Source source
    cdef Field field
    cdef double pull, swirl
    cdef int bits = 0
    for field in fields:
        if field.stopped or not field._radius:
            continue
        pull, swirl = field._pull * per_tick, field._swirl * per_tick
        if pool.format == FIXED:
            frexp(fabs(pull) + fabs(swirl), &bits)
            bits = min(GAIN_BITS - bits, <int>MOST_EXTRA_BITS)
        source = Source(
            (field.centre[X] - laws.origin[X]) * laws.unit,
            (field.centre[Y] - laws.origin[Y]) * laws.unit,
            ldexp(pull, bits), ldexp(swirl, bits), min(1 / (field._radius * laws.unit), 1 / SPECK),
            until, bits, <int32_t>ldexp(dither, bits),
        )
        with nogil:
            accelerate(pool, &source)
    return 0


cdef void accelerate(Pool pool, const Source *source) noexcept nogil:
    cdef Columns block
    cdef Py_ssize_t nth, count
    for nth in range(blocks_in(pool.used)):
        block, count = pool.columns_from(nth * BLOCK), block_length(nth * BLOCK, pool.used)
        if pool.format == FIXED:
            kick(<float>0, <int32_t *>block.x, &block, count, source)
        elif pool.format == FLOAT32:
            kick(<float>0, <float *>block.x, &block, count, source)
        else:
            kick(<double>0, <double *>block.x, &block, count, source)


cdef inline void kick(
    real nothing, const number *xs, const Columns *block, Py_ssize_t count, const Source *source
) noexcept nogil:
    """In several short loops. In one long one, each particle would wait on its own arithmetic."""
    cdef const number *ys = <number *>block.y
    cdef real dx[BLOCK]
    cdef real dy[BLOCK]
    cdef real weights[BLOCK]
    # `scaled_inverse_root` leaves out this factor, so it is put into the constants.
    cdef double gain = GAIN if real is float else 1
    cdef real centre_x = <real>source.x, centre_y = <real>source.y, slope = SLOPE, level = LEVEL
    cdef real pull = <real>(source.pull * gain), swirl = <real>(source.swirl * gain)
    cdef real per_radius = <real>(source.per_radius / gain), weight
    cdef Py_ssize_t i
    for i in range(count):
        dx[i], dy[i] = centre_x - <real>xs[i], centre_y - <real>ys[i]
        weights[i] = dx[i] * dx[i] + dy[i] * dy[i]
    for i in range(count):
        # (1 - distance / radius) / distance, which also makes (dx, dy) a unit vector.
        weight = scaled_inverse_root(weights[i], slope, level) - per_radius
        weights[i] = weight if weight > nothing else nothing
    if block.stuck != NULL:
        for i in range(count):
            weights[i] = nothing if block.stuck[i] else weights[i]
    if block.born != NULL:
        for i in range(count):
            weights[i] *= max(source.until - block.born[i], 0.0)
    push(<number *>block.vx, &weights[0], pull, &dx[0], swirl, &dy[0], count, source)
    push(<number *>block.vy, &weights[0], pull, &dy[0], <real>-swirl, &dx[0], count, source)


cdef inline void push(
    number *velocities, const real *weights, real pull, const real *along, real swirl,
    const real *across, Py_ssize_t count, const Source *source,
) noexcept nogil:
    cdef int32_t dither = source.dither, bits = source.extra_bits
    cdef real gained
    cdef Py_ssize_t i
    for i in range(count):
        gained = (pull * along[i] + swirl * across[i]) * weights[i]
        if number is int32_t:
            velocities[i] += <int32_t>gained + dither >> bits
        else:
            velocities[i] += <number>gained


cdef inline real scaled_inverse_root(real square, real slope, real level) noexcept nogil:
    """1 / sqrt(square), but in float32 divided by GAIN. It is finite at 0.

    A square root and a division would cost more than all the rest of a particle's frame.
    """
    cdef uint32_t bits
    cdef float guess, ratio
    if real is double:
        return 1 / sqrt(square + SPECK)
    else:
        memcpy(&bits, &square, sizeof(bits))
        bits = INVERSE_ROOT_MAGIC - (bits >> 1)
        memcpy(&guess, &bits, sizeof(bits))
        ratio = square * guess * guess
        return guess * (ratio * (ratio - slope) + level)

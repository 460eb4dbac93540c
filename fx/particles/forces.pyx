"""Fields and turbulence, which accelerate the particles of every backend alike."""

from fx.core import arguments

cimport cython
from libc.math cimport INFINITY, M_PI, cos, fabs, fabsf, fmod, frexp, ldexp, rint, rintf, sin, sqrt
from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t
from libc.string cimport memcpy

from fx.core.compiler cimport always_inline_void, unaliased
from fx.particles.engine.random cimport PHASE, Seed, random_shares
from fx.particles.engine.stage cimport Stage
from fx.particles.physics cimport FIXED, FLOAT32, X, Y, Constants, number
from fx.particles.pool cimport BLOCK, Columns, Pool, block_length, blocks_in

ctypedef fused real:
    float
    double

cdef enum:
    MOST_EXTRA_BITS = 16
    GAIN_BITS = 29
    # Less half the bits of a float32, this is the bits of about 0.89 / its square root.
    INVERSE_ROOT_MAGIC = 0x5F200000
    WAVES = 4

# In fixed point, a gain in velocity is worked out with extra bits, and rounded with a dither that
# rounds up as often as it should over many ticks.
cdef struct Rounding:
    int32_t extra_bits, dither

# These two are in the pool's units, with the extra bits.
cdef struct Well:
    double x, y, pull, swirl
    double softening  # squared
    double at_radius  # the weight there, which is taken from every weight

cdef struct Wave:
    double across[2]  # turns of phase per unit of x and y
    double phase
    double push[2]

ctypedef fused source:
    Well
    Wave

cdef double GOLDEN_RATIO = (5**0.5 - 1) / 2
# A pull of constant size would give energy to whatever passes through its centre. So it fades
# there, over a distance that ticks can resolve: at least SOFTENING times the move that it gives in
# one tick from rest, and at least one tick's move after a fall of SOFTENING_FALL pixels.
cdef double SOFTENING = 8, SOFTENING_FALL = 25
# Added to a squared distance, so that the centre itself is pulled nowhere rather than to NaN.
cdef double SPECK = 1e-12
# GAIN * (t * (t - SLOPE) + LEVEL) is within 0.002% of 1 / sqrt(t), for t from 0.75 to 0.844.
cdef float GAIN = 0.66279325, SLOPE = 2.6559637, LEVEL = 3.1716174

# No two are in a simple ratio, so that the pattern repeats in neither space nor time.
cdef double[WAVES] WAVE_LENGTHS = [1.59, 1.87, 2.21, 2.63]  # in units of `scale`
cdef double[WAVES] WAVE_DIRECTIONS = [0.0, 0.27, 0.49, 0.76]  # in half turns
cdef double[WAVES] WAVE_DRIFTS = [0.23, -0.17, 0.13, -0.29]  # in turns per second
# The root of the mean square of t * (1/2 - |t|), for t from -1/2 to 1/2.
cdef double WAVE_RMS = 1 / sqrt(480)


cdef class Force(Stage):
    cdef double strongest  # in px/s²

    def stop(self):
        """End it for good.

        Examples
        --------
        >>> import fx
        >>> fx.Particles((320, 200)).turbulence(100).stop()
        """
        self.stopped = True

    def __setstate__(self, stopped):
        self.stopped = stopped


@cython.final
cdef class Field(Force):
    """A pull toward a point and a swirl around it, made by `Particles.field`.

    Each argument of that method is an attribute here, which can be set at any time.

    Examples
    --------
    >>> import fx
    >>> well = fx.Particles((320, 200)).field((160, 100), pull=300)
    >>> well.position = (100, 100)
    """

    cdef double centre[2]
    cdef double _pull, _swirl, _radius

    def __init__(self, position, pull, swirl, radius, double strongest):
        self.strongest = strongest
        self.position, self.pull, self.swirl, self.radius = position, pull, swirl, radius

    @property
    def position(self):
        """Its centre, in pixels."""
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

    def __reduce__(self):
        settings = self.position, self.pull, self.swirl, self.radius, self.strongest
        return Field, settings, self.stopped

    cdef int update(self, Pool pool, const Constants *c, int64_t tick) except -1:
        if self.stopped or not self._radius:
            return 0
        cdef double per_tick = 1 / (c.tick_rate * c.tick_rate), radius = self._radius * c.unit
        cdef double gain = per_tick * c.speed_unit
        cdef double most_gained = (fabs(self._pull) + fabs(self._swirl)) * gain
        cdef Rounding rounding = rounding_for(pool, most_gained, tick)
        cdef double inward = max(self._pull, 0.0) * per_tick
        cdef double softening = max(SOFTENING * inward, sqrt(2 * SOFTENING_FALL * inward)) * c.unit
        cdef Well well
        well.x = (self.centre[X] - c.origin[X]) * c.unit
        well.y = (self.centre[Y] - c.origin[Y]) * c.unit
        well.pull = ldexp(self._pull * gain, rounding.extra_bits)
        well.swirl = ldexp(self._swirl * gain, rounding.extra_bits)
        well.softening = softening * softening + SPECK
        well.at_radius = 1 / sqrt(radius * radius + well.softening)
        accelerate(pool, &well, rounding)
        return 0


@cython.final
cdef class Turbulence(Force):
    """A smooth, swirling acceleration that drifts with time, made by `Particles.turbulence`.

    Each argument of that method is an attribute here, which can be set at any time.

    It is a sum of shear waves. Each pushes along its own crests, and so has no sinks.

    Examples
    --------
    >>> import fx
    >>> wind = fx.Particles((320, 200)).turbulence(200, scale=50)
    >>> wind.strength = 400
    """

    cdef double _strength, _scale
    cdef public uint64_t _key  # decides the pattern

    def __init__(self, strength, scale, double strongest, uint64_t key=0):
        self.strongest, self._key = strongest, key
        self.strength, self.scale = strength, scale

    @property
    def strength(self):
        """The root of the mean square of the acceleration, in px/s²."""
        return self._strength

    @strength.setter
    def strength(self, strength):
        self._strength = arguments.number("strength", strength, 0, self.strongest / 3)

    @property
    def scale(self):
        """About how wide an eddy is, in pixels."""
        return self._scale

    @scale.setter
    def scale(self, scale):
        self._scale = arguments.number("scale", scale, 1, arguments.MAX_COORDINATE)

    def __reduce__(self):
        return Turbulence, (self._strength, self._scale, self.strongest, self._key), self.stopped

    cdef int update(self, Pool pool, const Constants *c, int64_t tick) except -1:
        if self.stopped or not self._strength:
            return 0
        cdef double gain = self._strength * c.speed_unit / (c.tick_rate * c.tick_rate)
        cdef Rounding rounding = rounding_for(pool, 3 * gain, tick)
        cdef double push = ldexp(gain, rounding.extra_bits) / (WAVE_RMS * sqrt(WAVES))
        cdef double angle, length, across_x, across_y
        cdef float shares[WAVES + 1]
        cdef Wave waves[WAVES]
        cdef int n
        random_shares(Seed(self._key, 0), PHASE, WAVES + 1, shares)
        for n in range(WAVES):
            angle = M_PI * (WAVE_DIRECTIONS[n] + shares[WAVES])
            length = WAVE_LENGTHS[n] * self._scale
            across_x, across_y = cos(angle) / length, sin(angle) / length
            waves[n].across[X], waves[n].across[Y] = across_x * c.pixel, across_y * c.pixel
            waves[n].push[X], waves[n].push[Y] = -sin(angle) * push, cos(angle) * push
            waves[n].phase = fmod(
                shares[n] + WAVE_DRIFTS[n] * tick / c.tick_rate
                + across_x * c.origin[X] + across_y * c.origin[Y], 1,
            )
        accelerate(pool, &waves[0], rounding)
        return 0


cdef Rounding rounding_for(Pool pool, double most_gained, int64_t tick) noexcept:
    cdef int bits = 0
    if pool.format == FIXED:
        frexp(most_gained, &bits)
        bits = min(GAIN_BITS - bits, <int>MOST_EXTRA_BITS)
    return Rounding(bits, <int32_t>ldexp(fmod(tick * GOLDEN_RATIO, 1), bits))


cdef void accelerate(Pool pool, source *force, Rounding rounding) noexcept:
    cdef Columns block
    cdef Py_ssize_t nth, count
    with nogil:
        for nth in range(blocks_in(pool.used)):
            block, count = pool.columns_from(nth * BLOCK), block_length(nth * BLOCK, pool.used)
            if pool.format == FIXED:
                kick(<float>0, <int32_t *>block.x, &block, count, force, rounding)
            elif pool.format == FLOAT32:
                kick(<float>0, <float *>block.x, &block, count, force, rounding)
            else:
                kick(<double>0, <double *>block.x, &block, count, force, rounding)


cdef inline void kick(
    real zero, number *xs, const Columns *block, Py_ssize_t count, source *force, Rounding rounding
) noexcept nogil:
    """In several short loops. In one long one, each particle would wait on its own arithmetic."""
    cdef real dx[BLOCK]
    cdef real dy[BLOCK]
    cdef real weights[BLOCK]
    cdef Py_ssize_t i
    if source is Well:
        find_pull(force, xs, <number *>block.y, count, &dx[0], &dy[0], &weights[0])
    else:
        find_shear(force, xs, <number *>block.y, count, &dx[0], &dy[0])
        for i in range(count):
            weights[i] = 1
    if block.stuck != NULL:
        for i in range(count):
            weights[i] = zero if block.stuck[i] else weights[i]
    if block.born != NULL:
        for i in range(count):
            weights[i] *= 1 - block.born[i]
    add_gains(xs[0], block.vx, block.vy, &dx[0], &dy[0], &weights[0], count, rounding)


cdef inline always_inline_void add_gains(
    number _format, unaliased vxs, unaliased vys, real *dx, real *dy, real *weights,
    Py_ssize_t count, Rounding rounding,
) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(count):  # vectorised
        (<number *>vxs)[i] += rounded(_format, <real>(dx[i] * weights[i]), rounding)
        (<number *>vys)[i] += rounded(_format, <real>(dy[i] * weights[i]), rounding)


cdef inline number rounded(number _format, real gain, Rounding rounding) noexcept nogil:
    if number is int32_t:
        return <int32_t>gain + rounding.dither >> rounding.extra_bits
    else:
        return <number>gain


cdef inline always_inline_void find_pull(
    const Well *well, number *xs, number *ys, Py_ssize_t count, real *along_x, real *along_y,
    real *weights,
) noexcept nogil:
    # `scaled_inverse_root` leaves out this factor, so it is put into the constants.
    cdef double gain = GAIN if real is float else 1
    cdef real centre_x = <real>well.x, centre_y = <real>well.y, slope = SLOPE, level = LEVEL
    cdef real pull = <real>(well.pull * gain), swirl = <real>(well.swirl * gain)
    cdef real at_radius = <real>(well.at_radius / gain), softening = <real>well.softening
    cdef real dx, dy, weight, zero = 0
    cdef Py_ssize_t i
    for i in range(count):  # vectorised
        dx, dy = centre_x - <real>xs[i], centre_y - <real>ys[i]
        weights[i] = dx * dx + softening + dy * dy
        along_x[i], along_y[i] = pull * dx + swirl * dy, pull * dy - swirl * dx
    for i in range(count):  # vectorised
        # (1 - distance / radius) / distance, which also makes (dx, dy) a unit vector.
        weight = scaled_inverse_root(weights[i], slope, level) - at_radius
        weights[i] = weight if weight > zero else zero


cdef inline real scaled_inverse_root(real square, real slope, real level) noexcept nogil:
    """Return 1 / sqrt(square), but in float32 divided by GAIN.

    A square root and a division would cost more than all the rest of a particle's frame.
    """
    cdef uint32_t bits
    cdef float guess, ratio
    if real is double:
        return 1 / sqrt(square)
    else:
        memcpy(&bits, &square, sizeof(bits))
        bits = INVERSE_ROOT_MAGIC - (bits >> 1)
        memcpy(&guess, &bits, sizeof(bits))
        ratio = square * guess * guess
        return guess * (ratio * (ratio - slope) + level)


cdef inline always_inline_void find_shear(
    const Wave *waves, number *xs, number *ys, Py_ssize_t count, real *along_x, real *along_y
) noexcept nogil:
    cdef real across_x[WAVES]
    cdef real across_y[WAVES]
    cdef real phase[WAVES]
    cdef real push_x[WAVES]
    cdef real push_y[WAVES]
    cdef real x, y, height, sum_x, sum_y
    cdef Py_ssize_t i, n
    for n in range(WAVES):
        across_x[n], across_y[n], phase[n] = waves[n].across[X], waves[n].across[Y], waves[n].phase
        push_x[n], push_y[n] = waves[n].push[X], waves[n].push[Y]
    for i in range(count):
        x, y, sum_x, sum_y = <real>xs[i], <real>ys[i], 0, 0
        for n in range(WAVES):
            height = wave_height(<real>(x * across_x[n] + phase[n] + y * across_y[n]))
            sum_x = sum_x + height * push_x[n] if n else height * push_x[n]
            sum_y = sum_y + height * push_y[n] if n else height * push_y[n]
        along_x[i], along_y[i] = sum_x, sum_y


cdef inline real wave_height(real turns) noexcept nogil:
    """Two parabolas stand in for a sine, at a fraction of its cost."""
    cdef real half = 0.5
    if real is float:
        turns -= rintf(turns)
        return turns * (half - fabsf(turns))
    else:
        turns -= rint(turns)
        return turns * (half - fabs(turns))

"""Fields that pull and swirl particles, for every backend alike."""

from fx.core import arguments

cimport cython
from libc.math cimport INFINITY, copysignf, sqrt, sqrtf
from libc.stdint cimport int32_t, uint8_t

from fx.core.compiler cimport always_inline_void, unaliased
from fx.particles.physics cimport FIXED, FLOAT32, X, Y, number
from fx.particles.pool cimport Columns

ctypedef fused real:
    float
    double

# A field in the pool's units.
cdef struct Source:
    double x, y, pull, swirl, per_radius, max_speed, dither, until

# Added to a squared distance, so that the centre itself is pulled nowhere rather than to NaN.
cdef double SPECK = 1e-12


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
    cdef Columns columns = pool.columns
    cdef Source source
    cdef Field field
    for field in fields:
        if field.stopped or not field._radius:
            continue
        source = Source(
            (field.centre[X] - laws.origin[X]) * laws.unit,
            (field.centre[Y] - laws.origin[Y]) * laws.unit,
            field._pull * per_tick, field._swirl * per_tick,
            min(1 / (field._radius * laws.unit), 1 / SPECK), laws.max_speed, dither, until,
        )
        with nogil:
            if pool.format == FIXED:
                accelerate(<float>0, <int32_t *>columns.x, &columns, pool.used, &source)
            elif pool.format == FLOAT32:
                accelerate(<float>0, <float *>columns.x, &columns, pool.used, &source)
            else:
                accelerate(<double>0, <double *>columns.x, &columns, pool.used, &source)
    return 0


cdef inline always_inline_void accelerate(
    real precision, const number *xs, const Columns *columns, Py_ssize_t count, const Source *source
) noexcept nogil:
    cdef const number *ys = <number *>columns.y
    if columns.stuck == NULL and columns.born == NULL:  # The usual case gets a loop of its own.
        kick(precision, xs, ys, columns.vx, columns.vy, NULL, NULL, count, source)
    else:
        kick(precision, xs, ys, columns.vx, columns.vy, columns.stuck, columns.born, count, source)


cdef inline always_inline_void kick(
    real _precision, const number *xs, const number *ys, unaliased vxs, unaliased vys,
    const uint8_t *stuck, const double *born, Py_ssize_t count, const Source *source,
) noexcept nogil:
    cdef real centre_x = <real>source.x, centre_y = <real>source.y, speck = <real>SPECK
    cdef real pull = <real>source.pull, swirl = <real>source.swirl, nothing = 0
    cdef real per_radius = <real>source.per_radius, dx, dy, weight
    cdef float dither = <float>source.dither
    cdef number most = <number>source.max_speed
    cdef double until = source.until
    cdef Py_ssize_t i
    for i in range(count):
        dx, dy = centre_x - <real>xs[i], centre_y - <real>ys[i]
        # (1 - distance / radius) / distance, which also makes (dx, dy) a unit vector.
        if real is float:
            weight = <float>1 / sqrtf(dx * dx + dy * dy + speck)
        else:
            weight = 1 / sqrt(dx * dx + dy * dy + speck)
        weight = max(weight - per_radius, nothing)
        if stuck != NULL:
            weight = nothing if stuck[i] else weight
        if number is double:
            if born != NULL:
                weight *= max(until - born[i], 0.0)
        dx, dy = dx * weight, dy * weight
        (<number *>vxs)[i] = kicked((<number *>vxs)[i], pull * dx + swirl * dy, dither, most)
        (<number *>vys)[i] = kicked((<number *>vys)[i], pull * dy - swirl * dx, dither, most)


cdef inline number kicked(number velocity, real gain, float dither, number most) noexcept nogil:
    if number is int32_t:
        velocity += <int32_t>(<float>gain + copysignf(dither, <float>gain))
    else:
        velocity += <number>gain
    return min(max(velocity, <number>-most), most)

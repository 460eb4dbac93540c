"""Where, how fast and how often particles are launched."""

import copy
import math
import weakref

from fx.core import arguments
from fx.particles.areas import extent
from fx.particles.looks.look import checked_looks

cimport cython
from libc.math cimport INFINITY, floor
from libc.string cimport memset

from fx.particles.engine.bounds cimport bounds_of
from fx.particles.engine.launch cimport Span, Spread
from fx.particles.engine.random cimport PHASE, random_shares
from fx.particles.physics cimport X, Y

# Of a tick: a birth that is due this little after a step's end is a rounding error, and is in it.
cdef double TIME_TOLERANCE = 1e-7
cdef double MAX_PER_TICK = arguments.MAX_PARTICLES
# Per second. Slower streams start at a random phase, or the eye would see them beat together.
cdef double SLOW_RATE = 60
cdef double MAX_INHERIT = 1_000
cdef tuple NO_CORNER = (0.0, 0.0)
cdef object check_span = arguments.span, check_place = arguments.place


cdef class Launcher:
    """The settings that a burst and a stream share, checked as they are set."""

    def __init__(
        self, tuple frame, position, speed, angle, life, area, velocity, radial, look, rotation
    ):
        self.frame, self._look = frame, None if look is None else checked_looks(look)
        self._position = None if position is None else check_place("position", position)
        self.speed, self.angle, self.life, self.area = speed, angle, life, area
        self.velocity, self.radial, self.rotation = velocity, radial, rotation

    @property
    def position(self):
        """Unless given, the frame's centre; or (0, 0) with a Rect, which has a place of its own."""
        if self._position is not None:
            return self._position
        cdef double width = self.frame[0], height = self.frame[1]
        return (0.0, 0.0) if self.has_corner else (width / 2, height / 2)

    @position.setter
    def position(self, position):
        self._position = check_place("position", position)
        self.find_place()

    @property
    def speed(self):
        """The range of speeds, in px/s."""
        return self._speed

    @speed.setter
    def speed(self, speed):
        self._speed = check_span("speed", speed, 0)
        self.spray.speed = span_of(self._speed)

    @property
    def angle(self):
        """The range of directions, in degrees from +x toward +y."""
        return self._angle

    @angle.setter
    def angle(self, angle):
        self._angle = check_span("angle", angle)
        self.spray.angle = span_of(self._angle)

    @property
    def life(self):
        """The range of lives, in seconds."""
        return self._life

    @life.setter
    def life(self, life):
        self._life = check_span("life", life, 0, True)
        self.spray.life = span_of(self._life)

    @property
    def velocity(self):
        """What is added to every launch, in px/s."""
        return self.spray.velocity[X], self.spray.velocity[Y]

    @velocity.setter
    def velocity(self, velocity):
        self.spray.velocity[X], self.spray.velocity[Y] = check_place("velocity", velocity)

    @property
    def radial(self):
        """Whether `angle` is measured from the direction out of the position."""
        return self.spray.radial

    @radial.setter
    def radial(self, radial):
        self.spray.radial = radial is not False and arguments.flag("radial", radial)

    @property
    def area(self):
        """The shape around the position that particles start in."""
        return copy.copy(self._area)

    @area.setter
    def area(self, area):
        shape = extent(area)
        corner, spread = shape.corner, spread_of(shape)
        kept = area if corner is None else area.copy()
        self.spray.spread, self._area, self.has_corner = spread, kept, corner is not None
        self.corner[X], self.corner[Y] = corner or NO_CORNER
        self.find_place()

    @property
    def look(self):
        return self._look

    @property
    def rotation(self):
        """The range of its sprites' starting angles, in degrees, or None."""
        return self._rotation

    @rotation.setter
    def rotation(self, rotation):
        self._rotation = None if rotation is None else check_span("rotation", rotation)

    cdef void find_place(self) noexcept:
        x, y = self.position
        self.place[X], self.place[Y] = <double>x + self.corner[X], <double>y + self.corner[Y]

    cdef void include_in(self, Bounds *bounds, const double *place) noexcept:
        """Make `bounds` hold every launch from this place."""
        cdef const Bounds *around = &self.spray.spread.bounds
        cdef int axis
        for axis in range(2):
            bounds.low[axis] = min(bounds.low[axis], place[axis] + around.low[axis])
            bounds.high[axis] = max(bounds.high[axis], place[axis] + around.high[axis])


cdef Span span_of(tuple bounds):
    cdef double low = bounds[0], high = bounds[1]
    return Span(low, high - low if low < high else 0)


cdef Spread spread_of(shape) except *:
    """It points into the shape's points, which must be kept."""
    cdef Spread spread
    cdef const double[:, ::1] xy
    memset(&spread, 0, sizeof(spread))
    spread.radius, spread.dx, spread.dy, spread.height, corner, spread.hole, points = shape
    spread.bounds.low[X] = min(spread.dx, 0.0) - spread.radius
    spread.bounds.high[X] = max(spread.dx, 0.0) + spread.radius
    spread.bounds.low[Y] = min(spread.dy, 0.0) + min(spread.height, 0.0) - spread.radius
    spread.bounds.high[Y] = max(spread.dy, 0.0) + max(spread.height, 0.0) + spread.radius
    if corner is not None:
        spread.centre[X], spread.centre[Y] = spread.dx / 2, spread.height / 2
    if points is not None:
        xy = points
        spread.points, spread.point_count, spread.bounds = &xy[0, 0], len(xy), bounds_of(xy)
    return spread


@cython.final
cdef class Emitter(Launcher):
    """A steady stream of particles, made by `Particles.emitter`.

    Each argument of that method is an attribute here, which can be set at any time.

    Examples
    --------
    >>> import fx
    >>> sparks = fx.Particles((320, 200))
    >>> torch = sparks.emitter(100, (10, 10), duration=0.5)
    >>> torch.position = (50, 10)
    >>> sparks.step(1)
    >>> len(sparks), torch.done
    (50, True)
    """

    @property
    def rate(self):
        """Particles per second."""
        return self._rate

    @rate.setter
    def rate(self, rate):
        self._rate = arguments.number("rate", rate, 0)

    @property
    def duration(self):
        """Seconds from the end of its delay to its own, or None. If it is done, setting this
        restarts it."""
        return None if self._duration == INFINITY else self._duration

    @duration.setter
    def duration(self, duration):
        endless = duration is None or (isinstance(duration, float) and duration == math.inf)
        self._duration = INFINITY if endless else arguments.number("duration", duration, 0)
        if self.stream.stopped:
            self.restart()

    @property
    def delay(self):
        """Seconds from its start, or a restart, until the stream begins."""
        return self._delay

    @delay.setter
    def delay(self, delay):
        self._delay = arguments.number("delay", delay, 0, arguments.MAX_COORDINATE)

    @property
    def inherit(self):
        """The share of the emitter's own velocity that is added to every launch."""
        return self.spray.inherit

    @inherit.setter
    def inherit(self, inherit):
        self.spray.inherit = arguments.number("inherit", inherit, -MAX_INHERIT, MAX_INHERIT)

    @property
    def look(self):
        """How its particles appear: a Look, a tuple of them to choose from, or None."""
        return self._look

    @look.setter
    def look(self, look):
        look, particles = checked_looks(look), self._owner and self._owner()
        if particles is not None:
            particles._require_looks(look)
        self._look = look

    @property
    def done(self):
        """Whether it has run for its duration, or been stopped."""
        return self.stream.stopped

    def jump(self, position):
        """Move it without leaving a trail, and with no velocity for `inherit` to pass on.

        Parameters
        ----------
        position : (float, float)
            Its new place, in pixels.

        Examples
        --------
        >>> import fx
        >>> fx.Particles((320, 200)).emitter(100).jump((20, 30))
        """
        self.position = position
        self.stream.last_place = self.place

    def stop(self):
        """End the stream. To pause it, set `rate` to 0.

        Examples
        --------
        >>> import fx
        >>> torch = fx.Particles((320, 200)).emitter(100)
        >>> torch.stop()
        >>> torch.done
        True
        """
        self.stream.stopped = True

    def restart(self):
        """Run it from the beginning with its present settings, its delay included.

        Examples
        --------
        >>> import fx
        >>> sparks = fx.Particles((320, 200))
        >>> shot = sparks.emitter(100, duration=0.1)
        >>> sparks.step(0.5)
        >>> shot.restart()
        >>> sparks.step(0.5)
        >>> len(sparks)
        20
        """
        particles = self._owner and self._owner()
        if particles is not None:
            particles._start(self)

    def __reduce__(self):
        launcher = self.frame, self._position, self._speed, self._angle, self._life, self._area
        timing = self._rate, self._duration, self._delay, self.inherit
        # A system that is copied adopts the emitters that it runs. One that is done must find it.
        owner = None if self.listed else self._owner and self._owner()
        state = self.stream, timing, self.listed, owner
        return Emitter, (*launcher, self.velocity, self.radial, self._look, self._rotation), state

    def __setstate__(self, state):
        self.stream, timing, self.listed, owner = state
        self._rate, self._duration, self._delay, self.inherit = timing
        if owner is not None:
            self._owner = weakref.ref(owner)

    cdef void reset(self, Seed seed) noexcept:
        memset(&self.stream, 0, sizeof(Stream))
        self.stream.seed = seed

    cdef void begin_step(self, Time now, double tick_rate, Bounds *streams) noexcept:
        """Follow any change of settings, and include the path of this step in `streams`."""
        cdef Stream *stream = &self.stream
        cdef double per_tick = min(self._rate / tick_rate, MAX_PER_TICK)
        cdef float phase
        if not stream.started:
            stream.started, stream.start, stream.opening = True, now, now
            stream.last_place = self.place
            if self._rate < SLOW_RATE:
                random_shares(stream.seed, PHASE, 1, &phase)
                stream.owed = 0.999 * phase
        if ticks_between(now, stream.opening) >= 0:
            stream.opening = Time(stream.start.tick, stream.start.phase + self._delay * tick_rate)
            if ticks_between(now, stream.opening) < 0:
                stream.opening = now
            stream.anchor, stream.per_tick = stream.opening, per_tick
        elif per_tick != stream.per_tick:
            stream.owed += ticks_between(stream.anchor, now) * stream.per_tick - stream.births
            stream.owed = min(max(stream.owed, 0.0), 1.0)
            stream.anchor, stream.per_tick, stream.births = now, per_tick, 0
        if per_tick and not stream.stopped:
            self.include_in(streams, stream.last_place)
            self.include_in(streams, self.place)

    cdef Py_ssize_t take_births(self, Time until, double tick_rate, Births *births) noexcept:
        """Count the births due by `until`, and set their timing."""
        cdef Stream *stream = &self.stream
        if stream.stopped:
            return 0
        cdef double elapsed = ticks_between(stream.anchor, until)
        cdef double overrun = ticks_between(stream.opening, until) - self._duration * tick_rate
        if overrun > -TIME_TOLERANCE:
            elapsed, stream.stopped = elapsed - max(overrun, 0.0), True
        cdef double due = floor((elapsed + TIME_TOLERANCE) * stream.per_tick + stream.owed)
        cdef double count = due - stream.births
        if count <= 0 or not stream.per_tick:
            return 0
        births.seed, births.places = stream.seed, NULL
        births.index, births.interval = stream.births + 1, 1 / stream.per_tick
        births.epoch = ticks_between(Time(until.tick, 0), stream.anchor)
        births.epoch -= stream.owed * births.interval
        stream.births = due
        stream.seed.serial += <Py_ssize_t>count
        return <Py_ssize_t>count

    cdef void trace_path(self, double step_start, double step_length, Births *births) noexcept:
        """Spread the births along the path that it has moved since the last step."""
        cdef int axis
        births.place, births.place_time = self.stream.last_place, step_start
        for axis in range(2):
            births.velocity[axis] = (self.place[axis] - births.place[axis]) / (step_length or 1)


cdef inline double ticks_between(Time first, Time second) noexcept:
    return (second.tick - first.tick) + (second.phase - first.phase)

"""Where, how fast and how often particles are launched."""

import copy
import math

from fx.core import arguments
from fx.particles.areas import extent

cimport cython
from libc.math cimport INFINITY, floor

from fx.particles.launch cimport Span
from fx.particles.physics cimport X, Y

# Of a tick: a birth that is due this little after a step's end is a rounding error, and is in it.
cdef double TIME_TOLERANCE = 1e-7
cdef double MAX_PER_TICK = arguments.MAX_PARTICLES
cdef tuple NO_CORNER = (0.0, 0.0)
cdef object check_span = arguments.span, check_place = arguments.place


cdef class Launcher:
    """The settings that a burst and a stream share, checked as they are set."""

    def __init__(self, tuple frame, position, speed, angle, life, area):
        self.frame = frame
        self._position = None if position is None else check_place("position", position)
        self.speed, self.angle, self.life, self.area = speed, angle, life, area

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
        return self._speed

    @speed.setter
    def speed(self, speed):
        self._speed = check_span("speed", speed, 0)
        self.spray.speed = span_of(self._speed)

    @property
    def angle(self):
        return self._angle

    @angle.setter
    def angle(self, angle):
        self._angle = check_span("angle", angle)
        self.spray.angle = span_of(self._angle)

    @property
    def life(self):
        return self._life

    @life.setter
    def life(self, life):
        self._life = check_span("life", life, 0, True)
        self.spray.life = span_of(self._life)

    @property
    def area(self):
        return copy.copy(self._area)

    @area.setter
    def area(self, area):
        self.spray.radius, self.spray.dx, self.spray.dy, self.spray.height, corner = extent(area)
        self.has_corner = corner is not None
        self.corner[X], self.corner[Y] = corner if self.has_corner else NO_CORNER
        self._area = area.copy() if self.has_corner else area
        self.find_place()

    cdef void find_place(self) noexcept:
        x, y = self.position
        self.place[X], self.place[Y] = <double>x + self.corner[X], <double>y + self.corner[Y]


cdef Span span_of(tuple bounds):
    cdef double low = bounds[0], high = bounds[1]
    return Span(low, high - low if low < high else 0)


@cython.final
cdef class Emitter(Launcher):
    """A steady stream of particles, made by `Particles.emitter`.

    Set `rate`, `position`, `speed`, `angle`, `life`, `area`, `look` or `duration` to change it.
    """

    @property
    def rate(self):
        return self._rate

    @rate.setter
    def rate(self, rate):
        self._rate = arguments.number("rate", rate, 0)

    @property
    def duration(self):
        """Seconds from its start to its end, or None."""
        return None if self._duration == INFINITY else self._duration

    @duration.setter
    def duration(self, duration):
        endless = duration is None or (isinstance(duration, float) and duration == math.inf)
        self._duration = INFINITY if endless else arguments.number("duration", duration, 0)

    @property
    def look(self):
        return self._look

    @look.setter
    def look(self, look):
        particles = self._owner and self._owner()
        self.look_index = 0 if particles is None else particles._admit(look)
        self._look = look

    def jump(self, position):
        """Move it without leaving a trail."""
        self.position = position
        self.stream.last_place = self.place

    def stop(self):
        """End the stream for good. To pause it, set `rate` to 0."""
        self.stream.stopped = True

    def __reduce__(self):
        launcher = self.frame, self._position, self._speed, self._angle, self._life, self._area
        state = self.stream, self._rate, self._duration, self._look, self.look_index
        return Emitter, launcher, state

    def __setstate__(self, state):
        self.stream, self._rate, self._duration, self._look, self.look_index = state

    cdef void begin_step(self, Time now, double tick_rate) noexcept:
        cdef Stream *stream = &self.stream
        cdef double per_tick = min(self._rate / tick_rate, MAX_PER_TICK)
        if not stream.started:
            stream.started, stream.start = True, now
            stream.last_place = self.place
        if per_tick != stream.per_tick:
            stream.owed += ticks_between(stream.anchor, now) * stream.per_tick - stream.births
            stream.owed = min(max(stream.owed, 0.0), 1.0)
            stream.anchor, stream.per_tick, stream.births = now, per_tick, 0

    cdef Py_ssize_t take_births(self, Time until, double tick_rate, Births *births) noexcept:
        """Count the births due by `until`, and set their timing."""
        cdef Stream *stream = &self.stream
        if stream.stopped:
            return 0
        cdef double elapsed = ticks_between(stream.anchor, until)
        cdef double overrun = ticks_between(stream.start, until) - self._duration * tick_rate
        if overrun > -TIME_TOLERANCE:
            elapsed, stream.stopped = elapsed - max(overrun, 0.0), True
        cdef double due = floor((elapsed + TIME_TOLERANCE) * stream.per_tick + stream.owed)
        cdef double count = due - stream.births
        if count <= 0 or not stream.per_tick:
            return 0
        births.key, births.serial = stream.key, stream.serial
        births.index, births.interval = stream.births + 1, 1 / stream.per_tick
        births.epoch = ticks_between(Time(until.tick, 0), stream.anchor)
        births.epoch -= stream.owed * births.interval
        stream.births = due
        stream.serial += <Py_ssize_t>count
        return <Py_ssize_t>count


cdef inline double ticks_between(Time first, Time second) noexcept:
    return (second.tick - first.tick) + (second.phase - first.phase)

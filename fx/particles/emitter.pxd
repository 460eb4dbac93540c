cimport cython

from fx.particles.engine.launch cimport Births, Spray
from fx.particles.engine.random cimport Seed
from fx.particles.engine.state cimport Time
from fx.particles.physics cimport Bounds

# Birth number j, from 1, comes (j - owed) / per_tick ticks after `anchor`. Only a change of rate
# moves the anchor, so how time is cut into frames changes no birth.
cdef struct Stream:
    Seed seed
    bint started, stopped
    Time start  # of its first step
    Time opening  # the end of its delay
    Time anchor
    double per_tick, owed, births
    double last_place[2]  # at the end of the last step


cdef class Launcher:
    cdef Spray spray
    cdef double place[2]
    cdef double corner[2]
    cdef bint has_corner
    cdef tuple _position, frame, _speed, _angle, _life, _rotation
    cdef object _area, _look

    cdef void find_place(self) noexcept
    cdef void include_in(self, Bounds *bounds, const double *place) noexcept


@cython.final
cdef class Emitter(Launcher):
    cdef Stream stream
    cdef double _rate, _duration, _delay
    cdef bint listed  # whether its system runs it
    cdef public object _owner  # a weak reference to its Particles

    cdef void reset(self, Seed seed) noexcept
    cdef void begin_step(self, Time now, double tick_rate, Bounds *streams) noexcept
    cdef Py_ssize_t take_births(self, Time until, double tick_rate, Births *births) noexcept
    cdef void trace_path(self, double step_start, double step_length, Births *births) noexcept

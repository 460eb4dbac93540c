cimport cython
from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t

from fx.particles.launch cimport Births, Spray

# A tick, and a share of the next.
cdef struct Time:
    int64_t tick
    double phase

# Birth number j, from 1, comes (j - owed) / per_tick ticks after `anchor`. Only a change of rate
# moves the anchor, so how time is cut into frames changes no birth.
cdef struct Stream:
    uint64_t key
    uint32_t serial
    bint started, stopped
    Time start, anchor
    double per_tick, owed, births
    double last_place[2]  # at the end of the last step


cdef class Launcher:
    cdef Spray spray
    cdef double place[2]
    cdef double corner[2]
    cdef bint has_corner
    cdef tuple _position, frame, _speed, _angle, _life
    cdef object _area

    cdef void find_place(self) noexcept


@cython.final
cdef class Emitter(Launcher):
    cdef Stream stream
    cdef double _rate, _duration
    cdef object _look
    cdef uint8_t look_index
    cdef public object _owner  # a weak reference to its Particles

    cdef void begin_step(self, Time now, double tick_rate) noexcept
    cdef Py_ssize_t take_births(self, Time until, double tick_rate, Births *births) noexcept

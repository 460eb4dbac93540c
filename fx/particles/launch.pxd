from libc.stdint cimport uint8_t, uint32_t, uint64_t

from fx.particles.physics cimport Laws
from fx.particles.pool cimport Pool

# Values are drawn evenly from low to low + width.
cdef struct Span:
    double low, width

# Given in pixels, seconds and degrees.
cdef struct Spray:
    Span speed, angle, life
    double radius, dx, dy, height  # as in areas.Extent

# A run of births. Number i has the random values of `serial` + i, and is born at the share
# (index + i) * interval + epoch of this tick, at place + pace * (that share - place_time).
cdef struct Births:
    uint64_t key
    uint32_t serial
    double index, interval, epoch
    double place[2]
    double pace[2]
    double place_time
    uint8_t look
    bint spins

# What every launch is measured against.
cdef struct Site:
    const Laws *laws
    double tick_rate
    double newest[2]  # in pixels; a birth out of range of this is refused


cdef int launch(
    Pool pool, const Site *site, const Spray *given, const Births *births, Py_ssize_t count
) except -1

cdef int place_given(
    Pool pool, const Site *site, const Births *births, const double[:, :] positions,
    const double[:, :] velocities, const double[:, :] lives, Py_ssize_t room,
) except -1


cdef inline uint64_t scrambled(uint64_t key) noexcept nogil:
    """The finaliser of SplitMix64: keys that differ at all give unrelated results."""
    key = (key ^ key >> 30) * 0xBF58476D1CE4E5B9ULL
    key = (key ^ key >> 27) * 0x94D049BB133111EBULL
    return key ^ key >> 31

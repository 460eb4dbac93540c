from fx.particles.physics cimport Bounds, Constants
from fx.particles.pool cimport Pool


cdef bint holds(const Constants *c, const Bounds *bounds, double margin) noexcept
cdef Bounds to_hold(
    const Constants *c, Pool pool, Pool newborn, Bounds *launches, const Bounds *planned
) noexcept
cdef centre_of(const Bounds *bounds)
cdef dict converted(Pool pool, const Constants *old, const Constants *new, str code)

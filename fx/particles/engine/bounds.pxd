# Boxes in pixels. An empty one has its low sides at infinity.

from libc.math cimport INFINITY

from fx.particles.physics cimport X, Y, Bounds


cdef inline Bounds no_bounds() noexcept:
    cdef Bounds bounds
    bounds.low[X] = bounds.low[Y] = INFINITY
    bounds.high[X] = bounds.high[Y] = -INFINITY
    return bounds


cdef inline bint is_empty(const Bounds *bounds) noexcept:
    return bounds.low[X] > bounds.high[X]


cdef inline void enlarge(Bounds *bounds, const Bounds *other) noexcept:
    cdef int axis
    for axis in range(2):
        bounds.low[axis] = min(bounds.low[axis], other.low[axis])
        bounds.high[axis] = max(bounds.high[axis], other.high[axis])


cdef inline Bounds bounds_of(const double[:, :] points) noexcept:
    cdef Bounds bounds = no_bounds()
    cdef Py_ssize_t i
    cdef int axis
    for axis in range(2):
        for i in range(points.shape[0]):
            bounds.low[axis] = min(bounds.low[axis], points[i, axis])
            bounds.high[axis] = max(bounds.high[axis], points[i, axis])
    return bounds


cdef inline double span(const Bounds *bounds, int axis) noexcept:
    return bounds.high[axis] - bounds.low[axis]

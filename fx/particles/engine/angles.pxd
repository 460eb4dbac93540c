# A sprite's angle is its start, plus its spin so far, plus its heading if its look aligns. Angles
# are clockwise, in 2**-16 of a circle, so that they wrap round as 16-bit numbers do.

from libc.math cimport fabsf
from libc.stdint cimport int32_t, uint8_t, uint16_t, uint32_t

from fx.particles.looks.timeline cimport Appearance
from fx.particles.physics cimport number


cdef inline uint16_t spun(const Appearance *look, uint8_t share, uint32_t heat) noexcept nogil:
    """How far a particle with this share of its look's range has turned, when it has this heat."""
    cdef float circles = look.least_spin + look.spin_step * <float>share
    return <int32_t>(circles * <float><int32_t>(~heat >> 8) * <float>(1.0 / 256))


cdef inline void update_headings(
    const number *vx, const number *vy, Py_ssize_t count, float slowest, uint16_t *headings
) noexcept nogil:
    """A particle that is no faster than `slowest` along either axis keeps the heading it has."""
    cdef Py_ssize_t i
    cdef float across, down
    cdef uint16_t old, new
    for i in range(count):  # vectorised
        across, down = <float>vx[i], <float>vy[i]
        old, new = headings[i], heading(across, down)
        headings[i] = new if (fabsf(across) > slowest) | (fabsf(down) > slowest) else old


cdef inline uint16_t heading(float vx, float vy) noexcept nogil:
    """Unlike atan2, this vectorises. It is good to 0.001 degrees."""
    cdef float quarter = 1 << 14, half = 1 << 15, whole = 1 << 16, zero = 0, tiny = 1e-30
    cdef float across = fabsf(vx), down = fabsf(vy)
    cdef bint steep = down > across
    cdef float z = (across if steep else down) / ((down if steep else across) + tiny), z2 = z * z
    # A least-squares fit to atan(z) / z on 0..1, in powers of z squared.
    cdef float angle = <float>1881.748 + z2 * (<float>-890.803 + z2 * <float>218.307)
    angle = z * (<float>10429.112 + z2 * (<float>-3446.249 + z2 * angle))
    angle = quarter - angle if steep else angle
    angle = half - angle if vx < zero else angle
    angle = whole - angle if vy < zero else angle
    return <int32_t>(angle + <float>0.5)

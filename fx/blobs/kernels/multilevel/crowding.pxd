# How closely charges crowd, as a bound on sums of strength / r**power at the worst point.

from libc.math cimport INFINITY, pow
from libc.stdint cimport int32_t

cdef enum:
    MAX_SHELLS = 48
    WHOLE_MASS = 1 << 30  # bins count strength in integers, of which this is the total

# No disc of radius reach[i] holds more strength than mass[i]. The last reach is infinite.
cdef struct Crowding:
    int shells
    double reach[MAX_SHELLS]
    double mass[MAX_SHELLS]


cdef inline void measure_crowding(
    Crowding *crowding, int32_t[::1] bins, int columns, int rows, double side, double total
) noexcept:
    """`bins` are squares of this side, after a row and a column of zeros. They are overwritten."""
    cdef Py_ssize_t i, row, stride = columns + 1
    cdef int32_t running
    for row in range(1, rows + 1):
        running = 0
        for i in range(row * stride, (row + 1) * stride):
            running += bins[i]
            bins[i] = running + bins[i - stride]
    cdef int shell, window = 1
    for shell in range(MAX_SHELLS):
        window += max(1, window // 5)
        crowding.reach[shell] = (window - 1) * side / 2
        crowding.mass[shell] = heaviest(bins, columns, rows, window) * total / WHOLE_MASS
        if crowding.mass[shell] >= total or shell == MAX_SHELLS - 1:
            crowding.reach[shell], crowding.mass[shell] = INFINITY, total
            crowding.shells = shell + 1
            return


cdef inline int32_t heaviest(const int32_t[::1] sums, int columns, int rows, int window) noexcept:
    """The most in any square window of a summed-area table."""
    cdef Py_ssize_t i, row, stride = columns + 1
    cdef Py_ssize_t across = min(window, columns), down = min(window, rows) * stride
    cdef int32_t mass, most = 0
    for row in range(rows - min(window, rows) + 1):
        for i in range(row * stride, (row + 1) * stride - across):
            mass = sums[i + down + across] - sums[i + down] - sums[i + across] + sums[i]
            most = max(most, mass)
    return most


cdef inline double mass_within(const Crowding *crowding, double radius) noexcept:
    cdef int shell = 0
    while crowding.reach[shell] < radius:
        shell += 1
    return crowding.mass[shell]


cdef inline double peak(const Crowding *crowding, double radius) noexcept:
    """A bound on the sum of strength / max(r, radius)."""
    cdef double bound = crowding.mass[0] / radius
    cdef int shell
    for shell in range(1, crowding.shells):
        bound += shell_mass(crowding, shell) / max(crowding.reach[shell - 1], radius)
    return bound


cdef inline double least_radius(const Crowding *crowding, int power, double allowed) noexcept:
    """The least radius for which the sum of strength / max(r, radius)**power is `allowed`."""
    cdef int shell = crowding.shells - 1
    cdef double falloff
    while shell:
        falloff = raised(crowding.reach[shell - 1], power)
        if crowding.mass[shell] >= allowed * falloff:
            break
        allowed -= shell_mass(crowding, shell) / falloff
        shell -= 1
    return pow(crowding.mass[shell] / allowed, 1.0 / power)


cdef inline double shell_mass(const Crowding *crowding, int shell) noexcept:
    return crowding.mass[shell] - crowding.mass[shell - 1]


cdef inline double raised(double base, int power) noexcept:
    """For small whole powers, several times as fast as `pow`."""
    cdef double product = 1
    for _ in range(power):
        product *= base
    return product

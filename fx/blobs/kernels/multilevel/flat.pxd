# A quick proof that a whole frame is saturated, which thousands of strong charges make it.

from libc.math cimport fabs, sqrt

from fx.blobs.charges cimport Charges
from fx.blobs.kernels.formula cimport TOP_LEVEL

cdef enum:
    NOT_FLAT = -1
    TILES = 4  # each way. More give a tighter bound, and each costs a pass over the charges.


cdef inline int flat_level(Charges charges, int channel) noexcept:
    """The level of every pixel, if that is surely 0 or TOP_LEVEL."""
    cdef int tiles
    for tiles in (1, TILES):
        if at_least(charges, channel, tiles, 1, TOP_LEVEL):
            return TOP_LEVEL
        if (tiles == 1 or charges.any_negative) and at_least(charges, channel, tiles, -1, 0):
            return 0
    return NOT_FLAT


cdef inline bint at_least(
    Charges charges, int channel, int tiles, double sign, double level
) noexcept:
    """Whether `sign` times the sum reaches `level` all over each tile, of `tiles` each way."""
    cdef double half_width = charges.width / (2.0 * tiles)
    cdef double half_height = charges.height / (2.0 * tiles)
    cdef double dx, dy, strength, gained, lost
    cdef double safe = 1 - 1e-9  # for rounding, where the two sides nearly cancel
    cdef int tile, k, i
    for tile in range(tiles * tiles):
        gained = lost = 0
        for k in range(charges.active_count):
            i = charges.active[k]
            strength = sign * charges.weights[channel, i]
            dx = fabs(charges.xs[i] - (2 * (tile % tiles) + 1) * half_width)
            dy = fabs(charges.ys[i] - (2 * (tile // tiles) + 1) * half_height)
            if strength > 0:
                gained += strength / distance(dx + half_width, dy + half_height)
            else:
                lost -= strength / distance(max(dx - half_width, 0), max(dy - half_height, 0))
        if not gained * safe - lost >= level:
            return False
    return True


cdef inline double distance(double dx, double dy) noexcept:
    return sqrt(max(dx * dx + dy * dy, 1))

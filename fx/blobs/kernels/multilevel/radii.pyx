"""How far each grid of the multilevel technique must soften 1/r to stay within a level.

Interpolating a charge s that is softened inside radius a, from nodes h <= a apart, is off at
distance r by at most LINEAR_ERROR * s * h**2 / max(r, a)**3 on grid 0, and by at most
CUBIC_ERROR * s * h**4 / max(r, a)**5 on the others. These add up over the charges, so the radii
follow from the strengths and from how closely the charges crowd. Tests check both constants.
"""

import numpy as np

cimport cython
from libc.math cimport INFINITY, ceil, pow, sqrt
from libc.stdint cimport int32_t
from libc.string cimport memset

from fx.blobs.charges cimport Charges

cdef double LINEAR_ERROR = 0.3, CUBIC_ERROR = 1.9
# Shares of the one level allowed. The remaining 0.12 is for rounding.
cdef double GRIDS_BUDGET = 0.86, REMOTE_BUDGET = 0.02
# Multiples of the mean strength. Groups keep a few strong charges from widening every stamp.
cdef double STRONG = 3, VERY_STRONG = 24
cdef double WHOLE_MASS = 2.0**30


@cython.final
cdef class Radii:
    """After `choose`, radius[group_of[i]][grid] is charge i's, and `magnitude` bounds any node."""

    def __cinit__(self, Charges charges not None, int grids):
        self.charges, self.grids = charges, grids
        self.group_of = np.empty(charges.count, np.uint8)
        self.bins = np.empty(2 * bins_for(charges.count), np.int32)

    @property
    def nbytes(self):
        return self.group_of.nbytes + self.bins.nbytes

    cdef void choose(self) noexcept:
        cdef Group groups[GROUPS]
        cdef Crowding crowding
        cdef double shares[GROUPS]
        cdef double spacing, allowed, radius, all_shares = 0
        cdef double cubic_budget = min(0.07, 0.44 / self.grids)
        cdef double linear_budget = GRIDS_BUDGET - cubic_budget * (self.grids - 1)
        cdef int index, grid
        self.sort_into(groups)
        self.magnitude = groups[<int>REMOTE].total
        for index in range(REMOTE):
            # The split of the budget that makes the stamps' total area least.
            shares[index] = pow(groups[index].count, 0.6) * pow(groups[index].largest, 0.4)
            all_shares += shares[index]
        for index in range(REMOTE):
            if not shares[index]:
                continue
            self.measure(index, &groups[index], &crowding)
            self.magnitude += peak(&crowding)
            radius = 0
            for grid in range(self.grids):
                spacing = CELL << grid
                if grid == 0:
                    allowed = linear_budget / (LINEAR_ERROR * spacing**2)
                else:
                    allowed = cubic_budget / (CUBIC_ERROR * spacing**4)
                allowed *= shares[index] / all_shares
                radius = max(radius, spacing, least_radius(&crowding, 5 if grid else 3, allowed))
                self.radius[index][grid] = radius = ceil(radius)

    cdef void sort_into(self, Group *groups) noexcept:
        """A remote charge is smooth enough as it is. That group's total is of strength / gap."""
        cdef double x, y, strength, gap, error
        cdef double spacing = CELL << (self.grids - 1), border = 4 * spacing
        cdef double mean = 0
        cdef int i, index, near = 0
        cdef Group *group
        for index in range(GROUPS):
            groups[index] = Group(0, 0, 0, INFINITY, INFINITY, -INFINITY, -INFINITY)
        for i in range(self.charges.count):
            x, y = self.charges.xs[i], self.charges.ys[i]
            strength = self.charges.magnitudes[i]
            gap = max(-x, x - self.charges.width, -y, y - self.charges.height) - border
            self.group_of[i] = REMOTE
            if gap > spacing:
                error = LINEAR_ERROR * CELL**2 + 1.1 * CUBIC_ERROR * (spacing**2 / gap)**2
                if strength / gap**3 * error * self.charges.count <= REMOTE_BUDGET:
                    groups[<int>REMOTE].total += strength / gap
                    continue
            self.group_of[i] = 0
            mean += strength
            near += 1
        mean /= max(near, 1)
        for i in range(self.charges.count):
            x, y = self.charges.xs[i], self.charges.ys[i]
            strength = self.charges.magnitudes[i]
            if not strength:
                self.group_of[i] = REMOTE
            elif self.group_of[i] != REMOTE:
                index = (strength > STRONG * mean) + (strength > VERY_STRONG * mean)
                self.group_of[i], group = index, &groups[index]
                group[0] = Group(
                    group.count + 1, group.total + strength, max(group.largest, strength),
                    min(group.left, x), min(group.top, y),
                    max(group.right, x), max(group.bottom, y),
                )

    cdef void measure(self, int index, const Group *group, Crowding *crowding) noexcept:
        """Bin the group's strength, and find the heaviest square window of each size."""
        cdef double width = group.right - group.left, height = group.bottom - group.top
        cdef int wanted = bins_for(group.count)
        cdef double side = max(sqrt(width * height / wanted), 2 * (width + height) / wanted + 2)
        cdef int columns = <int>(width / side) + 1, rows = <int>(height / side) + 1
        cdef int32_t *sums = &self.bins[0]
        cdef int32_t running
        cdef int i, row, column, stride = columns + 1, half = 0, shell
        memset(sums, 0, stride * (rows + 1) * sizeof(int32_t))
        for i in range(self.charges.count):
            if self.group_of[i] == index:
                column = <int>((self.charges.xs[i] - group.left) / side) + 1
                row = <int>((self.charges.ys[i] - group.top) / side) + 1
                sums[row * stride + column] += <int32_t>ceil(
                    self.charges.magnitudes[i] / group.total * WHOLE_MASS
                )
        for row in range(1, rows + 1):
            running = 0
            for i in range(row * stride, (row + 1) * stride):
                running += sums[i]
                sums[i] = running + sums[i - stride]
        for shell in range(MAX_SHELLS):
            half += max(1, half // 6)
            crowding.reach[shell] = half * side
            crowding.mass[shell] = (
                heaviest(sums, columns, rows, 2 * half + 1) / WHOLE_MASS * group.total
            )
            if crowding.mass[shell] >= group.total or shell == MAX_SHELLS - 1:
                crowding.reach[shell], crowding.mass[shell] = INFINITY, group.total
                crowding.shells = shell + 1
                return


cdef inline int bins_for(int count) noexcept:
    return min(16 * count + 112, 1 << 17)


cdef int32_t heaviest(const int32_t *sums, int columns, int rows, int side) noexcept:
    """The most in any window of a summed-area table."""
    cdef Py_ssize_t x, y, width = min(side, columns), height = min(side, rows)
    cdef const int32_t *above
    cdef const int32_t *below
    cdef int32_t mass, most = 0
    for y in range(rows - height + 1):
        above, below = sums + y * (columns + 1), sums + (y + height) * (columns + 1)
        for x in range(columns - width + 1):
            mass = below[x + width] - below[x] - above[x + width] + above[x]
            most = max(most, mass)
    return most


cdef double peak(const Crowding *crowding) noexcept:
    """A bound on the sum of strength / max(r, 1), at any point."""
    cdef double bound = crowding.mass[0]
    cdef int shell
    for shell in range(1, crowding.shells):
        bound += shell_term(crowding, shell, 1)
    return bound


cdef double least_radius(const Crowding *crowding, int power, double allowed) noexcept:
    """The least a for which the sum of strength / max(r, a)**power is `allowed` or less."""
    cdef int shell = crowding.shells - 1
    cdef double inner
    while shell:
        inner = crowding.reach[shell - 1]
        if crowding.mass[shell] >= allowed * pow(inner, power):
            break
        allowed -= shell_term(crowding, shell, power)
        shell -= 1
    return pow(crowding.mass[shell] / allowed, 1.0 / power)


cdef inline double shell_term(const Crowding *crowding, int shell, int power) noexcept:
    return (crowding.mass[shell] - crowding.mass[shell - 1]) / pow(crowding.reach[shell - 1], power)

"""The charges sorted into groups that share their radii, and within each from top to bottom.

Groups keep a few strong charges from widening every stamp. A remote charge is smooth enough as it
is, and goes whole on the top grid. Charges of strength 0 are in no group.
"""

import numpy as np

from fx.blobs.kernels.multilevel import splitting

cimport cython
from libc.math cimport INFINITY, ceil, sqrt
from libc.stdint cimport int32_t

from fx.blobs.charges cimport Charges
from fx.blobs.kernels.multilevel.crowding cimport WHOLE_MASS, mass_within, measure_crowding, raised
from fx.blobs.kernels.multilevel.layers cimport CELL, MARGIN

cdef enum:
    # Finer bins bound the crowding more tightly, and take longer to search.
    LEAST_BINS = 256
    BINS_PER_CHARGE = 16
    MOST_BINS = 1 << 16

cdef double STRONG = 3, VERY_STRONG = 24  # multiples of the mean strength
cdef double LEAST_RADIUS = splitting.LEAST_RADIUS
cdef double LINEAR_ERROR = splitting.LINEAR.error, QUINTIC_ERROR = splitting.QUINTIC.error
cdef int LINEAR_ORDER = splitting.LINEAR.order, QUINTIC_ORDER = splitting.QUINTIC.order


@cython.final
cdef class Groups:
    def __cinit__(self, Charges charges not None):
        self.charges = charges
        self.strips = (charges.height - 1) // STRIP + 1
        self.order, self.keys = np.empty((2, charges.count), np.int32)
        self.starts = np.empty(GROUPS * self.strips + 1, np.int32)
        self.bins = np.empty(2 * bins_for(charges.count), np.int32)

    @property
    def nbytes(self):
        return self.order.nbytes + self.keys.nbytes + self.starts.nbytes + self.bins.nbytes

    cdef void sort(self, int top_grid, double remote_budget) noexcept:
        """A counting sort by key, which also measures how closely each group crowds."""
        cdef double mean = self.set_remote_aside(top_grid, remote_budget), strength
        cdef int k, i, group
        self.starts[:] = 0
        for group in range(GROUPS):
            empty(&self.groups[group])
        for k in range(self.charges.active_count):
            i = self.charges.active[k]
            strength, group = self.charges.magnitudes[i], self.keys[i]
            if group != REMOTE:
                group = (strength > STRONG * mean) + (strength > VERY_STRONG * mean)
            join(&self.groups[group], self.charges.xs[i], self.charges.ys[i], strength)
            self.groups[group].on_screen += self.gap(i) <= 0
            self.keys[i] = self.key(group, self.charges.ys[i])
            self.starts[self.keys[i]] += 1
        cdef int32_t end = 0
        for i in range(GROUPS * self.strips + 1):
            end += self.starts[i]
            self.starts[i] = end
        for k in range(self.charges.active_count):
            i = self.charges.active[k]
            self.starts[self.keys[i]] -= 1
            self.order[self.starts[self.keys[i]]] = i
        for group in range(REMOTE):
            if self.groups[group].count:
                self.measure(group)

    cdef double set_remote_aside(self, int top_grid, double budget) noexcept:
        """Set each charge's key to REMOTE or 0, and return the mean strength of the latter."""
        cdef double spacing = 1 << top_grid, strength, gap, error, total = 0
        cdef double allowed = budget / max(self.charges.off_screen, 1)
        cdef int k, i, near = 0
        self.remote_peak = 0
        for k in range(self.charges.active_count):
            i = self.charges.active[k]
            strength, self.keys[i] = self.charges.magnitudes[i], 0
            gap = self.gap(i) - (MARGIN + 1) * spacing  # from the top grid's last node
            if gap > LEAST_RADIUS * spacing:
                # The finer quintic grids together err by less than the top one does.
                error = 2 * QUINTIC_ERROR * raised(spacing / gap, QUINTIC_ORDER)
                error += LINEAR_ERROR * raised(CELL / gap, LINEAR_ORDER)
                if strength / gap * error <= allowed:
                    self.keys[i] = REMOTE
                    self.remote_peak += strength / gap
                    continue
            total += strength
            near += 1
        return total / max(near, 1)

    cdef void measure(self, int group) noexcept:
        """Bin a group's strength over the box that it lies in."""
        cdef Group *box = &self.groups[group]
        cdef double width = box.right - box.left, height = box.bottom - box.top
        cdef int wanted = bins_for(box.count)
        # No finer than keeps a thin box, with its rounding and its border, within `bins`.
        cdef double finest = max(2 * (width + height) / (wanted - 4), 1)
        cdef double side = max(sqrt(width * height / wanted), finest)
        cdef int columns = <int>(width / side) + 1, rows = <int>(height / side) + 1
        cdef int place, i, row, column
        cdef Span span = self.whole(group)
        for i in range((columns + 1) * (rows + 1)):
            self.bins[i] = 0
        for place in range(span.first, span.end):
            i = self.order[place]
            column = <int>((self.charges.xs[i] - box.left) / side) + 1
            row = <int>((self.charges.ys[i] - box.top) / side) + 1
            self.bins[row * (columns + 1) + column] += <int32_t>ceil(
                self.charges.magnitudes[i] / box.total * WHOLE_MASS
            )
        measure_crowding(&box.crowding, self.bins, columns, rows, side, box.total)

    cdef int reaching_frame(self, int group, double reach) noexcept:
        cdef Span span = self.whole(group)
        cdef int place, count = 0
        if self.groups[group].on_screen == self.groups[group].count:
            return self.groups[group].count
        for place in range(span.first, span.end):
            count += self.gap(self.order[place]) < reach
        return count

    cdef int most_overlapping(self, int group, double reach) noexcept:
        """A bound on how many of a group's charges lie within `reach` of any one point."""
        cdef int window = <int>min(2 * reach / STRIP + 2, self.strips), most = 0
        cdef Py_ssize_t key
        cdef Group *members = &self.groups[group]
        if group == REMOTE:
            return members.count
        for key in range(group * self.strips, (group + 1) * self.strips - window + 1):
            most = max(most, self.starts[key + window] - self.starts[key])
        return <int>min(<double>most, mass_within(&members.crowding, reach) / members.smallest + 1)


cdef inline int bins_for(int count) noexcept:
    return min(LEAST_BINS + BINS_PER_CHARGE * count, MOST_BINS)


cdef inline void empty(Group *group) noexcept:
    group.count = group.on_screen = 0
    group.total = group.largest = 0
    group.smallest = group.left = group.top = INFINITY
    group.right = group.bottom = -INFINITY


cdef inline void join(Group *group, double x, double y, double strength) noexcept:
    group.count += 1
    group.total += strength
    group.smallest, group.largest = min(group.smallest, strength), max(group.largest, strength)
    group.left, group.right = min(group.left, x), max(group.right, x)
    group.top, group.bottom = min(group.top, y), max(group.bottom, y)

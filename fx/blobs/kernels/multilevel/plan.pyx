"""The cheapest way to draw this frame's charges that surely keeps every pixel within a level.

`splitting` bounds one charge's error on one grid. Those errors add up over the charges and the
grids, so the radii follow from the strengths and from how closely the charges crowd.
"""

import numpy as np

from fx.blobs.kernels.multilevel import splitting

cimport cython
from libc.math cimport INFINITY, M_PI_4, ceil, pow

from fx.blobs.charges cimport Charges
from fx.blobs.kernels.multilevel.crowding cimport least_radius, peak, raised
from fx.blobs.kernels.multilevel.fixed_point cimport rounding_error
from fx.blobs.kernels.multilevel.flat cimport NOT_FLAT, flat_level
from fx.blobs.kernels.multilevel.groups cimport GROUPS, REMOTE, Group, Groups
from fx.blobs.kernels.multilevel.layers cimport (
    CELL,
    CELL_GRID,
    COMPUTED,
    CONVOLVED,
    NOTHING,
    PATCHED,
    SLAB_GRID,
    TABULATED,
    TAPS,
    TERMS,
    Layer,
    Method,
    Softening,
    nodes_along,
)
from fx.blobs.kernels.multilevel.patches cimport MOST_OVERLAPS, MOST_RADIUS, can_patch

cdef enum:
    # A grid this small is cheaper to evaluate whole than to split again. For a crowd it is
    # convolved, at a cost that grows with the square of its nodes.
    TOP_NODES = 1000
    CROWD = 128
    CROWD_TOP_NODES = 480
    MOST_ENTRIES_PER_PIXEL = 4  # in patches. Making more would take longer than they save.
    LARGEST_TABLED_REACH = 400  # pixels. The table for more would not stay in cache.

cdef struct Scheme:
    int order
    double error, peak  # the second is the softened potential at the charge, for radius 1
    double terms[TERMS]

cdef Scheme LINEAR = read_scheme(splitting.LINEAR), QUINTIC = read_scheme(splitting.QUINTIC)
cdef Scheme UNSOFTENED = Scheme(0, 0, 1, [1, 0, 0, 0, 0])  # 1 / max(r, 1), at radius 1
cdef double LEAST_RADIUS = splitting.LEAST_RADIUS, SPREADING_ERROR = splitting.SPREADING_ERROR

# Shares of the one level allowed. The grids get the rest.
cdef double REMOTE_BUDGET = 0.02
cdef double SMALL_ROUNDING_BUDGET = 0.02, LARGE_ROUNDING_BUDGET = 0.2
# Linear interpolation's share of the grids' budget. More of it makes the near parts smaller, which
# matters less when they are patches.
cdef double LINEAR_SHARE = 0.8, PATCHED_LINEAR_SHARE = 0.6
cdef double ROUNDINGS_PER_GRID = 16  # in a layer's formula and in upsampling
cdef double FLOAT_ROUNDING = 2.0**-24, DOUBLE_ROUNDING = 2.0**-53
cdef double FLOAT_TOTAL = 1e30, DOUBLE_TOTAL = 1e100  # well short of overflow

# Nanoseconds, for grids of floats. They steer choices, and never decide whether a frame is right.
cdef double PLAN_COST = 2_000, SORT_COST = 50
cdef double FLAT_PIXEL_COST = 0.005, CELLS_PIXEL_COST = 0.05, SLABS_PIXEL_COST = 0.85
cdef double OPEN_PIXEL_COST = 0.3, PATCHED_COST = 0.1, DIRECT_COST = 1.8
cdef double STAMP_COST = 20, SPREAD_COST = 30
cdef double COMPUTED_COST = 0.75, TABULATED_COST = 0.2, CONVOLVED_COST = 0.035  # a node, or a tap
cdef double DOUBLES_FACTOR = 1.35, DOUBLE_ROOTS_FACTOR = 1.7  # the second on top, where computed


@cython.final
cdef class Plan:
    """After `update`, `nanoseconds` estimates how long the frame will take on one thread."""

    def __cinit__(self, Charges charges not None, bint may_patch=True):
        self.charges, self.groups, self.may_patch = charges, Groups(charges), may_patch
        self.flat_levels = np.zeros(charges.channels, np.uint8)
        self.top_grid = CELL_GRID + 1
        cdef int most_nodes = TOP_NODES if charges.count < CROWD else CROWD_TOP_NODES
        while self.node_count(self.top_grid) > most_nodes:
            self.top_grid += 1

    @property
    def nbytes(self):
        return self.groups.nbytes

    def describe(self):
        """The route, the size of a float, and each layer in use as (group, grid, method, reach)."""
        route = ["flat", "cells", "slabs", "direct"][self.route]
        methods = [None, "computed", "tabulated", "convolved", "patched"]
        layers = [
            (group, grid, methods[self.layers[group][grid].method], self.layers[group][grid].reach)
            for group in range(GROUPS)
            for grid in range(self.top_grid + 1)
            if self.route in (CELLS, SLABS) and self.layers[group][grid].method != NOTHING
        ]
        return route, 8 if self.in_doubles else 4, layers

    cpdef void update(self) noexcept:
        cdef double pixels = self.charges.width * self.charges.height
        self.in_doubles = False
        if self.is_flat():
            self.route, self.channel_nanoseconds = FLAT, FLAT_PIXEL_COST * pixels
        elif not self.fit_grids():
            self.route = DIRECT
            self.channel_nanoseconds = DIRECT_COST * pixels * self.charges.active_count
        self.nanoseconds = (
            self.planning_nanoseconds() + self.channel_nanoseconds * self.charges.channels
        )

    cdef double planning_nanoseconds(self) noexcept:
        return PLAN_COST + SORT_COST * self.charges.active_count

    cdef bint fit_grids(self) noexcept:
        """Floats if they will do, with as little of the budget as they need. Or else doubles."""
        if not self.charges.total < DOUBLE_TOTAL:
            return False
        self.groups.sort(self.top_grid, REMOTE_BUDGET)
        if self.charges.total < FLOAT_TOTAL:
            if self.fits(SMALL_ROUNDING_BUDGET) or self.fits(LARGE_ROUNDING_BUDGET):
                return True
        self.in_doubles = True
        return self.fits(SMALL_ROUNDING_BUDGET)

    cdef bint fits(self, double rounding_budget) noexcept:
        """Plan within what this leaves of a level, and say whether rounding keeps to it."""
        self.channel_nanoseconds = self.choose_route(1 - rounding_budget)
        cdef double unit = DOUBLE_ROUNDING if self.in_doubles else FLOAT_ROUNDING
        return self.roundings() * unit <= rounding_budget

    cdef double choose_route(self, double budget) noexcept:
        if self.groups.groups[<int>REMOTE].count:
            budget -= REMOTE_BUDGET
        cdef double by_cells = self.try_cells(budget), by_slabs
        if by_cells < SLABS_PIXEL_COST * self.charges.width * self.charges.height:
            return by_cells
        self.patched = False
        by_slabs = self.try_route(SLABS, budget)
        if by_slabs < by_cells:
            return by_slabs
        return self.try_cells(budget)

    cdef double try_cells(self, double budget) noexcept:
        """With patches if they will do, and otherwise with floats."""
        cdef int overlaps = min(self.charges.active_count, <int>MOST_OVERLAPS)
        cdef double cost
        self.patched = self.may_patch and can_patch(self.charges)
        if self.patched:
            cost = self.try_route(CELLS, budget - rounding_error(overlaps))
            if self.patches_fit():
                return cost
        self.patched = False
        return self.try_route(CELLS, budget - rounding_error(1))  # The 1 is for closing a cell.

    cdef bint patches_fit(self) noexcept:
        """Whether they keep to their share of the error, and are worth making."""
        cdef const Layer *layer
        cdef int group, overlaps = 0
        cdef double entries, pixels = self.charges.width * self.charges.height
        for group in range(REMOTE):
            layer = &self.layers[group][0]
            if layer.method == PATCHED:
                entries = table_area(layer) * self.charges.count_distinct() / self.charges.channels
                if layer.reach > MOST_RADIUS or entries > MOST_ENTRIES_PER_PIXEL * pixels:
                    return False
                overlaps += self.groups.most_overlapping(group, layer.reach)
        return overlaps <= MOST_OVERLAPS

    cdef bint is_flat(self) noexcept:
        cdef int channel, level
        for channel in range(self.charges.channels):
            level = flat_level(self.charges, channel)
            if level == NOT_FLAT:
                return False
            self.flat_levels[channel] = level
        return True

    cdef double try_route(self, Route route, double budget) noexcept:
        """Lay out every layer for this route, and return what a channel would cost."""
        cdef double shares[REMOTE]
        cdef double all_shares = 0, cost = CELLS_PIXEL_COST if route == CELLS else SLABS_PIXEL_COST
        cdef Group *groups = self.groups.groups
        cdef int group, grid
        self.route = route
        for group in range(GROUPS):
            for grid in range(self.top_grid + 1):
                self.layers[group][grid].method = NOTHING
        for group in range(REMOTE):
            # The split of the budget that makes the near parts' total area least.
            shares[group] = pow(groups[group].count, 0.6) * pow(groups[group].largest, 0.4)
            all_shares += shares[group]
        for group in range(REMOTE):
            if groups[group].count:
                self.split(group, budget * shares[group] / all_shares)
        if groups[<int>REMOTE].count:
            self.set_layer(REMOTE, self.top_grid, 1, INFINITY)
            self.layers[<int>REMOTE][self.top_grid].method = COMPUTED
        cost *= self.charges.width * self.charges.height
        for grid in range(self.top_grid + 1):
            self.grid_nanoseconds[grid] = 0
            for group in range(GROUPS):
                if self.layers[group][grid].method != NOTHING:
                    self.grid_nanoseconds[grid] += self.layer_nanoseconds(group, grid)
            cost += self.grid_nanoseconds[grid]
        return cost * (DOUBLES_FACTOR if self.in_doubles else 1)

    cdef void split(self, int group, double budget) noexcept:
        """Split a group's potential into layers, whose errors add up to `budget` at most."""
        cdef double *radii = self.radii[group]
        cdef Layer *layers = self.layers[group]
        cdef int grid, finer = 0, first = CELL_GRID if self.route == CELLS else 1
        cdef double step, share
        cdef double linear_share = PATCHED_LINEAR_SHARE if self.patched else LINEAR_SHARE
        radii[0] = 1
        layers[0].method = PATCHED if self.patched else self.cheapest_method(group, 0)
        for grid in range(first, self.top_grid + 1):
            if self.route == SLABS:
                share = 1.0 / self.top_grid
            elif grid == CELL_GRID:
                share = linear_share
            else:
                share = (1 - linear_share) / (self.top_grid - CELL_GRID)
            layers[grid].method = self.cheapest_method(group, grid)
            if layers[grid].method == CONVOLVED:
                share /= SPREADING_ERROR
            radii[grid] = max(radii[finer], self.radius_for(group, grid, share * budget))
            if self.patched and layers[finer].method in (PATCHED, TABULATED):
                step = (1 << grid) // 2  # so that tables last as the charges move
                radii[grid] = ceil(radii[grid] / step) * step
            self.set_layer(group, finer, radii[finer], radii[grid])
            finer = grid
        self.set_layer(group, finer, radii[finer], INFINITY)

    cdef double radius_for(self, int group, int grid, double budget) noexcept:
        """The smaller of two radii, either of which keeps a grid's error in its budget.

        One bounds the error everywhere. The other bounds it as a share of the terms summed, which
        come to `term_bound` at most on any pixel that does not saturate.
        """
        cdef const Scheme *scheme = scheme_of(self.route, grid)
        cdef double spacing = 1 << grid
        cdef double allowed = budget / (scheme.error * raised(spacing, scheme.order))
        cdef double radius = least_radius(
            &self.groups.groups[group].crowding, scheme.order + 1, allowed
        )
        if not raised(radius, scheme.order) * allowed <= self.charges.term_bound:
            radius = pow(self.charges.term_bound / allowed, 1.0 / scheme.order)
        return ceil(max(radius, LEAST_RADIUS * spacing))

    cdef Method cheapest_method(self, int group, int grid) noexcept:
        """Every method's work grows with the stamp's area, so compare them per node of that."""
        cdef double count = self.groups.groups[group].on_screen, copies = (1 << 2 * grid) / 2.0
        cdef double computed = count * COMPUTED_COST
        cdef double tabulated = INFINITY, convolved = INFINITY
        if not self.charges.subpixel and grid < self.top_grid:
            tabulated = count * TABULATED_COST + copies * COMPUTED_COST * self.rebuilt_share()
        if grid >= (CELL_GRID + 1 if self.route == CELLS else SLAB_GRID):
            convolved = self.node_count(grid) * CONVOLVED_COST
            convolved *= 4 if grid == self.top_grid else 1  # Its table spans twice the grid.
            convolved += count * SPREAD_COST / CROWD_TOP_NODES
        if computed <= min(tabulated, convolved):
            return COMPUTED
        return TABULATED if tabulated < convolved else CONVOLVED

    cdef void set_layer(self, int group, int grid, double inner, double outer) noexcept:
        cdef Layer *layer = &self.layers[group][grid]
        cdef int coarser = CELL_GRID if self.route == CELLS and grid == 0 else grid + 1
        cdef const Scheme *scheme = &UNSOFTENED if inner == 1 else scheme_of(self.route, grid)
        cdef double stamped
        layer.inner = soften(scheme, inner, grid)
        layer.outer = soften(scheme_of(self.route, coarser), outer, grid)
        layer.reach = outer
        if layer.method == TABULATED:
            # The frame clips a stamp, but not a table.
            stamped = self.groups.groups[group].on_screen * self.stamp_area(layer, grid)
            if outer > LARGEST_TABLED_REACH or table_area(layer) * self.rebuilt_share() > stamped:
                layer.method = COMPUTED

    cdef double rebuilt_share(self) noexcept:
        """Of frames, on which a radius changes and its table with it. Patches round the radii."""
        return 0.5 if self.patched else 1

    cdef double stamp_area(self, const Layer *layer, int grid) noexcept:
        """In nodes, on average. Cells are stamped whole, but only those that the disc touches."""
        cdef bint in_cells = self.route == CELLS and grid == 0
        cdef double side = 2 * layer.outer.radius + (CELL if in_cells else 2)
        cdef double columns = clipped(side, nodes_along(self.charges.width, grid))
        cdef double rows = clipped(side, nodes_along(self.charges.height, grid))
        return columns * rows * (M_PI_4 if in_cells else 1)

    cdef double layer_nanoseconds(self, int group, int grid) noexcept:
        cdef const Layer *layer = &self.layers[group][grid]
        cdef double count = self.groups.reaching_frame(group, layer.reach), on_screen, taps
        cdef double area = self.stamp_area(layer, grid), nodes = self.node_count(grid)
        cdef double computed = COMPUTED_COST * (DOUBLE_ROOTS_FACTOR if self.in_doubles else 1)
        if layer.method == CONVOLVED:
            on_screen = self.groups.groups[group].on_screen
            taps = min(4 * layer.outer.radius**2, 4 * nodes)
            return (
                on_screen * SPREAD_COST + nodes * taps * CONVOLVED_COST
                + (count - on_screen) * area * computed
            )
        cdef double cost = count * STAMP_COST
        if layer.method == PATCHED:
            return cost + count * area * PATCHED_COST
        if layer.method == TABULATED:
            cost += count * area * TABULATED_COST
            cost += table_area(layer) * computed * self.rebuilt_share()
        else:
            cost += count * area * computed
        if self.route == CELLS and grid == 0:
            cost += min(count * area, nodes) * OPEN_PIXEL_COST
        return cost

    cdef double roundings(self) noexcept:
        """A bound on a pixel's rounding error, in units of the floats' relative precision.

        Each addition to a node is off by a unit of the sum so far, at most. A mesh starts from 0,
        so its sums are half as large on average.
        """
        cdef const Layer *layer
        cdef Group *members
        cdef double total = 0, additions, magnitude
        cdef int grid, group
        for grid in range(self.top_grid + 1):
            if self.route == CELLS and 0 < grid < CELL_GRID:
                continue
            additions, magnitude = 0, self.groups.remote_peak
            for group in range(GROUPS):
                layer, members = &self.layers[group][grid], &self.groups.groups[group]
                if layer.method == CONVOLVED:
                    additions += self.groups.most_overlapping(group, TAPS // 2 << grid) / 2.0
                    additions += min(layer.outer.radius**2, self.node_count(grid))
                    additions += members.count - members.on_screen
                elif layer.method != NOTHING:
                    additions += self.groups.most_overlapping(group, layer.reach)
                if layer.method != NOTHING and group != REMOTE:
                    magnitude += (
                        peak(&members.crowding, self.radii[group][grid])
                        * scheme_of(self.route, grid).peak
                    )
            total += (additions + ROUNDINGS_PER_GRID) * min(magnitude, self.charges.term_bound)
        return total

    cdef double node_count(self, int grid) noexcept:
        return nodes_along(self.charges.width, grid) * nodes_along(self.charges.height, grid)


cdef Scheme read_scheme(scheme):
    terms = scheme.series + [0] * (TERMS - scheme.order)
    return Scheme(scheme.order, scheme.error, sum(terms), terms)


cdef inline Scheme *scheme_of(Route route, int grid) noexcept:
    if grid == 0:
        return &UNSOFTENED
    return &LINEAR if route == CELLS and grid == CELL_GRID else &QUINTIC


cdef Softening soften(const Scheme *scheme, double radius, int grid) noexcept:
    """At an infinite radius every term is 0."""
    cdef Softening softening
    cdef double scale = 1 / radius
    cdef int k
    softening.radius = radius / (1 << grid)
    for k in range(TERMS):
        softening.terms[k] = scheme.terms[k] * scale
        scale /= softening.radius * softening.radius
    return softening


cdef inline double table_area(const Layer *layer) noexcept:
    return 2 * layer.reach * layer.reach


cdef inline double clipped(double side, double length) noexcept:
    """How much of a stamp's side lies within a grid's length, on average over its places."""
    return length if side > 2 * length else side - side * side / (4 * length)

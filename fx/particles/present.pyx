"""Reading and changing the particles as they are at the time that `step` has reached."""

import numpy as np

from libc.stdint cimport UINT32_MAX, int32_t, uint32_t
from libc.string cimport memcpy

from fx.particles.flight cimport fly_block, show_any
from fx.particles.hits cimport HitList
from fx.particles.physics cimport FIXED, FLOAT32, FLOAT64, RANGE, X, Y, Laws, number
from fx.particles.pool cimport BLOCK, Block, Columns, block_length, blocks_in, columns_of


cdef Pool present(Simulation simulation):
    """A plain pool with positions and heat as of now. Read it at once, and do not change it."""
    simulation.settle()
    cdef Pool pool = simulation.pool.plain()
    if not simulation.now.phase:
        return pool
    cdef Pool shown = pool.blank(pool.used + simulation.nursery.used, pool.code)
    cdef const Laws *laws = simulation.site.laws
    cdef Block block
    cdef Columns source, scratch = columns_of(&block)
    cdef Py_ssize_t nth, start, count
    for nth in range(blocks_in(pool.used)):
        start = nth * BLOCK
        source, count = pool.columns_from(start), block_length(start, pool.used)
        show_any(laws, &source, count, &scratch)
        source.x, source.y, source.heat = scratch.x, scratch.y, scratch.heat
        shown.write(source, count)
    shown.live = pool.live
    show_newborn(simulation, shown)
    return shown


cdef int show_newborn(Simulation simulation, Pool shown) except -1:
    """Append them, as of now, to a pool that has the room."""
    cdef Pool nursery = simulation.nursery
    cdef double phase = simulation.now.phase
    cdef Block block
    cdef Columns source, scratch = columns_of(&block)
    cdef Py_ssize_t i, nth, start, count
    for nth in range(blocks_in(nursery.used)):
        start = nth * BLOCK
        source, count = nursery.columns_from(start), block_length(start, nursery.used)
        memcpy(block.x, source.x, count * sizeof(double))
        memcpy(block.y, source.y, count * sizeof(double))
        memcpy(block.vx, source.vx, count * sizeof(double))
        memcpy(block.vy, source.vy, count * sizeof(double))
        for i in range(count):
            block.heat[i] = <uint32_t>min(
                source.heat[i] + (1 - phase) * source.cooling[i], <double>UINT32_MAX
            )
        source.x, source.y, source.vx, source.vy = scratch.x, scratch.y, scratch.vx, scratch.vy
        source.heat = scratch.heat
        fly_block(simulation.site.laws, &source, count, phase, NULL)
        shown.append(source, count, FLOAT64)
    return 0


def positions(Simulation simulation not None):
    cdef Pool shown = present(simulation)
    cdef const Laws *laws = simulation.site.laws
    return pairs(shown, shown.columns.x, shown.columns.y, laws.pixel, laws.origin)


def velocities(Simulation simulation not None):
    simulation.settle()
    cdef Pool pool = reborn(simulation, NULL) if simulation.now.phase else simulation.pool.plain()
    cdef double scale = simulation.site.tick_rate / simulation.site.laws.speed_unit
    cdef double[2] zero = [0, 0]
    return pairs(pool, pool.columns.vx, pool.columns.vy, scale, zero)


def ages(Simulation simulation not None):
    cdef Pool shown = present(simulation)
    coolings = shown.cooling[: shown.used]
    alive = coolings != 0
    ages = ~shown.heat[: shown.used][alive] / 2.0**32
    ages[coolings[alive] == 1] = 0  # These never die.
    return ages


def kill(Simulation simulation not None, mask):
    """`mask` has a bool for each live particle."""
    cdef Pool pool, plain
    simulation.settle()
    for pool in simulation.pool, simulation.nursery:
        plain = pool.plain()
        slots = np.flatnonzero(plain.cooling[: plain.used])
        doomed, mask = slots[mask[: len(slots)]], mask[len(slots) :]
        plain.heat[doomed] = plain.cooling[doomed] = 0
        plain.live -= len(doomed)
        pool.restore(plain)
    simulation.pool.bury(0, simulation.kernel)
    simulation.nursery.bury(0, None)
    simulation.tidy()


def clear(Simulation simulation not None):
    simulation.settle()
    simulation.pool.clear()
    simulation.pool.bury(0, simulation.kernel)
    simulation.nursery.bury(simulation.nursery.live, None)
    simulation.tidy()


def set_positions(Simulation simulation not None, const double[:, :] places not None):
    """There must be a row for each live particle."""
    cdef double centre[2]
    cdef int axis
    if not places.shape[0]:
        return
    given = np.asarray(places)
    low = [given[:, axis].min() for axis in range(2)]
    high = [given[:, axis].max() for axis in range(2)]
    if max(high[X] - low[X], high[Y] - low[Y]) > 2 * RANGE - 1:
        raise ValueError(f"positions must lie within {RANGE:,} px of their middle")
    for axis in range(2):
        # The range moves only as far as it must to hold them all.
        centre[axis] = min(
            max(simulation.site.newest[axis], high[axis] - RANGE + 0.5), low[axis] + RANGE - 0.5
        )
    cdef Pool pool = editable(simulation), plain = pool.plain()
    cdef double unit = simulation.site.laws.unit
    slots = np.flatnonzero(plain.cooling[: plain.used])
    cdef const double *origin = simulation.physics.laws.origin
    before = [origin[X], origin[Y]]
    simulation.site.newest = centre
    simulation.define(simulation.rules, simulation.origin_near(centre[X], centre[Y]))
    origin = simulation.physics.laws.origin
    for axis, column in enumerate((plain.x, plain.y)):
        values = (given[:, axis] - origin[axis]) * unit
        if simulation.pool.format == FIXED:
            np.floor(values, out=values)
        assign(plain, column, slots, values, (before[axis] - origin[axis]) * unit)
    pool.restore(plain)


def set_velocities(Simulation simulation not None, const double[:, :] speeds not None):
    """There must be a row for each live particle."""
    cdef const Laws *laws = simulation.site.laws
    cdef double scale = laws.speed_unit / simulation.site.tick_rate
    given = np.asarray(speeds)
    if given.size and max(given.max(), -given.min()) * scale > laws.max_speed:
        raise ValueError(f"velocities must be at most {laws.max_speed / scale:,.0f} px/s")
    cdef Pool pool = editable(simulation), plain = pool.plain()
    slots = np.flatnonzero(plain.cooling[: plain.used])
    for axis, column in enumerate((plain.vx, plain.vy)):
        values = given[:, axis] * scale
        if plain.format == FIXED:
            np.rint(values, out=values)
        assign(plain, column, slots, values, 0)
    pool.restore(plain)


cdef assign(Pool plain, column, slots, values, double shift):
    """A stuck particle whose value changes, other than by `shift`, comes loose."""
    if plain.stuck is not None:
        plain.stuck[slots] &= column[slots] + np.float64(shift) == values
    column[slice(plain.used) if len(slots) == plain.used else slots] = values


cdef Pool editable(Simulation simulation):
    """The one pool that holds every particle as of now.

    Between ticks they are all born again, so that the rest of the tick starts from what is set.
    """
    simulation.settle()
    if not simulation.now.phase:
        return simulation.pool
    simulation.nursery = reborn(simulation, &simulation.hits.early)
    simulation.pool.clear()
    return simulation.nursery


cdef Pool reborn(Simulation simulation, HitList *hits):
    """A nursery of every live particle, as if born now with the position and velocity it has."""
    cdef Pool pool = simulation.pool.plain(), nursery = simulation.nursery
    cdef Pool young = nursery.blank(pool.used + nursery.used, "d")
    cdef double phase = simulation.now.phase
    cdef Py_ssize_t i, nth, start, count
    cdef Block block
    cdef Columns source, scratch = columns_of(&block)
    young.dynamic, young.capacity = True, nursery.capacity
    for nth in range(blocks_in(pool.used)):
        start = nth * BLOCK
        source, count = pool.columns_from(start), block_length(start, pool.used)
        if pool.format == FIXED:
            widen(<int32_t *>source.x, &source, count, &block)
        elif pool.format == FLOAT32:
            widen(<float *>source.x, &source, count, &block)
        else:
            widen(<double *>source.x, &source, count, &block)
        source.x, source.y, source.vx, source.vy = scratch.x, scratch.y, scratch.vx, scratch.vy
        source.heat = scratch.heat
        young.append(source, count, FLOAT64)
    young.append(nursery.columns, nursery.used, FLOAT64)
    young.compact(None)
    for nth in range(blocks_in(young.used)):
        start = nth * BLOCK
        source, count = young.columns_from(start), block_length(start, young.used)
        fly_block(simulation.site.laws, &source, count, phase, hits)
    simulation.accelerate(young, phase)
    for i in range(young.used):
        young.columns.born[i] = phase
    return young


cdef inline void widen(
    const number *x, const Columns *source, Py_ssize_t count, Block *block
) noexcept:
    """As newborn from the start of this tick."""
    cdef Py_ssize_t i
    for i in range(count):
        block.x[i], block.y[i] = x[i], (<number *>source.y)[i]
        block.vx[i], block.vy[i] = (<number *>source.vx)[i], (<number *>source.vy)[i]
        block.heat[i] = source.heat[i] - source.cooling[i]


cdef pairs(Pool pool, const void *xs, const void *ys, double scale, const double *offset):
    """An (n, 2) array from two of the live particles' columns."""
    # One row more, because the dead are written too and then written over.
    cdef double[:, ::1] rows = np.empty((pool.used + 1, 2))
    cdef Py_ssize_t count
    if pool.format == FIXED:
        count = fill_pairs(rows, pool, <const int32_t *>xs, <const int32_t *>ys, scale, offset)
    elif pool.format == FLOAT32:
        count = fill_pairs(rows, pool, <const float *>xs, <const float *>ys, scale, offset)
    else:
        count = fill_pairs(rows, pool, <const double *>xs, <const double *>ys, scale, offset)
    return rows.base[:count]


cdef inline Py_ssize_t fill_pairs(
    double[:, ::1] rows, Pool pool, const number *xs, const number *ys, double scale,
    const double *offset,
) noexcept:
    cdef const uint32_t *coolings = pool.columns.cooling
    cdef double offset_x = offset[X], offset_y = offset[Y]
    cdef Py_ssize_t i, count = 0
    for i in range(pool.used):
        rows[count, X], rows[count, Y] = xs[i] * scale + offset_x, ys[i] * scale + offset_y
        count += coolings[i] != 0
    return count

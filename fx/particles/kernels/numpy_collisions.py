"""Particles against the walls and the tiles, in numpy.

Few need this on any tick, so it works in float64 for every number format. Arrays are (2, n): a row
for x and a row for y.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fx.particles.engine.events import Events
from fx.particles.physics import MAX_BOUNCES, RESTITUTION_BITS, Physics

Array = NDArray[Any]
X, Y = 0, 1


class Surfaces:
    def __init__(self, physics: Physics, events: Events) -> None:
        self.physics, self.events = physics, events
        self.low = np.array([[physics.left], [physics.top]], float)
        self.high = np.array([[physics.right], [physics.bottom]], float)
        self.slack_low, self.slack_high = self.low - physics.slack, self.high + physics.slack
        self.corner = np.array(physics.tile_corner, float)[:, None]
        self.rest_speeds, self.slow_speeds = map(
            np.array, (physics.rest_speeds, physics.slow_speeds)
        )

    def collide(self, start: Array, end: Array, velocity: Array) -> Array:
        """Bounce `end` and `velocity` off whatever the moves cross. Return which rest."""
        within = (start >= self.slack_low) & (start <= self.slack_high)
        inside = within[X] & within[Y]
        if self.physics.traces:
            return self.trace(start, end, velocity, inside)
        forward = (end >= self.high) & inside
        # Both axes at once: with so few particles, a call to numpy costs more than its work.
        axes, hit = (forward | (end < self.low) & inside).nonzero()
        resting = np.zeros(len(inside), bool)
        if not len(hit):
            return resting
        others, onward, last = 1 - axes, forward[axes, hit], end[axes, hit]
        low, high, first_along = self.low.take(axes), self.high.take(axes), start[others, hit]
        edge = np.where(onward, high, low)
        along = (end[others, hit] - first_along) * share_until(edge, start[axes, hit], last)
        along = clamped(first_along + along, self.low.take(others), self.high.take(others))
        self.events.add_hits(axes, onward, edge, along)
        place, velocity[axes, hit], rests = self.bounce(
            axes, last, velocity[axes, hit], edge, onward
        )
        end[axes, hit] = clamped(place, low, high - self.physics.inset)
        resting[hit[rests]] = True
        return resting

    def bounce(
        self, axes: Array, end: Array, velocity: Array, edge: Array, forward: Array
    ) -> tuple[Array, Array, Array]:
        """Mirror moves that passed `edge`, and damp them. Also return which particles rest."""
        physics, depth, speed = self.physics, np.abs(end - edge), np.abs(velocity)
        rebound, leaving = self.damped(depth), np.minimum(self.damped(speed), physics.max_speed)
        side = 2 * axes + forward
        if (slow := speed < self.slow_speeds.take(side)).any():
            step = speed // (1 << physics.fine_bits) if physics.fixed else speed
            np.minimum(rebound, np.maximum(step - depth, 0), out=rebound, where=slow)
        place = edge + np.where(forward, -np.maximum(rebound, physics.inset), rebound)
        rests = leaving < self.rest_speeds.take(side)
        return place, np.where(forward, -leaving, leaving), rests

    def damped(self, values: Array) -> Array:
        if self.physics.fixed:
            return np.asarray(
                np.floor(values * (self.physics.restitution / (1 << RESTITUTION_BITS)))
            )
        return values * self.physics.restitution

    def tile_of(self, places: Array) -> Array:
        return np.asarray(np.floor((places - self.corner) / self.physics.tile_size))

    def is_solid(self, tile: Array) -> Array:
        if self.physics.tiles is None:
            return np.zeros(tile.shape[1], bool)
        solid = self.physics.tiles.solid
        rows, columns = solid.shape
        on_level = (tile[X] >= 0) & (tile[X] < columns) & (tile[Y] >= 0) & (tile[Y] < rows)
        flat = ((tile[Y] * columns + tile[X]) * on_level).astype(np.intp)
        return np.asarray(solid.take(flat) & on_level)

    def may_meet_tile(self, start: Array, end: Array) -> Array:
        first, last = self.tile_of(start), self.tile_of(end)
        crossed = np.abs(last - first).sum(axis=0)
        return np.asarray((crossed > 1) | self.is_solid(first) | self.is_solid(last))

    def trace(self, start: Array, end: Array, velocity: Array, inside: Array) -> Array:
        """Follow moves from tile to tile, so that none is jumped over at any speed."""
        size, inset = self.physics.tile_size, self.physics.inset
        wall_low, wall_high = (
            np.where(inside, self.low, -np.inf),
            np.where(inside, self.high, np.inf),
        )
        at = clamped(start, wall_low, wall_high - inset)
        tile = self.tile_of(at)
        # A point on the top or left edge of a solid tile is in a free tile that it touches, if any.
        on_edge = at == self.corner + tile * size
        for way in ([[0], [1]], [[1], [0]], [[1], [1]]) if on_edge.any() else ():
            touched = tile - on_edge * way
            tile = np.where(self.is_solid(tile) & ~self.is_solid(touched), touched, tile)
        bounces, resting = np.zeros(len(inside), int), np.zeros(len(inside), bool)
        going = np.arange(len(inside))
        while len(going):
            here, goal, now = at[:, going], end[:, going], tile[:, going]
            low = np.maximum(self.corner + now * size, wall_low[:, going])
            high = np.minimum(self.corner + (now + 1) * size, wall_high[:, going])
            forward = goal >= high
            edge = np.where(forward, high, low)
            shares = np.where(forward | (goal < low), share_until(edge, here, goal), np.inf)
            share = shares.min(axis=0)
            leaving = share < np.inf
            # True in the row of the axis along which each leaves its tile first.
            along = np.stack([shares[X] < shares[Y], shares[X] >= shares[Y]]) & leaving
            across = clamped(here + np.where(leaving, share, 0) * (goal - here), low, high)
            at[:, going] = here = np.where(along, edge, across)
            beyond = now + along * np.where(forward, 1, -1)
            wall = np.where(forward, wall_high[:, going], wall_low[:, going])
            blocked = (along & (edge == wall)).any(axis=0)
            blocked |= self.is_solid(beyond) & ~self.is_solid(now)
            tile[:, going] = np.where(blocked, now, beyond)
            axes, which = (along & blocked).nonzero()
            hit, onward, met = going[which], forward[axes, which], edge[axes, which]
            beside = np.minimum(here[1 - axes, which], high[1 - axes, which] - inset)
            self.events.add_hits(axes, onward, met, beside)
            end[axes, hit], velocity[axes, hit], resting[hit] = self.bounce(
                axes, end[axes, hit], velocity[axes, hit], met, onward
            )
            bounces[going] += blocked
            spent = resting[going] | (bounces[going] == MAX_BOUNCES)
            end[:, going[spent]] = (
                np.floor(here[:, spent]) if self.physics.fixed else here[:, spent]
            )
            going = going[leaving & ~spent]
        high = np.minimum(self.corner + (tile + 1) * size, wall_high)
        np.minimum(end, high - inset, out=end, where=bounces > 0)
        return resting


def clamped(values: Array, low: Array | float, high: Array | float) -> Array:
    return np.asarray(np.minimum(np.maximum(values, low), high))


def share_until(edge: Array, start: Array, end: Array) -> Array:
    length = end - start
    return np.asarray(np.divide(edge - start, length, np.zeros(length.shape), where=length != 0))

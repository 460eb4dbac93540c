"""Particles against the walls and the tiles, in numpy.

Few need this on any tick, so it works in float64 for every number format. Arrays are (2, n): a row
for x and a row for y.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fx.particles.hits import Hits
from fx.particles.physics import MAX_BOUNCES, RESTITUTION_BITS, TILE, Physics

Array = NDArray[Any]
X, Y = AXES = 0, 1


class Surfaces:
    def __init__(self, physics: Physics, hits: Hits) -> None:
        self.physics, self.hits = physics, hits
        self.low = np.array([[physics.left], [physics.top]], float)
        self.high = np.array([[physics.right], [physics.bottom]], float)
        self.slack_low, self.slack_high = self.low - physics.slack, self.high + physics.slack
        self.corner = np.array(physics.tile_corner, float)[:, None]

    def collide(self, start: Array, end: Array, velocity: Array) -> Array:
        """Bounce `end` and `velocity` off whatever the moves cross. Return which landed."""
        within = (start >= self.slack_low) & (start <= self.slack_high)
        inside = within[X] & within[Y]
        if self.physics.tiles:
            return self.trace(start, end, velocity, inside)
        forward = (end >= self.high) & inside
        crossed, unbounced = forward | (end < self.low) & inside, end.copy()
        for axis in AXES:
            if len(hit := crossed[axis].nonzero()[0]):
                low, high = self.low.item(axis), self.high.item(axis)
                onward = forward[axis].take(hit)
                edge = np.where(onward, high, low)
                self.hits.extend(axis, start.take(hit, 1), unbounced.take(hit, 1))
                place, velocity[axis][hit] = self.reflect(
                    end[axis].take(hit), velocity[axis].take(hit), edge, onward
                )
                end[axis][hit] = clamped(place, low, high - self.physics.inset)
        return np.asarray(forward[Y])

    def reflect(
        self, end: Array, velocity: Array, edge: Array, forward: Array
    ) -> tuple[Array, Array]:
        overshoot = self.damped(np.abs(end - edge))
        speed = np.minimum(self.damped(np.abs(velocity)), self.physics.max_speed)
        rebound = np.where(forward, -np.maximum(overshoot, self.physics.inset), overshoot)
        return edge + rebound, np.where(forward, -speed, speed)

    def damped(self, values: Array) -> Array:
        if self.physics.fixed:
            return values.astype(np.int64) * int(self.physics.restitution) >> RESTITUTION_BITS
        return values * self.physics.restitution

    def tile_of(self, places: Array) -> Array:
        return np.asarray(np.floor((places - self.corner) / self.physics.tile_size))

    def is_solid(self, tile: Array) -> Array:
        assert self.physics.tiles
        solid = self.physics.tiles.solid
        rows, columns = solid.shape
        on_level = (tile[X] >= 0) & (tile[X] < columns) & (tile[Y] >= 0) & (tile[Y] < rows)
        flat = ((tile[Y] * columns + tile[X]) * on_level).astype(np.intp)
        return np.asarray(solid.take(flat) & on_level)

    def may_meet_tile(self, start: Array, end: Array) -> Array:
        tile = self.tile_of(end)
        crossed = np.abs(tile - self.tile_of(start))
        return np.asarray((crossed[X] + crossed[Y] > 1) | self.is_solid(tile))

    def trace(self, start: Array, end: Array, velocity: Array, inside: Array) -> Array:
        """Follow moves from tile to tile, so that none is jumped over at any speed."""
        size, inset = self.physics.tile_size, self.physics.inset
        wall_low, wall_high = (
            np.where(inside, self.low, -np.inf),
            np.where(inside, self.high, np.inf),
        )
        at = clamped(start, wall_low, wall_high - inset)
        tile = self.tile_of(at)
        for axis in Y, X:  # A particle exactly on the top or left face of a solid is outside it.
            on_face = (at[axis] == self.corner[axis] + tile[axis] * size) & self.is_solid(tile)
            tile[axis] -= on_face & ~self.is_solid(tile - np.eye(2)[:, [axis]])
        bounces, landed = np.zeros(len(inside), int), np.zeros(len(inside), bool)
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
            self.hits.extend(TILE, here[:, blocked], here[:, blocked])
            axes, which = (along & blocked).nonzero()
            hit = axes, going[which]
            end[hit], velocity[hit] = self.reflect(
                end[hit], velocity[hit], edge[axes, which], forward[axes, which]
            )
            landed[going] |= blocked & along[Y] & forward[Y]
            bounces[going] += blocked
            spent = bounces[going] == MAX_BOUNCES
            end[:, going[spent]] = (
                np.floor(here[:, spent]) if self.physics.fixed else here[:, spent]
            )
            going = going[leaving & ~spent]
        high = np.minimum(self.corner + (tile + 1) * size, wall_high)
        np.minimum(end, high - inset, out=end, where=bounces > 0)
        return landed


def clamped(values: Array, low: Array | float, high: Array | float) -> Array:
    return np.asarray(np.minimum(np.maximum(values, low), high))


def share_until(edge: Array, start: Array, end: Array) -> Array:
    length = end - start
    return np.asarray(np.divide(edge - start, length, np.zeros(length.shape), where=length != 0))

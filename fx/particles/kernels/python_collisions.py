"""One particle against the walls and the tiles, in pure Python."""

from math import floor, inf
from typing import Any

from fx.particles.hits import Hits
from fx.particles.physics import MAX_BOUNCES, RESTITUTION_BITS, TILE, Physics

#: A value for x and one for y. Integers in fixed point.
Pair = list[Any]
X, Y = AXES = 0, 1


class Surfaces:
    def __init__(self, physics: Physics, hits: Hits) -> None:
        self.physics, self.hits = physics, hits
        self.walls = (physics.left, physics.right), (physics.top, physics.bottom)
        if physics.tiles:
            self.solid = physics.tiles.solid.data
            self.rows, self.columns = physics.tiles.solid.shape

    def collide(self, start: Pair, end: Pair, velocity: Pair) -> bool:
        """Bounce `end` and `velocity` off whatever the move crosses. Return whether it landed."""
        (left, right), (top, bottom), slack = *self.walls, self.physics.slack
        inside = left - slack <= start[X] <= right + slack
        inside = inside and top - slack <= start[Y] <= bottom + slack
        if self.physics.tiles:
            return self.trace(start, end, velocity, self.walls if inside else ((-inf, inf),) * 2)
        return inside and self.bounce_off_walls(start, end, velocity)

    def bounce_off_walls(self, start: Pair, end: Pair, velocity: Pair) -> bool:
        unbounced = end[:]
        for axis, (low, high) in enumerate(self.walls):
            if low <= end[axis] < high:
                continue
            forward = end[axis] >= high
            self.hits.add(axis, start, unbounced)
            self.reflect(end, velocity, axis, high if forward else low, forward)
            end[axis] = clamped(end[axis], low, high - self.physics.inset)
        return bool(unbounced[Y] >= self.physics.bottom)

    def reflect(self, end: Pair, velocity: Pair, axis: int, edge: float, forward: bool) -> None:
        overshoot = self.damped(abs(end[axis] - edge))
        speed = min(self.damped(abs(velocity[axis])), self.physics.max_speed)
        end[axis] = edge - max(overshoot, self.physics.inset) if forward else edge + overshoot
        velocity[axis] = -speed if forward else speed

    def damped(self, value: float) -> float:
        product = value * self.physics.restitution
        return int(product) >> RESTITUTION_BITS if self.physics.fixed else product

    def is_solid(self, column: int, row: int) -> bool:
        return 0 <= column < self.columns and 0 <= row < self.rows and bool(self.solid[row, column])

    def may_meet_tile(self, from_x: float, from_y: float, x: float, y: float) -> bool:
        (left, top), size = self.physics.tile_corner, self.physics.tile_size
        column, row = floor((x - left) / size), floor((y - top) / size)
        crossed = abs(column - (from_x - left) // size) + abs(row - (from_y - top) // size)
        return crossed > 1 or self.is_solid(column, row)

    def trace(self, start: Pair, end: Pair, velocity: Pair, walls: Any) -> bool:
        """Follow a move from tile to tile, so that none is jumped over at any speed."""
        corner, size, inset = self.physics.tile_corner, self.physics.tile_size, self.physics.inset
        at = [clamped(start[axis], walls[axis][0], walls[axis][1] - inset) for axis in AXES]
        tile = [floor((at[axis] - corner[axis]) / size) for axis in AXES]
        for axis in Y, X:  # A particle exactly on the top or left face of a solid is outside it.
            on_face = at[axis] == corner[axis] + tile[axis] * size and self.is_solid(*tile)
            tile[axis] -= on_face and not self.is_solid(*neighbour(tile, axis, -1))
        bounces, landed = 0, False
        while True:
            sides = [corner[axis] + tile[axis] * size for axis in AXES]
            low = [max(sides[axis], walls[axis][0]) for axis in AXES]
            high = [min(sides[axis] + size, walls[axis][1]) for axis in AXES]
            edges = [high[axis] if end[axis] >= high[axis] else low[axis] for axis in AXES]
            shares = [
                inf if low[a] <= end[a] < high[a] else share_until(edges[a], at[a], end[a])
                for a in AXES
            ]
            axis, other = (X, Y) if shares[X] < shares[Y] else (Y, X)
            if shares[axis] == inf:
                break
            across = at[other] + shares[axis] * (end[other] - at[other])
            at[axis], at[other] = edges[axis], clamped(across, low[other], high[other])
            forward = end[axis] >= high[axis]
            beyond = neighbour(tile, axis, 1 if forward else -1)
            at_wall = at[axis] == walls[axis][forward]
            if not at_wall and (not self.is_solid(*beyond) or self.is_solid(*tile)):
                tile = beyond
                continue
            self.hits.add(TILE, at, at)
            self.reflect(end, velocity, axis, at[axis], forward)
            bounces, landed = bounces + 1, landed or (forward and axis == Y)
            if bounces == MAX_BOUNCES:
                end[:] = map(floor, at) if self.physics.fixed else at
                break
        if bounces:
            end[:] = [min(end[axis], high[axis] - inset) for axis in AXES]
        return landed


def neighbour(tile: Pair, axis: int, way: int) -> Pair:
    return [tile[X] + way, tile[Y]] if axis == X else [tile[X], tile[Y] + way]


def clamped(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)


def share_until(edge: float, start: float, end: float) -> float:
    return (edge - start) / (end - start) if end != start else 0

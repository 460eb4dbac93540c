"""One particle against the walls and the tiles, in pure Python."""

from math import floor, inf
from typing import Any

from fx.particles.engine.events import Events
from fx.particles.physics import MAX_BOUNCES, RESTITUTION_BITS, Physics

#: A value for x and one for y. Integers in fixed point.
Pair = list[Any]
X, Y = AXES = 0, 1


class Surfaces:
    def __init__(self, physics: Physics, events: Events) -> None:
        self.physics, self.events = physics, events
        self.walls = (physics.left, physics.right), (physics.top, physics.bottom)
        self.rows = self.columns = 0
        if physics.tiles:
            self.solid = physics.tiles.solid.data
            self.rows, self.columns = physics.tiles.solid.shape

    def collide(self, start: Pair, end: Pair, velocity: Pair) -> bool:
        """Bounce `end` and `velocity` off whatever the move crosses. Return whether it rests."""
        (left, right), (top, bottom), slack = *self.walls, self.physics.slack
        inside = left - slack <= start[X] <= right + slack
        inside = inside and top - slack <= start[Y] <= bottom + slack
        if self.physics.traces:
            return self.trace(start, end, velocity, self.walls if inside else ((-inf, inf),) * 2)
        return inside and self.bounce_off_walls(start, end, velocity)

    def bounce_off_walls(self, start: Pair, end: Pair, velocity: Pair) -> bool:
        unbounced, resting = end[:], False
        for axis, (low, high) in enumerate(self.walls):
            if low <= end[axis] < high:
                continue
            forward, other = end[axis] >= high, 1 - axis
            edge = high if forward else low
            share = share_until(edge, start[axis], end[axis])
            along = start[other] + (unbounced[other] - start[other]) * share
            self.events.add_hit(axis, forward, edge, clamped(along, *self.walls[other]))
            resting |= self.bounce(end, velocity, axis, edge, forward)
            end[axis] = clamped(end[axis], low, high - self.physics.inset)
        return resting

    def bounce(self, end: Pair, velocity: Pair, axis: int, edge: float, forward: bool) -> bool:
        """Mirror a move that passed `edge`, and damp it. Return whether the particle rests."""
        physics, depth, speed = self.physics, abs(end[axis] - edge), abs(velocity[axis])
        rebound, leaving = self.damped(depth), min(self.damped(speed), physics.max_speed)
        if speed < physics.slow_speeds[axis][forward]:
            step = speed >> physics.fine_bits if physics.fixed else speed
            rebound = min(rebound, step - depth)
        end[axis] = edge - max(rebound, physics.inset) if forward else edge + max(rebound, 0)
        velocity[axis] = -leaving if forward else leaving
        return bool(leaving < physics.rest_speeds[axis][forward])

    def damped(self, value: float) -> float:
        product = value * self.physics.restitution
        return floor(product / (1 << RESTITUTION_BITS)) if self.physics.fixed else product

    def is_solid(self, column: int, row: int) -> bool:
        return 0 <= column < self.columns and 0 <= row < self.rows and bool(self.solid[row, column])

    def may_meet_tile(self, from_x: float, from_y: float, x: float, y: float) -> bool:
        (left, top), size = self.physics.tile_corner, self.physics.tile_size
        column, row = floor((x - left) / size), floor((y - top) / size)
        start = floor((from_x - left) / size), floor((from_y - top) / size)
        crossed = abs(column - start[X]) + abs(row - start[Y])
        return crossed > 1 or self.is_solid(column, row) or self.is_solid(*start)

    def trace(self, start: Pair, end: Pair, velocity: Pair, walls: Any) -> bool:
        """Follow a move from tile to tile, so that none is jumped over at any speed."""
        corner, size, inset = self.physics.tile_corner, self.physics.tile_size, self.physics.inset
        at = [clamped(start[axis], walls[axis][0], walls[axis][1] - inset) for axis in AXES]
        tile = [floor((at[axis] - corner[axis]) / size) for axis in AXES]
        # A point on the top or left edge of a solid tile is in a free tile that it touches, if any.
        on_left, on_top = (at[axis] == corner[axis] + tile[axis] * size for axis in AXES)
        touched = ([tile[X] - left, tile[Y] - up] for left in (0, on_left) for up in (0, on_top))
        tile = next((each for each in touched if not self.is_solid(*each)), tile)
        bounces, resting = 0, False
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
            self.events.add_hit(axis, forward, at[axis], min(at[other], high[other] - inset))
            bounces, resting = bounces + 1, self.bounce(end, velocity, axis, at[axis], forward)
            if resting or bounces == MAX_BOUNCES:
                end[:] = map(floor, at) if self.physics.fixed else at
                break
        if bounces:
            end[:] = [min(end[axis], high[axis] - inset) for axis in AXES]
        return resting


def neighbour(tile: Pair, axis: int, way: int) -> Pair:
    return [tile[X] + way, tile[Y]] if axis == X else [tile[X], tile[Y] + way]


def clamped(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)


def share_until(edge: float, start: float, end: float) -> float:
    return (edge - start) / (end - start) if end != start else 0

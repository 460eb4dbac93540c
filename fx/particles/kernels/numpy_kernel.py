"""Particles in numpy, in chunks that keep the temporaries small and in cache."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fx.core.canvas import Canvas
from fx.particles.kernel import Kernel
from fx.particles.physics import DRAG_BITS, POSITION_BITS, RESTITUTION_BITS, Forces

CHUNK = 32_768
#: From this size up, one slice per square is quicker than one index per pixel.
SLICED_SIZE = 10

Array = NDArray[Any]


class ParticleKernel(Kernel):
    """The numpy kernel. To race an idea of your own, subclass it and replace `tick` or `draw`."""

    def chunks(self, length: int = CHUNK) -> Iterator[tuple[Array, Array]]:
        """Views of the used slots: rows of (x, y, vx, vy), and rows of (heat, cooling)."""
        for start in range(0, self.pool.used, length):
            part = slice(start, min(start + length, self.pool.used))
            yield self.pool.motion[:, part], self.pool.life[:, part]

    def tick(self, forces: Forces) -> int:
        physics, deaths = self.physics, 0
        left, right = max(physics.left, -physics.range), min(physics.right, physics.range)
        top, bottom = max(physics.top, -physics.range), min(physics.bottom, physics.range)
        for motion, life in self.chunks():
            x, y, vx, vy = motion
            heat, cooling = life
            if forces[0]:
                vx += forces[0]
            vy += forces[1]
            if physics.drag and physics.fixed:
                motion[2:] -= motion[2:] * np.int64(physics.drag) + forces[2] >> DRAG_BITS
            elif physics.drag:
                motion[2:] -= motion[2:] * physics.drag
            motion[:2] += motion[2:]
            heat -= cooling
            events = (x < left) | (x >= right) | (y < top) | (y >= bottom) | (heat == 0)
            if len(indices := events.nonzero()[0]):
                deaths += self.resolve(motion, life, indices)
        return deaths

    def resolve(self, motion: Array, life: Array, indices: Array) -> int:
        """Bounce or bury these few, and keep those already dead from drifting."""
        physics = self.physics
        few = motion.take(indices, axis=1)
        heat, cooling = life.take(indices, axis=1)
        landed = few[1] >= physics.bottom
        self.bounce(few[0], few[2], physics.left, physics.right)
        self.bounce(few[1], few[3], physics.top, physics.bottom)
        dead = (heat == 0) | (landed & (-few[3] < physics.rest_speed))
        dead |= (np.abs(few[:2]) > physics.range).any(axis=0)
        motion[:, indices] = few * ~dead
        life[:, indices[dead]] = 0
        return int(np.count_nonzero(cooling[dead]))

    def bounce(self, place: Array, velocity: Array, low: float, high: float) -> None:
        hit = ((place < low) | (place >= high)).nonzero()[0]
        if len(hit):
            under = place[hit] < low
            wide = np.int64 if self.physics.fixed else place.dtype
            wall, away = (
                np.where(under, low, high).astype(wide),
                np.where(under, 1, -1).astype(wide),
            )
            rebound = wall + away * self.damp(np.abs(place[hit] - wall))
            place[hit] = np.minimum(np.maximum(rebound, low), high - self.physics.inset)
            speed = np.minimum(self.damp(np.abs(velocity[hit])), self.physics.max_speed)
            velocity[hit] = away * speed

    def damp(self, values: Array) -> Array:
        if self.physics.fixed:
            return values * np.int64(self.physics.restitution) >> RESTITUTION_BITS
        return values * self.physics.restitution

    def compact(self) -> int:
        kept = 0
        for motion, life in self.chunks():
            alive = life[1].nonzero()[0]
            self.pool.motion[:, kept : kept + len(alive)] = motion.take(alive, axis=1)
            self.pool.life[:, kept : kept + len(alive)] = life.take(alive, axis=1)
            kept += len(alive)
        return kept

    def draw(self, canvas: Canvas, left: int, top: int) -> None:
        pixels: Array = np.asarray(canvas)
        colors: Array = np.frombuffer(canvas.colors, np.uint32)
        if pixels.ndim == 3 or self.style.additive:
            pixels = (pixels[..., None] if pixels.ndim == 2 else pixels).view(np.uint8)
            colors = colors[:, None].view(np.uint8)[:, : pixels.shape[2]]
        height, width = pixels.shape[:2]
        size = self.style.size
        for motion, (heat, _) in self.chunks(CHUNK // size**2 if size < SLICED_SIZE else CHUNK):
            xy = motion[:2]
            x, y = xy >> POSITION_BITS if self.physics.fixed else np.floor(xy).astype(np.int32)
            x -= left + size // 2
            y -= top + size // 2
            seen = (heat != 0) & (x > -size) & (x < width) & (y > -size) & (y < height)
            if not seen.all():
                x, y, heat = x[seen], y[seen], heat[seen]
            color = colors.take(heat >> 24, axis=0)
            if size >= SLICED_SIZE:
                self.draw_slices(pixels, x, y, color)
                continue
            if size > 1:
                dy, dx = np.divmod(np.arange(size**2, dtype=np.int32), size)
                x, y = (x[:, None] + dx).ravel(), (y[:, None] + dy).ravel()
                seen = (x >= 0) & (x < width) & (y >= 0) & (y < height)
                x, y, color = x[seen], y[seen], color.repeat(size**2, axis=0)[seen]
            self.draw_points(pixels, x, y, color)

    def draw_points(self, pixels: Array, x: Array, y: Array, color: Array) -> None:
        height, width = pixels.shape[:2]
        flat = (y * width + x).astype(np.intp)
        if self.style.additive:
            # `pixels[y, x] += color` would count a pixel once, so total by one of its hits.
            chosen_hit = np.empty(height * width, np.int32)
            chosen_hit[flat] = np.arange(len(flat))
            group = chosen_hit[flat].astype(np.intp)
            totals = [np.bincount(group, channel, len(flat))[group] for channel in color.T]
            color = np.minimum(np.stack(totals, axis=1) + pixels[y, x], 255)
        if pixels.flags.c_contiguous:
            pixels.reshape(height * width, *pixels.shape[2:])[flat] = color
        else:
            pixels[y, x] = color

    def draw_slices(self, pixels: Array, xs: Array, ys: Array, colors: Array) -> None:
        size = self.style.size
        for x, y, color in zip(xs.tolist(), ys.tolist(), colors, strict=True):
            square = pixels[max(y, 0) : y + size, max(x, 0) : x + size]
            if self.style.additive:
                square += np.minimum(~square, color)
            else:
                square[...] = color

"""Particles in pure Python, one at a time, on typed arrays."""

from array import array
from collections.abc import Callable, Iterator
from itertools import compress, count
from math import floor
from typing import Any

from fx.core.canvas import Canvas
from fx.particles.kernel import Kernel
from fx.particles.physics import DRAG_BITS, POSITION_BITS, RESTITUTION_BITS, Forces


class PythonKernel(Kernel):
    def columns(self) -> list[Any]:
        """x, y, vx, vy, heat and cooling, as memoryviews."""
        return [column.data[: self.pool.used] for column in (*self.pool.motion, *self.pool.life)]

    def tick(self, forces: Forces) -> int:
        gravity_x, gravity_y, dither = forces
        physics = self.physics
        drag: Any = physics.drag
        fixed, sideways = physics.fixed, bool(gravity_x or drag)
        left, right = max(physics.left, -physics.range), min(physics.right, physics.range)
        top, bottom = max(physics.top, -physics.range), min(physics.bottom, physics.range)
        xs, ys, vxs, vys, heats, coolings = columns = self.columns()
        deaths = 0
        for i, x, y, vx, vy, heat, cooling in zip(count(), *columns):
            if not cooling:
                continue
            vy += gravity_y
            if sideways:
                vx += gravity_x
                if fixed:
                    vx -= vx * drag + dither >> DRAG_BITS
                    vy -= vy * drag + dither >> DRAG_BITS
                else:
                    vx -= vx * drag
                    vy -= vy * drag
                vxs[i] = vx
            x += vx
            y += vy
            heat -= cooling
            if not (left <= x < right and top <= y < bottom):
                landed = y >= physics.bottom
                x, vxs[i] = self.bounce(x, vx, physics.left, physics.right)
                y, vy = self.bounce(y, vy, physics.top, physics.bottom)
                if (landed and -vy < physics.rest_speed) or max(abs(x), abs(y)) > physics.range:
                    heat = 0
            xs[i], ys[i], vys[i], heats[i] = x, y, vy, heat
            if not heat:
                coolings[i] = 0
                deaths += 1
        return deaths

    def bounce(self, place: float, velocity: float, low: float, high: float) -> tuple[float, float]:
        if low <= place < high:
            return place, velocity
        speed = min(self.damp(abs(velocity)), self.physics.max_speed)
        if place < low:
            place, velocity = low + self.damp(low - place), speed
        else:
            place, velocity = high - self.damp(place - high), -speed
        return min(max(place, low), high - self.physics.inset), velocity

    def damp(self, value: float) -> float:
        product = value * self.physics.restitution
        return int(product) >> RESTITUTION_BITS if self.physics.fixed else product

    def compact(self) -> int:
        columns = self.columns()
        alive = columns[-1].tolist()
        # Gathered before any is written, so that an interruption cannot mix particles up.
        survivors = [array(column.format, list(compress(column, alive))) for column in columns]
        for column, kept in zip(columns, survivors, strict=True):
            column[: len(kept)] = kept
        return len(survivors[0])

    def draw(self, canvas: Canvas, left: int, top: int) -> None:
        _, _, width, height = canvas.rect
        size = self.style.size
        pixels: Any = memoryview(canvas)
        colors = memoryview(canvas.colors).cast("I").tolist()
        xs, ys, _, _, heats, _ = self.columns()
        whole: Callable[[Any], int] = POSITION_BITS.__rrshift__ if self.physics.fixed else floor
        left, top = left + size // 2, top + size // 2
        particles = zip(map(whole, xs), map(whole, ys), heats, strict=True)
        if size == 1 and pixels.ndim == 2 and not self.style.additive:
            for x, y, heat in particles:
                x -= left
                y -= top
                if heat and 0 <= x < width and 0 <= y < height:
                    pixels[y, x] = colors[heat >> 24]
            return

        def hits() -> Iterator[tuple[int, int, int]]:
            for x, y, heat in particles:
                if heat:
                    columns = range(max(x - left, 0), min(x - left + size, width))
                    for row in range(max(y - top, 0), min(y - top + size, height)):
                        for column in columns:
                            yield row, column, colors[heat >> 24]

        if pixels.ndim == 3:
            channels = range(pixels.shape[2])
            for y, x, color in hits():
                for channel in channels:
                    value = color >> 8 * channel & 255
                    if self.style.additive:
                        value = min(value + pixels[y, x, channel], 255)
                    pixels[y, x, channel] = value
        elif self.style.additive:
            for y, x, color in hits():
                pixels[y, x] = add_saturating(pixels[y, x], color)
        else:
            for y, x, color in hits():
                pixels[y, x] = color


def add_saturating(first: int, second: int) -> int:
    """Add four bytes to four bytes, in two halves that leave each byte room for its carry."""
    even = (first & 0xFF00FF) + (second & 0xFF00FF)
    odd = (first >> 8 & 0xFF00FF) + (second >> 8 & 0xFF00FF)
    even |= (even >> 8 & 0x10001) * 255
    odd |= (odd >> 8 & 0x10001) * 255
    return even & 0xFF00FF | (odd & 0xFF00FF) << 8

"""Particles in pure Python, one at a time, on typed arrays."""

from array import array
from collections.abc import Callable, Iterator, Sequence
from itertools import compress, count
from math import floor
from typing import Any

from fx.core.blending import add_pixel, over_pixel
from fx.core.canvas import Canvas
from fx.particles.kernel import Kernel
from fx.particles.kernels.python_collisions import Surfaces
from fx.particles.physics import DRAG_BITS, INDEX_SHIFT, POSITION_BITS, Forces
from fx.particles.style import free_byte, layer_byte


class PythonKernel(Kernel):
    def columns(self) -> list[Any]:
        """x, y, vx, vy, heat and cooling, as memoryviews."""
        return [column.data[: self.pool.used] for column in (*self.pool.motion, *self.pool.life)]

    def tick(self, forces: Forces) -> int:
        gravity_x, gravity_y, drag_dither = forces
        physics, surfaces = self.physics, Surfaces(self.physics, self.events)
        drag: Any = physics.drag
        fixed, fine_bits, step_dither = physics.fixed, physics.fine_bits, physics.step_dither
        tiles, stuck = physics.tiles, None if self.pool.stuck is None else self.pool.stuck.data
        only_falling = not (gravity_x or drag or fine_bits or stuck)
        first_x, first_y, last_x, last_y = physics.range_box
        left, right = max(physics.left, first_x), min(physics.right, last_x)
        top, bottom = max(physics.top, first_y), min(physics.bottom, last_y)
        xs, ys, vxs, vys, heats, coolings = columns = self.columns()
        deaths = 0
        for i, from_x, from_y, vx, vy, heat, cooling in zip(count(), *columns):
            if not cooling:
                continue
            vy += gravity_y
            if only_falling:
                x, y = from_x + vx, from_y + vy
            else:
                vx += gravity_x
                if stuck and stuck[i]:
                    vx = vy = 0
                if fixed:
                    vx -= vx * drag + drag_dither >> DRAG_BITS
                    vy -= vy * drag + drag_dither >> DRAG_BITS
                    x = from_x + (vx + step_dither >> fine_bits)
                    y = from_y + (vy + step_dither >> fine_bits)
                else:
                    vx -= vx * drag
                    vy -= vy * drag
                    x, y = from_x + vx, from_y + vy
                vxs[i] = vx
            heat -= cooling
            if not (left <= x < right and top <= y < bottom) or (
                tiles and surfaces.may_meet_tile(from_x, from_y, x, y)
            ):
                end, velocity = [x, y], [vx, vy]
                resting = surfaces.collide([from_x, from_y], end, velocity)
                (x, y), (vxs[i], vy) = end, velocity
                if resting and physics.sticks and stuck:
                    vxs[i], vy, stuck[i] = 0, 0, True
                elif resting:
                    heat = 0
                if not (first_x <= x <= last_x and first_y <= y <= last_y):
                    heat = 0
            if heat:
                xs[i], ys[i], vys[i], heats[i] = x, y, vy, heat
            else:
                heats[i] = coolings[i] = 0
                deaths += 1
                self.events.add_death(x, y)
        return deaths

    def compact(self) -> int:
        columns = self.columns()
        alive = columns[-1].tolist()
        for column in columns:
            kept = array(column.format, list(compress(column, alive)))
            column[: len(kept)] = kept
        return len(kept)

    def draw(self, canvas: Canvas, left: int, top: int) -> None:
        _, _, width, height = canvas.rect
        size = self.style.size
        pixels: Any = memoryview(canvas)
        blend, layer = self.style.blend_on(canvas), layer_byte(canvas)
        colors = memoryview(self.style.colors_on(canvas)).cast("I").tolist()
        xs, ys, _, _, heats, _ = self.columns()
        whole: Callable[[Any], int] = POSITION_BITS.__rrshift__ if self.physics.fixed else floor
        left, top = left + size // 2, top + size // 2
        particles = zip(map(whole, xs), map(whole, ys), heats, strict=True)
        if size == 1 and pixels.ndim == 2 and blend == "replace":
            for x, y, heat in particles:
                x -= left
                y -= top
                if heat and 0 <= x < width and 0 <= y < height:
                    pixels[y, x] = colors[heat >> INDEX_SHIFT]
            return

        def covered() -> Iterator[tuple[int, int, int]]:
            for x, y, heat in particles:
                if heat:
                    columns = range(max(x - left, 0), min(x - left + size, width))
                    for row in range(max(y - top, 0), min(y - top + size, height)):
                        for column in columns:
                            yield row, column, colors[heat >> INDEX_SHIFT]

        alpha_byte, opaque = free_byte(canvas), 255 << 8 * layer if layer >= 0 else 0

        def mixed(under: Sequence[int], color: int) -> Sequence[int]:
            channels = color.to_bytes(4, "little")
            if blend == "alpha":
                return over_pixel(under, channels, channels[alpha_byte], layer)
            return add_pixel(under, channels, layer) if blend == "add" else channels

        if pixels.ndim == 3:
            depth = range(pixels.shape[2])
            for y, x, color in covered():
                under = () if blend == "replace" else [pixels[y, x, channel] for channel in depth]
                for channel, value in zip(depth, mixed(under, color), strict=False):
                    pixels[y, x, channel] = value
        elif blend == "replace":
            for y, x, color in covered():
                pixels[y, x] = color
        else:
            for y, x, color in covered():
                word = pixels[y, x]
                if blend == "add" and word & opaque == opaque:
                    pixels[y, x] = add_saturating(word, color)
                else:
                    pixels[y, x] = int.from_bytes(
                        mixed(word.to_bytes(4, "little"), color), "little"
                    )


def add_saturating(first: int, second: int) -> int:
    """Add four bytes to four bytes, in two halves that leave each byte room for its carry."""
    even = (first & 0xFF00FF) + (second & 0xFF00FF)
    odd = (first >> 8 & 0xFF00FF) + (second >> 8 & 0xFF00FF)
    even |= (even >> 8 & 0x10001) * 255
    odd |= (odd >> 8 & 0x10001) * 255
    return even & 0xFF00FF | (odd & 0xFF00FF) << 8

"""Particles in numpy, in chunks that keep the temporaries small and in cache."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fx.core.canvas import Canvas
from fx.particles.kernel import Kernel
from fx.particles.kernels.numpy_collisions import Surfaces
from fx.particles.kernels.numpy_mixer import Mixer
from fx.particles.physics import DRAG_BITS, INDEX_SHIFT, POSITION_BITS, Forces
from fx.particles.style import free_byte, layer_byte

CHUNK = 32_768
#: From this size up, one slice per square is quicker than one index per pixel.
SLICED_SIZE = 10

Array = NDArray[Any]


class ParticleKernel(Kernel):
    """The numpy kernel. To race an idea of your own, subclass it and replace `tick` or `draw`.

    fx makes it, and gives it the `pool`, `physics` and `style` that its methods read.

    Examples
    --------
    >>> import fx
    >>> class Mine(fx.ParticleKernel):
    ...     def compact(self):
    ...         return self.pool.squeeze()
    """

    _surfaces: Surfaces | None = None

    @property
    def surfaces(self) -> Surfaces:
        """The walls and tiles of the present settings."""
        if self._surfaces is None or self._surfaces.physics is not self.physics:
            self._surfaces = Surfaces(self.physics, self.events)
        return self._surfaces

    def chunks(self, length: int = CHUNK) -> Iterator[tuple[Array, Array]]:
        """Views of the used slots: rows of (x, y, vx, vy), and rows of (heat, cooling)."""
        for start in range(0, self.pool.used, length):
            part = slice(start, min(start + length, self.pool.used))
            yield self.pool.motion[:, part], self.pool.life[:, part]

    def tick(self, forces: Forces) -> int:
        physics, deaths = self.physics, 0
        first_x, first_y, last_x, last_y = physics.range_box
        left, right = max(physics.left, first_x), min(physics.right, last_x)
        top, bottom = max(physics.top, first_y), min(physics.bottom, last_y)
        for number, (motion, life) in enumerate(self.chunks()):
            x, y, vx, vy = motion
            heat, cooling = life
            stuck = self.pool.stuck
            if forces[0]:
                vx += forces[0]
            vy += forces[1]
            if stuck is not None:
                stuck = stuck[number * CHUNK :][: len(x)]
                motion[2:] *= ~stuck
            if physics.drag and physics.fixed:
                motion[2:] -= motion[2:] * np.int64(physics.drag) + forces[2] >> DRAG_BITS
            elif physics.drag:
                motion[2:] -= motion[2:] * physics.drag
            start = motion[:2].copy() if physics.traces else None
            motion[:2] += self.steps(motion[2:])
            heat -= cooling
            events = (x < left) | (x >= right) | (y < top) | (y >= bottom) | (heat == 0)
            if start is not None and physics.tiles:
                events |= self.surfaces.may_meet_tile(start, motion[:2])
            if len(indices := events.nonzero()[0]):
                deaths += self.resolve(motion, life, indices, start, stuck)
        return deaths

    def steps(self, velocities: Array) -> Array:
        """How far these velocities move in a tick, in the units of positions."""
        bits = self.physics.fine_bits
        return velocities + self.physics.step_dither >> bits if bits else velocities

    def resolve(
        self,
        motion: Array,
        life: Array,
        indices: Array,
        starts: Array | None = None,
        stuck: Array | None = None,
    ) -> int:
        """Bounce, stop or kill these few, and keep those already dead from drifting."""
        physics = self.physics
        alive = life[1].take(indices) != 0
        motion[:, indices[~alive]] = 0
        indices = indices[alive]
        few = motion.take(indices, axis=1)
        step = self.steps(few[2:])
        start = (few[:2] - step if starts is None else starts.take(indices, axis=1)).astype(float)
        few = few.astype(float)
        if physics.fixed:
            few[:2] = start + step  # As it is before int32 wraps.
        resting = self.surfaces.collide(start, few[:2], few[2:])
        first_x, first_y, last_x, last_y = physics.range_box
        dead = (few[0] < first_x) | (few[0] > last_x) | (few[1] < first_y) | (few[1] > last_y)
        dead |= life[0].take(indices) == 0
        if physics.sticks and stuck is not None:
            few[2:, resting], stuck[indices[resting]] = 0, True
        else:
            dead |= resting
        self.events.add_deaths(*few[:2, dead])
        motion[:, indices] = few * ~dead
        life[:, indices[dead]] = 0
        return int(np.count_nonzero(dead))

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
        colors: Array = np.frombuffer(self.style.colors_on(canvas), np.uint32)
        mixer = Mixer(self.style.blend_on(canvas), free_byte(canvas), layer_byte(canvas))
        if pixels.ndim == 3 or mixer.blend != "replace":
            pixels = (pixels[..., None] if pixels.ndim == 2 else pixels).view(np.uint8)
            colors = colors[:, None].view(np.uint8)
        height, width = pixels.shape[:2]
        size = self.style.size
        if size == 1 and pixels.ndim == 2 and pixels.flags.c_contiguous:
            self.draw_flat(pixels, colors.astype(pixels.dtype, copy=False), left, top)
            return
        for motion, (heat, _) in self.chunks(CHUNK // size**2 if size < SLICED_SIZE else CHUNK):
            x, y = self.whole(motion[:2])
            x -= left + size // 2
            y -= top + size // 2
            seen = (heat != 0) & (x > -size) & (x < width) & (y > -size) & (y < height)
            if not seen.all():
                x, y, heat = x[seen], y[seen], heat[seen]
            color = colors.take(heat >> INDEX_SHIFT, axis=0)
            if size >= SLICED_SIZE:
                mixer.squares(pixels, x, y, color, size)
                continue
            if size > 1:
                dy, dx = np.divmod(np.arange(size**2, dtype=np.int32), size)
                x, y = (x[:, None] + dx).ravel(), (y[:, None] + dy).ravel()
                seen = (x >= 0) & (x < width) & (y >= 0) & (y < height)
                x, y, color = x[seen], y[seen], color.repeat(size**2, axis=0)[seen]
            mixer.points(pixels, x, y, color)

    def whole(self, places: Array) -> Array:
        """The pixel that each coordinate lies in."""
        return places >> POSITION_BITS if self.physics.fixed else np.floor(places).astype(np.int32)

    def draw_flat(self, pixels: Array, colors: Array, left: int, top: int) -> None:
        """One pixel each. Flat indices and `take` are quicker than pairs of indices and masks."""
        height, width = pixels.shape
        for motion, (heat, _) in self.chunks():
            x, y = self.whole(motion[:2])
            x -= left
            y -= top
            # As unsigned, what is left of or above the frame is beyond its other side.
            seen = (x.view(np.uint32) < width) & (y.view(np.uint32) < height) & (heat != 0)
            places, indices = y * width + x, heat >> INDEX_SHIFT
            if not seen.all():
                chosen = seen.nonzero()[0]
                places, indices = places.take(chosen), indices.take(chosen)
            pixels.reshape(-1)[places.astype(np.intp)] = colors.take(indices)

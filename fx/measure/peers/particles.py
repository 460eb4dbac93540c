"""Particles in Numba."""

import numpy as np

from fx.core.canvas import Canvas
from fx.measure.peers import particles_loops as loops
from fx.measure.peers.jit import peer
from fx.particles.kernel import Kernel
from fx.particles.physics import Forces, Physics


@peer(
    "numba-float-dynamic",
    "float32, in a pool that follows the live count, by Numba",
    "cython-float-dynamic",
    "blood-fall",
    [loops.tick, loops.compact, loops.draw_points],
)
class FloatParticles(Kernel):
    rules_of: Physics | None = None

    def tick(self, forces: Forces) -> int:
        if self.rules_of is not self.physics:
            self.rules = np.array([getattr(self.physics, rule) for rule in loops.RULES], np.float32)
            self.rules_of = self.physics
        pool = self.pool
        return int(loops.tick(pool.motion, pool.life, pool.used, self.rules))

    def compact(self) -> int:
        return int(loops.compact(self.pool.motion, self.pool.life, self.pool.used))

    def draw(self, canvas: Canvas, left: int, top: int) -> None:
        pixels, colors = np.asarray(canvas), np.frombuffer(canvas.colors, np.uint32)
        state = self.pool.motion, self.pool.life, self.pool.used, left, top, colors
        if self.style.size == 1 and pixels.ndim == 2 and not self.style.additive:
            loops.draw_points(*state, pixels)
        else:
            channels = (pixels[..., None] if pixels.ndim == 2 else pixels).view(np.uint8)
            loops.draw_squares(*state, channels, self.style.size, self.style.additive)

"""Scenes of goo."""

import math
from typing import Any

import numpy as np

from fx.goo.field import Goo
from fx.particles.areas import Line
from fx.particles.system import Particles
from fx.scenery.scene import CLASSIC_SIZE, FULL_HD, HD, Case, Scene, Size

#: Seconds that the fastest drop takes to rise and fall, which is also each drop's life.
LIFE = 2.5
#: The share of the frame's height that the fastest drop reaches.
HIGHEST = 0.95
#: Below 255, so that a drop on its own is small and dark, and a crowd is bright.
STRENGTH = 170


class BoilingGoo(Goo):
    """Drops on particles that are thrown up from below the frame, and fall back into a pool."""

    def __init__(self, size: Size, count: int, seed: int, **options: Any) -> None:
        width, height = size
        # Goo covers the same share of the frame at any count.
        radius = min(0.85 * math.sqrt(width * height / max(count, 1)), height / 6)
        options = {"radius": radius, "strengths": STRENGTH} | options
        super().__init__(size, np.empty((0, 2)), **options)
        floor = height + radius / 2
        fastest = 4 * HIGHEST * floor / LIFE
        self._particles = Particles(
            size,
            gravity=(0, 2 * fastest / LIFE),
            floor=floor,
            restitution=0.5,
            rest_speed=0,
            capacity=count,
            seed=seed,
            threads=1,
        )
        self._particles.emitter(
            count / LIFE,
            position=(0, floor - radius / 8),
            speed=(0.3 * fastest, fastest),
            angle=(265, 275),
            life=LIFE,
            area=Line(width, 0),
        )

    @property
    def nbytes(self) -> int:
        return super().nbytes + self._particles.nbytes

    def step(self, dt: float = 1 / 60) -> None:
        """Move the particles, and put a drop on each."""
        with self._lock:
            self._particles.step(dt)
            self.positions = self._particles.positions


SCENES = {
    "goo": Scene(
        "goo",
        "boiling slime: drops that follow particles",
        BoilingGoo,
        300,
        lead_in=LIFE,
        levels=True,
        suite=(
            Case(CLASSIC_SIZE, 300),
            Case(HD, 2_000),
            Case(HD, 2_000, wide=True),
            Case(FULL_HD, 20_000),
        ),
    )
}

from typing import Self, final

import numpy as np

from fx.core.palette import Palette
from fx.particles.emitter import Emitter
from fx.particles.kernel import Kernel
from fx.particles.physics import DRAG_BITS as DRAG_BITS
from fx.particles.physics import GRAVITY_EXTRA_BITS as GRAVITY_EXTRA_BITS
from fx.particles.physics import Physics
from fx.particles.pool import Pool

@final
class Clock:
    def __new__(
        cls, pool: Pool, kernel: Kernel, physics: Physics, random: np.random.Generator
    ) -> Self: ...
    @property
    def emitters(self) -> list[Emitter]: ...
    def settled(self) -> Pool: ...
    def step(self, dt: float) -> None: ...
    def draw(
        self, target: object, size: tuple[int, int], palette: Palette, x: float, y: float
    ) -> None: ...

from typing import Any, final

import numpy as np
from numpy.typing import NDArray

from fx.core.threads import ThreadLimit
from fx.particles.emitter import Emitter, Launcher
from fx.particles.fields import Field
from fx.particles.hits import Hits
from fx.particles.kernel import Kernel
from fx.particles.looks.look import Look
from fx.particles.looks.wardrobe import Wardrobe
from fx.particles.physics import Physics
from fx.particles.pool import Pool
from fx.particles.record import ParticleImplementation
from fx.particles.rules import Rules
from fx.particles.style import Style

@final
class Simulation:
    record: ParticleImplementation
    rules: Rules
    kernel: Kernel
    wardrobe: Wardrobe
    pool: Pool
    nursery: Pool
    physics: Physics
    hits: Hits
    emitters: list[Emitter]
    fields: list[Field]
    def __new__(
        cls,
        record: ParticleImplementation,
        rules: Rules,
        style: Style,
        thread_limit: ThreadLimit,
        wardrobe: Wardrobe,
        capacity: int,
        key: int,
    ) -> Simulation: ...
    def __len__(self) -> int: ...
    @property
    def nbytes(self) -> int: ...
    def step(self, dt: float) -> None: ...
    def settle(self) -> None: ...
    def emit(self, count: int, launcher: Launcher, look: Look | None) -> int: ...
    def add(
        self,
        positions: NDArray[np.float64],
        velocities: NDArray[np.float64],
        lives: NDArray[np.float64],
        look: Look | None,
    ) -> int: ...
    def start(self, emitter: Emitter) -> None: ...
    def origin_near(self, x: float, y: float) -> tuple[float, float]: ...
    def index_of(self, look: Look) -> int: ...
    def looks_worn(self) -> NDArray[np.uint8]: ...
    def set_rules(self, rules: Rules) -> None: ...
    def save(self) -> tuple[Any, Any, Any]: ...
    def load(self, clock: Any, sources: Any, particles: Any) -> None: ...

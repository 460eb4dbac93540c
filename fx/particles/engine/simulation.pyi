from collections.abc import Callable, Iterable
from typing import Any, final

import numpy as np
from numpy.typing import NDArray

from fx.core.arguments import Pair
from fx.core.effect import Target
from fx.core.threads import ThreadLimit
from fx.particles.emitter import Emitter, Launcher
from fx.particles.engine.state import State
from fx.particles.forces import Force
from fx.particles.looks.look import Looks
from fx.particles.settings import Settings
from fx.particles.style import Style

type _Floats = NDArray[np.float64]

@final
class Simulation:
    state: State
    sprites: Any
    emitters: list[Emitter]
    forces: list[Force]
    style: Style
    nbytes: int
    def __new__(
        cls,
        state: State,
        style: Style,
        thread_limit: ThreadLimit,
        require: Callable[[Iterable[str]], None],
        key: int,
    ) -> Simulation: ...
    def configure(self, settings: Settings) -> None: ...
    def step(self, dt: float) -> None: ...
    def draw(self, target: Target, offset: Pair, zoom: float) -> None: ...
    def emit(self, count: int, launcher: Launcher, places: _Floats | None) -> int: ...
    def add(
        self,
        positions: _Floats,
        velocities: _Floats,
        lives: _Floats,
        look: Looks,
        rotation: tuple[float, float] | None,
    ) -> int: ...
    def start(self, emitter: Emitter) -> None: ...
    def next_key(self) -> int: ...
    def save(self) -> tuple[Any, Any, Any]: ...
    def load(self, sources: Any, sprites: Any, state: Any) -> None: ...

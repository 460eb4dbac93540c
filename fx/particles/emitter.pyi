from typing import Any, final

from typing_extensions import disjoint_base

from fx.core.arguments import Pair, Range
from fx.particles.areas import Area
from fx.particles.looks.look import Look

@disjoint_base
class Launcher:
    area: Area
    def __init__(
        self,
        frame: tuple[int, int],
        position: Pair | None,
        speed: Range,
        angle: Range,
        life: Range,
        area: Area,
    ) -> None: ...
    @property
    def position(self) -> tuple[float, float]: ...
    @position.setter
    def position(self, position: Pair) -> None: ...
    @property
    def speed(self) -> tuple[float, float]: ...
    @speed.setter
    def speed(self, speed: Range) -> None: ...
    @property
    def angle(self) -> tuple[float, float]: ...
    @angle.setter
    def angle(self, angle: Range) -> None: ...
    @property
    def life(self) -> tuple[float, float]: ...
    @life.setter
    def life(self, life: Range) -> None: ...

@final
class Emitter(Launcher):
    rate: float
    duration: float | None
    look: Look | None
    _owner: Any
    def jump(self, position: Pair) -> None: ...
    def stop(self) -> None: ...

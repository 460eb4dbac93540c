from typing import Any, final

from typing_extensions import disjoint_base

from fx.core.arguments import Pair, Range
from fx.particles.areas import Area
from fx.particles.looks.look import Looks

@disjoint_base
class Launcher:
    area: Area
    radial: bool
    def __init__(
        self,
        frame: tuple[int, int],
        position: Any,
        speed: Range,
        angle: Range,
        life: Range,
        area: Area,
        velocity: Pair,
        radial: bool,
        look: Looks,
        rotation: Range | None,
    ) -> None: ...
    @property
    def look(self) -> Looks: ...
    @property
    def rotation(self) -> tuple[float, float] | None: ...
    @rotation.setter
    def rotation(self, rotation: Range | None) -> None: ...
    @property
    def velocity(self) -> tuple[float, float]: ...
    @velocity.setter
    def velocity(self, velocity: Pair) -> None: ...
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
    delay: float
    inherit: float
    look: Looks
    _owner: Any
    @property
    def done(self) -> bool: ...
    def restart(self) -> None: ...
    def jump(self, position: Pair) -> None: ...
    def stop(self) -> None: ...

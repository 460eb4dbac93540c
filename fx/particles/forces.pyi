from typing import final

from typing_extensions import disjoint_base

from fx.core.arguments import Pair

@disjoint_base
class Force:
    def stop(self) -> None: ...

@final
class Field(Force):
    pull: float
    swirl: float
    radius: float | None
    def __init__(
        self, position: Pair, pull: float, swirl: float, radius: float | None, strongest: float
    ) -> None: ...
    @property
    def position(self) -> tuple[float, float]: ...
    @position.setter
    def position(self, position: Pair) -> None: ...

@final
class Turbulence(Force):
    strength: float
    scale: float
    _key: int
    def __init__(self, strength: float, scale: float, strongest: float, key: int = 0) -> None: ...

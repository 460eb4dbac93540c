from typing import final

from fx.core.arguments import Pair

@final
class Field:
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
    def stop(self) -> None: ...

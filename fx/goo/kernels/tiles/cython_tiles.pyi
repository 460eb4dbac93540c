from typing import final

from fx.core.team import Team
from fx.goo.brush import Brush
from fx.goo.drops import Drops

@final
class Tiles:
    def __new__(cls, drops: Drops, team: Team, stamps: bool = True) -> Tiles: ...
    @property
    def nbytes(self) -> int: ...
    def draw(self, brush: Brush) -> None: ...

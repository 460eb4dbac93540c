from typing import final

from fx.core.threads import ThreadLimit
from fx.goo.brush import Brush
from fx.goo.drops import Drops

@final
class Tiles:
    def __new__(cls, drops: Drops, thread_limit: ThreadLimit, stamps: bool = True) -> Tiles: ...
    @property
    def nbytes(self) -> int: ...
    def draw(self, brush: Brush) -> None: ...

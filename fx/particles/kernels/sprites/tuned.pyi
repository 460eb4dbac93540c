from collections.abc import Callable, Mapping
from typing import Any, final

from fx.core.canvas import Canvas
from fx.core.threads import ThreadLimit
from fx.particles.kernels.sprites.packing import Runs
from fx.particles.looks.frames import Frames
from fx.particles.looks.painter import Painter, Sprites

unfolded: Callable[[Frames], Runs]

PLAIN: int

class TunedSprites(Painter):
    def __init__(
        self, thread_limit: ThreadLimit, folded: bool = True, prefetching: bool = True
    ) -> None: ...

@final
class Bands:
    def __init__(self, thread_limit: ThreadLimit, prefetching: bool) -> None: ...
    @property
    def nbytes(self) -> int: ...
    def wear(self, looks: Mapping[int, Any]) -> None: ...
    def draw(self, canvas: Canvas, sprites: Sprites) -> None: ...

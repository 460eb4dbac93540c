from typing import final

from fx.core.canvas import Canvas
from fx.core.threads import ThreadLimit
from fx.particles.hits import Hits
from fx.particles.physics import Forces, Physics
from fx.particles.pool import Pool
from fx.particles.style import Style

@final
class CythonKernel:
    pool: Pool
    physics: Physics
    style: Style
    hits: Hits
    def __new__(
        cls,
        pool: Pool,
        physics: Physics,
        style: Style,
        thread_limit: ThreadLimit,
        vector_draw: bool = True,
        one_pass: bool = True,
        prefetch: bool = True,
        bands: bool = True,
    ) -> CythonKernel: ...
    @property
    def defers(self) -> bool: ...
    @property
    def nbytes(self) -> int: ...
    def tick(self, forces: Forces) -> int: ...
    def compact(self) -> int: ...
    def draw(self, canvas: Canvas, left: int, top: int) -> None: ...
    def tick_and_draw(
        self, forces: Forces | None, count: int, canvas: Canvas | None, left: int, top: int
    ) -> int: ...

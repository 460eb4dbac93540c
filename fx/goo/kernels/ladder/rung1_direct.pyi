from typing import Any

from numpy.typing import NDArray

from fx.goo.kernel import Floats, GooKernel, Levels

class Direct(GooKernel):
    rung: str
    def fill(
        self, levels: Levels, x: Floats, y: Floats, radii: Floats, strengths: Floats
    ) -> None: ...

def add_drops(
    sums: NDArray[Any], x: Floats, y: Floats, radii: Floats, strengths: Floats
) -> None: ...
def clamp(sums: NDArray[Any], levels: Levels) -> None: ...

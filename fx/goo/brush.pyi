from typing import final

import numpy as np
from numpy.typing import NDArray

from fx.core.canvas import Canvas

@final
class Brush:
    blends: bool
    def __new__(cls, canvas: Canvas, rgba: NDArray[np.uint8]) -> Brush: ...
    def own_levels(self, width: int, height: int) -> NDArray[np.uint8] | None: ...
    def paint(self, levels: NDArray[np.uint8], hues: NDArray[np.uint8] | None) -> None: ...

from typing import final

import numpy as np
from numpy.typing import NDArray

from fx.core.palette import Palette

@final
class Brush:
    @property
    def blends(self) -> bool: ...
    @property
    def shifts(self) -> tuple[int, int, int]: ...
    def draw(
        self, kernel: object, target: object, size: tuple[int, int], palette: Palette
    ) -> None: ...
    def own_levels(self, width: int, height: int) -> NDArray[np.uint8] | None: ...
    def paint(self, levels: NDArray[np.uint8], hues: NDArray[np.uint32] | None) -> None: ...

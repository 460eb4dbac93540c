from collections.abc import Iterator
from typing import final

import numpy as np
from numpy.typing import NDArray

from fx.particles.looks.frames import Atlas
from fx.particles.looks.table import Sprites

PLACED: np.dtype[np.void]

@final
class Placer:
    @property
    def nbytes(self) -> int: ...
    def place(
        self, sprites: Sprites, width: int, height: int
    ) -> Iterator[tuple[Atlas, NDArray[np.void]]]: ...

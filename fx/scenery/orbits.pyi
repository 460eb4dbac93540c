from typing import Self, final

import numpy as np
from numpy.typing import NDArray

@final
class Orbits:
    def __new__(
        cls, multiples: NDArray[np.float64], positions: NDArray[np.float64], angle: float = 0
    ) -> Self: ...
    @property
    def multiples(self) -> NDArray[np.float64]: ...
    @property
    def positions(self) -> NDArray[np.float64]: ...
    def advance(self, dt: float) -> None: ...

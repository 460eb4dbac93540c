from typing import Any, Self, final

import numpy as np
from numpy.typing import NDArray

from fx.particles.physics import MAX_SPEED as MAX_SPEED
from fx.particles.physics import RANGE as RANGE

@final
class Pool:
    motion: NDArray[Any]
    life: NDArray[np.uint32]
    capacity: int
    slots: int
    used: int
    live: int
    def __new__(cls, code: str, dynamic: bool, capacity: int, tick_rate: float) -> Self: ...
    @property
    def nbytes(self) -> int: ...
    def positions(self) -> NDArray[np.float64]: ...
    def add(
        self,
        positions: NDArray[np.float64],
        velocities: NDArray[np.float64],
        life: NDArray[np.float64],
        kernel: object,
    ) -> int: ...
    def bury(self, deaths: int, kernel: object) -> None: ...

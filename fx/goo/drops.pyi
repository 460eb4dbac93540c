from typing import final

import numpy as np
from numpy.typing import NDArray

MAX_DROPS: int
MAX_RADIUS: int
MAX_STRENGTH: int

@final
class Drops:
    width: int
    height: int
    count: int
    subpixel: bool
    colored: bool
    alike: bool
    any_negative: bool
    largest_radius: float
    largest_strength: float
    def __new__(cls, size: tuple[int, int], subpixel: bool) -> Drops: ...
    def follow(
        self,
        positions: NDArray[np.float64],
        radii: NDArray[np.float64],
        strengths: NDArray[np.float64],
        colors: NDArray[np.float64] | None,
    ) -> None: ...
    def move(self, positions: object) -> bool: ...
    def refresh(self, left: float, top: float) -> None: ...
    def fits_float32(self, overlapping: float) -> bool: ...
    @property
    def columns(self) -> NDArray[np.float64]: ...
    @property
    def nbytes(self) -> int: ...

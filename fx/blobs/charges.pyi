from typing import Self, final

import numpy as np
from numpy.typing import NDArray

@final
class Charges:
    x: NDArray[np.float64]
    y: NDArray[np.float64]
    channel_strengths: NDArray[np.float64]
    width: int
    height: int
    count: int
    channels: int
    on_screen: int
    off_screen: int
    version: int
    subpixel: bool
    common_strength: float
    largest: float
    total: float
    term_bound: float
    any_off_screen: bool
    any_negative: bool
    fits_float32: bool
    fits_table: bool
    def __new__(
        cls,
        size: tuple[int, int],
        positions: NDArray[np.float64],
        strengths: NDArray[np.float64],
        shares: NDArray[np.float64],
        subpixel: bool,
    ) -> Self: ...
    def refresh(self, offset_x: float = 0.0, offset_y: float = 0.0, zoom: float = 1.0) -> None: ...
    @property
    def nbytes(self) -> int: ...

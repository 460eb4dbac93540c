from collections.abc import Sequence
from typing import final

import numpy as np
from numpy.typing import NDArray

@final
class Sheet:
    def __init__(self, areas: NDArray[np.intp], stencil: bool) -> None: ...
    def show(self, picture: NDArray[np.uint8]) -> None: ...
    def stamp(
        self, tint: Sequence[float], angles: NDArray[np.float64], sizes: NDArray[np.intp]
    ) -> None: ...
    def finish(self) -> tuple[NDArray[np.uint8], NDArray[np.int32]]: ...

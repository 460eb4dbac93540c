import numpy as np
import pygame
from numpy.typing import NDArray

def with_putpixel(
    surface: pygame.Surface,
    xs: NDArray[np.int32],
    ys: NDArray[np.int32],
    colors: NDArray[np.uint32],
) -> None: ...
def with_typed_store(
    surface: pygame.Surface,
    xs: NDArray[np.int32],
    ys: NDArray[np.int32],
    colors: NDArray[np.uint32],
) -> None: ...

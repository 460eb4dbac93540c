import numpy as np
from numpy.typing import NDArray

from fx.particles.looks.frames import Atlas
from fx.particles.looks.painter import Sprites

PLACED: np.dtype[np.void]

def turns(sprites: Sprites, grids: NDArray[np.uint32]) -> NDArray[np.uint8]: ...
def place(sprites: Sprites, atlas: Atlas, width: int, height: int) -> NDArray[np.void]: ...

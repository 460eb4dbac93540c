import numpy as np
from numpy.typing import NDArray

from fx.core.canvas import Canvas

def paint(canvas: Canvas, planes: NDArray[np.uint8]) -> None: ...

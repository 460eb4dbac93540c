"""The frames that a simple painter draws from."""

import numpy as np
from numpy.typing import NDArray

from fx.core.blending import Bytes

#: An atlas that holds more than this is full.
MOST_PIXELS = 1 << 22


class Atlas:
    """A system's frames, row after row in flat arrays. Each is cut down to what is not clear.

    Frames are added as they are first shown, and never change. The arrays have room to spare.

    Attributes
    ----------
    color : uint8 array
        Four bytes a pixel: premultiplied blue, green, red and alpha, as a 32-bit Surface has them.
    through : uint8 array
        For each of those bytes, how much of the target's shows through: 255 - alpha.
    boxes : (frames, 5) int32 array
        Each frame's first pixel, its left and top counted from the particle, its width and height.
    """

    def __init__(self) -> None:
        self.color: Bytes = np.empty(0, np.uint8)
        self.through: Bytes = np.empty(0, np.uint8)
        self.boxes: NDArray[np.int32] = np.empty((0, 5), np.int32)

    @property
    def nbytes(self) -> int:
        return self.color.nbytes + self.through.nbytes + self.boxes.nbytes

    def reserve(self, frames: int, pixels: int) -> None:
        """Make room for this many in all."""
        self.boxes = _grown(self.boxes, frames)
        self.color, self.through = _grown(self.color, 4 * pixels), _grown(self.through, 4 * pixels)


def _grown[Number: np.generic](array: NDArray[Number], length: int) -> NDArray[Number]:
    if length <= len(array):
        return array
    larger = np.empty((length + length // 8 * 4, *array.shape[1:]), array.dtype)
    larger[: len(array)] = array
    return larger

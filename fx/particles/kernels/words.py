"""A base for short kernels, which know only rows of 32-bit pixels."""

from abc import abstractmethod

import numpy as np
from numpy.typing import NDArray

from fx.core.canvas import Canvas
from fx.particles.kernel import Kernel

Words = NDArray[np.uint32]


class WordKernel(Kernel):
    """Subclass this and write `tick` and `plot`. Other targets are drawn on through a copy."""

    @abstractmethod
    def plot(self, pixels: Words, colors: Words, left: int, top: int) -> None:
        """As `draw`, on (height, width) pixels, with the palette's 256 colours packed to suit."""

    def draw(self, canvas: Canvas, left: int, top: int) -> None:
        pixels, colors = np.asarray(canvas), np.frombuffer(canvas.colors, np.uint32)
        if pixels.dtype == np.uint32 and pixels.strides[1] == pixels.itemsize:
            self.plot(pixels, colors, left, top)
            return
        channels = pixels if pixels.ndim == 3 else pixels[..., None].view(np.uint8)
        words = np.zeros(pixels.shape[:2], np.uint32)
        used_bytes = words[..., None].view(np.uint8)[..., : channels.shape[2]]
        used_bytes[:] = channels
        self.plot(words, colors, left, top)
        channels[:] = used_bytes

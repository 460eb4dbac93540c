"""The base of every blob kernel that fills whole frames from Python, users' own included."""

from abc import ABC, abstractmethod

import numpy as np
from numpy.typing import NDArray

from fx.blobs.charges import Charges
from fx.blobs.paint import paint
from fx.core.canvas import Canvas
from fx.core.threads import ThreadLimit

Levels = NDArray[np.uint8]
Floats = NDArray[np.float64]


class BlobKernel(ABC):
    """Subclass this and write `fill`. Palettes, truecolor and targets are handled here."""

    def __init__(self, charges: Charges, thread_limit: ThreadLimit, stride: int = 1) -> None:
        self.charges = charges
        self.width, self.height = charges.width, charges.height
        self.threads = thread_limit.most
        #: Pixels from one computed sample to the next: 2 when interpolating.
        self.stride = stride
        self.columns = self.width // stride + stride - 1
        self.rows = self.height // stride + stride - 1
        self._planes: Levels | None = None
        self.prepare()

    def prepare(self) -> None:  # noqa: B027
        """Build what outlasts a frame, such as a table."""

    @abstractmethod
    def fill(self, levels: Levels, x: Floats, y: Floats, strengths: Floats) -> None:
        """Write every pixel of `levels`, a contiguous (height, width) uint8 array."""

    @property
    def nbytes(self) -> int:
        """The size of the arrays held as attributes. Extend it to count anything else."""
        return sum(held.nbytes for held in vars(self).values() if isinstance(held, np.ndarray))

    def draw(self, canvas: Canvas) -> None:
        charges, pixels = self.charges, np.asarray(canvas)
        whole_frame = pixels.shape == (self.height, self.width) and pixels.flags.c_contiguous
        if canvas.shifts is None and whole_frame:
            self.fill(pixels, charges.x, charges.y, charges.channel_strengths[0])
            return
        if self._planes is None:
            self._planes = np.empty((charges.channels, self.height, self.width), np.uint8)
        for plane, strengths in zip(self._planes, charges.channel_strengths, strict=True):
            self.fill(plane, charges.x, charges.y, strengths)
        paint(canvas, self._planes)

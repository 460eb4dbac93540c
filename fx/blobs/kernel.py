"""The base of every blob kernel that fills whole frames from Python, users' own included."""

from abc import ABC, abstractmethod

import numpy as np
from numpy.typing import NDArray

from fx.blobs.charges import Charges
from fx.blobs.paint import paint
from fx.core.canvas import Canvas
from fx.core.threads import ThreadLimit, available_threads

Levels = NDArray[np.uint8]
Floats = NDArray[np.float64]


class BlobKernel(ABC):
    """Subclass this and write `fill`. Palettes, truecolor, cameras and targets are handled here.

    fx makes the kernel, and then calls `prepare`. Race it with `fx race blobs --plugin FILE`.

    Parameters
    ----------
    charges : Charges
        The charges of the current frame, and facts about them such as `count` and `any_negative`.
    thread_limit : ThreadLimit
        The most threads that the effect may use.
    stride : int
        Pixels from one computed sample to the next: 2 for a kernel that interpolates.

    Examples
    --------
    >>> class Hypot(BlobKernel):
    ...     def prepare(self):
    ...         self.y, self.x = np.ogrid[: self.height, : self.width]
    ...
    ...     def fill(self, levels, x, y, strengths):
    ...         r = np.hypot(self.x - x[:, None, None], self.y - y[:, None, None])
    ...         levels[:] = (strengths[:, None, None] / r.clip(1)).sum(axis=0).clip(0, 255)
    """

    def __init__(self, charges: Charges, thread_limit: ThreadLimit, stride: int = 1) -> None:
        self.charges = charges
        self.width, self.height = charges.width, charges.height
        self._most_threads = thread_limit.most
        self.stride = stride
        self.columns = self.width // stride + stride - 1
        self.rows = self.height // stride + stride - 1
        self._planes: Levels | None = None
        self.prepare()

    @property
    def threads(self) -> int:
        """How many threads `fill` may use. It is 1 in a forked child, where OpenMP would hang."""
        return min(self._most_threads, available_threads())

    @threads.setter
    def threads(self, most: int) -> None:
        self._most_threads = most

    def prepare(self) -> None:  # noqa: B027
        """Build what outlasts a frame, such as a table."""

    @abstractmethod
    def fill(self, levels: Levels, x: Floats, y: Floats, strengths: Floats) -> None:
        """Write every pixel of `levels`, a contiguous (height, width) uint8 array.

        In truecolor it is called once for each channel.

        Parameters
        ----------
        levels : ndarray
            The frame to fill. It holds anything to begin with.
        x, y : ndarray of shape (n,)
            The charges' positions in the frame. They are whole numbers unless `subpixel`.
        strengths : ndarray of shape (n,)
            Their strengths in this channel.
        """

    @property
    def nbytes(self) -> int:
        """The size of the arrays held as attributes. Extend it to count anything else."""
        return sum(held.nbytes for held in vars(self).values() if isinstance(held, np.ndarray))

    def draw(self, canvas: Canvas) -> None:
        """Call `fill` for each channel, and paint the levels. `Blobs.draw` calls this.

        Parameters
        ----------
        canvas : Canvas
            The writable part of the target.
        """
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

"""The base of every goo kernel that fills whole frames, users' own included."""

import math
from abc import ABC, abstractmethod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fx.core.threads import ThreadLimit
from fx.goo.brush import Brush
from fx.goo.drops import Drops

Levels = NDArray[np.uint8]
Floats = NDArray[np.float64]


class GooKernel(ABC):
    """Subclass this and write `fill`. Palettes, colours, offsets and targets are handled here."""

    def __init__(self, drops: Drops, thread_limit: ThreadLimit) -> None:
        self.drops, self.threads = drops, thread_limit.most
        self.width, self.height = drops.width, drops.height
        self._levels: Levels | None = None
        self._sums: NDArray[Any] = np.empty(0)
        self._stamp: NDArray[Any] = np.empty(0)
        self._stamp_of: object = None
        self.prepare()

    def prepare(self) -> None:  # noqa: B027
        """Build what outlasts a frame."""

    @abstractmethod
    def fill(self, levels: Levels, x: Floats, y: Floats, radii: Floats, strengths: Floats) -> None:
        """Write every pixel of `levels`, a contiguous (height, width) uint8 array.

        The drops are those that reach the frame: at least one, and perhaps centred outside it.
        """

    @property
    def nbytes(self) -> int:
        """The size of the arrays held as attributes. Extend it to count anything else."""
        return sum(held.nbytes for held in vars(self).values() if isinstance(held, np.ndarray))

    @property
    def real(self) -> type[np.floating[Any]]:
        """float32, unless this frame's drops could add up to a wrong level in it."""
        return np.float32 if self.drops.fits_float32(self.drops.count) else np.float64

    def scratch(self, rows: int, columns: int) -> NDArray[Any]:
        """An array of `real` to add up in. It is kept from frame to frame, and not cleared."""
        if self._sums.shape != (rows, columns) or self._sums.dtype != self.real:
            self._sums = np.empty((rows, columns), self.real)
        return self._sums

    def stamp(self, radius: float, strength: float) -> NDArray[Any]:
        """What a drop adds around itself, as `real`. The drop is at [side // 2, side // 2].

        Its side is even, because whole vectors fit into even rows more often.
        """
        if self._stamp_of != (radius, strength, self.real):
            reach = math.ceil(radius)
            squares = np.minimum(abs(np.arange(-reach, reach)), radius) / radius
            squares *= squares
            nearness = np.maximum(1 - squares - squares[:, None], 0)
            self._stamp = (strength * nearness * nearness * nearness).astype(self.real)
            self._stamp_of = radius, strength, self.real
        return self._stamp

    def add_up(
        self, sums: NDArray[Any], x: Floats, y: Floats, radii: Floats, weights: NDArray[Any]
    ) -> None:
        """Add each drop by the formula to `sums`, (planes, h, w), with a weight for each plane."""
        columns, rows = np.arange(self.width), np.arange(self.height)[:, None]
        lefts, tops = np.maximum(np.floor([x - radii, y - radii]), 0).astype(int).tolist()
        rights, bottoms = (np.floor([x + radii, y + radii]) + 1).astype(int).tolist()
        weights = weights.T.astype(sums.dtype)[..., None, None]
        with np.errstate(over="ignore"):  # A tiny drop can be too many radii from a pixel.
            for i, radius in enumerate(radii.tolist()):
                across, down = slice(lefts[i], rights[i]), slice(tops[i], bottoms[i])
                dx, dy = (columns[across] - x[i]) / radius, (rows[down] - y[i]) / radius
                nearness = np.subtract(1 - dx * dx, dy * dy, dtype=sums.dtype)
                np.maximum(nearness, 0, out=nearness)
                sums[:, down, across] += nearness * nearness * nearness * weights[i]

    def draw(self, brush: Brush) -> None:
        columns, levels = self.drops.columns, brush.own_levels(self.width, self.height)
        if direct := levels is not None:
            self._levels = None
        elif (levels := self._levels) is None:
            levels = self._levels = np.empty((self.height, self.width), np.uint8)
        if self.drops.count:
            self.fill(levels, *columns[:4])
        else:
            levels.fill(0)
        if not direct:
            brush.paint(levels, self._hues() if self.drops.colored and brush.blends else None)

    def _hues(self) -> Levels:
        x, y, radii, strengths, *colors = self.drops.columns
        weights = np.maximum(strengths, 0) * np.array([np.ones_like(x), *colors])
        sums = np.zeros((4, self.height, self.width), self.real)
        self.add_up(sums, x, y, radii, weights)
        hues: Levels = (sums[1:] / np.maximum(sums[0], 0.5) + 0.5).astype(np.uint8)
        return hues

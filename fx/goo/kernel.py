"""The base of every goo kernel that fills whole frames, users' own included."""

import math
from abc import ABC, abstractmethod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fx.core.threads import ThreadLimit, available_threads
from fx.goo.brush import Brush
from fx.goo.drops import MAX_RADIUS, Drops

Levels = NDArray[np.uint8]
Floats = NDArray[np.float64]


class GooKernel(ABC):
    """The base class for a kernel of your own: subclass it and write `fill`.

    Palettes, colours, the camera and targets are handled here. `Goo` makes the instance.

    Parameters
    ----------
    drops : Drops
        The drops that reach the frame, which are brought up to date before each `fill`.
    thread_limit : ThreadLimit
        How many threads the kernel may use.

    Attributes
    ----------
    width, height : int
        The frame's size in pixels.

    Examples
    --------
    >>> class Mine(GooKernel):
    ...     def fill(self, levels, x, y, radii, strengths):
    ...         sums = np.zeros((1, self.height, self.width))
    ...         self.add_up(sums, x, y, radii, strengths[None])
    ...         levels[:] = sums[0].clip(0, 255)

    Decorate it with `fx.register("my-goo")`, and then `fx.Goo(..., impl="my-goo")` uses it.
    """

    def __init__(self, drops: Drops, thread_limit: ThreadLimit) -> None:
        self.drops, self._thread_limit = drops, thread_limit
        self.width, self.height = drops.width, drops.height
        self._levels: Levels | None = None
        self._sums: NDArray[Any] = np.empty(0)
        self._stamp: NDArray[Any] = np.empty(0)
        self._stamp_of: object = None
        self.prepare()

    def prepare(self) -> None:  # noqa: B027
        """Override this to build what outlasts a frame, such as a table. It is called once."""

    @abstractmethod
    def fill(self, levels: Levels, x: Floats, y: Floats, radii: Floats, strengths: Floats) -> None:
        """Compute one frame.

        Parameters
        ----------
        levels : numpy.ndarray
            A contiguous (height, width) uint8 array. Write every pixel of it.
        x, y, radii, strengths : numpy.ndarray
            A float64 for each drop that reaches the frame, in the frame's pixels. There is at
            least one, and its centre may lie outside the frame.
        """

    @property
    def threads(self) -> int:
        """The most threads to use for this frame."""
        return min(self._thread_limit.most, available_threads())

    @property
    def nbytes(self) -> int:
        """The size of the arrays held as attributes. Extend it to count anything else."""
        return sum(held.nbytes for held in vars(self).values() if isinstance(held, np.ndarray))

    @property
    def real(self) -> type[np.floating[Any]]:
        """float32, unless this frame's drops could add up to a wrong level in it."""
        return np.float32 if self.drops.fits_float32(self.drops.count) else np.float64

    def scratch(self, rows: int, columns: int) -> NDArray[Any]:
        """An array of `real` to add up in. It is kept from frame to frame, and not cleared.

        Parameters
        ----------
        rows, columns : int
            Its shape.
        """
        if self._sums.shape != (rows, columns) or self._sums.dtype != self.real:
            self._sums = np.empty((rows, columns), self.real)
        return self._sums

    def stamp(self, radius: float, strength: float) -> NDArray[Any]:
        """What a drop adds around itself, as `real`. The drop is at [side // 2, side // 2].

        Its side is even, because whole vectors fit into even rows more often.

        Parameters
        ----------
        radius, strength : float
            The drop's. The last table is kept, so asking again for the same one is free.
        """
        if self._stamp_of != (radius, strength, self.real):
            if radius > MAX_RADIUS:
                raise ValueError(
                    f"radius * zoom must be at most {MAX_RADIUS:,} for a table, "
                    f"not {radius:,.10g}; choose auto"
                )
            reach = math.ceil(radius)
            squares = np.minimum(abs(np.arange(-reach, reach)), radius) / radius
            squares *= squares
            nearness = np.maximum(1 - squares - squares[:, None], 0)
            self._stamp_of = None  # Ctrl-C must not leave a new table under the old key.
            self._stamp = (strength * nearness * nearness * nearness).astype(self.real)
            self._stamp_of = radius, strength, self.real
        return self._stamp

    def add_up(
        self, sums: NDArray[Any], x: Floats, y: Floats, radii: Floats, weights: NDArray[Any]
    ) -> None:
        """Add each drop to `sums` by the formula, with numpy.

        Parameters
        ----------
        sums : numpy.ndarray
            Floats of shape (planes, height, width).
        x, y, radii : numpy.ndarray
            As `fill` is given them.
        weights : numpy.ndarray
            Of shape (planes, drops): each drop's strength in each plane.
        """
        columns = np.arange(self.width, dtype=float)
        rows = np.arange(self.height, dtype=float)[:, None]
        lefts, tops = np.maximum(np.floor([x - radii, y - radii]), 0).astype(int).tolist()
        rights, bottoms = (np.floor([x + radii, y + radii]) + 1).astype(int).tolist()
        drops = zip(x.tolist(), y.tolist(), radii.tolist(), weights.T.tolist(), strict=True)
        planes = list(sums)
        with np.errstate(over="ignore"):  # A tiny drop can be too many radii from a pixel.
            for i, (drop_x, drop_y, radius, own_weights) in enumerate(drops):
                across, down = slice(lefts[i], rights[i]), slice(tops[i], bottoms[i])
                dx, dy = (columns[across] - drop_x) / radius, (rows[down] - drop_y) / radius
                nearness = np.subtract(1 - dx * dx, dy * dy, dtype=sums.dtype)
                np.maximum(nearness, 0, out=nearness)
                cubes = nearness * nearness * nearness
                for plane, weight in zip(planes, own_weights, strict=True):
                    window = plane[down, across]
                    window += cubes * weight

    def draw(self, brush: Brush) -> None:
        """Fill a frame and paint it. `Goo.draw` calls this.

        Parameters
        ----------
        brush : Brush
            It blends rows of levels over the target.
        """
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
            colored = self.drops.colored and brush.blends
            brush.paint(levels, self._hues(brush.shifts) if colored else None)

    def _hues(self, shifts: tuple[int, int, int]) -> NDArray[np.uint32]:
        """The mean colour of the drops at each pixel, with its channels at these shifts."""
        x, y, radii, strengths, *colors = self.drops.columns
        weights = np.maximum(strengths, 0) * np.array([np.ones_like(x), *colors])
        sums = np.zeros((4, self.height, self.width), self.real)
        self.add_up(sums, x, y, radii, weights)
        channels = (sums[1:] / np.maximum(sums[0], 0.5) + 0.5).astype(np.uint32)
        channels <<= np.array(shifts, np.uint32)[:, None, None]
        hues: NDArray[np.uint32] = channels[0] | channels[1] | channels[2]
        return hues

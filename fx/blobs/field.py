"""The Blobs effect."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fx.blobs.auto import fastest
from fx.blobs.catalog import CATALOG
from fx.blobs.charges import Charges
from fx.core import arguments
from fx.core.canvas import Canvas
from fx.core.effect import Effect, Target
from fx.core.palette import ColorLike, PaletteLike
from fx.core.palette import colors as parse_colors

#: k * q with k = 9e9 and q = 1, divided by 7e6 to give a colour.
DEFAULT_STRENGTH = 9e9 / 7e6
#: Rows copied at a time into a transposed target: few enough to stay in cache.
STRIP = 128


class Blobs(Effect):
    """level(x, y) = clamp(floor(sum of strength / max(r, 1)), 0, 255), over point charges.

    `positions` has shape (n, 2), and is floored to whole pixels unless `subpixel`. `strengths` is
    one number or n. `colors`, one per charge, draws in truecolor instead of through `palette`.

    >>> blobs = Blobs((320, 200), [(100, 100), (220, 100)])
    >>> levels = np.empty((200, 320), np.uint8)
    >>> blobs.draw(levels)
    >>> int(levels[100, 160])
    42
    """

    def __init__(
        self,
        size: arguments.Pair,
        positions: ArrayLike | Iterable[arguments.Pair],
        strengths: ArrayLike = DEFAULT_STRENGTH,
        colors: Iterable[ColorLike] | None = None,
        palette: PaletteLike = "classic",
        subpixel: bool = False,
        impl: str = "auto",
        threads: int | None = None,
    ) -> None:
        super().__init__(size, palette, threads)
        arguments.choice("impl", impl, ["auto", *CATALOG])
        self._positions = arguments.points("positions", positions, arguments.MAX_CHARGES).copy()
        count = len(self._positions)
        self._strengths = arguments.each("strengths", strengths, (count,)).copy()
        self._shares = np.ones((1, count))
        if colors is not None:
            self._shares = (parse_colors("colors", colors)[:, :3].T / 255).copy()
            if (given := self._shares.shape[1]) != count:
                raise ValueError(f"colors must hold one colour per charge: {count}, not {given}")
        self._charges = Charges(self.size, self._positions, self._strengths, self._shares, subpixel)
        self._impl = fastest(self._charges) if impl == "auto" else impl
        wanted = ["subpixel"] * bool(subpixel) + ["truecolor"] * (colors is not None)
        CATALOG[self._impl].require(wanted, CATALOG)
        self._kernel = CATALOG[self._impl].kernel(self._charges, self._team)
        self._staging: NDArray[Any] = np.empty(0)

    @property
    def positions(self) -> NDArray[np.float64]:
        """A writable (n, 2) array of x and y."""
        return self._positions

    @positions.setter
    def positions(self, positions: ArrayLike | Iterable[arguments.Pair]) -> None:
        self._positions[:] = arguments.each("positions", positions, self._positions.shape)

    @property
    def strengths(self) -> NDArray[np.float64]:
        """A writable (n,) array."""
        return self._strengths

    @strengths.setter
    def strengths(self, strengths: ArrayLike) -> None:
        self._strengths[:] = arguments.each("strengths", strengths, self._strengths.shape)

    @property
    def colors(self) -> NDArray[np.float64] | None:
        """An (n, 3) copy of the charges' colours, or None when drawing through the palette."""
        return self._shares.T * 255 if len(self._shares) == 3 else None

    @property
    def subpixel(self) -> bool:
        return self._charges.subpixel

    @property
    def nbytes(self) -> int:
        return sum(
            part.nbytes for part in (self._kernel, self._charges, self._palette, self._staging)
        )

    def __len__(self) -> int:
        return self._charges.count

    def step(self, dt: float = 1 / 60) -> None:
        """Nothing moves by itself: write to `positions`, or use a scene."""
        arguments.number("dt", dt, 0)

    def draw(self, target: Target) -> None:
        """Write every pixel of `target`, or of its clip rect."""
        with self._lock:
            self._charges.refresh()
            canvas = Canvas(target, self._size, self._palette, self._charges.channels)
            try:
                if canvas.is_large_and_transposed and isinstance(target, np.ndarray):
                    self._draw_by_copy(target)
                else:
                    self._kernel.draw(canvas)
            finally:
                canvas.close()

    def _draw_by_copy(self, target: NDArray[Any]) -> None:
        if (self._staging.shape, self._staging.dtype) != (target.shape, target.dtype):
            self._staging = np.empty(target.shape, target.dtype)
        self._kernel.draw(Canvas(self._staging, self._size, self._palette, self._charges.channels))
        for top in range(0, len(target), STRIP):
            # Channel by channel, or numpy's innermost loop would be three bytes long.
            planes, sources = (
                np.atleast_3d(a[top : top + STRIP]).T for a in (target, self._staging)
            )
            for plane, source in zip(planes, sources, strict=True):
                plane[...] = source

"""The Goo effect."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fx.core import arguments
from fx.core.canvas import Canvas
from fx.core.effect import Target
from fx.core.metaballs import Metaballs
from fx.core.palette import ColorLike, PaletteLike
from fx.goo.brush import Brush
from fx.goo.drops import MAX_DROPS, MAX_RADIUS, MAX_STRENGTH, Drops
from fx.goo.suite.catalog import CATALOG, FASTEST

type Floats = NDArray[np.float64]
type Points = ArrayLike | Iterable[arguments.Pair]
type Colors = Iterable[ColorLike] | None

UNCHANGED: Any = ...


class Goo(Metaballs):
    """level(x, y) = clamp(floor(sum of strength * max(0, 1 - r^2 / radius^2)^3), 0, 255).

    `positions` has shape (n, 2), and is floored to whole pixels unless `subpixel`. `radius` and
    `strengths` are each one number or n. `colors`, one per drop, gives the hue in place of
    `palette`, whose alpha still counts.

    >>> goo = Goo((320, 200), [(100, 100), (124, 100)])
    >>> levels = np.empty((200, 320), np.uint8)
    >>> goo.draw(levels)
    >>> int(levels[100, 112]), int(levels[100, 160])
    (215, 0)
    """

    _CATALOG, _POINT = CATALOG, "drop"
    _REBUILT = ("_drops", "_kernel")

    def __init__(
        self,
        size: arguments.Pair,
        positions: Points,
        radius: ArrayLike = 24,
        strengths: ArrayLike = 255,
        colors: Colors = None,
        palette: PaletteLike = "slime",
        subpixel: bool = False,
        impl: str = "auto",
        threads: int | None = None,
    ) -> None:
        super().__init__(size, palette, subpixel, impl, threads)
        self._impl = FASTEST if impl == "auto" else impl
        self._require({"subpixel": self._subpixel})
        self._positions: Floats = np.empty((0, 2))
        self._radius: Floats = np.zeros(())
        self._strengths: Floats = np.zeros(())
        self._colors: Floats | None = None
        self._rebuild()
        self.update(positions, radius, strengths, colors)

    def _rebuild(self) -> None:
        self._drops = Drops(self.size, self._subpixel)
        self._follow()
        self._kernel = CATALOG[self._impl].kernel(self._drops, self._thread_limit)

    def _follow(self) -> None:
        radii, strengths = self._radius.reshape(-1), self._strengths.reshape(-1)
        self._drops.follow(self._positions, radii, strengths, self._colors)

    def update(
        self,
        positions: Points = UNCHANGED,
        radius: ArrayLike = UNCHANGED,
        strengths: ArrayLike = UNCHANGED,
        colors: Colors = UNCHANGED,
    ) -> None:
        """Change these together, as is needed when drops with values of their own come and go.

        >>> goo = Goo((320, 200), [(100, 100)], radius=[30])
        >>> goo.update([(100, 100), (140, 100)], radius=[30, 12])
        >>> len(goo)
        2
        """
        with self._lock:
            places = self._positions
            if positions is not UNCHANGED:
                places = arguments.points("positions", positions, MAX_DROPS)
            count = len(places)
            radii = self._radius if radius is UNCHANGED else self._per_drop("radius", radius, count)
            weights = (
                self._strengths
                if strengths is UNCHANGED
                else self._per_drop("strengths", strengths, count)
            )
            hues = self._colors if colors is UNCHANGED else self._checked_colors(colors, count)
            for name, held in ("radius", radii), ("strengths", weights), ("colors", hues):
                if held is not None and held.ndim and len(held) != count:
                    raise ValueError(
                        f"positions must hold {len(held):,} points, as {name} does, not {count:,}; "
                        "update() changes both together"
                    )
            if count == len(self._positions):
                self._positions[:] = places
            else:
                self._positions = places.copy()
            self._radius, self._strengths, self._colors = radii, weights, hues
            self._follow()

    @property
    def positions(self) -> Floats:
        """A writable (n, 2) array. Assigning may change n, unless drops have their own values."""
        return self._positions

    @positions.setter
    def positions(self, positions: Points) -> None:
        with self._lock:
            if self._drops.move(positions):
                return
        self.update(positions)

    @property
    def radius(self) -> float | Floats:
        """One number for all drops, or a writable (n,) array, as it was given."""
        return self._radius if self._radius.ndim else float(self._radius)

    @radius.setter
    def radius(self, radius: ArrayLike) -> None:
        self.update(radius=radius)

    @property
    def strengths(self) -> float | Floats:
        """One number for all drops, or a writable (n,) array, as it was given."""
        return self._strengths if self._strengths.ndim else float(self._strengths)

    @strengths.setter
    def strengths(self, strengths: ArrayLike) -> None:
        self.update(strengths=strengths)

    @property
    def colors(self) -> Floats | None:
        """An (n, 3) copy of the drops' colours, or None when the palette gives them."""
        return None if self._colors is None else self._colors.copy()

    @colors.setter
    def colors(self, colors: Colors) -> None:
        self.update(colors=colors)

    @property
    def nbytes(self) -> int:
        given = self._positions, self._radius, self._strengths, self._colors
        parts: list[Any] = [self._kernel, self._drops, self._palette, *given]
        return sum(part.nbytes for part in parts if part is not None)

    def __len__(self) -> int:
        return len(self._positions)

    def draw(self, target: Target, offset: arguments.Pair = (0, 0)) -> None:
        """Blend over a colour target, or write levels to every pixel of an 8-bit one.

        `offset` is the point that appears at the top left corner.
        """
        left, top = arguments.offset(offset)
        with self._lock:
            self._drops.refresh(left, top)
            canvas = Canvas(target, self._size, self._palette, 1, True)
            try:
                self._kernel.draw(Brush(canvas, self._palette.rgba))
            finally:
                canvas.close()

    def _per_drop(self, name: str, value: Any, count: int) -> Floats:
        """A 0-dimensional array for one number, or `count` of them."""
        low, high = (0, MAX_RADIUS) if name == "radius" else (-MAX_STRENGTH, MAX_STRENGTH)
        if not np.iterable(value):
            return np.array(arguments.number(name, value, low, high))
        values = arguments.each(name, value, (count,)).copy()
        for extreme in values.min(initial=0), values.max(initial=0):
            arguments.number(name, extreme, low, high)
        self._require({"mixed drops": True})
        return values

"""The Goo effect."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fx.core import arguments
from fx.core.effect import Target
from fx.core.metaballs import Metaballs
from fx.core.palette import ColorLike, PaletteLike
from fx.goo.brush import Brush
from fx.goo.drops import MAX_DROPS, Drops
from fx.goo.suite.catalog import CATALOG, FASTEST

type Floats = NDArray[np.float64]
type Points = ArrayLike | Iterable[arguments.Pair]
type Colors = Iterable[ColorLike] | None

UNCHANGED: Any = ...


class Goo(Metaballs):
    """Drops with a finite reach, which merge where they meet: liquids and characters.

    level(x, y) = clamp(floor(sum of strength * max(0, 1 - r^2 / radius^2)^3), 0, 255), where r is
    the distance to a drop. The palette gives each level its colour and alpha.

    Parameters
    ----------
    size : (int, int)
        Width and height of the targets that it draws on, in pixels.
    positions : array_like of shape (n, 2)
        The x and y of each drop, for up to 1,000,000.
    radius : float or array_like of shape (n,)
        How far a drop reaches, from 0 to 1,024 px.
    strengths : float or array_like of shape (n,)
        The level at a drop's centre, up to 1,000,000 in size. A negative one makes a hole.
    colors : sequence of n colours, optional
        An opaque colour for each drop, which gives the hue in place of the palette.
    palette : str or sequence of colours
        A palette's name, or 1 to 256 colours to blend between.
    subpixel : bool
        Keep fractions of a pixel, so that slow drops glide. Otherwise positions are floored.
    impl : str
        "auto" for the fastest, or a name from `fx.implementations("goo")`.
    threads : int, optional
        The most threads to use. By default they are used only where they surely pay.

    Examples
    --------
    >>> goo = Goo((320, 200), [(100, 100), (124, 100)])
    >>> levels = np.empty((200, 320), np.uint8)
    >>> goo.draw(levels)
    >>> int(levels[100, 112]), int(levels[100, 160])
    (215, 0)
    """

    _CATALOG, _POINT = CATALOG, "drop"
    _REBUILT = ("_kernel", "_brush")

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
        self._require({"subpixel": self._subpixel})
        self._drops = Drops(self.size, self._subpixel)
        self.update(positions, radius, strengths, colors)
        self._rebuild()

    def _rebuild(self) -> None:
        self._kernel = CATALOG[self.impl].kernel(self._drops, self._thread_limit)
        self._brush = Brush()

    def update(
        self,
        positions: Points = UNCHANGED,
        radius: ArrayLike = UNCHANGED,
        strengths: ArrayLike = UNCHANGED,
        colors: Colors = UNCHANGED,
    ) -> None:
        """Change several settings at once, as drops with values of their own come and go.

        Parameters
        ----------
        positions, radius, strengths, colors : optional
            As for the class. One that is left out keeps its value.

        Examples
        --------
        >>> goo = Goo((320, 200), [(100, 100)], radius=[30])
        >>> goo.update([(100, 100), (140, 100)], radius=[30, 12])
        >>> len(goo)
        2
        """
        with self._lock:
            drops = self._drops
            if positions is UNCHANGED:
                places = drops.all_positions
            else:
                places = arguments.points("positions", positions, MAX_DROPS)
            n = len(places)
            drops.assign(
                places,
                drops.all_radii if radius is UNCHANGED else self._per_drop("radius", radius, n),
                drops.all_strengths
                if strengths is UNCHANGED
                else self._per_drop("strengths", strengths, n),
                drops.all_colors if colors is UNCHANGED else self._checked_colors(colors, n),
            )

    def _per_drop(self, name: str, value: Any, count: int) -> Floats:
        """A new array: of no dimensions for one number, or of `count`."""
        if not np.iterable(value):
            return np.array(arguments.number(name, value))
        self._require({"mixed drops": True})
        return arguments.each(name, value, (count,)).copy()

    @property
    def impl(self) -> str:
        """The name of the implementation that runs, never "auto"."""
        return FASTEST if self._impl == "auto" else self._impl

    @property
    def positions(self) -> Floats:
        """A writable (n, 2) array. Assigning may change n, unless drops have their own values."""
        return self._drops.all_positions

    @positions.setter
    def positions(self, positions: Points) -> None:
        self.update(positions)

    @property
    def radius(self) -> float | Floats:
        """One number for all drops, or a writable (n,) array if they have one each."""
        return _number_or_array(self._drops.all_radii)

    @radius.setter
    def radius(self, radius: ArrayLike) -> None:
        self.update(radius=radius)

    @property
    def strengths(self) -> float | Floats:
        """One number for all drops, or a writable (n,) array if they have one each."""
        return _number_or_array(self._drops.all_strengths)

    @strengths.setter
    def strengths(self, strengths: ArrayLike) -> None:
        self.update(strengths=strengths)

    @property
    def colors(self) -> Floats | None:
        """An (n, 3) copy of the drops' colours, or None when the palette gives them."""
        colors = self._drops.all_colors
        return None if colors is None else colors.copy()

    @colors.setter
    def colors(self, colors: Colors) -> None:
        self.update(colors=colors)

    @property
    def nbytes(self) -> int:
        """Bytes held now: the drops, tables and scratch."""
        return int(self._kernel.nbytes + self._drops.nbytes + self._palette.nbytes)

    def __len__(self) -> int:
        return len(self._drops.all_positions)

    def draw(self, target: Target, offset: arguments.Pair = (0, 0), zoom: float = 1) -> None:
        """Blend the goo over a colour target, or write levels to every pixel of an 8-bit one.

        Parameters
        ----------
        target : pygame.Surface or numpy.ndarray
            Of the effect's size.
        offset : (float, float)
            The point that appears at the top left corner.
        zoom : float
            From 1/64 to 64. The point q appears at (q - offset) * zoom, and radii scale with it.

        Examples
        --------
        >>> goo = Goo((320, 200), [(100, 100)], radius=10)
        >>> levels = np.empty((200, 320), np.uint8)
        >>> goo.draw(levels, offset=(50, 75), zoom=2)
        >>> int(levels[50, 100]), int(levels[50, 110])
        (255, 107)
        """
        left, top = arguments.offset(offset)
        with self._lock:
            self._drops.refresh(left, top, arguments.zoom(zoom))
            self._brush.draw(self._kernel, target, self._size, self._palette)


def _number_or_array(values: Floats) -> float | Floats:
    return values if values.ndim else float(values)

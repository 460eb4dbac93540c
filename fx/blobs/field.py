"""The Blobs effect."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fx.blobs import features
from fx.blobs.charges import Charges
from fx.blobs.renderer import Renderer
from fx.blobs.suite.catalog import CATALOG
from fx.core import arguments
from fx.core.effect import Target
from fx.core.metaballs import Metaballs
from fx.core.palette import ColorLike, Palette, PaletteLike

#: k * q with k = 9e9 and q = 1, divided by 7e6 to give a colour.
DEFAULT_STRENGTH = 9e9 / 7e6


class Blobs(Metaballs):
    """Classic metaballs: the potential of point charges, each of which reaches every pixel.

    level(x, y) = clamp(floor(sum of strength / max(r, 1)), 0, 255)

    Parameters
    ----------
    size : (int, int)
        The frame's width and height in pixels, each at most 8,192.
    positions : array_like of shape (n, 2)
        The x and y of each charge, on screen or off. There can be up to 65,536.
    strengths : float or array_like of shape (n,)
        One strength for all, or one each. A charge alone is at level 255 out to strength / 255
        pixels. A negative one darkens, and one of 0 is switched off.
    colors : sequence of n opaque colours, optional
        Draws in truecolor: red, green and blue each have their own sum, and `palette` gives only
        the alpha.
    palette : str or sequence of colours
        The colour of each level: a palette's name, or 1 to 256 colours to blend evenly.
    subpixel : bool
        Keep the fractions of positions, which are otherwise floored to whole pixels.
    impl : str
        An implementation that `fx list` shows. "auto" picks a fast, exact one for each frame.
    threads : int, optional
        The most threads to use. By default only frames of several milliseconds use more than one.

    Examples
    --------
    >>> blobs = Blobs((320, 200), [(100, 100), (220, 100)])
    >>> levels = np.empty((200, 320), np.uint8)
    >>> blobs.draw(levels)
    >>> abs(int(levels[100, 160]) - 42) <= 1  # 2 * 1286 / 60, to within a level
    True
    """

    _CATALOG, _POINT = CATALOG, "charge"
    _REBUILT = ("_renderer",)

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
        super().__init__(size, palette, subpixel, impl, threads)
        self._positions = arguments.points("positions", positions, arguments.MAX_CHARGES).copy()
        count = len(self._positions)
        self._strengths = arguments.each("strengths", strengths, (count,)).copy()
        self._colors = self._checked_colors(colors, count)
        self._rebuild()

    def _rebuild(self) -> None:
        self._renderer = self._make_renderer(self._palette)

    def _make_renderer(self, palette: Palette) -> Renderer:
        shares = self._shares(palette)
        charges = Charges(self.size, self._positions, self._strengths, shares, self._subpixel)
        self._require(
            {
                features.SUBPIXEL: self._subpixel,
                features.TRUECOLOR: self._colors is not None,
                features.NEGATIVE: charges.any_negative,
            }
        )
        return Renderer(charges, self._thread_limit, CATALOG.get(self._impl))

    def _shares(self, palette: Palette) -> NDArray[np.float64]:
        """How much of each charge goes into each channel: a level, RGB, or RGB and a level."""
        level = np.ones((1, len(self._positions)))
        if self._colors is None:
            return level
        has_alpha = palette.rgba[:, 3].min() < 255
        return np.concatenate([self._colors.T / 255] + [level] * int(has_alpha)).copy("C")

    @property
    def impl(self) -> str:
        """The implementation that drew the last frame. With "auto", any draw may change it."""
        return self._renderer.name

    @property
    def palette(self) -> NDArray[np.uint8]:
        """A read-only (256, 4) RGBA array. Assign any palette to change it."""
        return self._palette.rgba

    @palette.setter
    def palette(self, palette: PaletteLike) -> None:
        chosen = Palette(palette)
        with self._lock:
            renderer = self._renderer
            if len(self._shares(chosen)) != len(self._shares(self._palette)):
                renderer = self._make_renderer(chosen)
            # In one call, so that Ctrl-C cannot leave a palette with the wrong number of channels.
            vars(self).update(_palette=chosen, _renderer=renderer)

    @property
    def positions(self) -> NDArray[np.float64]:
        """A writable (n, 2) array of x and y. Assigning copies into it, and cannot change n."""
        return self._positions

    @positions.setter
    def positions(self, positions: ArrayLike | Iterable[arguments.Pair]) -> None:
        self._positions[:] = arguments.each("positions", positions, self._positions.shape)

    @property
    def strengths(self) -> NDArray[np.float64]:
        """A writable (n,) array. Assign one number, or n."""
        return self._strengths

    @strengths.setter
    def strengths(self, strengths: ArrayLike) -> None:
        self._strengths[:] = arguments.each("strengths", strengths, self._strengths.shape)

    @property
    def nbytes(self) -> int:
        """The bytes held now, in tables, grids and scratch rows."""
        return self._renderer.nbytes + self._palette.nbytes

    def __len__(self) -> int:
        return len(self._positions)

    def draw(self, target: Target, offset: arguments.Pair = (0, 0), zoom: float = 1) -> None:
        """Write every pixel of `target`, or of its clip rect.

        Parameters
        ----------
        target : pygame.Surface or ndarray
            Of the effect's size. A Surface has 8, 24 or 32 bits. An array is (height, width) uint8
            for levels, (height, width) uint32 for ARGB, or (height, width, 3 or 4) uint8.
        offset : (float, float)
            The point that appears at the top left corner.
        zoom : float
            From 1/64 to 64. The point q is drawn at (q - offset) * zoom, and the blobs grow to
            match.

        Examples
        --------
        >>> blobs = Blobs((320, 200), [(100, 100)], strengths=1000)
        >>> levels = np.empty((200, 320), np.uint8)
        >>> blobs.draw(levels, offset=(50, 50), zoom=2)
        >>> int(levels[100, 100]), abs(int(levels[100, 140]) - 50) <= 1  # 40 px away is 20 units
        (255, True)
        """
        with self._lock:
            self._renderer.draw(target, self._palette, offset, zoom)

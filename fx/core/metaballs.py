"""What Blobs and Goo share: both draw the sum of a falloff around each of n points."""

from collections.abc import Iterable, Mapping
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from fx.core import arguments
from fx.core.effect import Effect
from fx.core.implementation import Implementation
from fx.core.palette import ColorLike, PaletteLike
from fx.core.palette import colors as parse_colors


class Metaballs(Effect):
    """The base of Blobs and Goo, which checks the arguments that they have in common."""

    _CATALOG: ClassVar[Mapping[str, Implementation]]
    #: What error messages call one of the points.
    _POINT: ClassVar[str]
    _colors: NDArray[np.float64] | None

    def __init__(
        self,
        size: arguments.Pair,
        palette: PaletteLike,
        subpixel: bool,
        impl: str,
        threads: int | None,
    ) -> None:
        super().__init__(size, palette, threads)
        self._impl = arguments.choice("impl", impl, ["auto", *self._CATALOG])
        self._subpixel = arguments.flag("subpixel", subpixel)

    @property
    def subpixel(self) -> bool:
        """Whether positions keep their fractions of a pixel."""
        return self._subpixel

    @property
    def colors(self) -> NDArray[np.float64] | None:
        """An (n, 3) copy of each point's colour, or None when the palette gives the colours."""
        return None if self._colors is None else self._colors.copy()

    def step(self, dt: float = 1 / 60) -> None:
        """Do nothing, since the points move only when you change `positions`.

        The effects that `fx.create` makes override this, and move by themselves.

        Parameters
        ----------
        dt : float
            Seconds, at least 0.

        Examples
        --------
        >>> import fx
        >>> goo = fx.Goo((320, 200), [(100, 100)])
        >>> goo.step(1 / 60)
        >>> goo.positions.tolist()
        [[100.0, 100.0]]
        """
        arguments.number("dt", dt, 0)

    def _require(self, used: Mapping[str, bool]) -> None:
        """Refuse the first feature that is used and that the implementation lacks."""
        if self._impl != "auto":
            self._CATALOG[self._impl].require(filter(used.get, used), self._CATALOG)

    def _checked_colors(
        self, colors: Iterable[ColorLike] | None, count: int
    ) -> NDArray[np.float64] | None:
        """A new (count, 3) array of RGB, or None for None."""
        if colors is None:
            return None
        rgba = parse_colors("colors", colors)
        if len(rgba) != count:
            raise ValueError(
                f"colors must hold one colour per {self._POINT}: {count:,}, not {len(rgba):,}"
            )
        if rgba[:, 3].min(initial=255) < 255:
            raise ValueError("colors must be opaque: the palette gives the alpha")
        return rgba[:, :3].copy()

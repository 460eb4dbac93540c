"""The Blobs effect."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fx.blobs import features
from fx.blobs.auto import Auto
from fx.blobs.charges import Charges
from fx.blobs.suite.catalog import CATALOG
from fx.core import arguments
from fx.core.canvas import Canvas
from fx.core.effect import Effect, Target
from fx.core.palette import ColorLike, Palette, PaletteLike
from fx.core.palette import colors as parse_colors

#: k * q with k = 9e9 and q = 1, divided by 7e6 to give a colour.
DEFAULT_STRENGTH = 9e9 / 7e6
#: Rows copied at a time into a transposed target: few enough to stay in cache.
COPIED_ROWS = 128
NO_OFFSET = (0, 0)
#: In pixels. No position minus this can overflow.
LARGEST_OFFSET = 1e18


class Blobs(Effect):
    """level(x, y) = clamp(floor(sum of strength / max(r, 1)), 0, 255), over point charges.

    `positions` has shape (n, 2), and is floored to whole pixels unless `subpixel`. `strengths` is
    one number or n. `colors`, one per charge, draws in truecolor, and then `palette` gives only
    the alpha.

    >>> blobs = Blobs((320, 200), [(100, 100), (220, 100)])
    >>> levels = np.empty((200, 320), np.uint8)
    >>> blobs.draw(levels)
    >>> abs(int(levels[100, 160]) - 42) <= 1  # 2 * 1286 / 60, to within a level
    True
    """

    _REBUILT = ("_charges", "_kernel", "_lacks", "_first_strengths", "_staging")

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
        self._impl = arguments.choice("impl", impl, ["auto", *CATALOG])
        self._subpixel = bool(subpixel)
        self._positions = arguments.points("positions", positions, arguments.MAX_CHARGES).copy()
        count = len(self._positions)
        self._strengths = arguments.each("strengths", strengths, (count,)).copy()
        self._colors = None if colors is None else _opaque_colors(colors, count)
        self._rebuild()

    def _rebuild(self) -> None:
        self._make_kernel(self._palette)
        self._staging: NDArray[Any] = np.empty(0)

    def _make_kernel(self, palette: Palette) -> None:
        shares = self._shares(palette)
        charges = Charges(self.size, self._positions, self._strengths, shares, self._subpixel)
        kernel: Any
        if self._impl == "auto":
            kernel, lacks = Auto(charges, self._thread_limit), frozenset[str]()
        else:
            record = CATALOG[self._impl]
            used = {
                features.SUBPIXEL: self._subpixel,
                features.TRUECOLOR: self._colors is not None,
                features.NEGATIVE: charges.any_negative,
            }
            record.require(filter(used.get, used), CATALOG)
            kernel, lacks = (
                record.kernel(charges, self._thread_limit),
                features.PER_FRAME - record.features,
            )
        self._charges, self._kernel, self._lacks = charges, kernel, lacks
        self._first_strengths = charges.channel_strengths.tobytes() if lacks else b""

    def _shares(self, palette: Palette) -> NDArray[np.float64]:
        """How much of each charge goes into each channel: a level, RGB, or RGB and a level."""
        level = np.ones((1, len(self._positions)))
        if self._colors is None:
            return level
        has_alpha = palette.rgba[:, 3].min() < 255
        return np.concatenate([self._colors.T / 255] + [level] * int(has_alpha)).copy("C")

    @property
    def impl(self) -> str:
        """The implementation that runs now, never "auto", which may change it on any draw."""
        return str(self._kernel.name) if self._impl == "auto" else self._impl

    @property
    def palette(self) -> NDArray[np.uint8]:
        """A read-only (256, 4) RGBA array. Assign any palette to change it."""
        return self._palette.rgba

    @palette.setter
    def palette(self, palette: PaletteLike) -> None:
        chosen = Palette(palette)
        with self._lock:
            if len(self._shares(chosen)) != self._charges.channels:
                self._make_kernel(chosen)
            self._palette = chosen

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
        return None if self._colors is None else self._colors.copy()

    @property
    def subpixel(self) -> bool:
        return self._subpixel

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

    def draw(self, target: Target, offset: arguments.Pair = NO_OFFSET) -> None:
        """Write every pixel of `target`, or of its clip rect, with `offset` at the top left."""
        if offset is not NO_OFFSET:
            offset = arguments.pair("offset", offset, -LARGEST_OFFSET, LARGEST_OFFSET)
        x, y = offset
        with self._lock:
            charges = self._charges
            charges.refresh(x, y)
            if self._lacks:
                self._refuse_what_it_lacks()
            canvas = Canvas(target, self._size, self._palette, charges.channels)
            try:
                if canvas.is_large_and_transposed and isinstance(target, np.ndarray):
                    self._draw_by_copy(target)
                else:
                    self._kernel.draw(canvas)
            finally:
                canvas.close()

    def _refuse_what_it_lacks(self) -> None:
        """Kernels index their tables unchecked, so this comes before every frame."""
        charges = self._charges
        used = {
            features.OFF_SCREEN: charges.any_off_screen,
            features.NEGATIVE: charges.any_negative,
            features.CHANGING_STRENGTHS: (
                charges.channel_strengths.tobytes() != self._first_strengths
            ),
        }
        if any(used.values()):
            CATALOG[self._impl].require(filter(used.get, used), CATALOG)

    def _draw_by_copy(self, target: NDArray[Any]) -> None:
        if (self._staging.shape, self._staging.dtype) != (target.shape, target.dtype):
            self._staging = np.empty(target.shape, target.dtype)
        self._kernel.draw(Canvas(self._staging, self._size, self._palette, self._charges.channels))
        for top in range(0, len(target), COPIED_ROWS):
            # Channel by channel, or numpy's innermost loop would be three bytes long.
            planes, sources = (
                np.atleast_3d(a[top : top + COPIED_ROWS]).T for a in (target, self._staging)
            )
            for plane, source in zip(planes, sources, strict=True):
                plane[...] = source


def _opaque_colors(colors: Iterable[ColorLike], count: int) -> NDArray[np.float64]:
    rgba = parse_colors("colors", colors)
    if len(rgba) != count:
        raise ValueError(f"colors must hold one colour per charge: {count}, not {len(rgba)}")
    if (rgba[:, 3] < 255).any():
        raise ValueError("colors must be opaque: blobs take their alpha from the palette")
    return rgba[:, :3]

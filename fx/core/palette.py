"""Colours and palettes, shared by all effects."""

import reprlib
from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fx.core import arguments

type ColorLike = str | Iterable[float]
type PaletteLike = str | Iterable[ColorLike]
#: Bit positions of red, green, blue and alpha in a pixel; alpha is -1 where there is none.
type Shifts = tuple[int, int, int, int]
ARGB = (16, 8, 0, 24)

STOPS: dict[str, Sequence[tuple[int, ...]]] = {
    "fire": [(0, 0, 0), (150, 20, 0), (255, 100, 0), (255, 205, 40), (255, 255, 235)],
    "red": [(0, 0, 0), (255, 0, 0)],
    "gray": [(0, 0, 0), (255, 255, 255)],
    # A stop every 17 levels: clear up to 85, then a dark rim, a body and a highlight.
    "slime": [(20, 90, 30, 0)] * 6
    + [(20, 90, 30), (50, 160, 45)]
    + [(64 + 14 * step, 184 + 8 * step, 46 + 7 * step) for step in range(8)],
}
NAMES = ("classic", *STOPS)
INDICES = np.arange(256, dtype=np.uint32).tobytes()
LAYOUTS_KEPT = 3


class Palette:
    """256 RGBA colours, packed on demand for each pixel layout that they are drawn into."""

    def __init__(self, palette: PaletteLike) -> None:
        if isinstance(palette, str):
            self.rgba = _named(arguments.choice("palette", palette, NAMES))
        else:
            self.rgba = _blend(colors("palette", palette))
        #: What `packed` has returned, for the last few layouts.
        self.layouts: dict[Shifts | None, bytes] = {}
        self._paired: dict[Shifts, bytes] = {}

    def packed(self, shifts: Shifts | None) -> bytes:
        """One 32-bit pixel per colour, or the bare indices for a target with no channels."""
        if shifts not in self.layouts:
            if len(self.layouts) == LAYOUTS_KEPT:
                self.layouts.clear()
                self._paired.clear()
            self.layouts[shifts] = INDICES if shifts is None else pack(self.rgba, shifts).tobytes()
        return self.layouts[shifts]

    def paired(self, shifts: Shifts) -> bytes:
        """The two pixels for indices a and b, at [a ^ b, a].

        In a smooth picture a ^ b is mostly 0 or 1, so the entries in use lie together, in cache.
        """
        if shifts not in self._paired:
            pixels = np.frombuffer(self.packed(shifts), np.uint32).astype(np.uint64)
            first = np.arange(256)
            self._paired[shifts] = ((pixels << 32)[first[:, None] ^ first] | pixels).tobytes()
        return self._paired[shifts]

    @cached_property
    def opaque(self) -> Palette:
        """The same colours, each with an alpha of 255."""
        return Palette(self.rgba[:, :3])

    @cached_property
    def for_surface(self) -> list[Any]:
        """In the form that `Surface.set_palette` reads fastest."""
        import pygame

        return [pygame.Color(*rgb) for rgb in self.rgba[:, :3].tolist()]

    @property
    def nbytes(self) -> int:
        tables = sum(map(len, [*self.layouts.values(), *self._paired.values()]))
        return self.rgba.nbytes + tables + (self.opaque.nbytes if "opaque" in vars(self) else 0)


def pack(rgba: NDArray[np.uint8], shifts: Shifts) -> NDArray[np.uint32]:
    scales = np.array([0 if shift < 0 else 1 << shift for shift in shifts], np.uint32)
    pixels: NDArray[np.uint32] = rgba @ scales
    return pixels


def colors(name: str, value: Any) -> NDArray[np.float64]:
    """An (n, 4) RGBA array from names, pygame.Colors, or rows of 3 or 4 numbers in 0..255."""
    if isinstance(value, str) or not np.iterable(value):
        raise TypeError(f"{name} must be a sequence of colours, not {reprlib.repr(value)}")
    if isinstance(value, np.ndarray) and value.dtype.kind in "iuf" and value.ndim == 2:
        # Thousands of drops can each have a colour, which is too many to check one by one.
        channels = value.shape[1]
        if channels in (3, 4) and ((value >= 0) & (value <= 255)).all():
            rgba = np.full((len(value), 4), 255.0)
            rgba[:, :channels] = value
            return rgba
    return np.array([_color(name, item) for item in value], np.float64).reshape(-1, 4)


def _color(name: str, value: Any) -> list[float]:
    if isinstance(value, str):
        import pygame  # Only for its colour names, which are the ones that our users know.

        try:
            value = pygame.Color(value)
        except ValueError:
            raise ValueError(f"{name} holds the unknown colour {reprlib.repr(value)}") from None
    channels = list(value) if np.iterable(value) else []
    if len(channels) not in (3, 4):
        raise ValueError(f"{name} must hold RGB or RGBA colours, not {reprlib.repr(value)}")
    return [arguments.number(name, channel, 0, 255) for channel in [*channels, 255][:4]]


def _blend(stops: NDArray[np.float64]) -> NDArray[np.uint8]:
    if not 1 <= len(stops) <= 256:
        raise ValueError(f"palette must hold 1 to 256 colours, not {len(stops)}")
    places = np.linspace(0, 255, len(stops))
    channels = [np.interp(np.arange(256), places, channel) for channel in stops.T]
    rgba: NDArray[np.uint8] = np.rint(np.stack(channels, axis=1)).astype(np.uint8)
    rgba.flags.writeable = False
    return rgba


@cache
def _named(name: str) -> NDArray[np.uint8]:
    if name in STOPS:
        return _blend(colors("palette", STOPS[name]))
    vga = [(0, 0, i) for i in range(64)]
    vga += [(0, i // 2, 63) for i in range(128)]
    vga += [(i, 63, 63) for i in range(64)]
    return _blend(colors("palette", np.array(vga) * 255 / 63))

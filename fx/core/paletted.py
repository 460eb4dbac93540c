"""Drawing on an 8-bit Surface, whose palette also colours whatever the user has drawn there."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from fx.core.palette import ARGB, Palette, pack

if TYPE_CHECKING:
    import pygame


def share_palette(surface: pygame.Surface, palette: Palette, overwriting: bool) -> bool:
    """Give the Surface this palette, unless that would recolour a pixel. Return whether it did."""
    whole, colors = surface.get_abs_parent(), palette.for_surface
    covered = overwriting and surface.get_clip().size == whole.get_size()
    if not covered and list(whole.get_palette()) != colors:
        recoloured = (_rgba(whole) != palette.rgba)[:, :3].any(axis=1)
        if recoloured.take(_indices(whole)).any():
            return False
    part: pygame.Surface | None = surface
    while part is not None:  # A subsurface has a palette of its own.
        part.set_palette(colors)
        part = part.get_parent()
    return True


class StandIn:
    """32-bit `pixels` to draw on, in place of the clip rect of a Surface that keeps its palette."""

    def __init__(self, surface: pygame.Surface) -> None:
        self._whole = surface.get_abs_parent()
        area = surface.get_clip().move(surface.get_abs_offset())
        self._area = np.s_[area.top : area.bottom, area.left : area.right]
        self._rgba = _rgba(self._whole)
        self._before = pack(self._rgba, ARGB).take(_indices(self._whole)[self._area])
        self.pixels = self._before.copy()

    def copy_back(self) -> None:
        """Give each pixel that was drawn the nearest of the Surface's own colours."""
        drawn = self.pixels != self._before
        colors = self.pixels[drawn]
        words = np.unique(colors)
        wanted = (words[:, None] >> np.array(ARGB[:3]) & 255).astype(np.float32)
        own = self._rgba[:, :3].astype(np.float32)
        # The squared distance, less the wanted colour's own square, which is the same for all.
        nearest = (np.square(own).sum(axis=1) - 2 * wanted @ own.T).argmin(axis=1)
        _indices(self._whole)[self._area][drawn] = nearest[words.searchsorted(colors)]


def _rgba(surface: pygame.Surface) -> NDArray[np.uint8]:
    return np.array([(c.r, c.g, c.b, 255) for c in surface.get_palette()], np.uint8)


def _indices(surface: pygame.Surface) -> NDArray[np.uint8]:
    return np.asarray(surface.get_view("2")).T

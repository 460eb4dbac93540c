"""Reading a look's images, in any of the forms that people give them."""

import reprlib
import sys
from typing import Any, NamedTuple

import numpy as np

from fx.core import arguments, blending
from fx.core.blending import Bytes

SHAPES = ("square", "disc", "glow")
ROUND_SHAPES = ("disc", "glow")
SHAPE_SIDE = 8
MAX_IMAGES = 1024


class Bitmap(NamedTuple):
    """A copy of a user's image, in straight RGBA, that can be hashed and compared."""

    width: int
    height: int
    data: bytes

    @property
    def rgba(self) -> Bytes:
        return np.frombuffer(self.data, np.uint8).reshape(self.height, self.width, 4)

    def __repr__(self) -> str:
        return f"<{self.width}x{self.height} image>"


type Image = str | Bitmap


def read(value: Any) -> tuple[Image, ...]:
    """One image, or a list of them."""
    is_list = isinstance(value, list | tuple) and not isinstance(value, Bitmap)
    if not is_list and getattr(value, "ndim", 0) != 4:
        return (_read_one(value),)
    if not 1 <= len(value) <= MAX_IMAGES:
        raise ValueError(f"image must list 1 to {MAX_IMAGES:,} images, not {len(value):,}")
    return tuple(map(_read_one, value))


def _read_one(value: Any) -> Image:
    if isinstance(value, str):
        return arguments.choice("image", value, SHAPES)
    if isinstance(value, Bitmap):
        return value
    # Only a program that has imported pygame can hold a Surface.
    if isinstance(value, getattr(sys.modules.get("pygame"), "Surface", ())):
        value = _surface_pixels(value)
    if not isinstance(value, np.ndarray):
        raise TypeError(
            f"image must be {', '.join(map(repr, SHAPES))}, a Surface, an RGBA array "
            f"or a list of those, not {reprlib.repr(value)}"
        )
    if value.ndim != 3 or value.shape[2] != 4:
        raise ValueError(f"image must have shape (h, w, 4), not {value.shape}")
    height, width, _ = value.shape
    if not value.size:
        raise ValueError(f"image must hold some pixels, but is {width}x{height}")
    if value.dtype.kind not in "iu":
        raise TypeError(f"image must hold whole numbers from 0 to 255, not {value.dtype}")
    if value.dtype != np.uint8 and (value.min() < 0 or value.max() > 255):
        raise ValueError(f"image must hold 0 to 255, not {value.min()} to {value.max()}")
    return Bitmap(width, height, value.astype(np.uint8, copy=False).tobytes())


def _surface_pixels(surface: Any) -> Bytes:
    """Straight RGBA as a blit shows it: with the colour key and the whole Surface's alpha."""
    import pygame

    # Without blending, a blit copies the pixels that are not keyed out, and darkens none of them.
    source = surface.copy()
    source.set_clip(None)
    source.set_alpha(None)
    if source.get_colorkey() is None:  # The copy of a Surface with an alpha channel loses its key.
        source.set_colorkey(surface.get_colorkey())
    if not surface.get_flags() & pygame.SRCALPHA and surface.get_masks()[3]:
        source.fill((0, 0, 0, 255), special_flags=pygame.BLEND_RGBA_MAX)  # A blit ignores alpha.
    layer = pygame.Surface(surface.get_size(), pygame.SRCALPHA)
    layer.blit(source)
    rgba = np.frombuffer(bytearray(pygame.image.tobytes(layer, "RGBA")), np.uint8)
    if (opacity := surface.get_alpha()) not in (None, 255):
        rgba[3::4] = blending.scaled(rgba[3::4], np.array(opacity, np.uint8))
    return rgba.reshape(layer.height, layer.width, 4)


def own_size(image: Image) -> tuple[int, int]:
    return (SHAPE_SIDE, SHAPE_SIDE) if isinstance(image, str) else (image.width, image.height)

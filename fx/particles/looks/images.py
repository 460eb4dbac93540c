"""A look's images: reading them as people give them, and drawing them at a size."""

import reprlib
import sys
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from fx.core import arguments, blending
from fx.core.blending import Bytes

SHAPES = ("square", "disc", "glow")
ROUND_SHAPES = ("disc", "glow")
SHAPE_SIDE = 8
MAX_IMAGES = 1024
#: A glow smaller than this is the average of one drawn larger, so that it keeps its brightness.
FINEST_GLOW = 16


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


def renderer(image: Image, stencil: bool) -> Callable[[int, int], Bytes]:
    """Gives premultiplied RGBA at a width and a height.

    With `stencil`, alpha says only how much of each pixel the image is on.
    """
    if isinstance(image, str):
        return partial(_white_shape, image, stencil)
    picture = blending.premultiplied(image.rgba)
    if stencil:
        picture[picture[..., 3] > 0, 3] = 255
    return partial(_resized, picture)


def _resized(picture: Bytes, width: int, height: int) -> Bytes:
    if picture.shape[:2] == (height, width):
        return picture
    import PIL.Image  # Here, because it is slow to import and most looks never need it.

    whole = PIL.Image.frombytes("RGBa", picture.shape[1::-1], picture.tobytes())
    return np.asarray(whole.resize((width, height), PIL.Image.Resampling.BILINEAR))


def _white_shape(name: str, stencil: bool, side: int, _height: int) -> Bytes:
    picture = (_shape(name, side) * np.uint32(0x01010101))[..., None].view(np.uint8)
    if stencil and name == "glow":
        picture[..., 3] = _shape("disc", side)
    return picture


def _shape(name: str, side: int) -> Bytes:
    if name == "square":
        return np.full((side, side), 255, np.uint8)
    samples = -(-FINEST_GLOW // side) if name == "glow" else 1
    radius = side * samples / 2
    squares = (np.arange(side * samples, dtype=np.float32) + 0.5 - radius) ** 2
    distance_squared = squares[:, None] + squares
    if name == "disc":
        cover = np.clip(radius + 0.5 - np.sqrt(distance_squared), 0, 1)
    else:
        fall = np.maximum(1 - distance_squared / radius**2, 0)
        cover = fall * fall * fall
    if samples > 1:
        cover = cover.reshape(side, samples, side, samples).mean(axis=(1, 3))
    alpha: Bytes = np.rint(cover * 255).astype(np.uint8)
    return alpha

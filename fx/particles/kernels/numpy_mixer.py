"""Putting particles' colours into pixels, in numpy."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fx.core import blending

Array = NDArray[Any]


@dataclass
class Mixer:
    """Pixels are words and so are colours, or else pixels are bytes and colours are four bytes."""

    blend: str
    #: Which byte of a colour is its alpha, and which byte of a pixel is, or -1.
    alpha_byte: int
    layer_byte: int

    def mixed(self, under: Array, colors: Array) -> Array:
        if self.is_see_through(under):
            mix = blending.add_layer if self.blend == "add" else blending.over_layer
            return mix(under, colors, self.layer_byte)
        channels = colors[..., : under.shape[-1]]
        if self.blend == "add":
            return blending.add(under, channels)
        return blending.over(under, channels, colors[..., self.alpha_byte, None])

    def is_see_through(self, pixels: Array) -> bool:
        return self.layer_byte >= 0 and pixels[..., self.layer_byte].min(initial=255) < 255

    def points(self, pixels: Array, x: Array, y: Array, colors: Array) -> None:
        height, width, *depth = pixels.shape
        flat = (y * width + x).astype(np.intp)
        if self.blend == "alpha" or (self.blend == "add" and self.is_see_through(pixels[y, x])):
            self.in_rounds(pixels, x, y, flat, colors)
            return
        if depth:
            colors = colors[:, : depth[0]]
        if self.blend == "add":
            # `pixels[y, x] += colors` would count a pixel once, so total by one of its particles.
            chosen = np.empty(height * width, np.int32)
            chosen[flat] = np.arange(len(flat))
            group = chosen[flat].astype(np.intp)
            totals = [np.bincount(group, channel, len(flat))[group] for channel in colors.T]
            colors = np.minimum(np.stack(totals, axis=1) + pixels[y, x], 255)
        if pixels.flags.c_contiguous:
            pixels.reshape(height * width, *depth)[flat] = colors
        else:
            pixels[y, x] = colors

    def in_rounds(self, pixels: Array, x: Array, y: Array, flat: Array, colors: Array) -> None:
        """Where order matters: every pixel's first particle, then its second, and so on."""
        order = flat.argsort(kind="stable")
        starts = np.flatnonzero(np.diff(flat[order], prepend=-1))
        ends = np.append(starts[1:], len(flat))
        while len(starts):
            turn = order[starts]
            place = y[turn], x[turn]
            pixels[place] = self.mixed(pixels[place], colors[turn])
            going = starts + 1 < ends
            starts, ends = starts[going] + 1, ends[going]

    def squares(self, pixels: Array, xs: Array, ys: Array, colors: Array, size: int) -> None:
        if self.blend == "replace" and pixels.ndim == 3:
            colors = colors[:, : pixels.shape[2]]
        for x, y, color in zip(xs.tolist(), ys.tolist(), colors, strict=True):
            square = pixels[max(y, 0) : y + size, max(x, 0) : x + size]
            square[...] = color if self.blend == "replace" else self.mixed(square, color)

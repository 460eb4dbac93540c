"""Sprites in numpy: in order, a whole sprite at a time."""

import numpy as np

from fx.core import blending
from fx.core.blending import Bytes
from fx.particles.looks.frames import Atlas
from fx.particles.looks.painter import Painter, Placed


class NumpySprites(Painter):
    rung = "numpy-sprites"

    def paint(self, pixels: Bytes, atlas: Atlas, sprites: Placed) -> None:
        color, through = atlas.color, atlas.through
        height, width = pixels.shape[0], pixels.shape[1] // 4
        for x, y, across, down, start, adds, _ in sprites.tolist():
            left, right = max(x, 0), min(x + across, width)
            top, bottom = max(y, 0), min(y + down, height)
            frame = slice(4 * start, 4 * (start + across * down))
            seen = slice(top - y, bottom - y), slice(4 * (left - x), 4 * (right - x))
            src, dst = (
                color[frame].reshape(down, -1)[seen],
                pixels[top:bottom, 4 * left : 4 * right],
            )
            if adds:
                dst[...] = blending.add(dst, src)
            else:
                np.add(src, blending.scaled(dst, through[frame].reshape(down, -1)[seen]), out=dst)

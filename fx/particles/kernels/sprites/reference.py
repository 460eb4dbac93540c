"""The picture that painters are held to: the formulas as written. It shares only their frames."""

import numpy as np
from numpy.typing import NDArray

from fx.core.canvas import Canvas
from fx.particles.looks.frames import Atlas
from fx.particles.looks.painter import Painter
from fx.particles.looks.table import Sprites

Floats = NDArray[np.float32]


class ReferenceSprites(Painter):
    def draw(self, canvas: Canvas, sprites: Sprites) -> None:
        target = np.asarray(canvas)
        if target.ndim == 2:
            target = target[..., None].view(np.uint8)
        assert canvas.shifts is not None
        red, green, blue, alpha = (shift // 8 for shift in canvas.shifts)
        channels = [blue, green, red] + [alpha] * (alpha >= 0)
        before = np.ascontiguousarray(target[..., channels], np.float32)
        if alpha >= 0:
            before[..., :3] = np.rint(before[..., :3] * before[..., 3:] / 255)
        after = before.copy()
        for atlas, placed in self.placed(canvas, sprites):
            for sprite in placed.tolist():
                _blend(after, atlas, *sprite)
        rows, columns = (after != before).any(axis=2).nonzero()
        changed = after[rows, columns]
        if alpha >= 0:
            changed[:, 3] = changed.max(axis=1)
            changed[:, :3] = np.floor(changed[:, :3] * 255 / np.maximum(changed[:, 3:], 1) + 0.5)
        target[rows[:, None], columns[:, None], channels] = changed


def _blend(
    picture: Floats, atlas: Atlas, x: int, y: int, width: int, height: int, *frame: int
) -> None:
    start, adds, _ = frame
    dst = picture[max(y, 0) : y + height, max(x, 0) : x + width]
    rows, columns, channels = dst.shape
    pixels = slice(4 * start, 4 * (start + width * height))
    seen = np.s_[max(-y, 0) : max(-y, 0) + rows, max(-x, 0) : max(-x, 0) + columns, :channels]
    src, through = (a[pixels].reshape(height, width, 4)[seen] for a in (atlas.color, atlas.through))
    dst[...] = np.minimum(dst + src, 255) if adds else src + np.rint(dst * through / 255)

"""The picture that painters are held to: the formulas as written. It shares only baked frames."""

import math

import numpy as np
from numpy.typing import NDArray

from fx.core.canvas import Canvas
from fx.particles.looks.painter import Painter, Sprites

Floats = NDArray[np.float32]


class ReferenceSprites(Painter):
    def draw(self, canvas: Canvas, sprites: Sprites) -> None:
        target = np.asarray(canvas)
        if not target.size:
            return
        if target.ndim == 2:
            target = target[..., None].view(np.uint8)
        assert canvas.shifts is not None
        red, green, blue, alpha = (shift // 8 for shift in canvas.shifts)
        channels = [blue, green, red] + [alpha] * (alpha >= 0)
        before = np.ascontiguousarray(target[..., channels], np.float32)
        if alpha >= 0:
            before[..., :3] = np.rint(before[..., :3] * before[..., 3:] / 255)
        after = before.copy()
        for i in np.flatnonzero(np.isin(sprites.look, list(self.looks))).tolist():
            self.blend(after, sprites, i)
        rows, columns = (after != before).any(axis=2).nonzero()
        changed = after[rows, columns]
        if alpha >= 0:
            changed[:, 3] = changed.max(axis=1)
            changed[:, :3] = np.floor(changed[:, :3] * 255 / np.maximum(changed[:, 3:], 1) + 0.5)
        target[rows[:, None], columns[:, None], channels] = changed

    def blend(self, picture: Floats, sprites: Sprites, i: int) -> None:
        look = self.looks[int(sprites.look[i])]
        circles = int(sprites.turn[i]) / 256
        if look.align:
            assert sprites.vx is not None and sprites.vy is not None
            circles = math.atan2(sprites.vy[i], sprites.vx[i] + 0.0) / math.tau
        step = math.floor(int(sprites.age[i]) / 2**32 * look.steps)
        turn = math.floor(circles * look.turns + 0.5) % look.turns
        start, left, top, width, height = look.boxes[step * look.turns + turn].tolist()
        x, y = int(sprites.x[i]) + left, int(sprites.y[i]) + top
        dst = picture[max(y, 0) : max(y + height, 0), max(x, 0) : max(x + width, 0)]
        if not dst.size:
            return
        rows, columns, channels = dst.shape
        frame = look.pixels[start : start + width * height].reshape(height, width, 4)
        src = frame[max(-y, 0) :, max(-x, 0) :][:rows, :columns]
        if look.blend == "add":
            dst[...] = np.minimum(dst + src[..., :channels], 255)
        elif look.blend == "alpha":
            dst[...] = src[..., :channels] + np.rint(dst * (255 - src[..., 3:]) / 255)
        else:
            dst[...] = src[..., :channels]

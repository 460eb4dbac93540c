"""Hold a frame of goo to the formula in float64. This shares no code with the kernels."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fx.core import arguments
from fx.core.effect import Effect, Target
from fx.core.implementation import Implementation
from fx.core.judge import Frame, Judge, Verdict, first_wrong
from fx.core.palette import ARGB
from fx.goo.field import Goo

#: What rounding may do to a channel: once in the hue, and twice in blending by its alpha.
CHANNEL_TOLERANCE = 2


class GooWithCamera(Goo):
    """Draws through a camera of its own, so that the battery and its judge can use one."""

    offset_and_zoom: tuple[tuple[float, float], float] = (0, 0), 1

    def draw(self, target: Target, offset: arguments.Pair = (0, 0), zoom: float = 1) -> None:
        super().draw(target, *self.offset_and_zoom)


class GooJudge(Judge):
    """`levels` is the formula, and `hues` its (h, w, 3) colours if the drops have any."""

    def __init__(
        self,
        effect: Effect,
        companions: Mapping[str, tuple[Effect, Frame]] | None = None,
        offset: tuple[float, float] = (0, 0),
        zoom: float = 1,
    ) -> None:
        assert isinstance(effect, Goo)
        self._palette = effect.palette
        if isinstance(effect, GooWithCamera):
            offset, zoom = effect.offset_and_zoom
        self.levels, self.hues = _formula(effect, offset, zoom)

    def judge(self, record: Implementation, effect: Effect, frame: Frame) -> Verdict:
        if frame.dtype == np.uint8:
            differences = np.maximum(frame, self.levels) - np.minimum(frame, self.levels)
            wrong = differences > 1
            problem = first_wrong(wrong, self.levels, frame) if wrong.any() else None
            return Verdict(int(differences.max()), differences, problem, frame[None])
        return self.judge_colors(_rgb(frame), 0 if self.backdrop is None else _rgb(self.backdrop))

    def judge_colors(self, seen: Frame, background: Frame | int) -> Verdict:
        """`seen` is (h, w, 3) RGB, drawn over `background`. Each pixel must be a level's colour."""
        behind = np.broadcast_to(background, seen.shape)
        expected = self._over(behind, self.levels, ...)
        differences = np.zeros(self.levels.shape, np.uint8)
        places = _differ(seen, expected).nonzero()
        differences[places] = 255
        for gap in -1, 1:
            nearby = (self.levels[places] + np.int16(gap)).clip(0, 255)
            fits = ~_differ(seen[places], self._over(behind[places], nearby, places))
            differences[places[0][fits], places[1][fits]] = 1
        problem = None
        if (wrong := differences > 1).any():
            problem = first_wrong(wrong, _words(expected), _words(seen))
        return Verdict(int(differences.max()), differences, problem)

    def _over(self, behind: Frame, levels: Frame, places: Any) -> Frame:
        rgba = self._palette.astype(np.float32).take(levels, axis=0)
        colors, alpha = rgba[..., :3], rgba[..., 3:] / 255
        if self.hues is not None:
            colors = np.where(levels[..., None] > 0, self.hues[places], colors)
        blended: Frame = colors * alpha + behind * (1 - alpha)
        return blended


def _rgb(words: Frame) -> Frame:
    """How these pixels look over black."""
    channels = np.stack([(words >> shift).astype(np.uint8) for shift in ARGB], axis=-1)
    return np.asarray(channels[..., :3] * (channels[..., 3:] / np.float32(255)))


def _differ(seen: Frame, expected: Frame) -> Frame:
    off = np.abs(seen - expected) > CHANNEL_TOLERANCE
    return np.asarray(off[..., 0] | off[..., 1] | off[..., 2])


def _words(rgb: Frame) -> Frame:
    return np.asarray(np.rint(rgb).astype(np.uint32) @ np.array([1 << 16, 1 << 8, 1], np.uint32))


def _formula(
    goo: Goo, offset: tuple[float, float], zoom: float
) -> tuple[NDArray[np.uint8], Frame | None]:
    width, height = goo.size
    if goo.subpixel:
        places = (goo.positions - offset) * zoom
    else:
        places = np.floor(goo.positions * zoom) - np.floor(np.multiply(offset, zoom))
    radii, strengths = (np.broadcast_to(v, len(goo)).tolist() for v in (goo.radius, goo.strengths))
    sums, colors = np.zeros((height, width)), goo.colors
    # Red, green and blue, each times what its drop adds, and then the total of what they add.
    mixed = None if colors is None else np.zeros((height, width, 4))
    for i, (x, y) in enumerate(places.tolist()):
        radius = radii[i] * zoom
        left, right = max(math.floor(x - radius), 0), min(math.ceil(x + radius) + 1, width)
        top, bottom = max(math.floor(y - radius), 0), min(math.ceil(y + radius) + 1, height)
        if radius == 0 or left >= right or top >= bottom:
            continue
        distance = np.hypot(np.arange(left, right) - x, np.arange(top, bottom)[:, None] - y)
        nearness = 1 - (np.minimum(distance, radius) / radius) ** 2
        adds = strengths[i] * nearness * nearness * nearness
        sums[top:bottom, left:right] += adds
        if mixed is not None and colors is not None and strengths[i] > 0:
            mixed[top:bottom, left:right] += adds[..., None] * (*colors[i], 1)
    levels = sums.clip(0, 255).astype(np.uint8)
    if mixed is None:
        return levels, None
    return levels, mixed[..., :3] / np.where(mixed[..., 3:] > 0, mixed[..., 3:], 1)
